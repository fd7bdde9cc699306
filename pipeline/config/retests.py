"""The key `repeated`: what it means when several rows have one id."""

from typing import Annotated, Any, Literal

from pydantic import Field, PlainValidator

from ..common.errors import fault, quoted
from ..common.language import tr
from .times import AnyTimeColumn
from .values import ConfigSection


class Keep(ConfigSection):
    """The rows of one id are tests of one part, and only one of them counts."""

    keep: Literal["first", "last"] = Field(description="Which of a part's tests counts.")
    by: AnyTimeColumn = Field(description="The column of times or numbers that orders the tests.")

    def __str__(self) -> str:
        return f"{{keep: {self.keep}, by: {self.by.column}}}"


def _parse_repeated(given: Any) -> Any:
    """With a plain union, pydantic would report an error for each of the two forms."""
    if isinstance(given, dict):
        return Keep.model_validate(given)
    if given not in ("error", "worst"):
        summary = tr("{value} is not a choice for this key.", value=quoted(str(given)))
        fixes = [
            tr("Write error if each id must have only one row."),
            tr("Write worst if there is a row for each defect."),
            tr(
                "For retests, write {keep: first, by: time} or {keep: last, by: time}. "
                "Replace time with the name of your column of times or test numbers."
            ),
        ]
        raise ValueError(fault(summary, [], fixes))
    return given


_Forms = Literal["error", "worst"] | Keep
Repeated = Annotated[_Forms, PlainValidator(_parse_repeated, json_schema_input_type=_Forms)]
