"""LabelMe paints its shapes in order, so a shape of a good class erases what lies beneath it."""

from collections.abc import Sequence

import numpy as np

from . import outlines
from .outlines import Array, Bitmap, Shape


def erased(shape: Shape, erasers: Sequence[Shape]) -> Shape | None:
    """What is left of a shape, or None if nothing is."""
    near = [eraser for eraser in erasers if _boxes_meet(shape, eraser)]
    if not near:
        return shape
    x1, y1, x2, y2 = shape.corners
    before = _cells(shape)
    across, down = (x2 - x1) / before.shape[1], (y2 - y1) / before.shape[0]
    xs = x1 + (np.arange(before.shape[1]) + 0.5) * across
    ys = y1 + (np.arange(before.shape[0]) + 0.5) * down
    after = before.copy()
    for eraser in near:
        after &= ~_covered(eraser, xs, ys)
    if not after.any():
        return None
    # A line or a point stays as it is. As pixels it would get an area, and min_area could drop it.
    if _has_no_area(shape) or (after == before).all():
        return shape
    (top, bottom), (left, right) = (np.flatnonzero(after.any(axis))[[0, -1]] for axis in (1, 0))
    rest = outlines.pixels(after[top : bottom + 1, left : right + 1], int(left), int(top))
    return rest.scaled(across, down).moved(x1, y1)


def _boxes_meet(first: Shape, second: Shape) -> bool:
    ours, theirs = first.corners, second.corners
    return all(ours[axis] <= theirs[axis + 2] and theirs[axis] <= ours[axis + 2] for axis in (0, 1))


def _has_no_area(shape: Shape) -> bool:
    x1, y1, x2, y2 = shape.corners
    is_stroke = any(outlines.is_a(kind, shape.outline or "") for kind in ("line", "point"))
    return is_stroke or x1 == x2 or y1 == y2


def _cells(shape: Shape) -> Bitmap:
    x1, y1, x2, y2 = shape.corners
    outline = shape.outline or outlines.polygons([[0, 0, 1, 0, 1, 1, 0, 1]]).outline
    return outlines.bitmap(str(outline), x2 - x1, y2 - y1)


def _covered(shape: Shape, xs: Array, ys: Array) -> Bitmap:
    """Which of the places on a grid a shape covers."""
    x1, y1, x2, y2 = shape.corners
    cells = outlines.cells_at(_cells(shape), ys, y1, y2, axis=0)
    cells = outlines.cells_at(cells, xs, x1, x2, axis=1)
    return cells & np.outer((y1 <= ys) & (ys <= y2), (x1 <= xs) & (xs <= x2))
