"""The configs for which a threshold can't be chosen, or for which that would let a bad model pass."""

from ..analyses.registry import design_of
from ..common.errors import KillgateError, fault
from ..common.language import tr, tr_later
from ..common.names import fold
from ..config import Config, Rule
from ..config.document import Document
from ..config.slices import no_such_slice
from ..config.tuning import tuning_document
from ..evidence.can_fail.limits import limiting_side
from ..metrics.record import Harm, find

NEEDS_SCORES = tr_later(
    "tune needs scores and a good class. Set predictions.score to the column of scores, and set "
    "classes.good to the label that means good."
)
# These rank the scores, so they are the same at every threshold.
_SAME_AT_ANY_THRESHOLD = {"auroc", "average_precision"}
# The metrics of one class that rejecting more parts can only improve, or leaves as they are.
_OF_A_DEFECT = {"recall", "tp", "fn", "overkill_rate", "npv"}
_OF_A_GOOD_CLASS = {"precision", "fp", "tn", "specificity", "fdr", "miss_kill_rate"}


def refuse_untunable(config: Config, by: str | None, by_key: str) -> None:
    """`by_key` is what a message calls `by`: an option, or a key of the config."""
    model = config.predictions
    if reason := design_of(config).kind.why_not_tunable():
        raise KillgateError(reason)
    if model.is_mask and model.names:
        raise KillgateError(
            tr(
                "tune needs scores. But predictions.names is set, so killgate reads the pixels of "
                "the masks as classes. If these files are heat maps, remove predictions.names."
            )
        )
    if model.is_mask and model.minimum_sizes:
        raise KillgateError(
            tr(
                "tune can't be used with min_area or min_length on a heat map. With these keys, "
                "an image's verdict depends on sizes too, and not only on one score. Try each "
                "threshold with `killgate run --set predictions.threshold=...`."
            )
        )
    if by is None or by in config.slices:
        return
    if by != "class":
        raise KillgateError(f"{by_key}: {no_such_slice(by, config.slices)}")
    if model.is_mask or not (model.has_boxes or model.defect_columns):
        summary = tr(
            "{key}: A threshold for each class needs a score for each class. Only boxes and "
            "defect_columns have such scores.",
            key=by_key,
        )
        fixes = [
            tr("To get a single threshold, remove {key}.", key=by_key),
            tr("To get a threshold for each product, set it to the name of that slice."),
        ]
        raise KillgateError(fault(summary, [], fixes))


def check_tuned_run(config: Config) -> None:
    """For a run with a section `tune`, before anything is read."""
    assert config.tune and config.tuning_data
    for own in (config, config.tuning_data):
        refuse_untunable(own, config.tune.by, "tune.by")
    refuse_labels_of_the_test(config.document)
    if config.is_gated and not any(_overkill_can_fail(config, rule) for rule in config.gates):
        message = tr(
            "With tune, even a bad model meets the miss-kill limit, because the threshold "
            "can reject nearly every part. No blocking gate in the config would catch that. "
            "Add a blocking gate on overkill_rate, with the highest rate that you allow. "
            "For example:\n  overkill_rate: {max: 5%}"
        )
        raise KillgateError(config.document.problem(("gates",), message))


def refuse_labels_of_the_test(document: Document) -> None:
    """Refuses a `tune.data` that gives the predictions another file, and keeps the test's labels."""
    test, tuning = document.content, tuning_document(document).content
    test_path, tuning_path = (own.get("predictions", {}).get("path") for own in (test, tuning))
    if tuning_path != test_path and tuning.get("labels") == test.get("labels"):
        summary = tr(
            "The config sets tune.data.predictions to another file, but it doesn't change the "
            "labels. So the tuning predictions would be compared with the labels of the test."
        )
        fix = [
            tr(
                "If the tuning labels are in another file or folder, set tune.data.labels.path to it."
            ),
            tr(
                "If one file has the labels of both sets, choose the rows of each set with "
                "labels.where and tune.data.labels.where."
            ),
        ]
        raise KillgateError(fault(summary, [], fix))


def _overkill_can_fail(config: Config, rule: Rule) -> bool:
    record, name = find(design_of(config).records, rule.path), rule.path[-1]
    if not (rule.blocking and record) or name in _SAME_AT_ANY_THRESHOLD:
        return False
    if name == "reject_rate":
        return rule.side == "max" and rule.path[0] != "baseline"
    if Harm.OVERKILL not in record.harmed_by or rule.side != limiting_side(record):
        return False
    above = [key for key in rule.path[:-1] if key != "one_vs_rest"]
    if above[-2:-1] != ["classes"] or above[-1] == "*":
        return True
    is_good = fold(above[-1]) in config.classes.folded_good
    return name not in (_OF_A_GOOD_CLASS if is_good else _OF_A_DEFECT)
