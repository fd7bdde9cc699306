"""The order of the questions about the data, once the files are open."""

from dataclasses import replace

from ..common.names import fold
from . import classes, gaps, regions, samples
from .baseline import ask_baseline
from .breakdown import ask_breakdown
from .class_columns import WrittenClasses, merged_counts
from .decisions import DecisionQuestions
from .interview import ROLES, Interview
from .layouts import Layout, LayoutQuestions, ask_box
from .previews import roles_of_columns
from .reading import OpenInput
from .tables import InputTable
from .truth import ask_defect_type, ask_rows, ask_truth


def ask_about_data(interview: Interview, labels: OpenInput, predictions: OpenInput) -> None:
    interview.topic = "columns"
    if labels.format.name == "matrix" and labels.table:
        _ask_about_matrix(interview, labels.table)
        return
    is_shared = labels.table is not None and labels.table is predictions.table
    rows = labels.table and ask_rows(interview, "labels", labels.table)
    model_rows = (
        rows
        if is_shared
        else predictions.table and ask_rows(interview, "predictions", predictions.table)
    )
    labels, predictions = replace(labels, table=rows), replace(predictions, table=model_rows)
    for source in () if is_shared else (labels, predictions):
        if source.table:
            ask_box(interview, source, source.table)
    if rows and model_rows and not interview.has("labels.box", "predictions.box"):
        _ask_about_tables(interview, (labels, predictions), (rows, model_rows))
    else:
        _ask_about_regions(interview, labels, predictions)
    interview.topic = "report"
    # In an audit, a group must be known for the parts with no label too.
    sources = (
        [predictions] if interview.get("labels.missing") == "estimate" else [predictions, labels]
    )
    used = roles_of_columns(interview, list(ROLES))
    free = {
        c: s.table for s in sources if s.table for c in s.table.columns if fold(c.name) not in used
    }
    ask_breakdown(interview, free)


def _ask_about_matrix(interview: Interview, table: InputTable) -> None:
    labelled, predicted = (
        dict.fromkeys(table.column(name).counts, 1) for name in ("label", "prediction")
    )
    good = classes.ask_good(interview, dict.fromkeys(labelled, 0))
    classes.ask_classes(
        interview, good, dict.fromkeys(labelled, 0), WrittenClasses(predicted), expects_good=True
    )


def _ask_about_tables(
    interview: Interview, inputs: tuple[OpenInput, OpenInput], tables: tuple[InputTable, InputTable]
) -> None:
    rows, model_rows = tables
    is_shared = rows is model_rows
    layout = LayoutQuestions(interview, model_rows, is_shared).ask()
    truth = ask_truth(interview, rows, list(layout.taken), is_shared=is_shared)
    if not is_shared:
        samples.ask_matching_ids(interview, inputs, tables)
    elif not interview.has("labels.count"):
        samples.ask_shared_id(
            interview,
            inputs[0 if interview.has("labels") else 1],
            rows,
            [*layout.taken, *truth.columns],
        )
    if not interview.has("study"):
        for source, table in zip(inputs[: 1 if is_shared else 2], tables, strict=False):
            samples.ask_repeats(interview, source, table, ROLES if is_shared else (source.role,))
    if not interview.has("labels"):
        _ask_about_agreement(interview, model_rows, layout)
        return
    both = samples.side_by_side(interview, rows, model_rows)
    good = classes.ask_good(
        interview,
        classes.renamed(interview, "labels", truth.counts),
        lists_only_defects=not truth.column,
    )
    ids = samples.id_columns(interview, "predictions", model_rows)
    free = model_rows.without([*layout.taken, *truth.columns, *ids])
    questions = DecisionQuestions(interview, model_rows, both, free, truth, good, is_shared)
    decisions = _of_a_wide_study(layout) if layout.decisions else questions.ask()
    if truth.column and truth.is_one_column and not interview.has("study"):
        own_ids = samples.id_columns(interview, "labels", rows)
        taken = [*layout.taken, *own_ids, *truth.columns, *decisions.columns]
        truth = replace(
            truth, counts=ask_defect_type(interview, "labels", rows, truth.column, good, taken)
        )
    has_classes = interview.has("predictions.class") and decisions.is_one_column
    if has_classes and decisions.column and not interview.has("study"):
        types = [rows.column(name) for name in interview.names("labels.defect_type")]
        taken = [*layout.taken, *ids, *truth.columns, *types, decisions.column]
        counts = ask_defect_type(
            interview, "predictions", model_rows, decisions.column, good, taken
        )
        decisions = replace(decisions, counts=counts)
    labelled = classes.renamed(interview, "labels", truth.counts)
    is_complete = truth.column is not None and not gaps.count_lacking(both, "labels", truth.column)
    classes.ask_classes(interview, good, labelled, decisions, expects_good=is_complete)
    if not interview.has("study", "labels.count"):
        _ask_about_gaps(interview, both, truth, decisions)
    if interview.has("labels.where"):
        samples.choose_the_same_rows(interview, model_rows)
    others = [column for column in free if column not in decisions.columns]
    ask_baseline(interview, others, {*decisions.counts, *truth.counts})


