"""A model that gave one verdict only has not been seen to tell good from bad."""

from collections.abc import Sequence
from typing import Literal

from ..figures.figure import Tree

Doubt = Literal["nothing_passed", "nothing_stopped"]

_MANY_GOOD = 30
_EITHER = {"accuracy", "defect_f1", "macro_f1", "weighted_f1", "kappa", "f1", "recall", "precision"}
_EITHER |= {
    "auroc",
    "average_precision",
    "cost_per_1000",
    "effectiveness",
    "verdict_kappa",
    "agreement",
}
_A_MISS_COULD_FAIL = _EITHER | {
    *("missed", "miss_kill_rate", "defect_recall", "outgoing_ppm", "newly_missed", "misses_fixed"),
    *("ever_missed_rate", "lucky_catches", "matched"),
}
_AN_OVERKILL_COULD_FAIL = _EITHER | {
    *("overkilled", "overkill_rate", "defect_precision", "yield_loss", "false_alarms"),
    *("newly_overkilled", "overkills_fixed"),
}


def doubt_about(block: Tree) -> Doubt | None:
    """If no sample was passed, the files may list only the rejects, and could not show a miss."""
    samples = block.get("per_sample", block)
    good, defective = samples["good"].k, samples["defective"].k
    if good and not _passed(samples):
        return "nothing_passed"
    return "nothing_stopped" if defective and _passed(samples) == good + defective else None


def doubt_about_member(figures: Tree, path: Sequence[str], *, is_small: bool) -> Doubt | None:
    """One lot's export may list only rejects too, though a few good samples may all be stopped by chance.

    A slice that the model itself writes, such as a measured length, may have values that no miss can have.
    `skip_below` excuses that in a member that `is_small`, but not many good samples that were all stopped.
    """
    if tuple(path[:2]) == ("study", "appraisers"):
        doubt = doubt_about(figures["study"]["appraisers"][path[2]])
        return doubt if doubt and is_in_doubt(path, doubt) else None
    block = figures["slices"][path[1]].get(path[2]) if path[0] == "slices" else None
    if not block or not is_in_doubt(path, "nothing_passed"):
        return None
    is_the_models = figures["audit"]["slices_from"][path[1]] == ["predictions"]
    may_follow_verdict = is_the_models or "estimate" in figures
    is_telling = (may_follow_verdict and not is_small) or block["good"].k >= _MANY_GOOD
    return "nothing_passed" if is_telling and not _passed(block) else None


def _passed(block: Tree) -> int:
    good_classes = sum("overkilled" in each for each in block["classes"].values())
    return sum(sum(row[:good_classes]) for row in block["matrix"]["counts"])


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
