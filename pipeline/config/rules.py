"""The `gates` section. It is a tree in the shape of the results, with limits at each leaf."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from fractions import Fraction
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError

from ..common.language import tr
from .values import (
    BadKey,
    Confidence,
    ConfigSection,
    FreeText,
    LimitValue,
    Name,
    Quantity,
    as_day,
    describe_error,
    is_quantity,
)

LimitSide = Literal["max", "min"]


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError(tr("The reason can't be blank. Say why the waiver was granted."))
    return text


def _last_day(text: object) -> date:
    day = as_day(text)
    if day < date.today():
        raise ValueError(
            tr("The waiver expired on {day}. Remove it, or ask for a new waiver.", day=day)
        )
    return day


class Waiver(ConfigSection):
    max: LimitValue | None = Field(default=None, description="The highest value that is waived.")
    min: LimitValue | None = Field(default=None, description="The lowest value that is waived.")
    by: Name = Field(description="Who grants it.")
    reason: Annotated[FreeText, AfterValidator(_not_blank)] = Field(description="Why.")
    until: Annotated[date, BeforeValidator(_last_day)] = Field(description="Its last day.")

    def limit(self, side: LimitSide) -> Quantity | None:
        return self.max if side == "max" else self.min


class Limits(ConfigSection):
    max: LimitValue | None = Field(default=None, description="The highest value that passes.")
    min: LimitValue | None = Field(default=None, description="The lowest value that passes.")
    confidence: Confidence | None = Field(
        default=None,
        description="The one-sided exact bound at this confidence must meet the limit too.",
    )
    skip_below: int = Field(
        default=0, ge=0, description="Skip a class or a slice's value that has fewer samples."
    )
    blocking: bool = Field(default=True, description="Whether the gate counts towards the verdict.")
    waiver: Waiver | None = Field(default=None, description="A looser limit, for a time.")


@dataclass(frozen=True)
class Rule:
    """One `max` or one `min` of a gate. `path` leads to its metric in the results."""

    path: tuple[str, ...]
    side: LimitSide
    limit: Quantity
    confidence: Fraction | None
    skip_below: int
    blocking: bool
    waiver: Waiver | None = None


def parse_rules(tree: Any) -> tuple[Rule, ...]:
    """Gives a rule for each `max` and each `min` in the tree."""
    return () if tree == {} else tuple(_rules_below(tree, ()))


def _rules_below(node: Any, path: tuple[str, ...]) -> Iterator[Rule]:
    if not isinstance(node, dict) or not node:
        if not path:
            raise BadKey(
                tr("This key takes a map of metrics to limits, as in {miss_kill_rate: {max: 1%}}.")
            )
        example = node if is_quantity(node) else "5%"
        raise BadKey(
            tr(
                "A gate must say whether its limit is a maximum or a minimum. Write {{max: "
                "{example}}} or {{min: {example}}}.",
                example=example,
            ),
            *path,
        )
    # A gate is known by its plain values, and not by its keys, so that a class may be called max.
    scalars = [key for key, child in node.items() if not isinstance(child, dict)]
    is_gate = len(scalars) == len(node) or Limits.model_fields.keys() & set(scalars)
    if path and is_gate:
        yield from _rules_of_one_gate(node, path)
        return
    for key, child in node.items():
        yield from _rules_below(child, (*path, key))


def _rules_of_one_gate(node: dict[str, Any], path: tuple[str, ...]) -> Iterator[Rule]:
    for key, value in node.items():
        if value is None and key in Limits.model_fields:
            raise BadKey(tr("This key has no value. Give it a value, or remove it."), *path, key)
    try:
        limits = Limits.model_validate(node)
    except ValidationError as error:
        inner, message = describe_error(error.errors()[0])
        if inner[0] not in Limits.model_fields:
            message += " " + tr(
                "If {name} is a metric, give it a limit: {{max: ...}}.", name=inner[0]
            )
        raise BadKey(message, *path, *inner) from None
    if limits.max is None and limits.min is None:
        raise BadKey(tr("This gate has no limit. It needs a max or a min, as in {max: 1%}."), *path)
    sides: dict[LimitSide, Quantity | None] = {"max": limits.max, "min": limits.min}
    if waiver := limits.waiver:
        waived_sides = [side for side in sides if waiver.limit(side)]
        if "*" in path:
            raise BadKey(
                tr(
                    'A waiver is for one gate, so it can\'t be used with "*". Replace '
                    '"*" with the one name that the waiver is for, such as a class or a lot.'
                ),
                *path,
                "waiver",
            )
        if not waived_sides or not all(sides[side] for side in waived_sides):
            raise BadKey(
                tr("The waiver needs a max or a min. Give it the same key that the gate has."),
                *path,
                "waiver",
            )
    # The rules keep the order in which the config gives max and min.
    for side in (key for key in node if key in sides):
        if limit := sides[side]:
            waiver_of_side = waiver if waiver and waiver.limit(side) else None
            yield Rule(
                path,
                side,
                limit,
                limits.confidence,
                limits.skip_below,
                limits.blocking,
                waiver_of_side,
            )
