"""Where to crop an image so that a small or thin defect can be seen."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...inputs.boxes import outlines
from ...tally.box_model import Box

_MOST_CLOSE_UPS = 3
_LEAST_PIXELS = 64
# A close-up is this many times a defect's length; but of a thin one, it shows only a stretch.
_LENGTHS = 3
_THICKNESSES = 30


class Window(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @property
    def size(self) -> tuple[int, int]:
        return self.right - self.left, self.bottom - self.top

    def holds(self, corners: outlines.Corners) -> bool:
        x1, y1, x2, y2 = corners
        return self.left <= x1 and x2 <= self.right and self.top <= y1 and y2 <= self.bottom

    def touches(self, corners: outlines.Corners) -> bool:
        x1, y1, x2, y2 = corners
        return x1 <= self.right and self.left <= x2 and y1 <= self.bottom and self.top <= y2


def in_pixels(boxes: Sequence[Box], size: tuple[int, int]) -> list[Box]:
    """Missed boxes first, then false alarms; last, those under the threshold."""

    def scaled(box: Box) -> Box:
        (x1, y1, x2, y2), (across, down) = box.corners, size if box.relative else (1, 1)
        return box._replace(corners=(x1 * across, y1 * down, x2 * across, y2 * down))

    return sorted(map(scaled, boxes), key=lambda box: (not box.counted, box.matched, box.role))


def filled(box: Box) -> outlines.Bitmap:
    """The part of its box that a defect fills."""
    x1, y1, x2, y2 = box.corners
    return outlines.bitmap(box.outline, x2 - x1, y2 - y1) if box.outline else np.ones((1, 1), bool)


def close_ups(boxes: Sequence[Box], whole: Window) -> list[Window]:
    """Around the boxes that went wrong; where none did, around the first."""
    windows: list[Window] = []
    for box in [box for box in boxes if box.counted and not box.matched] or boxes[:1]:
        if not whole.touches(box.corners) or any(window.holds(box.corners) for window in windows):
            continue
        x, y, side = _focus(box)
        if 2 * side <= max(whole.size):
            (left, right), (top, bottom) = _span(x, side, whole.right), _span(y, side, whole.bottom)
            windows.append(Window(left, top, right, bottom))
        if len(windows) == _MOST_CLOSE_UPS:
            break
    return windows


def _focus(box: Box) -> tuple[float, float, int]:
    """The middle and the side of a defect's close-up."""
    x1, y1, x2, y2 = box.corners
    width, height, cells = x2 - x1, y2 - y1, filled(box)
    length = max(width, height, 1)
    thickness = float(cells.mean()) * width * height / length
    side = round(max(_LEAST_PIXELS, min(_LENGTHS * length, _THICKNESSES * thickness)))
    if side > length:
        return x1 + width / 2, y1 + height / 2, side
    # The middle of a curved scratch's box may be bare.
    row = (rows := np.flatnonzero(cells.any(axis=1)))[len(rows) // 2]
    column = (columns := np.flatnonzero(cells[row]))[len(columns) // 2]
    down, across = (np.array([row, column]) + 0.5) / cells.shape
    return x1 + across * width, y1 + down * height, side


def _span(middle: float, length: int, limit: int) -> tuple[int, int]:
    start = max(0, min(round(middle - length / 2), limit - length))
    return start, min(start + length, limit)
