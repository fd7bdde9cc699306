"""Asks about a table in which a part's true result is on one row, and its decision is on another."""

from ..common.language import tr
from .interview import Interview, needed, only
from .tables import InputTable, column_choices, likely_ids, value_choices

_MOST_SOURCES = 6


def ask_if_on_separate_rows(interview: Interview, table: InputTable) -> bool:
    """If the user says so, it gives each input a `where` for its own rows."""
    named = likely_ids(table)[:1]
    ids = named or list(table.columns[:1])
    if ids[0].distinct == table.rows or interview.has("labels.where", "labels.class", "study"):
        return False
    offered = [
        column
        for column in table.without(ids)
        if column.has_few_values
        and column.distinct <= _MOST_SOURCES
        # A first column with no telling name is an id only if it names each row with this one.
        and table.combinations(column, *ids) >= (ids[0].distinct + 1 if named else table.rows)
    ]
    name = offered and interview.ask(
        "separate_rows",
        "one",
        tr(
            "If a part's true result and its decision are on separate rows, which column tells those rows apart?"
        ),
        column_choices(offered),
        keys=["predictions.where"],
        default="",
        hint=tr("For example, that column says AOI on one row and QC on the other."),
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
