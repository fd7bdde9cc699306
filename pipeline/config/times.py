"""Time zones in a config."""

from typing import Annotated
from zoneinfo import available_timezones

from pydantic import AfterValidator

from ..common.errors import quoted


def _known_zone(name: str) -> str:
    zones = {zone.casefold(): zone for zone in available_timezones() - {"localtime"}}
    if name.casefold() not in zones:
        raise ValueError(f"{quoted(name)} is not a time zone. Write a name such as Asia/Taipei.")
    return zones[name.casefold()]


TimeZone = Annotated[str, AfterValidator(_known_zone)]
