"""The candidate against the baseline, on the same samples."""

from dataclasses import replace
from fractions import Fraction
from typing import Any

from ..tally.model import Pairs
from . import statistics
from .figure import Figure, Tree


def change(candidate: Tree, baseline: Tree, pairs: Pairs) -> dict[str, Any]:
    def difference(key: str) -> Figure:
        now, before = candidate[key], baseline[key]
        defined = now.exact is not None and before.exact is not None
        return Figure("signed", now.exact - before.exact if defined else None, n=now.n)

    good, defective = candidate["good"].k, candidate["defective"].k
    paired = {
        "overkill_rate": (pairs.newly_overkilled, pairs.overkills_fixed, good),
        "miss_kill_rate": (pairs.newly_missed, pairs.misses_fixed, defective),
    }
    return {
        **{key: replace(difference(key), changed=counts[:2]) for key, counts in paired.items()},
        **{key: difference(key) for key in ("accuracy", "defect_f1", "macro_f1")},
        "newly_missed": Figure.count(pairs.newly_missed, defective),
        "misses_fixed": Figure.count(pairs.misses_fixed, defective),
        "newly_overkilled": Figure.count(pairs.newly_overkilled, good),
        "overkills_fixed": Figure.count(pairs.overkills_fixed, good),
        "intervals": {key: statistics.paired_interval(*counts) for key, counts in paired.items()},
        "p_values": {
            key: Figure("share", Fraction(statistics.mcnemar(worse, better)) if n else None, n=n)
            for key, (worse, better, n) in paired.items()
        },
    }
