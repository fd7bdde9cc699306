"""Asks whether a file is a confusion matrix, and which way round it is."""

from collections.abc import Callable
from pathlib import Path

from ..common.errors import KillgateError, Problems
from ..common.language import tr
from ..config import Labels, Reading
from ..inputs.readers.matrix.reader import advice_if_a_matrix, sheets_with_a_matrix
from ..inputs.readers.workbook import open_workbook
from ..inputs.table import Request
from .interview import Interview, needed, only
from .question import Choice
from .tables import InputTable, value_choices


def ask_if_a_matrix(
    interview: Interview, source: Reading, path: Path, *, is_workbook: bool
) -> None:
    request, sheets = Request("labels", source, [path], {}, {}), []
    if is_workbook:
        book = open_workbook(path)
        sheets = sheets_with_a_matrix(request, book, book.visible_names)
        # A summary often stands beside the sheet of the parts themselves.
        default = "table" if not sheets else "matrix" if len(book.visible_names) == 1 else None
    else:
        default = "matrix" if advice_if_a_matrix(request) else "table"
    answer = interview.fill(
        "labels.format",
        "one",
        tr("What do you want to read from {file}?", file=path.name),
        [
            Choice("table", tr("A list, with names above its columns")),
            Choice(
                "matrix", tr("A confusion matrix, with classes along the top and down the side")
            ),
        ],
        default=default,
        usual="table",
        importance="extra" if default == "table" else "normal",
    )
    if needed(answer) == "matrix" and is_workbook and len(book.visible_names) > 1:
        text = tr("Which sheets have the matrix? Several are added up.")
        choices = value_choices(dict.fromkeys(sheets or book.visible_names, 0))
        needed(
            interview.fill(
                "labels.sheet", "many", text, choices, default=sheets if len(sheets) == 1 else None
            )
        )


def read_matrix(
    interview: Interview, source: Reading, read: Callable[[Reading], InputTable]
) -> InputTable:
    """Gives the matrix as a table of counts. Its own headings may rule out one way to read it."""
    labels = {
        "labels": tr("The true results. The decisions run along the top."),
        "predictions": tr("The decisions. The true results run along the top."),
    }
    tables, problems = {}, Problems()
    for rows in interview.names("labels.rows") or labels:
        keys = {key: getattr(source, key) for key in source.model_fields_set}
        with problems.gathering():
            tables[rows] = read(Labels.model_construct(**keys, rows=rows))
    if not tables:
        raise KillgateError(*problems[:1])
    rows = interview.fill(
        "labels.rows",
        "one",
        tr("What runs down the left side of the matrix?"),
        [Choice(rows, label) for rows, label in labels.items() if rows in tables],
        default=only(tables),
        hint=tr("The wrong answer would swap the misses and the overkills."),
    )
    return tables[rows or next(iter(tables))]
