"""How a config names a column."""

import re
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, field_validator, model_validator

from ..common.errors import quoted
from ..common.language import tr
from ..common.names import fold
from .values import BadKey, ConfigSection, Name, as_list

FILE_COLUMN = "$file"
SHEET_COLUMN = "$sheet"


class Column(ConfigSection):
    column: Name = Field(
        description="The column's name; or $file or $sheet, for the row's file or sheet."
    )
    pattern: str | None = Field(
        default=None, description="A regular expression; its first group is taken."
    )

    @property
    def identity(self) -> tuple[str, str | None]:
        """Two columns with the same identity give the same text."""
        return fold(self.column), self.pattern

    @model_validator(mode="before")
    @classmethod
    def _refuse_a_list(cls, given: object) -> object:
        if isinstance(given, list):
            raise ValueError(
                tr("There is a list where killgate expects one column. Write one column's name.")
            )
        return given

    @field_validator("pattern")
    @classmethod
    def _has_a_group(cls, pattern: str) -> str:
        try:
            groups = re.compile(pattern).groups
        except re.error as error:
            raise ValueError(
                tr(
                    "The pattern {pattern} is not a regular expression: {reason}.",
                    pattern=quoted(pattern),
                    reason=error,
                )
            ) from None
        if not groups:
            raise ValueError(
                tr(
                    "The pattern doesn't say which text to keep. Put ( ) around the text to keep, as in '(.+)_top'."
                )
            )
        return pattern


def as_column(value: Any) -> Any:
    return {"column": value} if isinstance(value, str) else value


AnyColumn = Annotated[Column, BeforeValidator(as_column, json_schema_input_type=Name | Column)]
Columns = Annotated[
    list[AnyColumn],
    BeforeValidator(as_list, json_schema_input_type=list[AnyColumn] | AnyColumn),
    Field(min_length=1),
]


def by_name(value: Any) -> Any:
    if isinstance(value, dict):
        return value
    if not all(isinstance(name, str) for name in as_list(value)):
        raise ValueError(
            tr(
                "This key takes a list of column names, such as [lot, camera]. It also takes "
                "your own name for each column, such as {camera: cam_id}."
            )
        )
    return {name: name for name in as_list(value)}


NamedColumns = Annotated[
    dict[Name, AnyColumn],
    BeforeValidator(by_name, json_schema_input_type=dict[str, AnyColumn] | list[Name] | Name),
]


def refuse_doubled(columns: Sequence[Column], key: str) -> None:
    if len({column.identity for column in columns}) < len(columns):
        raise BadKey(
            tr("This key names the same column twice. Use a different column for each entry."),
            key,
        )
