"""Laney's p′ chart: a chart of a rate, whose limits allow for the line's usual swings."""

import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from statistics import median

from scipy.special import betainc, betaincinv

from ...common.names import BLANK
from ...evidence.shares import Share
from .results import FEWEST_PERIODS, Chart, Point, scale_of

_SIGMAS = 3
# The chance that a normal value lies over three standard deviations.
_TAIL = 0.00135
# The median moving range of normal values is this many standard deviations.
_MEDIAN_RANGE = 0.954
# A rate under this share of the centre is outside, however much the line swings.
_NEARLY_BLIND = Fraction(1, 5)
_CHANCE_TO_DETECT = 0.9


@dataclass(frozen=True)
class ControlLimits:
    """The limits for a period of `n` samples, as shares. A rate that is on a limit is inside.

    Each is the wider of Laney's limit and the exact binomial one, so that one rare find is no signal.
    """

    centre: Fraction
    sigma: float
    signals_downwards: bool

    def high(self, n: int) -> float:
        likely = bisect_left(range(n), True, key=lambda k: self._chance_over(k, n) < _TAIL)
        return min(max(float(self.centre) + self._swing(n), likely / n), 1.0)

    def low(self, n: int) -> float:
        if not self.signals_downwards:
            return 0.0
        likely = bisect_left(range(n), True, key=lambda k: 1 - self._chance_over(k, n) >= _TAIL)
        by_swings = max(float(self.centre) - self._swing(n), float(self.centre * _NEARLY_BLIND))
        return min(by_swings, likely / n)

    def is_outside(self, period: Share) -> bool:
        k, n = period
        return not self.low(n) <= k / n <= self.high(n)

    def detectable(self, n: int) -> float | None:
        """The true rate that puts a period over its limit 9 times in 10. None if no rate can."""
        high = self.high(n)
        enough = bisect_left(range(n + 1), True, key=lambda k: k / n > high)
        return float(betaincinv(enough, n - enough + 1, _CHANCE_TO_DETECT)) if enough <= n else None

    def _swing(self, n: int) -> float:
        return _SIGMAS * self.sigma * _deviation(float(self.centre), n)

    def _chance_over(self, k: int, n: int) -> float:
        """The chance of more than `k` in `n`, if the true rate is the centre."""
        return float(betainc(k + 1, n - k, float(self.centre)))


def control_chart(rate: str, shares: Mapping[str, Share], last_reference: str | None) -> Chart:
    """`shares` are by period, in order of time. Later periods than `last_reference` set no limit."""
    periods = [period for period in shares if period != BLANK]
    counted = {period: shares[period] for period in periods if shares[period].samples}
    reference = [share for p, share in counted.items() if not last_reference or p <= last_reference]
    scale = scale_of(rate)
    chart = Chart(
        rate=rate,
        points=[Point(p, k, n, k / n * scale, None, None, False) for p, (k, n) in counted.items()],
        last_period=periods[-1] if periods else None,
        reference_periods=len(reference),
        centre=_pooled(reference) * scale if reference else None,
        without_time=shares.get(BLANK, Share(0, 0)),
    )
    if len(reference) < FEWEST_PERIODS or chart.centre in {0, scale}:
        return chart
    return _with_limits(replace(chart, sigma=_sigma(reference)))


def limits_of(chart: Chart) -> ControlLimits:
    """For a chart that has a sigma. Fewer mistakes are no cause for alarm, but fewer rejects are."""
    assert chart.centre is not None and chart.sigma is not None
    return ControlLimits(chart.centre / chart.scale, chart.sigma, chart.rate == "reject_rate")


def _with_limits(chart: Chart) -> Chart:
    limits = limits_of(chart)
    points = [
        point._replace(
            low=limits.low(point.n) * chart.scale if limits.signals_downwards else None,
            high=limits.high(point.n) * chart.scale,
            is_outside=limits.is_outside(Share(point.k, point.n)),
        )
        for point in chart.points
    ]
    detectable = limits.detectable(int(chart.usual_size))
    return replace(chart, points=points, detectable=detectable and detectable * chart.scale)


def _pooled(periods: Sequence[Share]) -> Fraction:
    return Fraction(sum(k for k, _ in periods), sum(n for _, n in periods))


def _sigma(periods: Sequence[Share]) -> float:
    """How many times the rate swings more than chance explains. One bad period doesn't raise it."""
    centre = float(_pooled(periods))
    distances = [(k / n - centre) / _deviation(centre, n) for k, n in periods]
    return max(median(abs(b - a) for a, b in pairwise(distances)) / _MEDIAN_RANGE, 1.0)


def _deviation(rate: float, n: int) -> float:
    return math.sqrt(rate * (1 - rate) / n)
