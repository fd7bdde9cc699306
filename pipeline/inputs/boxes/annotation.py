"""The formats with one file for each image: YOLO, Pascal VOC and LabelMe."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

from ...common.errors import KillgateError
from ..readers.json_records import parse_json

Size = tuple[float, float]
Corners = tuple[float, float, float, float]


class Mark(NamedTuple):
    position: int
    name: str
    corners: Corners
    score: object = None


class Annotation(NamedTuple):
    boxes: list[Mark]
    size: Size | None = None


def parse_yolo(text: str, path: Path, is_prediction: bool) -> Annotation:
    boxes = []
    for number, line in enumerate(text.split("\n"), 1):
        if fields := line.split():
            try:
                boxes.append(_yolo_box(number, fields, is_prediction))
            except ValueError as error:
                raise KillgateError(f"{path.as_posix()}, line {number}: {error}.") from None
    return Annotation(boxes)


def _yolo_box(number: int, fields: list[str], is_prediction: bool) -> Mark:
    name, *rest = fields
    # Coordinates come in pairs, so an odd one out is the score.
    score = rest.pop() if is_prediction and len(rest) % 2 else None
    if len(rest) < 4 or len(rest) % 2:
        raise ValueError(
            f"{len(fields)} fields. A line is a class, then x y w h or a polygon's points, and "
            "only a prediction ends with a score"
        )
    values = _numbers(rest)
    if min(values) < -0.01 or max(values) > 1.01:
        raise ValueError("YOLO coordinates are shares of the image's size, from 0 to 1, not pixels")
    if len(values) > 4:
        return Mark(number, name, _around(values[::2], values[1::2]), score)
    x, y, width, height = values
    return Mark(number, name, (x - width / 2, y - height / 2, x + width / 2, y + height / 2), score)


def parse_voc(text: str, path: Path, _is_prediction: bool) -> Annotation:
    try:
        root = ElementTree.fromstring(text.strip())
    except ElementTree.ParseError as error:
        raise KillgateError(f"{path.as_posix()} is not valid XML: {error}.") from None
    # A namespace or another root would make every image look good.
    if root.tag.rpartition("}")[2] != "annotation":
        raise KillgateError(f"{path.as_posix()} is not Pascal VOC: its root is not <annotation>.")
    boxes = []
    for number, item in enumerate(root.iterfind(".//{*}object"), 1):
        edges = [
            item.findtext(f"{{*}}bndbox/{{*}}{edge}") for edge in ("xmin", "ymin", "xmax", "ymax")
        ]
        try:
            x1, y1, x2, y2 = _numbers(edges)
        except ValueError as error:
            raise KillgateError(
                f"{path.as_posix()}, object {number}: in <bndbox>, {error}."
            ) from None
        score = item.findtext("{*}score") or item.findtext("{*}confidence")
        boxes.append(Mark(number, item.findtext("{*}name", ""), _around([x1, x2], [y1, y2]), score))
    return Annotation(
        boxes, size_of(*(root.findtext(f"{{*}}size/{{*}}{s}") for s in ("width", "height")))
    )


def parse_labelme(text: str, path: Path, _is_prediction: bool) -> Annotation:
    content = parse_json(text, path)
    if not isinstance(content, dict) or not isinstance(content.get("shapes"), list):
        raise KillgateError(f"{path.as_posix()} is not a LabelMe file: it has no list of shapes.")
    boxes = []
    for number, shape in enumerate(content["shapes"], 1):
        try:
            name = "" if shape["label"] is None else str(shape["label"])
            boxes.append(Mark(number, name, _shape_corners(shape), shape.get("score")))
        except (KeyError, TypeError, ValueError):
            raise KillgateError(
                f"{path.as_posix()}, shape {number} needs a label, and points as pairs of numbers."
            ) from None
    return Annotation(boxes, size_of(content.get("imageWidth"), content.get("imageHeight")))


def _shape_corners(shape: dict[str, Any]) -> Corners:
    xs, ys = (_numbers(axis) for axis in zip(*shape["points"], strict=True))
    if shape.get("shape_type") == "circle":
        (x, rim_x), (y, rim_y) = xs, ys
        radius = math.hypot(rim_x - x, rim_y - y)
        return x - radius, y - radius, x + radius, y + radius
    return _around(xs, ys)


def _around(xs: list[float], ys: list[float]) -> Corners:
    return min(xs), min(ys), max(xs), max(ys)


def _numbers(fields: Sequence[Any]) -> list[float]:
    try:
        values = list(map(float, fields))
    except (TypeError, ValueError):
        values = [math.nan]
    if not math.isfinite(sum(values)):
        raise ValueError("a coordinate is missing, or isn't a finite number")
    return values


def size_of(*sides: Any) -> Size | None:
    """Tools write 0, or nothing, where they don't know the size."""
    try:
        width, height = _numbers(sides)
    except ValueError:
        return None
    return (width, height) if min(width, height) > 0 else None


PARSERS: dict[str, Callable[[str, Path, bool], Annotation]] = {
    "yolo": parse_yolo,
    "voc": parse_voc,
    "labelme": parse_labelme,
}
POSITION_NOUNS = {"yolo": "line", "voc": "object", "labelme": "shape", "coco": "box"}
