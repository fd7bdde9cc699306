"""The column of counts: how a count may be written, and the checks on it."""

import re

from ..common import limits
from ..common.errors import KillgateError, fault
from ..common.language import tr, tr_later
from ..common.names import trimmed
from ..config import Column
from ..engine import sql
from .cleaning import is_blank, tidy
from .selection import Selection
from .weight import WEIGHT

# 1234, 1,234, 1 234 or 1234.0. But 1.000 doesn't match, since it is a thousand in some countries.
_WHOLE_NUMBER = "^([1-9][0-9]{0,2}(?:[, '\xa0\u202f][0-9]{3})+|[0-9]+)(?:[.,](?:0{1,2}|0{4,}))?$"
_MAY_BE_A_FRACTION = sql.text("^[0-9]{1,3},[0-9]{3}$")
NOT_A_COUNT = tr_later("a count that isn't a whole number of 0 or more")
HOW_TO_WRITE_A_COUNT = tr_later(
    "Write the number of parts, in plain digits such as 1234. A share or a percentage can't be "
    "used, since it doesn't show how many parts were tested."
)


def parse_count(cell: str) -> int | None:
    """Gives the number in a cell, or None if the cell isn't a count. `define_weight` does the same in SQL."""
    found = re.match(_WHOLE_NUMBER, trimmed(cell)[:100])
    return int(re.sub("[^0-9]", "", found[1])) if found else None


def define_weight(select: Selection, column: Column, *, reports_faults: bool) -> str:
    """Defines the column `weight`, and leaves out the rows that stand for no part.

    The labels and the predictions share the column, so only one of them `reports_faults`.
    """
    cell = select.text(WEIGHT, column)
    text = select.define("count_text", f"coalesce({tidy(cell)}, '')")
    number = f"regexp_extract({text}, {sql.text(_WHOLE_NUMBER)}, 1)"
    digits = select.define("count_digits", f"regexp_replace({number}, '[^0-9]', '', 'g')", 3)
    count = f"TRY_CAST({digits} AS BIGINT)"
    is_usable = f"coalesce({count} <= {limits.COUNTED_PARTS}, FALSE)"
    if reports_faults:
        fix = tr("Write the number of parts in this cell, or 0 if there are none.")
        select.check(tr("a blank count"), column, is_blank(text), fix)
        is_no_count = f"{digits} = '' AND NOT {is_blank(text)}"
        select.check(tr(NOT_A_COUNT), column, is_no_count, tr(HOW_TO_WRITE_A_COUNT))
        what = tr("a count that is over the limit of {limit:,} parts", limit=limits.COUNTED_PARTS)
        fix = tr("Check that the column holds numbers of parts, and not serial numbers.")
        select.check(what, column, f"{digits} <> '' AND NOT {is_usable}", fix)
        _refuse_doubtful_commas(select, column, text)
    # A faulty row must stay, so that it can be reported.
    select.define(WEIGHT, f"CASE WHEN {is_usable} THEN {count} ELSE 1 END", 4)
    select.keep_only(f"{WEIGHT} > 0")
    return WEIGHT


def _refuse_doubtful_commas(select: Selection, column: Column, text: str) -> None:
    """Beside a count such as 12, the comma in 1,234 marks thousands. If all have one, it may not."""
    has_one_comma = f"regexp_matches({text}, {_MAY_BE_A_FRACTION})"
    if select.distinct_values(f"CASE WHEN {has_one_comma} THEN 'yes' END") == ["yes"]:
        what = tr("a comma that could be a thousands separator or a decimal comma")
        select.check(
            what, column, has_one_comma, tr("Write each count without a comma, as in 1234.")
        )


def not_one_table() -> KillgateError:
    """Gives the error for counts whose labels and predictions are not read from the same rows."""
    summary = tr(
        "With labels.count or format: matrix, one table must be both the labels and the "
        "predictions. In this config, labels and predictions name different tables, or have "
        "different keys for reading the table."
    )
    fix = tr(
        "Give labels and predictions the same path, and the same keys for reading it, such "
        "as sheet, encoding and skip. From Python, give the same DataFrame for both."
    )
    return KillgateError(fault(summary, [], fix))


def no_parts(file: str) -> KillgateError:
    return KillgateError(
        tr(
            "{file} counts no parts: it has no rows, or every count is 0. Fill in the counts.",
            file=file,
        )
    )
