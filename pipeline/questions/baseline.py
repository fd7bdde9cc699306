"""Asks for the decisions of a second model, if they stand beside the candidate's."""

from ..common.formats import READING_KEYS
from ..common.language import tr
from ..common.names import fold
from .interview import Interview
from .tables import TableColumn, column_choices

_AS_FOR_THE_CANDIDATE = ("path", "format", *READING_KEYS, "id", "where", "repeated", "names")


def ask_baseline(interview: Interview, free: list[TableColumn], known: set[str]) -> None:
    """`free` are the unused columns of the predictions. `known` are the classes that have a meaning."""
    is_plain = interview.get("labels.missing") != "estimate" and not interview.has(
        "study", "labels.count"
    )
    words = set(map(fold, known))
    offered = [
        column
        for column in free
        if column.distinct > 1 and column.values and column.values <= words
    ]
    if not (offered and is_plain) or interview.has("baseline", "predictions.missing"):
        return
    interview.topic = "report"
    if interview.offer(
        "baseline.class",
        "one",
        tr("Which column has the decisions of the model that is in use today, if any?"),
        column_choices(offered),
        hint=tr("The report then compares the two models."),
        importance="normal",
    ):
        interview.copy("predictions", "baseline", *_AS_FOR_THE_CANDIDATE)
