"""Where to crop an image so that a small or thin defect can be seen."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...inputs.boxes import outlines
from ...tally.box_model import DrawnBox

_MOST_CLOSE_UPS = 3
_LEAST_PIXELS = 64
# A close-up's side is a multiple of the defect's length, but at most a multiple of its thickness.
# So of a long, thin scratch it shows only a part.
_LENGTHS = 3
_THICKNESSES = 30


class Window(NamedTuple):
    """The part of an image that one picture shows, in the image's pixels."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def size(self) -> tuple[int, int]:
        return self.right - self.left, self.bottom - self.top

    def contains(self, corners: outlines.Corners) -> bool:
        x1, y1, x2, y2 = corners
        return self.left <= x1 and x2 <= self.right and self.top <= y1 and y2 <= self.bottom

    def touches(self, corners: outlines.Corners) -> bool:
        x1, y1, x2, y2 = corners
        return x1 <= self.right and self.left <= x2 and y1 <= self.bottom and self.top <= y2


def in_pixels(boxes: Sequence[DrawnBox], size: tuple[int, int]) -> list[DrawnBox]:
    """The boxes in the pixels of an image of this size, with the most important first.

    The missed defects come first, then the false alarms. Boxes under the threshold come last.
    """

    def scaled(box: DrawnBox) -> DrawnBox:
        x1, y1, x2, y2 = box.corners
        across, down = size if box.is_share else (1, 1)
        return box._replace(corners=(x1 * across, y1 * down, x2 * across, y2 * down))

    return sorted(
        map(scaled, boxes), key=lambda box: (not box.is_counted, box.is_matched, box.role)
    )


def filled_cells(box: DrawnBox) -> outlines.Bitmap:
    """The part of its box that a defect fills."""
    x1, y1, x2, y2 = box.corners
    return outlines.bitmap(box.outline, x2 - x1, y2 - y1) if box.outline else np.ones((1, 1), bool)


def close_ups(boxes: Sequence[DrawnBox], whole: Window) -> list[Window]:
    """Windows around the missed defects and false alarms. If there are none, around the first box."""
    windows: list[Window] = []
    wrong = [box for box in boxes if box.is_counted and not box.is_matched]
    for box in wrong or boxes[:1]:
        if not whole.touches(box.corners) or any(
            window.contains(box.corners) for window in windows
        ):
            continue
        x, y, side = _focus(box)
        if 2 * side <= max(whole.size):
            (left, right), (top, bottom) = _span(x, side, whole.right), _span(y, side, whole.bottom)
            windows.append(Window(left, top, right, bottom))
        if len(windows) == _MOST_CLOSE_UPS:
            break
    return windows


def _focus(box: DrawnBox) -> tuple[float, float, int]:
    """The x and y of the middle of a defect's close-up, and the length of its side."""
    x1, y1, x2, y2 = box.corners
    width, height, cells = x2 - x1, y2 - y1, filled_cells(box)
    length = max(width, height, 1)
    thickness = float(cells.mean()) * width * height / length
    side = round(max(_LEAST_PIXELS, min(_LENGTHS * length, _THICKNESSES * thickness)))
    if side > length:
        return x1 + width / 2, y1 + height / 2, side
    # A curved scratch may not pass through the middle of its box.
    rows = np.flatnonzero(cells.any(axis=1))
    row = rows[len(rows) // 2]
    columns = np.flatnonzero(cells[row])
    column = columns[len(columns) // 2]
    down, across = (np.array([row, column]) + 0.5) / cells.shape
    return x1 + across * width, y1 + down * height, side


def _span(middle: float, length: int, limit: int) -> tuple[int, int]:
    """The start and the end of this length around a middle, moved to lie between 0 and the limit."""
    start = max(0, min(round(middle - length / 2), limit - length))
    return start, min(start + length, limit)
