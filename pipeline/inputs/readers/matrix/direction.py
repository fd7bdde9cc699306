"""Refuses `labels.rows` if the file's own headings say the opposite."""

from collections.abc import Iterator
from typing import NamedTuple

from ....common.errors import KillgateError, fault, quoted
from ....common.language import tr, tr_later
from .corner import Corner
from .headings import DIAGONAL, Role, role_of_heading
from .sides import GridSide

_OTHER: dict[Role, Role] = {"labels": "predictions", "predictions": "labels"}
_IN_WORDS = {"labels": tr_later("the true classes"), "predictions": tr_later("the model's answers")}


class _Sign(NamedTuple):
    """A `cell` of the file, which says what the `rows` are."""

    cell: str
    rows: Role


def refuse_wrong_direction(corner: Corner, rows: GridSide, columns: GridSide, stated: Role) -> None:
    """If the headings disagree with each other, the config is believed."""
    signs = list(_signs(corner, rows, columns))
    if signs and all(sign.rows != stated for sign in signs):
        cell, shown = signs[0]
        summary = tr(
            "labels.rows says that the rows of {file} are {stated}. But its heading {heading} "
            "says that the rows are {shown}. The misses and the overkills would be swapped.",
            stated=tr(_IN_WORDS[stated]),
            file=corner.grid.file,
            heading=quoted(cell),
            shown=tr(_IN_WORDS[shown]),
        )
        fix = tr(
            "Set labels.rows: {shown}. If the heading is misleading, correct it in the file.",
            shown=shown,
        )
        raise KillgateError(fault(summary, [], fix))


def _signs(corner: Corner, rows: GridSide, columns: GridSide) -> Iterator[_Sign]:
    grid, top, left = corner.grid, corner.top, corner.left
    down = range(top + 1, rows.lines[-1].place + 1)
    beside = [grid.cell(row, left - 1) for row in down]
    # pandas prints the rows' heading in a row of its own, above the first class.
    beside += [grid.cell(row, left) for row in range(top + 1, rows.lines[0].place)]
    above = [grid.cell(top - 1, line.place) for line in columns.lines]
    # The corner names the column that it stands in, unless it has an arrow or names both sides.
    for cell in (grid.cell(top, left), grid.cell(top, left - 1)):
        (above if "→" in cell else beside).append(cell)
    for cell in (grid.cell(row, column) for row in (top, top - 1) for column in (left, left - 1)):
        if len(halves := DIAGONAL.split(cell)) == 2:
            beside.append(halves[0])
            above.append(halves[1])
    for cell in beside:
        if role := role_of_heading(cell):
            yield _Sign(cell, role)
    for cell in above:
        if role := role_of_heading(cell):
            yield _Sign(cell, _OTHER[role])
    if role := rows.role_in_the_names:
        yield _Sign(rows.classes[0].name, role)
    if role := columns.role_in_the_names:
        yield _Sign(columns.classes[0].name, _OTHER[role])
