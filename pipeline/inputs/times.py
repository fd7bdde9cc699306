"""Reads a column of times. The engine does the parsing, and the patterns here say what it may parse.

A sheet's or a Parquet file's own time reaches this step as text, such as `2026-10-01 07:00:00+08`.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ..common.errors import KillgateError, quoted
from ..common.language import tr, tr_later
from ..config.times import TimeColumn
from ..engine import sql
from .cleaning import is_blank, tidy
from .selection import Selection

_ZONE = "(Z|[+-][0-9]{2}(:?[0-9]{2})?)"
_HALF_OF_DAY = "(上午|下午|[AaPp][Mm])"
_DATE = "[0-9]{4}[-/.年][0-9]{1,2}[-/.月][0-9]{1,2}"
_CLOCK = "[0-9]{1,2}:[0-9]{2}(:[0-9]{2}([.][0-9]{1,9})?)?"
_CLOCK_AND_HALF = f"({_HALF_OF_DAY} *{_CLOCK}|{_CLOCK}( *{_HALF_OF_DAY})?)"
_TIME_OF_DAY = f"(日 *|[T_]| +){_CLOCK_AND_HALF}"
_WITH_SEPARATORS = f"^{_DATE}(日|{_TIME_OF_DAY}( *{_ZONE})?)?$"
_COMPACT_CLOCK = "[0-9]{2}:?[0-9]{2}(:?[0-9]{2}([.]?[0-9]{1,6})?)?"
_COMPACT = f"^[0-9]{{8}}([T_ -]?{_COMPACT_CLOCK}( *{_ZONE})?)?$"
_ISO = f"^[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}([ T]{_CLOCK}|[ T][0-9:]{{8}}([.][0-9]+)?{_ZONE})?$"
# Chinese keyboards and Excel's Chinese formats write these in place of the plain characters.
_RARE = "０１２３４５６７８９／－．：時时點点分秒\t\xa0\u3000\u202f"
_PLAIN = "0123456789/-.::::::     "
# Programs write 0001-01-01, 1900-01-01, 1970-01-01 or 9999-12-31 when they have no time.
_REAL_YEARS = "BETWEEN 1971 AND 2199"
_NO_TIME = sql.texts(["null", "n/a", "nan", "nat", "-"])

_YEAR_FIRST_FIX = tr_later(
    "Write a real date with the year first, as in 2026-11-04 08:03. If your dates have "
    "another order, give it in time_format, since killgate never guesses it. For "
    "31/12/2026 15:04, write {key}: {{column: {column}, time_format: '%d/%m/%Y %H:%M'}}."
)
_FORMAT_FIX = tr_later(
    "Correct the value, or the time_format in {key}. The format must match the whole value, "
    "including any hours and seconds. If a spreadsheet has turned only some values into dates, it "
    "may have swapped their days and months. In that case, export the file again."
)


class Times(NamedTuple):
    """SQL for the time in each row. `clock` and `moment` are NULL if the cell has no time.

    `clock` is a TIMESTAMP. It is what the text shows, unless the text has a zone and the config has
    a `timezone`. Then it is what the plant's clock showed. `moment` is for sorting: with a
    `timezone`, it keeps its order on the night when the clocks go back. `zone` is the zone as it is
    written, such as Z or +08:00, and is empty if there is none.
    """

    clock: str
    moment: str
    zone: str


def plant_clock(
    select: Selection, name: str, column: TimeColumn, key: str, timezone: str | None
) -> str:
    """Gives the plant's date and time in each row, from which days or weeks can be cut.

    The result is the name of a TIMESTAMP in layer 6, which is NULL if the cell has no time.
    """
    if not (column.gives("year") and column.gives("day")):
        raise KillgateError(
            tr(
                "{key}: The time_format must give the year, the month and the day. Without them, "
                "killgate can't tell which period a sample is in.",
                key=key,
            )
        )
    times = read_times(select, name, column, key, timezone)
    if not timezone:
        is_utc = f"{times.zone} IN ('Z', '+00', '+0000', '+00:00', '-00', '-0000', '-00:00')"
        fix = tr(
            "The date in UTC may differ from the date at the plant. Set timezone at the top of "
            "the config, as in timezone: Asia/Taipei. If the plant's clocks show UTC, write "
            "timezone: UTC."
        )
        select.check(tr("a time in UTC"), column, is_utc, fix)
    return times.clock


def read_times(
    select: Selection, name: str, column: TimeColumn, key: str, timezone: str | None
) -> Times:
    """Defines the times of a column, and checks each of them. `key` is the column's in the config."""
    cell = select.text(name, column, may_be_blank=True)
    first = first_times(select, name, column)
    if column.time_format and not _are_own_times(first, column.time_format):
        shown, zone = _by_format(select, name, cell, column.time_format)
        what, fix = (
            tr("a time that doesn't match {format}", format=quoted(column.time_format)),
            _FORMAT_FIX,
        )
    else:
        shown, zone = _year_first(select, name, cell, first[0] if first else "")
        what = tr("a time that killgate can't read")
        fix = _FORMAT_FIX if column.time_format else _YEAR_FIRST_FIX
    is_read = f"year({shown}) {_REAL_YEARS}" if column.gives("year") else f"{shown} IS NOT NULL"
    is_wrong = f"CASE WHEN {is_read} THEN FALSE ELSE NOT {_has_no_time(cell)} END"
    select.check(what, column, is_wrong, tr(fix, key=key, column=column.column))
    if not timezone:
        clock = select.define(f"{name}_clock", shown, 6)
        return Times(clock, clock, zone)
    # The engine is set to the config's zone, which both casts use.
    moment = f"TRY_CAST(CAST({shown} AS VARCHAR) || {zone} AS TIMESTAMPTZ)"
    clock = f"CASE WHEN {zone} = '' THEN {shown} ELSE CAST({moment} AS TIMESTAMP) END"
    return Times(
        select.define(f"{name}_clock", clock, 6), select.define(f"{name}_moment", moment, 6), zone
    )


