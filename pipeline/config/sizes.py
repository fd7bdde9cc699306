"""Sizes of defects, in pixels or millimetres, and the scale between the two."""

import re
from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated

from pydantic import PlainValidator, WithJsonSchema

from ..common.names import fold
from .values import as_name, quantity


@dataclass(frozen=True)
class Size:
    """`unit` is mm, mm2, or empty for pixels."""

    value: Fraction
    text: str
    unit: str


@dataclass(frozen=True)
class PixelSize:
    """`of` says whose pixel it is: labels or images. It is empty if the config gives a plain number."""

    mm: Fraction
    text: str
    of: str


def _size(text: object) -> Size:
    written = text.strip() if isinstance(text, str) else ""
    found = re.fullmatch(r"(\d+\.?\d*|\.\d+) ?(mm|mm2|px)?", fold(written))
    if not found:
        raise ValueError("this is not a size. Write pixels as 12, or 0.5mm, or 0.2mm2.")
    return Size(Fraction(found[1]), written, (found[2] or "").replace("px", ""))


def _sizes(given: object) -> dict[str, Size]:
    """By class; one size for all is under the empty name."""
    if isinstance(given, dict):
        return {as_name(name): _size(size) for name, size in given.items()}
    return {"": _size(given)}


def _scale(given: object) -> PixelSize:
    of = ""
    if isinstance(given, dict):
        if list(given) not in (["labels"], ["images"]):
            raise ValueError("give a number, or one of {labels: 0.4} and {images: 0.05}.")
        [(of, given)] = given.items()
    number = quantity(given)
    if number.unit or number.value <= 0:
        raise ValueError(f"{number.text} is not a scale: give a plain number over 0.")
    return PixelSize(number.value, number.text, of)


MmPerPixel = Annotated[
    PixelSize, PlainValidator(_scale), WithJsonSchema({"type": ["number", "string", "object"]})
]
Sizes = Annotated[
    dict[str, Size],
    PlainValidator(_sizes),
    WithJsonSchema({"type": ["number", "string", "object"]}),
]
