"""The kinds of value that a config holds, and how each kind is read from text."""

import re
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PlainValidator,
    WithJsonSchema,
    model_validator,
)
from pydantic_core import ErrorDetails

from ..common.errors import choices, quoted
from ..common.names import trimmed

_NUMBER = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,2})?)\s*(%|％|ppm)?", re.IGNORECASE)
_INPUTS = {("labels",), ("predictions",), ("baseline",), ("attributes",)}
_DIVISOR_OF_UNIT = {"": 1, "%": 100, "％": 100, "ppm": 1_000_000}


class BadKey(ValueError):
    """An error about a key inside the section that is being checked. `path` leads to that key."""

    def __init__(self, message: str, *path: str) -> None:
        super().__init__(message)
        self.path = path


class ConfigSection(BaseModel):
    """A map of keys in the config. An unknown key is refused, and an empty one counts as absent."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        keys = [field.alias or name for name, field in cls.model_fields.items()]
        for key in given:
            if key not in keys:
                raise BadKey(f"unknown key. {choices(key, keys)}", key)
        return {key: value for key, value in given.items() if value is not None}


def describe_error(error: ErrorDetails) -> tuple[tuple[str, ...], str]:
    """Gives the key that one of pydantic's errors is about, and a plain sentence for the error."""
    path = tuple(part for part in error["loc"] if isinstance(part, str) and "[" not in part)
    if cause := error.get("ctx", {}).get("error"):
        return (*path, *getattr(cause, "path", ())), str(cause)
    if error["type"] == "missing":
        return path, "this key is required."
    if error["type"] in {"model_type", "dict_type"}:
        example = " as in {path: data/labels.csv}" if path[-1:] in _INPUTS else " {key: value}"
        return path, f"this takes a map of keys,{example}."
    given = f", not {quoted(error['input'])}" if isinstance(error["input"], str) else ""
    return path, f"{error['msg'].replace('Input', 'this').partition(', unable')[0]}{given}."


@dataclass(frozen=True)
class Quantity:
    """An exact number, with the `text` that gave it. For `2%`, the value is 1/50 and the unit is %."""

    value: Fraction
    text: str
    unit: str


def quantity(text: object) -> Quantity:
    """Reads a number such as 0.01, 1% or 10000ppm."""
    found = _NUMBER.fullmatch(text.strip()) if isinstance(text, str) else None
    if not found:
        shown = quoted(text) if isinstance(text, str) else "this"
        raise ValueError(f"{shown} is not a number. Write it like 0.01, 1% or 10000ppm.")
    unit = (found[2] or "").lower()
    return Quantity(Fraction(found[1]) / _DIVISOR_OF_UNIT[unit], found[0], unit)


def percent_hint(number: Quantity) -> str:
    """Gives a question for an error if a % sign may have been forgotten, and otherwise nothing."""
    return f" Was {number.text}% meant?" if not number.unit and 1 <= abs(number.value) < 100 else ""


def rate(text: object) -> Fraction:
    """Reads a rate from 0 to under 100%."""
    number = quantity(text)
    if not 0 <= number.value < 1:
        raise ValueError(f"{number.text} is not a rate from 0 to under 100%.{percent_hint(number)}")
    return number.value


def confidence(text: object) -> Fraction:
    """Reads a confidence from 50% to under 100%."""
    number = quantity(text)
    if not 0.5 <= float(number.value) < 1:
        hint = percent_hint(number) if number.value >= 50 else " The usual one is 95%."
        raise ValueError(f"{number.text} is not a confidence from 50% to under 100%.{hint}")
    return number.value


def _cost(text: object) -> Fraction:
    number = quantity(text)
    if number.unit or number.value < 0:
        raise ValueError(f"{number.text} is not a cost: give a plain number, 0 or more.")
    return number.value


def as_name(text: str) -> str:
    """Gives a name without the spaces around it. A blank name is refused."""
    if not trimmed(text) or "\n" in text or "\r" in text:
        raise ValueError("a name can't be blank or hold a line break.")
    return trimmed(text)


def portable_path(text: str) -> str:
    """Turns backslashes into /, so that a path typed on Windows works on Linux too."""
    if not text.strip() or "\0" in text:
        raise ValueError("this is not a path.")
    return text if "\\" in text and Path(text).exists() else text.replace("\\", "/")


def as_list(value: Any) -> Any:
    """Lets a config write a list of one item as just that item."""
    return value if isinstance(value, list) else [value]


# An editor reads NO as false and 001 as a number, so the schema must allow those types for text.
_SCALAR = WithJsonSchema({"type": ["string", "number", "boolean", "null"]})
NUMERIC = WithJsonSchema({"type": ["number", "string"]})

FreeText = Annotated[str, _SCALAR]
Name = Annotated[str, AfterValidator(as_name), _SCALAR]
Names = Annotated[list[Name], BeforeValidator(as_list, json_schema_input_type=list[Name] | Name)]
PathText = Annotated[str, AfterValidator(portable_path)]
Rate = Annotated[Fraction, PlainValidator(rate), NUMERIC]
Cost = Annotated[Fraction, PlainValidator(_cost), NUMERIC]
LimitValue = Annotated[Quantity, PlainValidator(quantity), NUMERIC]
Confidence = Annotated[Fraction, PlainValidator(confidence), NUMERIC]
