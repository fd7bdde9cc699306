"""Sizes of defects, in pixels or millimetres, and the scale between the two."""

import re
from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated

from pydantic import PlainValidator, WithJsonSchema

from ..common.language import tr
from ..common.names import fold
from .values import as_name, quantity


@dataclass(frozen=True)
class DefectSize:
    """A length or an area, and the `text` that gave it. `unit` is mm or mm2, or empty for pixels."""

    value: Fraction
    text: str
    unit: str


@dataclass(frozen=True)
class PixelSize:
    """The side of one pixel in mm, and the `text` that gave it.

    `of` is `labels` or `images`, and says whose pixels are meant. It is empty for a plain number.
    """

    mm: Fraction
    text: str
    of: str


def _parse_size(text: object) -> DefectSize:
    written = text.strip() if isinstance(text, str) else ""
    found = re.fullmatch(r"(\d+\.?\d*|\.\d+) ?(mm|mm2|px)?", fold(written))
    if not found:
        raise ValueError(
            tr(
                "This is not a size. Write 12 for pixels, 0.5mm for a length, or 0.2mm2 for "
                "an area."
            )
        )
    return DefectSize(Fraction(found[1]), written, (found[2] or "").replace("px", ""))


def _parse_sizes(given: object) -> dict[str, DefectSize]:
    """Gives the size for each class. One size for all classes is kept under the empty name."""
    if isinstance(given, dict):
        return {as_name(name): _parse_size(size) for name, size in given.items()}
    return {"": _parse_size(given)}


def _parse_pixel_size(given: object) -> PixelSize:
    of = ""
    if isinstance(given, dict):
        if list(given) not in (["labels"], ["images"]):
            raise ValueError(
                tr(
                    "Give the side of one pixel in mm, as a number. For a pixel of the labels, "
                    "write {labels: 0.4}. For a pixel of the images, write {images: 0.05}. Give "
                    "only one of the two."
                )
            )
        [(of, given)] = given.items()
    number = quantity(given)
    if number.unit or number.value <= 0:
        raise ValueError(
            tr(
                "The value {number} is not a scale. Give the side of one pixel in mm, as a "
                "plain number over 0.",
                number=number.text,
            )
        )
    return PixelSize(number.value, number.text, of)


MmPerPixel = Annotated[
    PixelSize,
    PlainValidator(_parse_pixel_size),
    WithJsonSchema({"type": ["number", "string", "object"]}),
]
Sizes = Annotated[
    dict[str, DefectSize],
    PlainValidator(_parse_sizes),
    WithJsonSchema({"type": ["number", "string", "object"]}),
]
