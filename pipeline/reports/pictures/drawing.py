"""The lines around the defects in a picture, as SVG paths, and the names that go under it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageFilter

from ...inputs.boxes.outlines import Bitmap
from ...inputs.boxes.pixels import Array
from ...tally.box_model import Box
from ..numbers import score
from .crops import Window, filled

# The longer side of the frame that lines are drawn in; the lengths below are in its units.
_FRAME = 200
_LEAST_BOX = 10
# A line stands clear of its defect, so as to hide none of it; a prediction's clear of a label's too.
_CLEARANCE = {"labels": 4, "predictions": 8}
_MARGIN = 12
_STEP = 3
_LONGEST_PATH = 3000
_MOST_LINES = 20
_MOST_NAMES = 4


class Line(NamedTuple):
    style: str
    path: str


class Name(NamedTuple):
    style: str
    text: str


def frame(window: Window) -> tuple[float, float]:
    width, height = (round(side * _FRAME / max(window.size), 1) for side in window.size)
    return width, height


def _style(box: Box) -> str:
    if box.role == "labels":
        return "labelled" if box.matched else "missed_box"
    if not box.counted:
        return "under_threshold"
    return "predicted" if box.matched else "false_alarm"


def draw(boxes: Sequence[Box], window: Window) -> tuple[list[Line], list[Name]]:
    """The lines are in drawing order, so that a missed box lies on top."""
    near = [box for box in boxes if window.touches(box.corners)][:_MOST_LINES]
    seen = [(box, path) for box in near if (path := _path(box, window))]
    names = [
        Name(_style(box), box.name if box.score is None else f"{box.name} {score(box.score)}")
        for box, _ in seen
        if box.name or box.score is not None
    ]
    lines = [Line(_style(box), path) for box, path in reversed(seen)]
    return lines, list(dict.fromkeys(names))[:_MOST_NAMES]


def _path(box: Box, window: Window) -> str:
    corners = (np.reshape(box.corners, (2, 2)) - window[:2]) * _FRAME / max(window.size)
    clearance, sides = _CLEARANCE[box.role], corners[1] - corners[0]
    if box.outline and sides.max() > _LEAST_BOX:
        cells = _widened(_in_frame(filled(box), corners + _MARGIN), clearance)
        path = "".join(
            "M" + " ".join(f"{x - _MARGIN} {y - _MARGIN}" for x, y in loop[::_STEP]) + "z"
            for loop in _loops(cells)
        )
        if len(path) <= _LONGEST_PATH:
            return path
    width, height = size = np.maximum(sides + 2 * clearance, _LEAST_BOX)
    x, y = corners.mean(axis=0) - size / 2
    return f"M{x:.1f} {y:.1f}h{width:.1f}v{height:.1f}h{-width:.1f}z"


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


def _loops(cells: Bitmap) -> Iterator[list[tuple[int, int]]]:
    """The corners along each border between filled and empty cells."""
    padded, onward = np.pad(cells, 1), defaultdict(list)
    for beside, (x1, y1, x2, y2) in (
        (padded[:-2, 1:-1], (0, 0, 1, 0)),
        (padded[1:-1, 2:], (1, 0, 1, 1)),
        (padded[2:, 1:-1], (1, 1, 0, 1)),
        (padded[1:-1, :-2], (0, 1, 0, 0)),
    ):
        for y, x in np.argwhere(cells & ~beside).tolist():
            onward[x + x1, y + y1].append((x + x2, y + y2))
    for point in list(onward):
        loop = []
        while onward[point]:
            loop.append(point := onward[point].pop())
        if loop:
            yield loop
