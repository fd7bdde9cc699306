"""Cuts a column of times into days, weeks or months."""

from ..config import Slice
from .selection import Selection
from .times import plant_clock


def define_period(select: Selection, name: str, keys: Slice, key: str, timezone: str | None) -> str:
    """Defines a text such as 2026-11-04, 2026-W45 or 2026-11. It is empty if the cell has no time."""
    day = f"CAST({plant_clock(select, name, keys, key, timezone)} AS DATE)"
    period = f"CAST({day} AS VARCHAR)"
    if keys.every == "month":
        period = f"substring({period}, 1, 7)"
    elif keys.every == "week":
        period = _iso_week(day)
    return select.define(name, f"coalesce({period}, '')", 7)


def _iso_week(day: str) -> str:
    """A week starts on Monday. The days around New Year may belong to a week of the other year."""
    week = f"weekofyear({day})"
    year = f"""year({day}) + CASE WHEN {week} = 1 AND month({day}) = 12 THEN 1
        WHEN {week} > 50 AND month({day}) = 1 THEN -1 ELSE 0 END"""
    return f"CAST({year} AS VARCHAR) || '-W' || lpad(CAST({week} AS VARCHAR), 2, '0')"
