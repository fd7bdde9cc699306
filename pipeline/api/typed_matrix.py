"""Turns a confusion matrix that a person has typed into a CSV file that says which way round it is."""

import re
import unicodedata

from ..common.errors import KillgateError, quoted
from ..common.formulas import guarded
from ..common.language import tr
from ..common.names import fold
from .checks import csv_for_excel

_CORNER = "Actual\\Predicted"
_COUNT = re.compile(r"\d{1,12}|\d{1,3}(,\d{3}){1,3}", re.ASCII)


def matrix_csv(classes: list[str], cells: list[list[str]]) -> bytes:
    """`cells` has a row for each true class, and a column for each decision, both in the classes' order."""
    names = [name.strip() for name in classes]
    if not all(names) or len(set(map(fold, names))) < len(names):
        raise KillgateError(tr("Give each class a name, and use no name twice."))
    for name in names:
        if guarded(name) != name:
            raise KillgateError(
                tr(
                    "Excel would read the name {name} as a formula. Start the name with a letter.",
                    name=quoted(name),
                )
            )
    rows = [[_CORNER, *names]]
    for truth, row in zip(names, cells, strict=True):
        counts = (_count(cell, truth, name) for name, cell in zip(names, row, strict=True))
        rows.append([truth, *map(str, counts)])
    return csv_for_excel(rows)


def _count(cell: str, truth: str, decision: str) -> int:
    """A blank is not taken for 0, since a forgotten count of misses would pass the gate."""
    if not _COUNT.fullmatch(cell := unicodedata.normalize("NFKC", cell).strip()):
        raise KillgateError(
            tr(
                "The cell in row {row} and column {column} needs a whole number. If there are no such parts, write 0.",
                row=quoted(truth),
                column=quoted(decision),
            )
        )
    return int(cell.replace(",", ""))
