"""Sizes of defects, in pixels or millimetres, and the scale between the two."""

import re
from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated

from pydantic import PlainValidator, WithJsonSchema

from ..common.names import fold
from .values import NUMERIC, as_name, quantity


@dataclass(frozen=True)
class Size:
    """`unit` is mm, mm2, or empty for pixels."""

    value: Fraction
    text: str
    unit: str

    def pixels(self, mm_per_pixel: Fraction | None) -> Fraction:
        power = {"": 0, "mm": 1, "mm2": 2}[self.unit]
        return self.value / (mm_per_pixel or Fraction(1)) ** power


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


def _scale(text: object) -> Fraction:
    number = quantity(text)
    if number.unit or number.value <= 0:
        raise ValueError(f"{number.text} is not a scale: give a plain number over 0.")
    return number.value


Scale = Annotated[Fraction, PlainValidator(_scale), NUMERIC]
Sizes = Annotated[
    dict[str, Size],
    PlainValidator(_sizes),
    WithJsonSchema({"type": ["number", "string", "object"]}),
]
