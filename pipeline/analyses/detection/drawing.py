"""Where each mark of the detection chart lies. `templates/detection.html` draws them."""

import math
from typing import NamedTuple

from .results import FITTED_SIZES, DetectionResults

_LEFT, _RIGHT, _TOP, _BOTTOM = 50, 690, 50, 270
# The room between the frame and the smallest or the largest size.
_MARGIN = 24
_CURVE_POINTS = 160
_MOST_TICKS = 9
# The first digits of the ticks, from fine to coarse.
_TICK_DIGITS = ((10, 12, 15, 20, 25, 30, 40, 50, 60, 80), (10, 20, 30, 50), (10, 20, 50), (10,))


class Observed(NamedTuple):
    """One bin's share. Its interval runs from `low` to `high`."""

    x: float
    y: float
    low: float
    high: float


class Picture(NamedTuple):
    """`marks` has the place of each fitted size that is defined, by its key."""

    across: list[tuple[float, str]]
    down: list[tuple[float, str]]
    curve: str
    observed: list[Observed]
    marks: dict[str, float]
    largest_missed: float | None
    step: str


def picture(found: DetectionResults) -> Picture:
    smallest, largest = found.size_range
    span = math.log(largest) - math.log(smallest)

    def x(size: float) -> float:
        part = (math.log(size) - math.log(smallest)) / span if span else 0.5
        return round(_LEFT + _MARGIN + part * (_RIGHT - _LEFT - 2 * _MARGIN), 1)

    sizes = [smallest * math.exp(span * n / _CURVE_POINTS) for n in range(_CURVE_POINTS + 1)]
    fitted = [(size, share) for size in sizes if (share := found.fitted_share(size)) is not None]
    missed, first_found, step = found.value("largest_missed"), found.value("smallest_found"), ""
    if found.no_curve == "separated" and missed and first_found:
        step = f"M{x(smallest)} {_y(0)}H{x(missed)}L{x(first_found)} {_y(1)}H{x(largest)}"
    return Picture(
        across=[(x(size), f"{size:,.6g}") for size in _ticks(smallest, largest)],
        down=[(_y(share), f"{share:.0%}") for share in (0, 0.25, 0.5, 0.75, 0.9, 1)],
        curve=" ".join(f"{x(size)},{_y(share)}" for size, share in fitted),
        observed=[
            Observed(x(each.size), _y(each.found.value or 0), *map(_y, each.interval))
            for each in found.bins
        ],
        marks={key: x(size) for key in FITTED_SIZES if (size := found.value(key))},
        largest_missed=x(missed) if missed else None,
        step=step,
    )


def _y(share: float) -> float:
    return round(_BOTTOM - share * (_BOTTOM - _TOP), 1)


def _ticks(smallest: float, largest: float) -> list[float]:
    """Round sizes. If the range is too narrow to hold two of them, its ends are the ticks."""
    powers = range(math.floor(math.log10(smallest)) - 1, math.ceil(math.log10(largest)))
    for digits in _TICK_DIGITS:
        rounds = (float(f"{digit}e{power}") for power in powers for digit in digits)
        ticks = [size for size in rounds if smallest <= size <= largest]
        if len(ticks) <= _MOST_TICKS:
            break
    if len(ticks) < 2:
        return sorted({smallest, largest})
    return ticks[:: math.ceil(len(ticks) / _MOST_TICKS)]