def first_times(select: Selection, name: str, column: TimeColumn) -> list[str]:
    """Gives the first cells of the column that aren't blank."""
    cell = select.text(name, column, may_be_blank=True)
    return select.first_values(cell, unless=_has_no_time(cell))


def _has_no_time(cell: str) -> str:
    """SQL for a cell that is blank, or has a word like NULL."""
    return f"({is_blank(cell)} OR lower(trim({cell})) IN ({_NO_TIME}))"


def _are_own_times(values: Sequence[str], time_format: str) -> bool:
    """Whether most cells are a sheet's or Parquet's own times, which need no format.

    A sheet may show 04/11/2026 for such a cell, and so its user gives that format.
    """
    own = sum(bool(re.search(_ISO, value)) for value in values)
    return 2 * own > len(values) and not time_format.startswith("%Y-%d")


def _by_format(select: Selection, name: str, cell: str, time_format: str) -> tuple[str, str]:
    """Defines the time that the text shows, and its zone."""
    text, zone = select.define(f"{name}_text", tidy(cell)), "''"
    if time_format.endswith("%z"):
        text = _with_z_for_utc(text)
        zone = select.define(f"{name}_zone", _found(text, f"{_ZONE}$"), 3)
        text = f"regexp_replace({text}, {sql.text(f' *{_ZONE}$')}, '')"
    shown = _parsed(text, time_format.removesuffix("%z").strip())
    return select.define(f"{name}_shown", shown, 3), zone


