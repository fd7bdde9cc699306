"""Numbers for people. A rate that isn't 0 never shows as 0, and one that isn't 100% never as 100%."""

from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction

NOTHING = "n/a"
Number = float | Fraction


def decimal(value: Number, places: int = 2, apart_from: Iterable[Number] = ()) -> str:
    """With as many more places as it takes to tell the value from each of `apart_from`."""
    value = Fraction(value)
    # Two significant digits at least, which also keeps a small value from showing as 0.
    while value and abs(value) * 10**places < 10:
        places += 1
    marks = [Fraction(mark) for mark in apart_from if abs(Fraction(mark) - value) > 1e-13]
    while any((round(value, places) - mark) * (value - mark) <= 0 for mark in marks):
        places += 1
    return f"{Decimal(round(value * 10**places)).scaleb(-places):,f}"


def percent(
    value: Number | None, apart_from: Iterable[Number] = (), *, signed: bool = False
) -> str:
    if value is None:
        return NOTHING
    marks = [Fraction(100), *(100 * Fraction(mark) for mark in apart_from)]
    digits = decimal(100 * Fraction(value), 2, marks) if value else "0"
    return f"{'+' if signed and value > 0 else ''}{digits}%"


def short(value: Number) -> str:
    """Without trailing zeros: for limits, which are exact."""
    digits = decimal(value, 10)
    return digits.rstrip("0").rstrip(".")


def short_percent(value: Number) -> str:
    return f"{short(100 * Fraction(value))}%"


def figure_text(kind: str, value: Number | None, apart_from: Iterable[Number] = ()) -> str:
    """A figure of any kind, as `Figure.kind` names them."""
    if value is None:
        return NOTHING
    if kind == "count":
        return f"{int(value):,}"
    if kind in {"ppm", "amount"}:
        return decimal(value, 1, apart_from) + (" ppm" if kind == "ppm" else "")
    return percent(value, apart_from, signed=kind == "signed")


def limit_text(kind: str, limit: Number) -> str:
    if kind in {"count", "ppm", "amount"}:
        return short(limit) + (" ppm" if kind == "ppm" else "")
    return short_percent(limit)


def out_of(k: int | None, n: int | None) -> str:
    return "" if k is None or n is None else f"{k:,}/{n:,}"
