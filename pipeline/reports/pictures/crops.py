"""Where to crop an image so that a small defect can be seen, and where its boxes then lie."""

from collections.abc import Sequence
from typing import NamedTuple

from ...tally.box_model import Box
from ..numbers import score

_MOST_CLOSE_UPS = 3
_MOST_OUTLINES = 20
_MOST_NAMED = 6
_LONGEST_NAME = 22
_LEAST_PIXELS = 64
_CONTEXT = 3
# In a frame whose longer side is 100. An outline stands clear of its box, so as to hide none of it.
_LEAST_OUTLINE = 5
_CLEARANCE = 1.5
_LINE_OF_TEXT = 7


class Window(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @property
    def scale(self) -> float:
        return 100 / max(self.right - self.left, self.bottom - self.top)

    @property
    def frame(self) -> tuple[float, float]:
        width, height = self.right - self.left, self.bottom - self.top
        return round(width * self.scale, 1), round(height * self.scale, 1)

    def holds(self, box: Box) -> bool:
        x1, y1, x2, y2 = box.corners
        return self.left <= x1 and x2 <= self.right and self.top <= y1 and y2 <= self.bottom

    def touches(self, box: Box) -> bool:
        x1, y1, x2, y2 = box.corners
        return x1 <= self.right and self.left <= x2 and y1 <= self.bottom and self.top <= y2


class Outline(NamedTuple):
    style: str
    x: float
    y: float
    width: float
    height: float
    text: str
    text_x: float
    text_y: float


def style(box: Box) -> str:
    if box.role == "labels":
        return "labelled" if box.matched else "missed_box"
    return "predicted" if box.matched else "false_alarm"


def in_pixels(boxes: Sequence[Box], size: tuple[int, int]) -> list[Box]:
    """Missed boxes first, then false alarms."""

    def scaled(box: Box) -> Box:
        (x1, y1, x2, y2), (across, down) = box.corners, size if box.relative else (1, 1)
        return box._replace(corners=(x1 * across, y1 * down, x2 * across, y2 * down))

    return sorted(map(scaled, boxes), key=lambda box: (box.matched, box.role))


def close_ups(boxes: Sequence[Box], whole: Window) -> list[Window]:
    """Around the boxes that went wrong; where none did, around the first."""
    windows: list[Window] = []
    for box in [box for box in boxes if not box.matched] or boxes[:1]:
        x1, y1, x2, y2 = box.corners
        side = round(max(_LEAST_PIXELS, _CONTEXT * (x2 - x1), _CONTEXT * (y2 - y1)))
        small = 2 * side <= max(whole.right, whole.bottom)
        if small and whole.touches(box) and not any(window.holds(box) for window in windows):
            left, right = _span((x1 + x2) / 2, side, whole.right)
            top, bottom = _span((y1 + y2) / 2, side, whole.bottom)
            windows.append(Window(left, top, right, bottom))
        if len(windows) == _MOST_CLOSE_UPS:
            break
    return windows


def _span(middle: float, length: int, limit: int) -> tuple[int, int]:
    start = max(0, min(round(middle - length / 2), limit - length))
    return start, min(start + length, limit)


def outlines(boxes: Sequence[Box], window: Window, *, named: bool) -> list[Outline]:
    """In drawing order, so that a missed box lies on top."""
    seen = [box for box in boxes if window.touches(box)][:_MOST_OUTLINES]
    drawn = [_outline(box, window, named and i < _MOST_NAMED) for i, box in enumerate(seen)]
    return drawn[::-1]


def _outline(box: Box, window: Window, named: bool) -> Outline:
    x1, y1, x2, y2 = box.corners
    width, height = (
        max(_LEAST_OUTLINE, side * window.scale + 2 * _CLEARANCE) for side in (x2 - x1, y2 - y1)
    )
    x = ((x1 + x2) / 2 - window.left) * window.scale - width / 2
    y = ((y1 + y2) / 2 - window.top) * window.scale - height / 2
    name = box.name if len(box.name) <= _LONGEST_NAME else f"{box.name[:_LONGEST_NAME]}…"
    # A label's name goes above its box and a prediction's below, so that a pair stays legible.
    if box.role == "labels":
        text, baseline = name if box.matched else f"▲ {name}", y - 2.5
    else:
        text = name if box.score is None else f"{name} {score(box.score)}"
        baseline = y + height + _LINE_OF_TEXT
    across, down = window.frame
    start = max(1, min(x, across - 3.6 * len(text)))
    baseline = max(_LINE_OF_TEXT, min(baseline, down - 2))
    x, y, width, height, start, baseline = (
        round(length, 1) for length in (x, y, width, height, start, baseline)
    )
    return Outline(style(box), x, y, width, height, text if named else "", start, baseline)
