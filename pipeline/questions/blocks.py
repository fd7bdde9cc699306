"""A printed form often goes on in a second block of columns. The page puts the blocks under each other."""

from ..common.names import fold
from .conversion import Conversion
from .tables import InputTable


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
