"""The kinds of value that a config holds, and how each kind is read from text."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any, get_args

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

from ..common.errors import choices, listed, quoted
from ..common.language import tr, tr_count, tr_later
from ..common.names import fold, trimmed

_NUMBER = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,2})?)\s*(%|％|ppm)?", re.IGNORECASE)
# An example of each key that takes a map. It shows all the keys that the map requires.
_EXAMPLES_OF_MAPS = {
    **{
        role: f"{{path: {role}.csv}}"
        for role in ("labels", "predictions", "baseline", "attributes")
    },
    "classes": "{good: OK}",
    "where": "{split: test}",
    "repeated": "{keep: last, by: time}",
    "names": "{0: OK, 1: dent}",
    "probabilities": "{OK: p0, dent: p1}",
    "groups": "{critical: [crack, hole]}",
    "threshold": "{by: product, values: {A: 0.4, B: 0.6}}",
    "review_threshold": "{by: product, values: {A: 0.2, B: 0.3}}",
    "values": "{A: 0.4, B: 0.6}",
    "study": "{appraiser: Operator, trial: Trial}",
    "metadata": "{model: version 2.4, station: Line 2}",
    "data": "{labels: {where: {split: val}}}",
    "tune": "{max_miss_kill: 1%, data: {labels: {where: {split: val}}}}",
    "detection": "{size: length}",
    "production": "{defect_rate: 0.5%}",
    "waiver": "{max: 1, by: QM, reason: DEV-41, until: 2027-03-31}",
}
_DIVISOR_OF_UNIT = {"": 1, "%": 100, "％": 100, "ppm": 1_000_000}

# A value stays text when it is read, so these are the ways to write that there is none.
NULLS = (None, "~", "null")
# What a key takes, for each type of pydantic's errors.
_EXPECTED = {
    **dict.fromkeys(["bool_parsing", "bool_type"], tr_later("Write true or false.")),
    **dict.fromkeys(
        ["int_parsing", "int_type", "int_from_float"], tr_later("Write a whole number, such as 3.")
    ),
    **dict.fromkeys(
        ["float_parsing", "float_type", "finite_number"],
        tr_later("Write a plain number, such as 0.5."),
    ),
    "int_parsing_size": tr_later("Write a smaller number."),
    "string_type": tr_later(
        "This key needs a single value here. It can't be empty, a list or a map."
    ),
    "string_unicode": tr_later("The text has a broken character. Type the text again."),
    "list_type": tr_later("This key takes a list, as in [a, b]."),
    "greater_than": tr_later("The number must be greater than {gt}."),
    "greater_than_equal": tr_later("The number must be {ge} or more."),
    "less_than_equal": tr_later("The number must be {le} or less."),
    "too_short": tr_later("This key has too few items. Give at least {min_length}."),
    "too_long": tr_later("This key has too many items. Give at most {max_length}."),
}


class BadKey(ValueError):
    """An error about a key inside the section that is being checked. `path` leads to that key."""

    def __init__(self, message: str, *path: str) -> None:
        super().__init__(message)
        self.path = path


def unknown_key(key: str, valid: Iterable[str]) -> str:
    return tr("This is an unknown key. {choices}", choices=choices(key, valid))


def required_key(*path: str) -> str:
    """The config has no line to look at for an absent key, so the message gives an example."""
    if path[-1] == "column":
        return tr("This key is required. Add it, and give it the name of a column in your file.")
    section = next((key for key in reversed(path) if key in _EXAMPLES_OF_MAPS), None)
    if not section:
        return tr("This key is required. Add it to the config.")
    return tr(
        "This key is required. Add it, as in this example: {example}",
        example=f"{section}: {_EXAMPLES_OF_MAPS[section]}",
    )


class ConfigSection(BaseModel):
    """A map of keys in the config. An unknown key is refused, and an empty one counts as absent."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        keys = cls._keys()
        for key in given:
            if key not in keys:
                raise BadKey(cls._misplaced(key) or unknown_key(key, keys), key)
        return {key: value for key, value in given.items() if value is not None}

    @classmethod
    def _keys(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]

    @classmethod
    def _misplaced(cls, key: str) -> str:
        """Gives a message if the key belongs one level lower, as when its indentation was lost."""
        sections = [
            field.alias or name
            for name, field in cls.model_fields.items()
            for kind in get_args(field.annotation) or [field.annotation]
            if isinstance(kind, type) and issubclass(kind, ConfigSection) and key in kind._keys()
        ]
        if not sections:
            return ""
        return tr_count(
            "This key is in the wrong place. Move it under {sections}, and indent it.",
            "This key is in the wrong place. Move it under one of {sections}, and indent it.",
            len(sections),
            sections=", ".join(sections),
        )

    def changed_keys(self) -> dict[str, Any]:
        """Gives the keys that don't have their default value, as the config spells them."""
        return {
            field.alias or name: getattr(self, name)
            for name, field in type(self).model_fields.items()
            if getattr(self, name) != field.default
        }


