"""How a config names a slice, and how it cuts a number into bins or a time into periods."""

from collections.abc import Collection
from datetime import date
from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, FiniteFloat, field_validator, model_validator

from ..common import limits
from ..common.errors import choices, quoted
from ..common.language import tr
from .columns import as_column, by_name
from .times import TimeColumn
from .values import BadKey, Name, as_day, as_list

Every = Literal["day", "week", "month"]
_NAME_OF_A_PERIOD: dict[Every, str] = {"day": "%Y-%m-%d", "week": "%G-W%V", "month": "%Y-%m"}


class Slice(TimeColumn):
    bins: Annotated[list[FiniteFloat], BeforeValidator(as_list)] = Field(
        default=[], description="Cuts a number at these edges. A bin holds its lower edge."
    )
    every: Every | None = Field(
        default=None, description="Cuts a time into periods, and draws control charts of them."
    )
    reference_until: Annotated[date, BeforeValidator(as_day)] | None = Field(
        default=None, description="The last day from which the control limits are computed."
    )

    @field_validator("bins")
    @classmethod
    def _rising(cls, edges: list[float]) -> list[float]:
        if len(edges) >= limits.SLICE_VALUES:
            raise ValueError(
                tr(
                    "These edges make {count:,} bins, which is over the limit of {limit:,} values "
                    "in a slice. Give fewer edges.",
                    count=len(edges) + 1,
                    limit=limits.SLICE_VALUES,
                )
            )
        if any(low >= high for low, high in pairwise(edges)):
            raise ValueError(tr("Give the edges in rising order, and give each edge only once."))
        return edges

    @model_validator(mode="after")
    def _is_cut_in_one_way(self) -> Self:
        if self.every and self.bins:
            message = tr(
                "A slice can't have both bins and every. Use bins for a column of numbers, or "
                "every for a column of times. Give only one of them."
            )
            raise BadKey(message, "every")
        for key in ("reference_until", "time_format"):
            if getattr(self, key) and not self.every:
                message = tr("This key is for a slice of time. Add every: day, week or month.")
                raise BadKey(message, key)
        return self

    @property
    def last_reference_period(self) -> str | None:
        """The name of the period that `reference_until` lies in. Such names sort in order of time."""
        if not (self.every and self.reference_until):
            return None
        return self.reference_until.strftime(_NAME_OF_A_PERIOD[self.every])

    @property
    def bin_names(self) -> list[str]:
        edges = [repr(edge).removesuffix(".0") for edge in self.bins]
        inner = [f"{low}-{high}" for low, high in pairwise(edges)]
        return [f"<{edges[0]}", *inner, f">={edges[-1]}"] if edges else []


AnySlice = Annotated[Slice, BeforeValidator(as_column, json_schema_input_type=Name | Slice)]
Slices = Annotated[
    dict[Name, AnySlice],
    BeforeValidator(by_name, json_schema_input_type=dict[str, AnySlice] | list[Name] | Name),
]


def no_such_slice(name: str, valid: Collection[str]) -> str:
    message = tr(
        "The name {name} is not in slices. Add it there, or correct the name.", name=quoted(name)
    )
    return f"{message} {choices(name, valid)}" if valid else message
