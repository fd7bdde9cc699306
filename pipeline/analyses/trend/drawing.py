"""The geometry of a control chart, in the frame of `templates/trend.html`."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...wording.numbers import limit_text, out_of
from ...wording.parts import Tick
from ...wording.words import Said
from . import phrases
from .records import CENTRES
from .results import Chart, Point

# More periods would be too narrow to tell apart.
MOST_DRAWN = 400
_LEFT, _RIGHT, _TOP, _BOTTOM = 84, 892, 10, 160
_MOST_LABELS = 8
_MOST_GRID_LINES = 5
_NARROWEST_WITH_DOTS = 7


class Strip(NamedTuple):
    """The part of the picture that belongs to one period. Its `text` starts with the period."""

    left: float
    text: str


@dataclass(frozen=True)
class ChartGeometry:
    """The texts are SVG paths. `band` is the area between the control limits."""

    line: str
    dots: str
    band: str
    limits: str
    centre: float | None
    outside: list[tuple[float, float]]
    end_of_reference: float | None
    strips: list[Strip]
    strip_width: float
    across: list[Tick]
    down: list[Tick]


class Figure(NamedTuple):
    title: Said
    slice: str
    notes: list[Said]
    picture: ChartGeometry


def draw(chart: Chart, periods: Sequence[str]) -> ChartGeometry:
    """The charts of a slice all get the same `periods`, so that they line up."""
    width = (_RIGHT - _LEFT) / len(periods)
    lefts = {period: _LEFT + place * width for place, period in enumerate(periods)}
    points, grid = [point for point in chart.points if point.period in lefts], _grid(chart)

    def y(value: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * min(value / grid[-1], 1), 1)

    def x(period: str, share: float = 0.5) -> float:
        return round(lefts[period] + share * width, 1)

    def steps(limit: Callable[[Point], float | None]) -> list[tuple[float, float]]:
        """Each period has its own limit, since that depends on its size."""
        return [(x(p.period, side), y(limit(p) or 0)) for p in points for side in (0, 1)]

    spots = [(x(point.period), y(point.value)) for point in points]
    has_limits = chart.sigma is not None
    highs, lows = (steps(lambda p: p.high), steps(lambda p: p.low)) if has_limits else ([], [])
    reference = [point.period for point in chart.points[: chart.reference_periods]]
    has_later = has_limits and reference[-1] in lefts and len(reference) < len(chart.points)
    gap = math.ceil(len(periods) / _MOST_LABELS)
    return ChartGeometry(
        line=_path(spots),
        dots="".join(f"M{a:g} {b:g}h0" for a, b in spots) if width >= _NARROWEST_WITH_DOTS else "",
        band=_path([*highs, *reversed(lows)]),
        limits=_path(highs) + (_path(lows) if any(point.low for point in points) else ""),
        centre=None if chart.centre is None else y(float(chart.centre)),
        outside=[spot for spot, point in zip(spots, points, strict=True) if point.is_outside],
        end_of_reference=x(reference[-1], 1) if has_later else None,
        strips=[Strip(x(point.period, 0), _described(chart, point)) for point in points],
        strip_width=round(width, 1),
        across=[Tick(x(period), period) for period in periods[::-gap]],
        down=[Tick(y(value), limit_text(CENTRES[chart.rate].kind, value)) for value in grid],
    )


def _grid(chart: Chart) -> list[float]:
    """Round values from 0 to the top. A small period may go off the top, unless it is outside."""
    least_size = chart.usual_size / 2
    telling = [point for point in chart.points if point.is_outside or point.n >= least_size]
    highest = max(max(point.value, point.high or 0) for point in telling) or chart.scale / 100
    power = 10.0 ** math.floor(math.log10(highest / _MOST_GRID_LINES))
    step = next(n * power for n in (1, 2, 5, 10) if n * power * _MOST_GRID_LINES >= highest)
    return [n * step for n in range(math.ceil(round(highest / step, 9)) + 1)]


def _path(corners: Iterable[tuple[float, float]]) -> str:
    """In the shortest form, since a year of days has thousands of corners."""
    path, before = "", None
    for x, y in corners:
        if before is None:
            path = f"M{x:g} {y:g}"
        elif x == before[0]:
            path += f"V{y:g}" if y != before[1] else ""
        else:
            path += f"H{x:g}" if y == before[1] else f"L{x:g} {y:g}"
        before = (x, y)
    return path


def _described(chart: Chart, point: Point) -> str:
    return f"{point.period} {phrases.shown(chart, point.value)} ({out_of(point.k, point.n)})"
