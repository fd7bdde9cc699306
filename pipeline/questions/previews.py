"""The first rows of each table, with the role that the config gives to each column."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..common.language import tr, tr_later
from ..common.names import fold
from .interview import Interview
from .reading import OpenInput

# The keys that name columns, with the role of those columns. A * stands for the input's own role.
_ROLES = {
    "*.id": tr_later("Part"),
    "labels.class": tr_later("True result"),
    "labels.defect_columns": tr_later("True result"),
    "labels.count": tr_later("Number of parts"),
    "predictions.class": tr_later("Decision"),
    "predictions.defect_columns": tr_later("Decision"),
    "baseline.class": tr_later("The model in use today"),
    "study.columns": tr_later("Decision"),
    "*.defect_type": tr_later("Type of defect"),
    "predictions.score": tr_later("Score"),
    "predictions.probabilities": tr_later("Probability"),
    "*.box": tr_later("Corner of a box"),
    "*.repeated.by": tr_later("Order of the tests"),
    "study.appraiser": tr_later("Appraiser"),
    "study.trial": tr_later("Trial"),
    "unit": tr_later("Whole part"),
    "slices": tr_later("Breakdown"),
    "detection.size": tr_later("Size of the defect"),
}
_OF_OUTCOMES = {"outcome.column": "labels.class", "outcome.decision": "predictions.class"}


@dataclass(frozen=True)
class Preview:
    """The top of one table. `roles` has a word for each heading, which is empty if it is unused."""

    file: str
    headings: list[str]
    roles: list[str]
    rows: list[list[str]]
    row_count: int
    is_converted: bool = False


def previews(interview: Interview, inputs: list[OpenInput]) -> Iterator[Preview]:
    """Gives one preview for a table that has both roles, and none for boxes or masks."""
    for source in inputs:
        sharing = [other.role for other in inputs if other.table is source.table]
        if (table := source.table) and source.role == sharing[0]:
            roles = roles_of_columns(interview, sharing)
            if source.format.name == "matrix":
                keys = {
                    "label": "labels.class",
                    "prediction": "predictions.class",
                    "count": "labels.count",
                }
                roles = {name: tr(_ROLES[key]) for name, key in keys.items()}
            headings = table.headings
            shown = [roles.get(fold(heading), "") for heading in headings]
            labels = {column.name: column.choice.label for column in table.columns}
            headings = [labels.get(heading, heading) for heading in headings]
            path = ", ".join(interview.names(f"{source.role}.path"))
            yield Preview(path, headings, shown, table.first_rows, table.rows)


def roles_of_columns(interview: Interview, inputs: list[str]) -> dict[str, str]:
    """Gives the role of each column that these inputs use, by its folded name."""
    found: dict[str, list[str]] = {}
    other = {"labels", "predictions"} - set(inputs)
    if "predictions" in other:
        other.add("baseline")
    for key, role in _ROLES.items():
        keys = [key.replace("*", name) for name in inputs if key.split(".")[0] not in other]
        for name in {fold(name) for each in keys for name in _names(interview.get(each))}:
            found.setdefault(name, []).append(tr(role))
    for question in interview.questions:
        if question.name.startswith("count_sheet.") and isinstance(question.answer, str):
            found[fold(question.answer)] = [tr(_ROLES["labels.count"])]
        if question.name in _OF_OUTCOMES and isinstance(question.answer, str):
            found[fold(question.answer)] = [tr(_ROLES[_OF_OUTCOMES[question.name]])]
    for where in (interview.get(f"{role}.where") for role in inputs):
        for name in where if isinstance(where, dict) else ():
            found.setdefault(fold(name), [tr("Chooses the rows")])
    return {name: ", ".join(roles) for name, roles in found.items()}


def _names(value: Any) -> Iterator[str]:
    """Gives the columns that a key's value names."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict) and "column" in value:
        yield from _names([value["column"], value.get("min"), value.get("max")])
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _names(item)
