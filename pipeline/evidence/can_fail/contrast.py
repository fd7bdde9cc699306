"""A model that gave one verdict only has not been seen to tell good from bad."""

from collections.abc import Sequence
from typing import Literal

from ...config import Rule
from ...config.values import BadKey
from ...metrics.measurement import Tree
from ...metrics.record import Harm
from ...metrics.records import record_of
from ..shares import Share, differ_significantly

Doubt = Literal["nothing_passed", "nothing_stopped"]
_MANY_GOOD = 30
# The mistakes that such a run can't show.
_HIDDEN: dict[Doubt, Harm] = {
    "nothing_passed": Harm.MISS,
    "nothing_stopped": Harm.OVERKILL | Harm.WRONG_TYPE,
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
    """Whether a mistake that the run could not show would count against this metric."""
    return bool(record_of(path).harmed_by & _HIDDEN[doubt])


def require_a_working_baseline(figures: Tree, rule: Rule) -> None:
    """Any model is at least as good as a baseline that misses every defect."""
    if not rule.blocking or rule.path[0] != "change":
        return
    doubt = doubt_about(figures["baseline"])
    if doubt == "nothing_stopped":
        what = "accepts every sample, although some are defective"
    elif doubt == "nothing_passed" and Harm.OVERKILL in record_of(rule.path).harmed_by:
        what = "accepts no sample, although some are good"
    elif _is_reversed(figures["baseline"]):
        what = "rejects good samples more often than defective ones"
    else:
        return
    raise BadKey(
        f"the baseline {what}. Even a bad model is no worse than that, so it would pass this gate. "
        "Check the baseline's file and its higher_is, and that its threshold is on the scale of its "
        "scores. If the baseline really is that bad, limit the candidate's own kill rates instead.",
        *rule.path,
    )


def _is_reversed(block: Tree) -> bool:
    """Whether a model is clearly worse than guessing, as when its scores are read upside down."""
    good, defective = block["good"].k, block["defective"].k
    overkilled = Share(block["overkilled"].k, good)
    caught = Share(defective - block["missed"].k, defective)
    return overkilled.is_over(caught) and differ_significantly(overkilled, caught)
