"""The key `skip_last` for a matrix."""

from dataclasses import replace

from ....common.errors import KillgateError, counted, fault, quoted
from ....common.footer_words import is_signature
from ....common.language import tr
from ...counts import parse_count
from ...table import Request
from .corner import Corner
from .grid import is_a_word
from .headings import class_key
from .sides import GridLine, find_sides, may_be_a_note


def without_last_rows(request: Request, corner: Corner) -> Corner:
    """Gives the corner in a grid without the skipped rows. None of them may be a row of counts."""
    grid, skip_last = corner.grid, request.source.skip_last
    if not skip_last:
        return corner
    kept = max(len(grid.rows) - skip_last, 0)
    rows, columns = find_sides(corner)
    classes = {class_key(column.name) for column in columns.classes}

    def holds_counts(row: GridLine) -> bool:
        cells = [grid.cell(row.place, column.place) for column in columns.classes]
        if not any(parse_count(cell) is not None for cell in cells):
            return False
        is_named = bool(request.judge and request.judge.is_known_class(row.name))
        if is_named or class_key(row.name) in classes:
            return True
        # A row of counts may have blank cells, so even one number may be a class's only mistake.
        is_a_note = is_signature(row.name) or any(map(is_a_word, cells))
        return not (is_a_note or may_be_a_note(row, rows, columns))

    if lost := [row for row in rows.classes if row.place >= kept and holds_counts(row)]:
        summary = tr(
            "{role}.skip_last is {skip_last}, which is too large. It skips the rows under the "
            "matrix, but it also skips {rows} of the matrix itself. The mistakes there would not "
            "be counted.",
            role=request.role,
            skip_last=skip_last,
            rows=counted(len(lost), "row"),
        )
        below = len(grid.rows) - lost[-1].place - 1
        fix = tr(
            "Set skip_last to {below} in labels and in predictions. This number doesn't include "
            "empty rows.",
            below=below,
        )
        examples = [f"{grid.place(row.place)}: {quoted(row.name)}" for row in lost]
        raise KillgateError(fault(summary, examples, fix))
    return replace(corner, grid=replace(grid, rows=grid.rows[: max(kept, corner.top + 1)]))
