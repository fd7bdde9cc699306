"""Numbers for people. A rate that isn't 0 never shows as 0, and one that isn't 100% never as 100%."""

import math
from collections.abc import Iterable, Sequence
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction
from functools import lru_cache

from ..metrics.measurement import Measurement
from ..metrics.record import Metric

# A metric that isn't defined, in any language.
NOTHING = "—"
_HUNDREDTH_PERCENT = Decimal("0.0001")
Number = float | Fraction


def _as_fraction(value: Number) -> Fraction:
    """The number that a float stands for. The float 3/160 is a little under 0.01875."""
    return Fraction(f"{value:.15g}") if isinstance(value, float) else Fraction(value)


def _rounded(value: Fraction, places: int) -> Fraction:
    """A half is rounded away from 0, as people and spreadsheets do it."""
    size = Fraction(math.floor(abs(value) * 10**places + Fraction(1, 2)), 10**places)
    return size if value >= 0 else -size


def _blurs(value: Fraction, mark: Fraction, places: int) -> bool:
    """Whether rounding would hide the gap to the mark, or double it, as 5.01 does for 5.005 and 5."""
    gap, shown_gap = value - mark, _rounded(value, places) - mark
    return shown_gap * gap <= 0 or shown_gap == 2 * gap


def decimal(value: Number, places: int = 2, apart_from: Iterable[Number] = ()) -> str:
    """With as many more places as it takes to tell the value from each of `apart_from`."""
    value = _as_fraction(value)
    # Two significant digits at least, which also keeps a small value from showing as 0.
    while value and abs(value) * 10**places < 10:
        places += 1
    marks = [Fraction(str(mark)) for mark in apart_from]
    # A value on its limit is shown as the limit is, and not rounded across it.
    for mark in (mark for mark in marks if abs(mark - value) <= 1e-13):
        while abs(_rounded(mark, places) - mark) > 1e-13:
            places += 1
    marks = [mark for mark in marks if abs(mark - value) > 1e-13]
    while any(_blurs(value, mark, places) for mark in marks):
        places += 1
    return f"{Decimal(int(_rounded(value, places) * 10**places)).scaleb(-places):,f}"


def percent(
    value: Number | None, apart_from: Iterable[Number] = (), *, signed: bool = False
) -> str:
    if value is None:
        return NOTHING
    # The same digits, without the fractions: a report on 1,000 classes has 15,000 of these.
    if isinstance(value, float) and not apart_from and not signed and 0.001 <= value <= 1:
        digits = f"{Decimal(f'{value:.15g}').quantize(_HUNDREDTH_PERCENT, ROUND_HALF_UP):.2%}"
        if digits != "100.00%" or value == 1:
            return digits
    # By its digits: the float 0.05 is a little over the limit that it stands for.
    marks = [Fraction(100), *(100 * Fraction(str(mark)) for mark in apart_from)]
    digits = decimal(100 * _as_fraction(value), 2, marks) if value else "0"
    return f"{'+' if signed and value > 0 else ''}{digits}%"


@lru_cache
def short(value: Number) -> str:
    """Without trailing zeros: for limits, which are exact."""
    digits = decimal(value, 10)
    return digits.rstrip("0").rstrip(".")


def short_percent(value: Number) -> str:
    return f"{short(100 * _as_fraction(value))}%"


def number_text(kind: str, value: Number | None, apart_from: Iterable[Number] = ()) -> str:
    """A value in the notation of a metric's record, such as `rate`, `count` or `p_value`."""
    if value is None:
        return NOTHING
    if kind == "count":
        return f"{int(value):,}"
    if kind == "coefficient":
        return decimal(value, 3, [1, *apart_from])
    if kind == "p_value":
        return "< 0.0001" if value < 0.0001 else decimal(value, 3, [0.05, *apart_from])
    if kind in {"ppm", "amount"}:
        return decimal(value, 1, apart_from) + (" ppm" if kind == "ppm" else "")
    return percent(value, apart_from, signed=kind == "signed")


def estimate_sign(measured: Measurement) -> str:
    """What stands before the value of an estimate."""
    return "≈ " if measured.is_estimate and measured.exact is not None else ""


def metric_text(record: Metric, measured: Measurement) -> str:
    return number_text(record.notation, measured.value)


def limit_text(kind: str, limit: Number) -> str:
    if kind in {"count", "ppm", "amount", "coefficient", "p_value"}:
        return short(limit) + (" ppm" if kind == "ppm" else "")
    return short_percent(limit)


def out_of(k: int | None, n: int | None) -> str:
    return "" if k is None or n is None else f"{k:,}/{n:,}"


def share(k: int, n: int) -> str:
    return f"{percent(k / n if n else None)} ({out_of(k, n)})"


def interval(ends: Sequence[float] | None, *, signed: bool = False) -> str:
    """Signed ends get brackets, since a dash between them would read as a minus."""
    if not ends:
        return ""
    low, high = (percent(end, signed=signed) for end in ends)
    return f"[{low}, {high}]" if signed else f"{low} – {high}"


def exact(value: float) -> str:
    """The shortest text that reads back as the same number: for thresholds."""
    return repr(float(value)).removesuffix(".0")


def score(value: float, apart_from: Iterable[float] = ()) -> str:
    """Four significant digits, unless that would put it on, or across, one of `apart_from`."""
    near = float(f"{value:.4g}")
    misleads = any((near - mark) * (value - mark) <= 0 for mark in apart_from)
    return exact(value if misleads else near)