def _ask_about_agreement(interview: Interview, table: InputTable, layout: Layout) -> None:
    """In a study with no reference, the decisions are all the classes that there are."""
    free = table.without([*layout.taken, *samples.id_columns(interview, "predictions", table)])
    questions = DecisionQuestions(
        interview, table, table, free, WrittenClasses({}), [], is_shared=True
    )
    found = (_of_a_wide_study(layout) if layout.decisions else questions.ask()).counts
    good = classes.ask_good(interview, found, lists_only_defects=not found)
    classes.ask_classes(interview, good, found, WrittenClasses({}), expects_good=False)


def _of_a_wide_study(layout: Layout) -> WrittenClasses:
    return WrittenClasses(merged_counts(layout.decisions), None, layout.decisions)


def _ask_about_gaps(
    interview: Interview, both: InputTable, truth: WrittenClasses, decisions: WrittenClasses
) -> None:
    accepting = classes.written_as_good(interview, "predictions", decisions)
    accepted = (
        both.is_one_of(decisions.column, accepting) if decisions.column and accepting else None
    )
    gaps.ask_unlabelled(
        interview, both, truth.column, classes.written_as_good(interview, "labels", truth), accepted
    )
    gaps.ask_unanswered(interview, both, decisions.column, may_list_only_rejects=not accepting)
    gaps.ask_blank_marks(interview, "labels", both, truth)
    gaps.ask_blank_marks(interview, "predictions", both, decisions)
    only_defects = interview.get("labels.missing") in ("good", "estimate")
    if only_defects and interview.get("predictions.missing") == "pass":
        regions.ask_inspected(interview)


def _ask_about_regions(interview: Interview, labels: OpenInput, predictions: OpenInput) -> None:
    """At least one input has boxes or masks. The other may be a table of classes."""
    regions.ask_images(interview, labels, predictions)
    for source in (labels, predictions):
        if source.table and source.format.name != "yolo_cls":
            samples.ask_own_id(interview, source, source.table)
    if labels.table:
        corners = list(map(labels.table.column, interview.names("labels.box")))
        truth = ask_truth(interview, labels.table, corners, is_shared=False)
    else:
        truth = WrittenClasses(regions.ask_about_annotations(interview, labels, labels))
    labelled = classes.renamed(interview, "labels", truth.counts)
    good = classes.ask_good(
        interview, labelled, lists_only_defects=interview.has("labels.box") or not truth.column
    )
    if table := predictions.table:
        corners = list(map(table.column, interview.names("predictions.box")))
        free = table.without([*corners, *samples.id_columns(interview, "predictions", table)])
        questions = DecisionQuestions(
            interview, table, table, free, WrittenClasses(labelled), good, False
        )
        decisions = questions.ask_about_boxes() if corners else questions.ask()
    else:
        decisions = WrittenClasses(regions.ask_about_annotations(interview, predictions, labels))
    classes.ask_classes(interview, good, labelled, decisions, expects_good=False)
