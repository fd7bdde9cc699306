"""Asks about a table in which a part's true result is on one row, and its decision is on another."""

from ..common.language import tr
from . import obvious
from .interview import Interview, needed, only
from .tables import InputTable, TableColumn, column_choices, value_choices

# A column may name the part if it has a value for every so many rows.
_MOST_ROWS_OF_A_PART = 12
_TRIED_COLUMNS = 3


def ask_if_on_separate_rows(interview: Interview, table: InputTable) -> bool:
    """If the user says so, it gives each input a `where` for its own rows."""
    offered = [
        column
        for column in table.columns
        if column.has_few_values and 2 * column.distinct <= table.rows
    ]
    if len(offered) < 2 or interview.has("labels.where", "labels.class", "study"):
        return False
    name = interview.ask(
        "separate_rows",
        "one",
        tr(
            "If a part's true result and its decision are on separate rows, which column tells "
            "those rows apart?"
        ),
        column_choices(offered),
        keys=["predictions.where"],
        default="",
        hint=tr("For example, that column says AOI on one row and QC on the other."),
        importance="confirm" if _is_likely(table, offered) else "extra",
        is_optional=True,
    )
    if not name:
        return False
    counts = dict(table.column(name).counts)
    texts = {
        "labels": tr("Which value of {column} marks the true results?", column=name),
        "predictions": tr(
            "Which value of {column} marks the decisions that you want to check?", column=name
        ),
    }
    for role, text in texts.items():
        value = interview.ask(
            f"separate_rows.{role}",
            "one",
            text,
            value_choices(counts),
            keys=[f"{role}.where"],
            default=only(counts),
        )
        interview.put(f"{role}.where", {name: needed(value)})
        del counts[value]
    return True


def _is_likely(table: InputTable, offered: list[TableColumn]) -> bool:
    """Tells whether no column is named as the truth, and one column tells a part's rows apart."""
    if any(obvious.is_truth(column.name) for column in offered):
        return False
    ids = [
        column
        for column in table.columns
        if table.rows / _MOST_ROWS_OF_A_PART <= column.distinct <= table.rows * 0.9
        and not column.has_fractions
    ]
    ids.sort(key=lambda column: (not obvious.is_id(column.name), -column.distinct))
    return any(
        part.distinct > column.distinct and table.combinations(part, column) > table.rows * 0.9
        for part in ids[:_TRIED_COLUMNS]
        for column in offered
    )
