"""The lines around the defects in a picture, as SVG paths, and the names that go under it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageFilter

from ...inputs.boxes.outlines import Bitmap
from ...inputs.boxes.pixels import Array
from ...tally.box_model import DrawnBox
from ...wording.numbers import score
from .crops import Window, filled_cells

# The longer side of the frame that lines are drawn in; the lengths below are in its units.
_FRAME = 200
# A line keeps a distance from its defect, to hide none of it. A prediction's lies outside a label's.
_CLEARANCE = {"labels": 4, "predictions": 8}
_MARGIN = 12
# A path keeps one in this many of the corners along a border.
_STEP = 3
_LONGEST_PATH = 3000
_MOST_RECTANGLES = 20
_MOST_NAMES = 4


class SvgLine(NamedTuple):
    style: str
    path: str


class BoxCaption(NamedTuple):
    style: str
    text: str


def frame_size(window: Window) -> tuple[float, float]:
    """The width and the height of the SVG frame for a window."""
    width, height = (round(side * _FRAME / max(window.size), 1) for side in window.size)
    return width, height


def _style(box: DrawnBox) -> str:
    if box.role == "labels":
        return "labelled" if box.is_matched else "missed_box"
    if not box.is_counted:
        return "under_threshold"
    return "predicted" if box.is_matched else "false_alarm"


def draw(boxes: Sequence[DrawnBox], window: Window) -> tuple[list[SvgLine], list[BoxCaption]]:
    """One path for each style of box in a window, and the captions.

    The paths are in drawing order, so that a missed defect lies on top.
    """
    near = [box for box in boxes if window.touches(box.corners)]
    by_style = defaultdict(list)
    for box in near:
        by_style[_style(box)].append(box)
    paths = {style: _path(own, window) for style, own in reversed(by_style.items())}
    names = [
        BoxCaption(_style(box), box.name if box.score is None else f"{box.name} {score(box.score)}")
        for box in near
        if paths[_style(box)] and (box.name or box.score is not None)
    ]
    lines = [SvgLine(style, path) for style, path in paths.items() if path]
    return lines, list(dict.fromkeys(names))[:_MOST_NAMES]


def _path(boxes: Sequence[DrawnBox], window: Window) -> str:
    """The SVG path around boxes of one style. It falls back to rectangles if it would be too long.

    Regions that lie close together share one line, since their own lines would cross.
    """
    corners = np.reshape([box.corners for box in boxes], (-1, 2, 2))
    places = (corners - window[:2]) * _FRAME / max(window.size)
    clearance = _CLEARANCE[boxes[0].role]
    if any(box.outline for box in boxes):
        each = (_in_frame(filled_cells(b), p + _MARGIN) for b, p in zip(boxes, places, strict=True))
        path = "".join(
            "M" + " ".join(f"{x - _MARGIN} {y - _MARGIN}" for x, y in loop[::_STEP]) + "z"
            for loop in _borders(_widened(reduce(np.logical_or, each), clearance))
        )
        if len(path) <= _LONGEST_PATH:
            return path
    rectangles = np.hstack([places[:, 0] - clearance, places[:, 1] - places[:, 0] + 2 * clearance])
    return "".join(
        f"M{x:.1f} {y:.1f}h{width:.1f}v{height:.1f}h{-width:.1f}z"
        for x, y, width, height in rectangles[:_MOST_RECTANGLES]
    )


def _in_frame(cells: Bitmap, corners: Array) -> Bitmap:
    """The cells of the frame and its margins that hold any of a defect."""
    side = _FRAME + 2 * _MARGIN
    whole, place = np.zeros((side, side), bool), []
    for axis, (start, end) in enumerate(corners.T[::-1].tolist()):
        first = min(max(int(start), 0), side - 1)
        edges = np.arange(first, min(max(int(end), first) + 1, side) + 1)
        count = cells.shape[axis]
        source = ((edges - start) * count / max(end - start, 1e-9)).clip(0, count - 1).astype(int)
        cells = np.logical_or.reduceat(cells, source, axis)
        cells = np.delete(cells, -1, axis)
        place.append(slice(first, edges[-1]))
    whole[tuple(place)] = cells
    return whole


def _widened(cells: Bitmap, by: int) -> Bitmap:
    image = Image.fromarray(cells * np.uint8(255))
    return np.asarray(image.filter(ImageFilter.BoxBlur(by))) > 0


def _borders(cells: Bitmap) -> Iterator[list[tuple[int, int]]]:
    """Each closed border between filled and empty cells, as the list of its corners."""
    padded, next_corners = np.pad(cells, 1), defaultdict(list)
    # Each side of a filled cell that faces an empty cell is one clockwise step along a border.
    for neighbour, (x1, y1, x2, y2) in (
        (padded[:-2, 1:-1], (0, 0, 1, 0)),
        (padded[1:-1, 2:], (1, 0, 1, 1)),
        (padded[2:, 1:-1], (1, 1, 0, 1)),
        (padded[1:-1, :-2], (0, 1, 0, 0)),
    ):
        for y, x in np.argwhere(cells & ~neighbour).tolist():
            next_corners[x + x1, y + y1].append((x + x2, y + y2))
    for point in list(next_corners):
        loop = []
        while next_corners[point]:
            loop.append(point := next_corners[point].pop())
        if loop:
            yield loop
