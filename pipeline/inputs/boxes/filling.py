"""The area of polygons, and the pixels that they fill.

A drawing library also fills every pixel that the border touches, which doubles a thin scratch.
So both are measured here along level lines, from where each line enters a polygon to where it leaves.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
# Lines at the corners give an exact area, unless edges cross. These further lines are for that case.
_EVEN_LINES = np.linspace(0, 1, 257)


class Spans(NamedTuple):
    """The stretches that lie inside a polygon: the number of each one's line, its start and its end."""

    line: Array
    start: Array
    end: Array


def area(polygons: Sequence[Array]) -> float:
    """The area that polygons fill together. Each is an array of points (x, y) from 0 to 1."""
    cuts = np.unique(np.concatenate([_EVEN_LINES, *(points[:, 1] for points in polygons)]))
    spans = _spans(polygons, (cuts[:-1] + cuts[1:]) / 2)
    lines, xs = np.tile(spans.line, 2), np.concatenate([spans.start, spans.end])
    order = np.lexsort((xs, lines))
    # Where polygons overlap, the shared stretch counts once.
    is_inside = np.repeat([1, -1], len(spans.line))[order].cumsum()[:-1] > 0
    pieces = np.diff(xs[order]) * np.diff(cuts)[lines[order][:-1]]
    return round(float(pieces[is_inside].sum()), 12)


def filled(polygons: Sequence[Array], columns: int, rows: int) -> NDArray[np.bool_]:
    """The cells whose middle lies in a polygon. A part that is thinner than a cell stays one cell thick."""
    cells = np.zeros((rows, columns), bool)
    in_pixels = [points * (columns, rows) for points in polygons]
    along_rows = _spans(in_pixels, np.arange(rows) + 0.5)
    first, beyond = _covered_cells(along_rows)
    for row, start, end in np.column_stack([along_rows.line, first, beyond]).tolist():
        cells[row, start:end] = True
    along_columns = _spans([points[:, ::-1] for points in in_pixels], np.arange(columns) + 0.5)
    _add_thin_parts(cells, along_rows)
    _add_thin_parts(cells.T, along_columns)
    return cells


def _covered_cells(spans: Spans) -> tuple[Array, Array]:
    """For each span, the first cell whose middle it covers, and the cell after the last such cell."""
    first, beyond = np.ceil(np.round([spans.start, spans.end], 9) - 0.5).astype(int)
    return first, beyond


def _add_thin_parts(cells: Array, spans: Spans) -> None:
    """A span that covers no cell's middle fills the nearest cell."""
    first, beyond = _covered_cells(spans)
    is_thin = first == beyond
    nearest = ((spans.start + spans.end) / 2).astype(int).clip(0, cells.shape[1] - 1)
    cells[spans.line[is_thin], nearest[is_thin]] = True


def _spans(polygons: Sequence[Array], levels: Array) -> Spans:
    """`levels` has the y of each line, in rising order."""
    crossings = [_crossings(points, levels) for points in polygons]
    lines, xs = map(np.concatenate, zip(*crossings, strict=True))
    return Spans(lines[::2], xs[::2], xs[1::2])


def _crossings(points: Array, levels: Array) -> tuple[Array, Array]:
    """The line and the x of each place where an edge crosses a line, by line and then by x."""
    (x1, y1), (x2, y2) = points.T, np.roll(points, -1, axis=0).T
    first = levels.searchsorted(np.minimum(y1, y2))
    counts = levels.searchsorted(np.maximum(y1, y2)) - first
    edge = np.repeat(np.arange(len(points)), counts)
    lines = np.arange(len(edge)) - (counts.cumsum() - counts - first)[edge]
    xs = x1[edge] + (levels[lines] - y1[edge]) * (x2 - x1)[edge] / (y2 - y1)[edge]
    order = np.lexsort((xs, lines))
    return lines[order], xs[order]
