"""The order of the questions, from the opened files to the classes."""

from . import classes, samples, truth
from .decisions import DecisionQuestions
from .interview import Interview
from .reading import Input


def ask_about_data(interview: Interview, labels: Input, predictions: Input) -> None:
    assert labels.table and predictions.table
    interview.topic = "columns"
    is_shared = labels.table is predictions.table
    rows = truth.ask_rows(interview, labels.table)
    model_rows = rows if is_shared else truth.kept_rows(interview, "predictions", predictions.table)
    found = truth.ask_truth(interview, rows, [], is_shared=is_shared, is_study=False)
    if is_shared:
        samples.ask_shared_id(interview, labels, rows, found.columns)
        samples.ask_repeats(interview, labels, rows, ("labels", "predictions"))
    else:
        samples.ask_matching_ids(interview, (labels, predictions), (rows, model_rows))
        samples.ask_repeats(interview, labels, rows, ())
        samples.ask_repeats(interview, predictions, model_rows, ())
    both = samples.side_by_side(interview, rows, model_rows)
    labelled = classes.renamed(interview, "labels", found.counts)
    good = classes.ask_good(interview, labelled, lists_only_defects=not found.column)
    free = model_rows.without(
        [*found.columns, *samples.id_columns(interview, "predictions", model_rows)]
    )
    decisions = DecisionQuestions(interview, model_rows, both, free, found, good, is_shared).ask()
    interview.topic = "classes"
    questions = classes.ClassQuestions(interview, good)
    questions.ask_true_classes(labelled, expects_good=False)
    questions.ask_model_classes(decisions, labelled)
    questions.finish(labelled)
    samples.ask_unlabelled(interview, both, found.column, has_good=False)
    samples.ask_unanswered(interview, both, decisions.column, has_accepted=False)