def _year_first(select: Selection, name: str, cell: str, example: str) -> tuple[str, str]:
    """Defines the time that the text shows, and its zone.

    A cell that is written like the `example` is parsed in one step, which is ten times as quick.
    """
    if time_format := _format_of(example):
        quick = select.define(f"{name}_quick", _parsed(cell, time_format))
        has_no_zone = f"{quick} IS NOT NULL"
    else:
        has_no_zone = f"{cell} LIKE '____-__-_____:__:__'"
        cast = f"TRY_CAST({cell} AS TIMESTAMP)"
        quick = select.define(
            f"{name}_quick",
            f"CASE WHEN {has_no_zone} THEN {cast} WHEN {_matches(cell, _ISO)} THEN {cast} END",
        )
    plain = f"rtrim(translate({tidy(cell)}, {sql.text(_RARE)}, {sql.text(_PLAIN)}), ' :')"
    is_plain = f"{quick} IS NOT NULL OR {_matches(cell, '^[0-9][-0-9/.:T_]*[0-9]$')}"
    text = select.define(
        f"{name}_text", f"CASE WHEN {is_plain} THEN {cell} ELSE {_with_z_for_utc(plain)} END", 3
    )
    # The patterns come first, since the engines would also take words such as epoch.
    written = select.define(
        f"{name}_written",
        f"""CASE WHEN {quick} IS NOT NULL THEN {quick}
            WHEN {_matches(text, _COMPACT)} THEN {_compact(text)}
            WHEN {_matches(text, _WITH_SEPARATORS)} THEN {_with_separators(text)} END""",
        4,
    )
    shown = f"""CASE WHEN {quick} IS NOT NULL THEN {quick}
        WHEN hour({written}) < 12 AND {_matches(text, "下|[Pp]")} THEN {written} + INTERVAL 12 HOUR
        WHEN hour({written}) = 12 AND {_matches(text, "上|[Aa]")} THEN {written} - INTERVAL 12 HOUR
        ELSE {written} END"""
    # The date is cut off, since 2026-11-04 ends like a zone.
    zone = (
        f"CASE WHEN {has_no_zone} THEN '' ELSE {_found(f'substring({text}, 12)', f'{_ZONE}$')} END"
    )
    return select.define(f"{name}_shown", shown, 5), select.define(f"{name}_zone", zone, 4)


def _format_of(example: str) -> str | None:
    """Gives `%Y/%m/%d %p %I:%M` for 2026/11/4 下午 03:04. ISO's form and a zone give None."""
    if re.search(_ISO, example) or not re.fullmatch(f"{_DATE}(日|{_TIME_OF_DAY})?", example):
        return None
    marked = re.sub(_HALF_OF_DAY, "%p", example)
    codes = iter(["%Y", "%m", "%d", "%I" if "%p" in marked else "%H", "%M", "%S", "%f"])
    return re.sub("[0-9]+", lambda _: next(codes), marked)


def _parsed(text: str, time_format: str) -> str:
    if "%p" in time_format:
        text = f"replace(replace({text}, '上午', 'AM'), '下午', 'PM')"
    return f"parse_time({text}, {sql.text(time_format)})"


def _with_separators(text: str) -> str:
    """SQL for the time in a text like 2026/11/4 下午 03:04, which gives 03:04."""
    date = _found(text, f"^{_DATE}")
    for separator in "/.年月":
        date = f"replace({date}, '{separator}', '-')"
    clock = f"coalesce(nullif({_found(text, _CLOCK)}, ''), '00:00')"
    return f"TRY_CAST({date} || ' ' || {clock} AS TIMESTAMP)"


def _compact(text: str) -> str:
    """SQL for the time in a text like 20261104 or 20261104_080300."""
    clock = f"replace(replace({_found(f'substring({text}, 9)', '[0-9:.]+')}, ':', ''), '.', '')"
    whole = f"substring({text}, 1, 8) || ' ' || rpad({clock}, 12, '0')"
    return _parsed(whole, "%Y%m%d %H%M%S%f")


def _with_z_for_utc(text: str) -> str:
    return f"replace(replace({text}, 'UTC', 'Z'), 'GMT', 'Z')"


def _matches(text: str, pattern: str) -> str:
    return f"regexp_matches({text}, {sql.text(pattern)})"


def _found(text: str, pattern: str) -> str:
    return f"regexp_extract({text}, {sql.text(pattern)}, 0)"
