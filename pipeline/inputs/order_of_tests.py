"""Reads the column `repeated.by`, whose times or numbers put the tests of a part in order."""

import re
from collections.abc import Sequence

from ..config.times import TimeColumn
from .cleaning import THOUSANDS
from .needs import Needs
from .selection import TOP_LAYER, Selection
from .times import first_times, read_times

# A time or a number, which is NULL if the cell has none.
TEST_ORDER = "test_order"
# The zone as it is written. Only times have it, and only if the config has no `timezone`.
TEST_ZONE = "test_zone"

_NUMBER = re.compile(r"[-+]?[0-9]+([.,][0-9]+)?([eE][-+]?[0-9]+)?")
_YEAR, _DAY_OR_MONTH = "(19|20)[0-9]{2}", "(0[1-9]|[12][0-9]|3[01])"
# A spreadsheet drops the first zero of 03112026.
_DATE_IN_DIGITS = re.compile(
    f"({_YEAR}(0[1-9]|1[0-2]){_DAY_OR_MONTH}|([1-9]|{_DAY_OR_MONTH}){_DAY_OR_MONTH}{_YEAR})"
    "([0-2][0-9][0-5][0-9]([0-5][0-9]([0-9]{3})?)?)?"
)


def order_of_tests(select: Selection, by: TimeColumn, needs: Needs) -> list[str]:
    """Defines `TEST_ORDER`, and `TEST_ZONE` where it applies. Gives their names."""
    if not by.time_format and _are_numbers(first_times(select, TEST_ORDER, by)):
        text = select.number(TEST_ORDER, by, "test number", may_be_blank=True)
        has_comma = f"contains({text}, ',') AND regexp_matches({text}, {THOUSANDS})"
        select.refuse_thousands(by, has_comma)
        return [TEST_ORDER]
    times = read_times(select, TEST_ORDER, by, f"{needs.role}.repeated.by", needs.timezone)
    columns = {TEST_ORDER: times.moment} | ({} if needs.timezone else {TEST_ZONE: times.zone})
    return [select.define(name, value, TOP_LAYER) for name, value in columns.items()]


def _are_numbers(values: Sequence[str]) -> bool:
    """Whether most values are numbers. Dates such as 03112026 are not, since they sort otherwise."""
    numbers = [value.strip() for value in values if _NUMBER.fullmatch(value.strip())]
    return 2 * len(numbers) > len(values) and not all(map(_DATE_IN_DIGITS.fullmatch, numbers))
