"""Time zones, and columns of times, in a config."""

import re
from typing import Annotated
from zoneinfo import available_timezones

from pydantic import AfterValidator, BeforeValidator, Field, field_validator

from ..common.errors import quoted
from ..common.language import tr, tr_later
from .columns import Column, as_column
from .values import Name

# The codes that both engines read alike, each with the part of a time that it gives.
_PARTS_BY_CODE = {
    "%Y": "year",
    "%y": "year",
    "%m": "month",
    "%b": "month",
    "%B": "month",
    "%d": "day",
    "%H": "hour",
    "%I": "hour",
    "%M": "minute",
    "%S": "second",
    "%f": "fraction of a second",  # no message
    "%p": "AM or PM",
    "%z": "zone",
}
# From the largest part to the smallest, each with its name in a message.
_NAMES_OF_PARTS = {
    "year": tr_later("the year"),
    "month": tr_later("the month"),
    "day": tr_later("the day"),
    "hour": tr_later("the hour"),
    "minute": tr_later("the minute"),
    "second": tr_later("the second"),
    _PARTS_BY_CODE["%f"]: tr_later("the fraction of a second"),
}
_LARGEST_FIRST = tuple(_NAMES_OF_PARTS)
_EXAMPLE = tr_later("For 31/12/2026 15:04:59, write '%d/%m/%Y %H:%M:%S'.")


def _known_zone(name: str) -> str:
    zones = {zone.casefold(): zone for zone in available_timezones() - {"localtime"}}
    if name.casefold() not in zones:
        raise ValueError(
            tr("{name} is not a time zone. Write a name such as Asia/Taipei.", name=quoted(name))
        )
    return zones[name.casefold()]


TimeZone = Annotated[str, AfterValidator(_known_zone)]


def _parts_of(time_format: str) -> list[str]:
    codes = re.findall("%.?", time_format)
    for code in codes:
        if code not in _PARTS_BY_CODE:
            known = " ".join(_PARTS_BY_CODE)
            raise ValueError(
                tr(
                    "{code} is not one of the codes {known}. {example}",
                    code=quoted(code),
                    known=known,
                    example=tr(_EXAMPLE),
                )
            )
    return [_PARTS_BY_CODE[code] for code in codes]


class TimeColumn(Column):
    time_format: Name | None = Field(
        default=None, description="For times that don't start with the year, such as %d/%m/%Y."
    )

    @field_validator("time_format")
    @classmethod
    def _names_each_part_once(cls, time_format: str) -> str:
        parts = _parts_of(time_format)
        places = [place for place, part in enumerate(_LARGEST_FIRST) if part in parts]
        if not places:
            raise ValueError(
                tr(
                    "Write the format with codes, such as %Y for the year. {example}",
                    example=tr(_EXAMPLE),
                )
            )
        for part in _LARGEST_FIRST[places[0] : places[-1] + 1]:
            if parts.count(part) != 1:
                raise ValueError(
                    tr(
                        "The format needs exactly one code for {part}. %m is the month, and %M is the "
                        "minute. {example}",
                        part=tr(_NAMES_OF_PARTS[part]),
                        example=tr(_EXAMPLE),
                    )
                )
        if time_format.count("%I") != time_format.count("%p"):
            raise ValueError(
                tr(
                    "For a 12-hour clock, write both %I for the hour and %p for AM or PM. For a "
                    "24-hour clock, write %H alone."
                )
            )
        if "%z" in time_format.removesuffix("%z"):
            raise ValueError(tr("The code for the time zone, %z, must come last."))
        return time_format

    def gives(self, part: str) -> bool:
        """Tells whether the times have a part such as the year. A `time_format` may leave it out."""
        return not self.time_format or part in _parts_of(self.time_format)


AnyTimeColumn = Annotated[
    TimeColumn, BeforeValidator(as_column, json_schema_input_type=Name | TimeColumn)
]
