"""A defect's outline: text that says which part of its box it fills.

An outline is stretched over its box, so scaling a defect only moves the corners.
"""

import base64
import json
import math
import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...common.language import tr
from . import filling
from .filling import Array as Array

Corners = tuple[float, float, float, float]
Bitmap = NDArray[np.bool_]
# It stands in place of an outline if a class is given to the whole image, with no place.
WHOLE_IMAGE = "image"
MOST_PIXELS = 250_000_000
_LONGEST_DRAWN = 4096


class Shape(NamedTuple):
    """A box, and the outline of the defect in it. With no outline, the defect fills the box."""

    corners: Corners
    outline: str | None = None

    def scaled(self, across: float, down: float) -> "Shape":
        x1, y1, x2, y2 = self.corners
        return Shape((x1 * across, y1 * down, x2 * across, y2 * down), self.outline)

    def moved(self, right: float, down: float) -> "Shape":
        x1, y1, x2, y2 = self.corners
        return Shape((x1 + right, y1 + down, x2 + right, y2 + down), self.outline)


NO_PLACE = Shape((0, 0, 0, 0), WHOLE_IMAGE)


def limit_pixels(pixels: int) -> None:
    if pixels > MOST_PIXELS:
        raise ValueError(tr("it is over the limit of {most:,} pixels", most=MOST_PIXELS))


def numbers(fields: Sequence[Any]) -> list[float]:
    try:
        values = list(map(float, fields))
    except (TypeError, ValueError):
        values = [math.nan]
    if not math.isfinite(sum(values)):
        raise ValueError(tr("a coordinate is missing, or isn't a finite number"))
    return values


def around(points: Sequence[float]) -> Corners:
    """The box around x, y, x, y and so on."""
    xs, ys = points[::2], points[1::2]
    if not xs or len(xs) != len(ys):
        raise ValueError(tr("each point must be a pair of numbers"))
    return min(xs), min(ys), max(xs), max(ys)


def polygons(parts: Sequence[Sequence[Any]], kind: str = "polygon") -> Shape:
    """Each part is x, y, x, y and so on. `kind` may also be line, point or ellipse."""
    points = [numbers(part) for part in parts]
    corners = around([value for part in points for value in part])
    if any(not part or len(part) % 2 for part in points):
        raise ValueError(tr("each point must be a pair of numbers"))
    return Shape(corners, json.dumps([kind, points]))


def is_a(kind: str, outline: str) -> bool:
    """Whether an outline is of this kind: polygon, line, point, ellipse or pixels."""
    return outline.startswith(f'["{kind}"')


def rotated(corners: Corners, degrees: float) -> Shape:
    """A box that is turned clockwise around its middle, as CVAT's are."""
    if not degrees % 360:
        return Shape(corners)
    x1, y1, x2, y2 = corners
    middle = complex(x1 + x2, y1 + y2) / 2
    points = np.array([complex(x, y) for x, y in ((x1, y1), (x2, y1), (x2, y2), (x1, y2))])
    turned = middle + (points - middle) * np.exp(1j * math.radians(degrees))
    return polygons([turned.view(float).round(6).tolist()])


def pixels(bitmap: Bitmap, left: int, top: int) -> Shape:
    """The shape of a bitmap whose first pixel lies at this place in the image."""
    height, width = bitmap.shape
    packed = base64.b64encode(zlib.compress(np.packbits(bitmap).tobytes(), 1)).decode()
    outline = None if bitmap.all() else f'["pixels", [{height}, {width}, "{packed}"]]'
    return Shape((left, top, left + width, top + height), outline)


def run_lengths(counts: str | list[int], height: int, width: int) -> Shape | None:
    """COCO's RLE, which runs down the columns and starts with the background. None if blank."""
    runs = np.array(_decompressed(counts) if isinstance(counts, str) else counts, np.int64)
    if runs.sum() != height * width or runs.min() < 0 or height * width >= 2**31:
        raise ValueError(tr("its RLE counts don't add up to its size"))
    if not runs[1::2].any():
        return None
    # The blank columns on either side are never drawn.
    left = int(runs[0]) // height
    runs[0] %= height
    ends_with_background = len(runs) % 2 == 1
    if ends_with_background:
        runs[-1] %= height
    bitmap = np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(-1, height).T
    rows = np.flatnonzero(bitmap.any(axis=1)).tolist()
    return pixels(bitmap[rows[0] : rows[-1] + 1], left, rows[0])


def _decompressed(text: str) -> list[int]:
    """The counts of COCO's compressed RLE.

    Each count is signed, with five bits in a letter. From the fourth on, a count is stored as its
    difference from the count two places before it.
    """
    counts: list[int] = []
    value = shift = 0
    for letter in text.encode():
        bits = letter - 48
        value |= (bits & 31) << shift
        shift += 5
        if not bits & 32:
            value -= (bits >> 4 & 1) << shift
            counts.append(value + (counts[-2] if len(counts) > 2 else 0))
            value = shift = 0
    return counts


def area_share(outline: str, width: float, height: float) -> float:
    """The share of a box of this size that an outline fills."""
    if is_a("polygon", outline):
        return filling.area(_in_unit_square(json.loads(outline)[1]))
    if is_a("ellipse", outline):
        return math.pi / 4
    return float(bitmap(outline, width, height).mean())


def bitmap(outline: str, width: float, height: float) -> Bitmap:
    """The part of a box of this size that an outline fills, at about one cell a pixel."""
    kind, parts = json.loads(outline)
    if kind == "pixels":
        rows, columns, packed = parts
        bits = np.frombuffer(zlib.decompress(base64.b64decode(packed)), np.uint8)
        return np.unpackbits(bits, count=rows * columns).view(bool).reshape(rows, columns)
    columns, rows = (min(max(round(side), 1), _LONGEST_DRAWN) for side in (width, height))
    if kind == "ellipse":
        down, across = ((2 * np.arange(count) + 1) / count - 1 for count in (rows, columns))
        is_inside: Bitmap = down[:, None] ** 2 + across**2 <= 1
        return is_inside
    if kind == "polygon":
        cells = filling.filled(_in_unit_square(parts), columns, rows)
        if cells.any():
            return cells
    return _strokes(_in_unit_square(parts), columns, rows, are_joined=kind != "point")


def pixel_counts(outline: str) -> Array:
    """The number of columns and of rows in an outline of pixels."""
    rows, columns, _ = json.loads(outline)[1]
    return np.array([columns, rows])


def cells_at(cells: Bitmap, places: Array, start: float, end: float, axis: int) -> Bitmap:
    """The rows or columns at these places, of a bitmap that reaches from `start` to `end`."""
    along = (places - start) * (cells.shape[axis] / (end - start or 1))
    return np.asarray(cells.take(along.astype(int), axis, mode="clip"))


def _in_unit_square(parts: Sequence[Sequence[float]]) -> list[Array]:
    """Each part's points, as shares of the box around all the parts."""
    start, end = np.reshape(around([value for part in parts for value in part]), (2, 2))
    sides = np.where(end > start, end - start, 1)
    return [(np.reshape(part, (-1, 2)) - start) / sides for part in parts]


def _strokes(parts: Sequence[Array], columns: int, rows: int, *, are_joined: bool) -> Bitmap:
    from PIL import Image, ImageDraw

    image = Image.new("1", (columns, rows))
    pen = ImageDraw.Draw(image)
    for part in parts:
        points = (part * (columns - 1, rows - 1)).round().ravel().tolist()
        pen.point(points, fill=1)
        if are_joined and len(points) > 2:
            pen.line(points, fill=1)
    return np.asarray(image.convert("L")).astype(bool)
