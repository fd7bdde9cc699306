"""Asks about a sheet with a row for each day or lot, and turns it into a table of counts.

Such a sheet has columns such as inspected, rejected, overkills and misses.
"""

from collections.abc import Iterator

from ..common.errors import KillgateError, fault, quoted
from ..common.language import tr
from ..common.names import fold
from ..inputs.counts import parse_count
from . import obvious
from .conversion import DEFECTIVE, GOOD, Conversion
from .interview import Interview, needed, only
from .question import Choice
from .tables import InputTable, TableColumn, column_choices
from .times import holds_times

LABEL, PREDICTION, COUNT = "label", "prediction", "count"
_NEEDED_COLUMNS = 4


def may_be_count_sheet(table: InputTable) -> bool:
    return len(_count_columns(table)) >= _NEEDED_COLUMNS


def is_obviously_count_sheet(table: InputTable) -> bool:
    """A table of parts may count each image's missed boxes, but it also has a verdict or a file."""
    if any(c.has_file_names or any(map(obvious.is_verdict, c.examples)) for c in table.columns):
        return False
    names = [column.name for column in _count_columns(table)]
    return may_be_count_sheet(table) and all(
        any(map(is_named, names)) for is_named in (obvious.counts_misses, obvious.counts_overkills)
    )


def _count_columns(table: InputTable) -> list[TableColumn]:
    return [
        column
        for column in table.columns
        if column.examples
        and not column.has_fractions
        and not obvious.is_rate(column.name)
        and any(parse_count(value) is not None for value in column.examples)
    ]


def ask_count_sheet(interview: Interview, table: InputTable) -> Conversion:
    """Gives the table of counts. It has all the rows, so that a run reports what `where` leaves out."""
    questions = {
        "inspected": (tr("Which column counts all the inspected parts?"), obvious.counts_inspected),
        "missed": (
            tr("Which column counts the misses, which are defective parts that were accepted?"),
            obvious.counts_misses,
        ),
        "overkilled": (
            tr("Which column counts the overkills, which are good parts that were rejected?"),
            obvious.counts_overkills,
        ),
        "other": (
            tr("Which column counts the rejected parts or the defective parts?"),
            lambda _name: False,
        ),
    }
    free, chosen = _count_columns(table), []
    for key, (text, is_named) in questions.items():
        name = interview.ask(
            f"count_sheet.{key}",
            "one",
            text,
            column_choices(free),
            keys=["labels.count"],
            default=only(column.name for column in free if is_named(column.name)),
            importance="confirm",
        )
        chosen.append(table.column(needed(name)))
        free.remove(chosen[-1])
    meaning = interview.ask(
        f"count_sheet.meaning.{chosen[-1].name}",
        "one",
        tr("What does {column} count?", column=chosen[-1].name),
        [
            Choice("rejected", tr("All the rejected parts, including the overkills")),
            Choice("caught", tr("The defective parts that were rejected, without the misses")),
            Choice("defective", tr("All the defective parts, including the misses")),
        ],
        keys=["labels.count"],
    )
    keys = {
        "labels.class": LABEL,
        "predictions.class": PREDICTION,
        "labels.count": COUNT,
        "classes.good": GOOD,
    }
    return Conversion(list(_table_of_counts(interview, table, chosen, needed(meaning))), keys)


def _table_of_counts(
    interview: Interview, table: InputTable, chosen: list[TableColumn], meaning: str
) -> Iterator[list[str]]:
    filtered = [table.column(name) for name in interview.get("labels.where") or {}]
    kept = [
        c for c in table.columns if c in filtered or (c not in chosen and _is_a_group(table, c))
    ]
    yield [*(column.name for column in kept), LABEL, PREDICTION, COUNT]
    cells = ", ".join(f"coalesce({column.cell}, '')" for column in (*chosen, *kept))
    for number, row in enumerate(table.engine.rows(f"SELECT {cells} FROM {table.whole}"), 1):
        written, groups = row[: len(chosen)], row[len(chosen) :]
        # A day with no production has no counts.
        if not any(written):
            continue
        place = quoted(" ".join(groups).strip() or str(number))
        inspected, missed, overkilled, other = (
            _count(cell, column, place) for cell, column in zip(written, chosen, strict=True)
        )
        caught = other - {"rejected": overkilled, "caught": 0, "defective": missed}[meaning]
        accepted = inspected - caught - missed - overkilled
        if min(caught, accepted) < 0:
            summary = tr(
                "The counts in the row {row} don't add up: {counts}. The mistakes can't be "
                "more than the total that includes them.",
                row=place,
                counts=", ".join(f"{c.name} = {n}" for c, n in zip(chosen, written, strict=True)),
            )
            fixes = [
                tr("If a number is wrong, correct that row."),
                tr("If the numbers are right, change your answers about what each column counts."),
            ]
            raise KillgateError(fault(summary, [], fixes))
        yield [*groups, GOOD, GOOD, str(accepted)]
        yield [*groups, GOOD, DEFECTIVE, str(overkilled)]
        yield [*groups, DEFECTIVE, GOOD, str(missed)]
        yield [*groups, DEFECTIVE, DEFECTIVE, str(caught)]


def _is_a_group(table: InputTable, column: TableColumn) -> bool:
    """Tells whether a column may name the day, the line or the lot. It may also mark a row of totals."""
    if fold(column.name) in {"id", LABEL, PREDICTION, COUNT} or column.name.startswith("$"):
        return False
    is_number = column.number_range or column in _count_columns(table)
    return holds_times(column) or not (is_number or obvious.is_rate(column.name))


def _count(cell: str, column: TableColumn, place: str) -> int:
    """A blank is not taken for 0, since a forgotten count of misses would pass the gate."""
    if (count := parse_count(cell)) is None:
        raise KillgateError(
            tr(
                "The cell in row {row} and column {column} needs a whole number. Write 0 for none.",
                row=place,
                column=quoted(column.name),
            )
        )
    return count
