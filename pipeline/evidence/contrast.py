"""A model that gave one verdict only has not been seen to tell good from bad."""

from collections.abc import Sequence
from typing import Literal

from ..figures.figure import Tree

Doubt = Literal["nothing_passed", "nothing_stopped"]

_EITHER = {"accuracy", "defect_f1", "macro_f1", "weighted_f1", "kappa", "f1", "recall", "precision"}
_EITHER |= {"auroc", "average_precision", "cost_per_1000", "effectiveness", "agreement"}
_A_MISS_COULD_FAIL = _EITHER | {
    *("missed", "miss_kill_rate", "defect_recall", "outgoing_ppm", "newly_missed", "misses_fixed"),
    *("ever_missed_rate", "lucky_catches", "matched"),
}
_AN_OVERKILL_COULD_FAIL = _EITHER | {
    *("overkilled", "overkill_rate", "defect_precision", "yield_loss", "false_alarms"),
    *("newly_overkilled", "overkills_fixed"),
}


def doubt_about(figures: Tree) -> Doubt | None:
    """If no sample was passed, the files may list only the rejects, and could not show a miss."""
    samples = figures.get("per_sample", figures)
    good, defective = samples["good"].k, samples["defective"].k
    first_reject = sum("overkilled" in each for each in samples["classes"].values())
    passed = sum(sum(row[:first_reject]) for row in samples["matrix"]["counts"])
    if good and not passed:
        return "nothing_passed"
    return "nothing_stopped" if defective and passed == good + defective else None


def is_in_doubt(path: Sequence[str], doubt: Doubt) -> bool:
    """Whether the mistake that the run could not show would count against this figure."""
    if path[0] in {"audit", "baseline"}:
        return False
    # In these, either mistake can move any figure.
    if "one_vs_rest" in path or tuple(path[:2]) == ("study", "kappa"):
        return True
    return path[-1] in (
        _A_MISS_COULD_FAIL if doubt == "nothing_passed" else _AN_OVERKILL_COULD_FAIL
    )
