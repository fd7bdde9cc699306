"""Pascal VOC and LabelMe: a document for each image."""

import base64
import io
import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np

from ...common.errors import EXAMPLES, KillgateError, Problems, fault
from ...common.language import tr
from ...common.names import fold
from ..readers.json_records import parse_json
from ..renaming import renaming
from . import outlines
from .erasing import erased
from .image_sizes import Size, usable_size
from .outlines import NO_PLACE, WHOLE_IMAGE, Shape, around, numbers
from .reading import BoxRequest, BoxRows

_STROKES = {"line": "line", "linestrip": "line", "point": "point", "points": "point"}


class MarkedShape(NamedTuple):
    """A shape that a person or a model marked, with its class and its score as they are written."""

    class_name: str
    shape: Shape
    score: object = None
    is_erased: bool = False


class Annotation(NamedTuple):
    """One image's document. `sides` are the image's width and height, as they are written."""

    shapes: list[MarkedShape]
    sides: Sequence[Any]


def read_voc(request: BoxRequest) -> BoxRows:
    return _read(request, parse_voc, "object")


def read_labelme(request: BoxRequest) -> BoxRows:
    names, good = renaming(request.source), request.config.classes.folded_good

    @cache
    def is_good(name: str) -> bool:
        return fold(names.name_of(name)) in good

    def parse(text: str, file: str) -> Annotation:
        shapes, sides = parse_labelme(text, file)
        return Annotation(_after_erasing(shapes, is_good), sides)

    return _read(request, parse, "shape")


def _after_erasing(shapes: list[MarkedShape], is_good: Callable[[str], bool]) -> list[MarkedShape]:
    """Cuts each shape of a good class out of the shapes that were drawn before it.

    A shape with a score comes from a detector. It wasn't painted over the others, so it erases nothing.
    """
    kept: list[MarkedShape] = []
    erasers: list[Shape] = []
    for marked in reversed(shapes):
        if marked.shape.outline == WHOLE_IMAGE or marked.score is not None:
            kept.append(marked)
        elif is_good(marked.class_name):
            erasers.append(marked.shape)
            kept.append(marked)
        else:
            # An erased shape keeps its place in the list, so that messages number the shapes right.
            rest = erased(marked.shape, erasers)
            kept.append(marked._replace(shape=rest or marked.shape, is_erased=not rest))
    return kept[::-1]


def _read(request: BoxRequest, parse: Callable[[str, str], Annotation], noun: str) -> BoxRows:
    """`parse` takes a file's text and name. `noun` is what the format calls a shape, for messages."""
    images, problems = request.images_by_file(), Problems()
    stated: dict[str, Size] = {}

    def rows() -> Iterator[tuple[object, ...]]:
        for file, image in images.items():
            with problems.gathering():
                shapes, sides = parse(request.text(file), file)
                if size := usable_size(sides):
                    stated[image] = size
                scale = request.scale(image, size)
                for position, (name, shape, score, is_erased) in enumerate(shapes, 1):
                    corners, outline = shape.scaled(*scale)
                    if not is_erased:
                        yield file, position, image, name, *corners, score, outline

    query = request.stage(rows())
    if more := len(problems[EXAMPLES:]):
        problems[EXAMPLES:] = [
            tr("{role}: {more:,} more files have faults.", role=request.role, more=more)
        ]
    problems.stop_if_any()
    files = {image: file for file, image in images.items()}
    return BoxRows(query, noun, files, request.sizes.with_stated(stated, request.role))


def parse_voc(text: str, file: str) -> Annotation:
    try:
        root = ElementTree.fromstring(text.strip())
    except ElementTree.ParseError as error:
        raise KillgateError(
            tr("{file} is not valid XML: {error}. Export the file again.", file=file, error=error)
        ) from None
    # A namespace or another root would make every image look good.
    if root.tag.rpartition("}")[2] != "annotation":
        summary = tr(
            "{file} is not Pascal VOC: its root is not <annotation>. killgate reads no other "
            "kind of XML.",
            file=file,
        )
        fixes = [
            tr("If it has a machine's results, export them as CSV or Excel."),
            tr("If it doesn't belong to the test, move it out of the folder."),
        ]
        raise KillgateError(fault(summary, [], fixes))
    shapes = []
    for number, item in enumerate(root.iterfind(".//{*}object"), 1):
        edges = [item.findtext(f"{{*}}bndbox/{{*}}{e}") for e in ("xmin", "ymin", "xmax", "ymax")]
        rotation = item.findtext("attributes/attribute[name='rotation']/value") or 0
        try:
            shape = outlines.rotated(around(numbers(edges)), *numbers([rotation]))
        except ValueError as error:
            raise KillgateError(
                tr(
                    "{file}, object {number}: in <bndbox>, {error}.",
                    file=file,
                    number=number,
                    error=error,
                )
            ) from None
        score = item.findtext("{*}score") or item.findtext("{*}confidence")
        shapes.append(MarkedShape(item.findtext("{*}name", ""), shape, score))
    return Annotation(shapes, [root.findtext(f"{{*}}size/{{*}}{s}") for s in ("width", "height")])


def parse_labelme(text: str, file: str) -> Annotation:
    content = parse_json(text, Path(file))
    if not isinstance(content, dict) or not isinstance(content.get("shapes"), list):
        summary = tr("{file} is not a LabelMe file: it has no list of shapes.", file=file)
        fixes = [
            tr("If it should have an image's labels, export it again."),
            tr("If it doesn't belong to the test, move it out of the folder."),
        ]
        raise KillgateError(fault(summary, [], fixes))
    shapes = []
    for number, shape in enumerate(content["shapes"], 1):
        try:
            name = "" if shape["label"] is None else str(shape["label"])
            shapes.append(MarkedShape(name, _shape(shape), shape.get("score")))
        except (KeyError, TypeError, ValueError, OSError):
            raise KillgateError(
                tr(
                    "{file}, shape {number} needs a label, and points as pairs of numbers.",
                    file=file,
                    number=number,
                )
            ) from None
    flags = content.get("flags") or {}
    if not isinstance(flags, dict) or not all(isinstance(flag, bool) for flag in flags.values()):
        raise KillgateError(tr("{file}: flags must map each name to true or false.", file=file))
    shapes += [MarkedShape(name, NO_PLACE) for name in flags if flags[name]]
    return Annotation(shapes, [content.get("imageWidth"), content.get("imageHeight")])


def _shape(shape: dict[str, Any]) -> Shape:
    points = numbers([value for x, y in shape["points"] for value in (x, y)])
    kind, corners = shape.get("shape_type"), around(points)
    if kind == "circle":
        x, y, rim_x, rim_y = points
        radius = math.hypot(rim_x - x, rim_y - y)
        return outlines.polygons([[x - radius, y - radius, x + radius, y + radius]], "ellipse")
    if kind == "mask" and shape.get("mask"):
        from .image_files import open_image

        with open_image(io.BytesIO(base64.b64decode(shape["mask"]))) as image:
            bitmap = np.asarray(image.convert("L")) > 0
        if bitmap.any():
            return outlines.pixels(bitmap, int(corners[0]), int(corners[1]))
    if kind in _STROKES:
        return outlines.polygons([points], _STROKES[kind])
    return Shape(corners) if kind == "rectangle" or len(points) < 6 else outlines.polygons([points])
