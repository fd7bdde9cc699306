"""A model that gave one verdict only has not been seen to tell good from bad."""

from collections.abc import Sequence

from ...common.errors import fault
from ...common.language import tr
from ...config import Rule
from ...config.values import BadKey
from ...metrics.record import Harm, Metric, record_of
from ...results.blocks import Block
from ...results.gate import Doubt
from ...results.run_results import RunResults
from ..shares import Share, differ_significantly

_MANY_GOOD = 30
# The mistakes that such a run can't show.
_HIDDEN: dict[Doubt, Harm] = {
    "nothing_passed": Harm.MISS,
    "nothing_stopped": Harm.OVERKILL | Harm.WRONG_TYPE,
}


def doubt_about_the_run(run: RunResults, record: Metric) -> Doubt | None:
    """Why this metric could not have shown a bad model, if it could not."""
    return run.kind.doubt(run) or _if_it_matters(_one_verdict(run.kind.single_samples(run)), record)


def doubt_about_a_part(
    run: RunResults, path: Sequence[str], record: Metric, *, is_small: bool
) -> Doubt | None:
    """The same, for a metric of one appraiser or of one value of a slice.

    One lot's export may list only rejects. But a few good samples may also all be rejected by
    chance, so there must be many of them.

    A slice that the model writes, such as a measured length, may have values that no miss can have.
    There a few samples are enough for a doubt, unless the value `is_small` under `skip_below`.
    """
    if judge := run.kind.judge_at(run, path):
        return _if_it_matters(_one_verdict(judge), record)
    block = run.slices[path[1]].get(path[2]) if path[0] == "slices" else None
    if not block or not _if_it_matters("nothing_passed", record):
        return None
    is_the_models = run.audit.slices_from[path[1]] == ["predictions"]
    may_follow_verdict = is_the_models or run.kind.labels_follow_verdict
    is_telling = (may_follow_verdict and not is_small) or block.good >= _MANY_GOOD
    return "nothing_passed" if is_telling and not block.accepted else None


def _one_verdict(block: Block) -> Doubt | None:
    """If no sample was accepted, the files may list only the rejects, and could not show a miss."""
    if block.good and not block.accepted:
        return "nothing_passed"
    return "nothing_stopped" if block.defective and block.accepted == block.samples else None


def _if_it_matters(doubt: Doubt | None, record: Metric) -> Doubt | None:
    """The doubt, if a mistake that the run could not show would count against this metric."""
    return doubt if doubt and record.harmed_by & _HIDDEN[doubt] else None


def require_a_working_baseline(run: RunResults, rule: Rule) -> None:
    """Any model is at least as good as a baseline that misses every defect."""
    baseline = run.other_models["baseline"]
    doubt, harmed_by = _one_verdict(baseline), record_of(run.design.records, rule.path).harmed_by
    if doubt == "nothing_stopped":
        found = tr("The baseline accepts every sample, although some are defective.")
    elif doubt == "nothing_passed" and Harm.OVERKILL in harmed_by:
        found = tr("The baseline rejects or reviews every sample, although some are good.")
    elif _is_reversed(baseline):
        found = tr("The baseline rejects good samples more often than defective ones.")
    else:
        return
    summary = tr(
        "{found} This gate compares the new model with the baseline, so even a bad model "
        "would pass it.",
        found=found,
    )
    fixes = [
        tr("If the baseline's file or column is the wrong one, correct it."),
        tr("If its scores are read the wrong way round, change baseline.higher_is."),
        tr("If its threshold is on another scale than its scores, correct baseline.threshold."),
        tr(
            "If the baseline really is so bad, replace this gate with gates on overkill_rate and "
            "miss_kill_rate."
        ),
    ]
    raise BadKey(fault(summary, [], fixes), *rule.path)


def _is_reversed(block: Block) -> bool:
    """Whether a model is clearly worse than guessing, as when its scores are read upside down."""
    overkilled = Share(block.count("overkilled"), block.good)
    caught = Share(block.defective - block.count("missed"), block.defective)
    return overkilled.is_over(caught) and differ_significantly(overkilled, caught)