def describe_error(error: ErrorDetails, *place: str) -> tuple[tuple[str, ...], str]:
    """Gives the key that one of pydantic's errors is about, and a plain sentence for the error.

    `place` is the path of the section that was checked.
    """
    path = (*place, *(part for part in error["loc"] if isinstance(part, str) and "[" not in part))
    if cause := error.get("ctx", {}).get("error"):
        return (*path, *getattr(cause, "path", ())), str(cause)
    if error["type"] == "missing":
        return path, required_key(*path)
    if error["type"] in {"model_type", "dict_type"}:
        example = _EXAMPLES_OF_MAPS.get(path[-1] if path else "", "{key: value}")
        return path, tr("This key takes a map of keys, as in {example}.", example=example)
    expected = _what_is_expected(error["type"], error.get("ctx", {}))
    if not isinstance(error["input"], str):
        return path, expected
    return path, tr(
        "The value {value} can't be used here. {expected}",
        value=quoted(error["input"]),
        expected=expected,
    )


def _what_is_expected(error_type: str, context: dict[str, Any]) -> str:
    """`context` has the limit or the choices that go with this type of pydantic's errors."""
    if error_type == "literal_error":
        names = listed(re.findall("'(.*?)'", context["expected"]))
        return tr("The choices are: {names}.", names=names)
    if error_type in _EXPECTED:
        return tr(_EXPECTED[error_type], **context)
    return tr("Correct the value of this key, or remove the key.")


@dataclass(frozen=True)
class Quantity:
    """An exact number, with the `text` that gave it. For `2%`, the value is 1/50 and the unit is %."""

    value: Fraction
    text: str
    unit: str


def is_quantity(text: object) -> bool:
    return isinstance(text, str) and bool(_NUMBER.fullmatch(text.strip()))


def quantity(text: object) -> Quantity:
    """Reads a number such as 0.01, 1% or 10000ppm."""
    found = _NUMBER.fullmatch(text.strip()) if isinstance(text, str) else None
    if not found:
        if isinstance(text, str):
            raise ValueError(
                tr(
                    "The value {value} is not a number. Write it like 0.01, 1% or 10000ppm.",
                    value=quoted(text),
                )
            )
        raise ValueError(tr("This is not a number. Write it like 0.01, 1% or 10000ppm."))
    unit = (found[2] or "").lower()
    return Quantity(Fraction(found[1]) / _DIVISOR_OF_UNIT[unit], found[0], unit)


def percent_hint(number: Quantity) -> str:
    """Gives a question for an error if a % sign may have been forgotten, and otherwise nothing."""
    if number.unit or not 1 <= abs(number.value) < 100:
        return ""
    return " " + tr("Did you mean {number}%?", number=number.text)


def rate(text: object) -> Fraction:
    """Reads a rate from 0 to under 100%."""
    number = quantity(text)
    if not 0 <= number.value < 1:
        raise ValueError(
            tr(
                "The value {number} is not a rate from 0 to under 100%.{hint}",
                number=number.text,
                hint=percent_hint(number),
            )
        )
    return number.value


def confidence(text: object) -> Fraction:
    """Reads a confidence from 50% to under 100%."""
    number = quantity(text)
    if not 0.5 <= float(number.value) < 1:
        hint = (
            percent_hint(number) if number.value >= 50 else " " + tr("The usual confidence is 95%.")
        )
        raise ValueError(
            tr(
                "The value {number} is not a confidence from 50% to under 100%.{hint}",
                number=number.text,
                hint=hint,
            )
        )
    return number.value


def _cost(text: object) -> Fraction:
    number = quantity(text)
    if number.unit or number.value < 0:
        raise ValueError(
            tr(
                "The value {number} is not a cost. Give a plain number, 0 or more.",
                number=number.text,
            )
        )
    return number.value


def as_day(text: object) -> date:
    try:
        return date.fromisoformat(str(text))
    except ValueError:
        raise ValueError(tr('This is not a date. Write a day such as "2027-03-31".')) from None


def repeats_a_name(names: Collection[str]) -> bool:
    return len(set(map(fold, names))) < len(names)


def as_name(text: str) -> str:
    """Gives a name without the spaces around it. A blank name is refused."""
    if not trimmed(text) or "\n" in text or "\r" in text:
        raise ValueError(tr("A name can't be blank or hold a line break."))
    return trimmed(text)


def portable_path(text: str) -> str:
    """Turns backslashes into /, so that a path typed on Windows works on Linux too."""
    if not text.strip() or "\0" in text:
        raise ValueError(tr("This is not a path. Give the path of a file or a folder."))
    return text if "\\" in text and Path(text).exists() else text.replace("\\", "/")


def as_list(value: Any) -> Any:
    """Lets a config write a list of one item as just that item."""
    return value if isinstance(value, list) else [value]


# An editor reads NO as false and 001 as a number, so the schema must allow those types for text.
_SCALAR = WithJsonSchema({"type": ["string", "number", "boolean", "null"]})
_NUMERIC = WithJsonSchema({"type": ["number", "string"]})

NUMBER = r"[-+]?(\d+\.?\d*|\.\d+)([eE]([-+]?\d{1,2}|-\d{3}))?"
FreeText = Annotated[str, _SCALAR]
Name = Annotated[str, AfterValidator(as_name), _SCALAR]
Names = Annotated[list[Name], BeforeValidator(as_list, json_schema_input_type=list[Name] | Name)]
PathText = Annotated[str, AfterValidator(portable_path)]
PathList = Annotated[
    list[PathText], BeforeValidator(as_list, json_schema_input_type=list[str] | str)
]
Rate = Annotated[Fraction, PlainValidator(rate), _NUMERIC]
Cost = Annotated[Fraction, PlainValidator(_cost), _NUMERIC]
LimitValue = Annotated[Quantity, PlainValidator(quantity), _NUMERIC]
Confidence = Annotated[Fraction, PlainValidator(confidence), _NUMERIC]
