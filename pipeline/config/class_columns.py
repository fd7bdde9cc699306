"""How a config names the columns that give a sample's class: words, or a measurement with limits."""

import re
from typing import Annotated, Any, Self

from pydantic import (
    BeforeValidator,
    Field,
    FiniteFloat,
    PlainValidator,
    TypeAdapter,
    model_validator,
)

from ..common.language import tr
from .columns import AnyColumn, Column, as_column
from .values import NUMBER, BadKey, Name, as_list

# The classes of a measurement that is within its limits, and of one that is not.
WITHIN, OUTSIDE = "OK", "NG"


def _as_limit(value: Any) -> float | Column:
    """A decimal comma would be taken for a column's name, so it gets a message of its own."""
    text = value.strip() if isinstance(value, str) else ""
    if re.fullmatch(r"[-+]?\d+,\d+", text):
        raise ValueError(tr("Write this number with a decimal point, and with no comma."))
    if re.fullmatch(NUMBER, text):
        return TypeAdapter(FiniteFloat).validate_python(text)
    return Column.model_validate(as_column(value))


# A plain union would put the name of each type that it tried into the key of an error.
Limit = Annotated[
    float | Column, PlainValidator(_as_limit, json_schema_input_type=float | Name | AnyColumn)
]


class ClassColumn(Column):
    min: Limit | None = Field(
        default=None, description="A measurement below this number, or this column, is NG."
    )
    max: Limit | None = Field(
        default=None, description="A measurement above this number, or this column, is NG."
    )

    @property
    def is_measured(self) -> bool:
        return self.min is not None or self.max is not None

    @property
    def columns_of_limits(self) -> list[Column]:
        return [limit for limit in (self.min, self.max) if isinstance(limit, Column)]

    @model_validator(mode="after")
    def _limits_are_in_order(self) -> Self:
        if isinstance(self.min, float) and isinstance(self.max, float) and self.min > self.max:
            raise BadKey(tr("The lower limit is above the upper limit. Swap the two."), "min")
        return self


_AnyClassColumn = Annotated[
    ClassColumn, BeforeValidator(as_column, json_schema_input_type=Name | ClassColumn)
]
ClassColumns = Annotated[
    list[_AnyClassColumn],
    BeforeValidator(as_list, json_schema_input_type=list[_AnyClassColumn] | _AnyClassColumn),
    Field(min_length=1),
]
