"""A printed form may go on in a second block of columns, or may run sideways. The page rearranges it."""

from ..common.language import tr
from ..common.names import fold
from ..inputs.readers.header import TableTop
from .conversion import Conversion
from .interview import Interview
from .question import Choice
from .tables import InputTable

_LEAST_PARTS = 10


def blocks_of(headings: list[str]) -> list[list[int]]:
    """Gives the places of each block's columns, if the same headings stand side by side. Else it gives none."""
    places = [place for place, heading in enumerate(headings) if fold(heading)]
    names = [fold(headings[place]) for place in places]
    width = len(set(names))
    if not 1 < width < len(names) or names != names[:width] * (len(names) // width):
        return []
    return [places[start : start + width] for start in range(0, len(places), width)]


def stacked(headings: list[str], table: InputTable) -> Conversion:
    """`table` has the rows below the headings, with its columns numbered from 1."""
    blocks = blocks_of(headings)
    rows = [[headings[place].strip() for place in blocks[0]]]
    for block in blocks:
        cells = ", ".join(f"coalesce({table.columns[place].cell}, '')" for place in block)
        rows += map(list, filter(any, table.select(cells)))
    return Conversion(rows, {})


def ask_if_sideways(interview: Interview, top: TableTop) -> bool:
    """Asks only about a table that is wider than it is long."""
    width = len(top.header.names)
    if width < max(_LEAST_PARTS, len(top.rows)) or interview.has("labels.class", "study"):
        return False
    answer = interview.ask(
        "sideways",
        "one",
        tr("Which way does the table run?"),
        [
            Choice("down", tr("Downwards, with a row for each part")),
            Choice("sideways", tr("Sideways, with a column for each part")),
        ],
        keys=["labels.header"],
        default="down",
        importance="confirm",
    )
    return bool(answer == "sideways")


def turned(table: InputTable) -> Conversion:
    """Makes a row of each column of a table that was read with no header."""
    rows = table.select(", ".join(f"coalesce({column.cell}, '')" for column in table.columns))
    return Conversion([list(column) for column in zip(*rows, strict=True) if any(column)], {})
