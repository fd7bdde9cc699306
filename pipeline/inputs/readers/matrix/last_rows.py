"""The key `skip_last` for a matrix."""

from dataclasses import replace

from ....common.errors import KillgateError, counted, fault, quoted
from ...counts import parse_count
from ...table import Request
from .corner import Corner
from .headings import class_key
from .sides import Line, find_sides


def without_last_rows(request: Request, corner: Corner) -> Corner:
    """Gives the corner in a grid without the skipped rows. None of them may be a row of counts."""
    grid, skip_last = corner.grid, request.source.skip_last
    if not skip_last:
        return corner
    kept = max(len(grid.rows) - skip_last, 0)
    rows, columns = find_sides(corner)
    classes = {class_key(column.name) for column in columns.classes}

    def holds_counts(row: Line) -> bool:
        cells = [grid.cell(row.place, column.place) for column in columns.classes]
        are_counts = [parse_count(cell) is not None for cell in cells]
        is_named = bool(request.judge and request.judge.is_known_class(row.name))
        if is_named or class_key(row.name) in classes:
            return any(are_counts)
        # A note under the matrix may have one number, but it doesn't fill a row.
        return all(are_counts) and not row.is_apart

    if lost := [row for row in rows.classes if row.place >= kept and holds_counts(row)]:
        summary = (
            f"{request.role}.skip_last: {skip_last} skips {counted(len(lost), 'row')} of counts. "
            "The mistakes there would not be counted."
        )
        below = len(grid.rows) - lost[-1].place - 1
        fix = f"set skip_last to {below} in labels and in predictions. Empty rows don't count."
        examples = [f"{grid.place(row.place)}: {quoted(row.name)}" for row in lost]
        raise KillgateError(fault(summary, examples, fix))
    return replace(corner, grid=replace(grid, rows=grid.rows[: max(kept, corner.top + 1)]))
