"""The baseline's metrics, and the change from them to the candidate's."""

from dataclasses import replace
from fractions import Fraction
from typing import Any

from ...common.language import tr_later
from ...metrics import statistics
from ...metrics.block import blocks
from ...metrics.measurement import Measurement, Tree
from .counting import BaselineCounts, Pairs
from .records import CHANGED_RATES, CHANGED_SAMPLES, NEW_AND_FIXED

_UNLIKE = tr_later(
    "One of the two models names the type of each defect, and the other only accepts or rejects. "
    "So their accuracies measure different things, and can't be compared. Put limits on "
    "change.overkill_rate and change.miss_kill_rate instead."
)


def against_baseline(counted: BaselineCounts, candidate: Tree) -> Tree:
    baseline = blocks(counted.own)[""]
    return {"baseline": baseline, "change": _change(candidate, baseline, counted.pairs)}


def _change(candidate: Tree, baseline: Tree, pairs: Pairs) -> dict[str, Any]:
    one_is_typed = (candidate["mistyped"].exact is None) != (baseline["mistyped"].exact is None)

    def difference(key: str) -> Measurement:
        now, before = candidate[key], baseline[key]
        defined = now.exact is not None and before.exact is not None
        caveat = _UNLIKE if key == "accuracy" and one_is_typed else now.caveat or before.caveat
        return Measurement(
            "signed", now.exact - before.exact if defined else None, n=now.n, caveat=caveat
        )

    samples = {
        name: Measurement.count(getattr(pairs, name), candidate[record.out_of].k)
        for name, record in CHANGED_SAMPLES.items()
    }
    paired = {
        rate: (getattr(pairs, new), getattr(pairs, fixed), candidate[rate].n)
        for rate, (new, fixed) in NEW_AND_FIXED.items()
    }
    return {
        **{key: difference(key) for key in CHANGED_RATES},
        **{key: replace(difference(key), changed=counts[:2]) for key, counts in paired.items()},
        **samples,
        "intervals": {key: statistics.paired_interval(*counts) for key, counts in paired.items()},
        "p_values": {
            key: Measurement(
                "share", Fraction(statistics.mcnemar(worse, better)) if n else None, n=n
            )
            for key, (worse, better, n) in paired.items()
        },
    }
