"""The baseline's metrics, and the change from them to the candidate's."""

from dataclasses import replace
from fractions import Fraction
from typing import Any

from ...common.language import tr, tr_later
from ...metrics import statistics
from ...metrics.block import blocks
from ...metrics.measurement import Measurement, Tree
from ...metrics.record import Shown, shown_in
from ...metrics.records import BLOCK
from .counting import BaselineCounts, Pairs

_UNLIKE = tr_later(
    "Only one of the two models names its defects. So one accuracy counts classes and the other "
    "counts verdicts, and they can't be compared. Limit the change of overkill_rate and "
    "miss_kill_rate instead."
)


def against_baseline(counted: BaselineCounts, candidate: Tree) -> Tree:
    baseline = blocks(counted.own)[""]
    return {"baseline": baseline, "change": _change(candidate, baseline, counted.pairs)}


def _change(candidate: Tree, baseline: Tree, pairs: Pairs) -> dict[str, Any]:
    one_is_typed = (candidate["mistyped"].exact is None) != (baseline["mistyped"].exact is None)

    def difference(key: str) -> Measurement:
        now, before = candidate[key], baseline[key]
        defined = now.exact is not None and before.exact is not None
        caveat = tr(_UNLIKE) if key == "accuracy" and one_is_typed else now.caveat or before.caveat
        return Measurement(
            "signed", now.exact - before.exact if defined else None, n=now.n, caveat=caveat
        )

    good, defective = candidate["good"].k, candidate["defective"].k
    paired = {
        "overkill_rate": (pairs.newly_overkilled, pairs.overkills_fixed, good),
        "miss_kill_rate": (pairs.newly_missed, pairs.misses_fixed, defective),
    }
    return {
        **{key: difference(key) for key in shown_in(BLOCK, Shown.AGAINST_BASELINE)},
        **{key: replace(difference(key), changed=counts[:2]) for key, counts in paired.items()},
        "newly_missed": Measurement.count(pairs.newly_missed, defective),
        "misses_fixed": Measurement.count(pairs.misses_fixed, defective),
        "newly_overkilled": Measurement.count(pairs.newly_overkilled, good),
        "overkills_fixed": Measurement.count(pairs.overkills_fixed, good),
        "intervals": {key: statistics.paired_interval(*counts) for key, counts in paired.items()},
        "p_values": {
            key: Measurement(
                "share", Fraction(statistics.mcnemar(worse, better)) if n else None, n=n
            )
            for key, (worse, better, n) in paired.items()
        },
    }
