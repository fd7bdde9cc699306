"""Builds a config from two inputs, step by step. Each step sets what the files show, and asks the rest."""

from dataclasses import replace

from ...common.names import fold
from ...config.model import OUTPUT
from ...engine import Engine
from . import annotations, classes, gaps, model_names, repeats, samples, scores, study
from .answers import AnswerFinder
from .draft import ROLES, Draft
from .reading import open_inputs
from .tables import SampledTable
from .truth import Truth, find_truth
from .vocabulary import TruthHint


def propose(engine: Engine, draft: Draft, encoding: str | None) -> None:
    """Fills the draft with every key that a run of its two inputs needs."""
    labels, predictions = open_inputs(engine, draft, encoding)
    label_rows = labels.table and samples.kept_rows(draft, "labels", labels.table)
    model_rows = label_rows
    if predictions is not labels:
        model_rows = predictions.table and samples.kept_rows(
            draft, "predictions", predictions.table
        )
    elif where := draft.get("labels.where"):
        draft.put("predictions.where", where)
    has_boxes = not (label_rows and model_rows) or any(draft.has(f"{role}.box") for role in ROLES)
    both = samples.side_by_side(draft, label_rows, model_rows, has_boxes=has_boxes)
    images = annotations.find_images(labels, predictions) if has_boxes else None

    if label_rows:
        truth = _propose_labels(draft, label_rows, is_shared=label_rows is model_rows)
    else:
        truth = Truth(annotations.propose(draft, "labels", labels, labels.path, images))
    written = truth.counts
    truth = replace(truth, counts=classes.renamed(draft, "labels", written))
    good = classes.good_classes(draft, truth.counts)
    if model_rows:
        predicted = _propose_predictions(draft, model_rows, both, truth, good)
    else:
        predicted = annotations.propose(draft, "predictions", predictions, labels.path, images)
    if label_rows and model_rows and not has_boxes:
        repeats.ask_repeated(draft, label_rows, model_rows)
    classes.list_classes(draft, written, predicted, good)

    are_logs = draft.get("labels.missing") == "good" and draft.get("predictions.missing") == "pass"
    lists_images = labels.format.name == "coco" and predictions.format.holds != "masks"
    if are_logs or (has_boxes and not lists_images):
        if images:
            draft.put("inspected", images.as_posix())
        draft.ask(
            "inspected", "Name the folder of all the images, good ones too, or a list of them."
        )
    _put_gates(draft)
    draft.put("language", "en", "Or zh-TW or zh-CN, or two side by side: [zh-TW, en].")
    draft.put("output", OUTPUT)


def _propose_labels(draft: Draft, table: SampledTable, *, is_shared: bool) -> Truth:
    """Sets the keys of a table of labels. `is_shared` says that it holds the predictions too."""
    ids = samples.id_columns(draft, "labels", table)
    trials = study.trial_columns(draft, table) if is_shared else []
    truth = find_truth(draft, table, ids + trials, is_shared=is_shared)
    if truth.column:
        gaps.leave_out_blanks(draft, "labels", table, truth.column)
    if is_shared and len(ids) == 1 and truth.column and not draft.has("study"):
        repeats.tell_samples_apart(draft, table, ids[0], truth.column)
    return truth


def _propose_predictions(
    draft: Draft, table: SampledTable, both: SampledTable | None, truth: Truth, good: list[str]
) -> dict[str, int]:
    """Sets the keys of a table of predictions, and gives the classes in it as the model writes them.

    `both` has the columns of the labels and of the predictions, if their rows could be matched.
    """
    ids, corners = samples.id_columns(draft, "predictions", table), draft.names("predictions.box")
    taken = [*ids[-1:], *truth.flags.values(), truth.column]
    columns = [c for c in table.columns if c not in taken and c.key not in corners]
    is_shared = both is table
    names = {c.name for c in columns} - {c.name for c in ids}
    if not is_shared and truth.column and names == {truth.column.name}:
        # A Kaggle submission names its one column as the labels do, so the name tells nothing.
        columns = [
            replace(c, name="answer") if c.truth_hint == TruthHint.REFERENCE else c for c in columns
        ]
    truth, both = (truth, both) if both else (Truth(truth.counts), table)
    answers = AnswerFinder(draft, both, columns, truth, good, is_shared).propose()
    is_accepted = None
    if answers:
        model_names.propose_names(draft, both, columns, answers[0], truth, good)
        is_accepted = both.is_one_of(answers[0], classes.accepting_values(draft, answers[0], good))
    if corners:
        scores.propose_for_boxes(draft, columns)
    elif is_accepted and len(answers) == 1:
        scores.propose_beside_class(draft, both, columns, answers[0], is_accepted)
    if label := truth.column:
        has_good = bool(label.values & set(map(fold, good)))
        if not gaps.ask_unlabelled(draft, both, label, is_accepted, has_good=has_good):
            classes.check_good(draft, truth.counts, answers, table)
    gaps.ask_unanswered(draft, both, table, answers[0] if len(answers) == 1 else None, is_accepted)
    named = draft.get("predictions.probabilities") or draft.get("predictions.defect_columns") or []
    return dict.fromkeys(named, 0) | {v: n for c in answers for v, n in c.counts.items()}


def _put_gates(draft: Draft) -> None:
    """Sets starter limits, and asks for the gates that other keys make necessary."""
    limits = {"miss_kill_rate.max": "2%", "overkill_rate.max": "5%"}
    if draft.get("classes.good") == []:
        limits = {"accuracy.min": "95%"}
    elif draft.has("labels.missing") and draft.get("labels.missing") in {None, "estimate"}:
        limits |= {"miss_kill_rate.confidence": "95%", "overkill_rate.confidence": "95%"}
    if draft.has("study.appraiser") or draft.has("study.columns"):
        limits = {f"study.appraisers.*.{key}": limit for key, limit in limits.items()}
    for key, limit in limits.items():
        draft.put(f"gates.{key}", limit)
    draft.comments["gates"] = (
        "Starter limits: set the line's own. With confidence: 95% beside a max, the samples must "
        "prove it."
    )
    if draft.has("classes.review") or draft.has("predictions.review_threshold"):
        draft.ask("gates.review_rate.max", "What share may go to review at most, such as 10%?")
    for role, guarded in (("labels", "ignore"), ("predictions", "reject")):
        if draft.get(f"{role}.missing") == guarded:
            draft.ask(f"gates.audit.missing_{role}.max", f"How many {role} may be missing at most?")
