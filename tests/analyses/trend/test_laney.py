"""The chart's arithmetic, against the definition and against simulated lines."""

import numpy as np
import pytest
from scipy.stats import binom

from killgate.analyses.trend.laney import control_chart, limits_of
from killgate.evidence.shares import Share


def chart_of(k, n, rate="reject_rate", reference=None):
    shares = {f"{i:04}": Share(int(a), int(b)) for i, (a, b) in enumerate(zip(k, n, strict=True))}
    return control_chart(rate, shares, reference and f"{reference - 1:04}")


def by_the_definition(k, n, downwards, reference):
    """It tests each period by its z and its tail, and computes no limit."""
    centre = k[:reference].sum() / n[:reference].sum()
    z = (k / n - centre) / np.sqrt(centre * (1 - centre) / n)
    sigma = max(1, np.median(np.abs(np.diff(z[:reference]))) / 0.954)
    high = (binom.sf(k - 1, n, centre) < 0.00135) & (z > 3 * sigma)
    low = (binom.cdf(k, n, centre) < 0.00135) & ((z < -3 * sigma) | (k / n < centre / 5))
    return centre, sigma, list(high | (low & downwards))


def test_the_limits_mark_the_periods_that_the_definition_does():
    rng, marked = np.random.default_rng(0), {"over": 0, "under": 0}
    for case in range(150):
        n = rng.integers(1, 10 ** rng.integers(2, 11), size=rng.integers(8, 25))
        swings = rng.lognormal(0, rng.choice([0, 0.1, 0.5]), len(n))
        faults = rng.choice([1, 0, 0.15, 3], len(n), p=[0.85, 0.05, 0.05, 0.05])
        k = rng.binomial(n, np.minimum(rng.uniform(0.02, 0.3) * swings * faults, 1))
        rate, reference = ("reject_rate", "overkill_rate")[case % 2], (None, 7, None)[case % 3]
        chart = chart_of(k, n, rate, reference)
        centre, sigma, outside = by_the_definition(k, n, rate == "reject_rate", reference)
        assert (chart.centre, chart.sigma) == pytest.approx((centre, sigma))
        assert [point.is_outside for point in chart.points] == outside
        for point in chart.points:
            assert point.is_outside != ((point.low or 0) <= point.value <= point.high)
            marked["over" if point.value > centre else "under"] += point.is_outside
    assert min(marked.values()) > 20


def test_a_rate_of_exactly_a_fifth_of_the_centre_is_not_under_it():
    limits = limits_of(chart_of([100, 600] * 3, [5000] * 6))
    assert (limits.is_outside(Share(70, 5000)), limits.is_outside(Share(69, 5000))) == (False, True)


@pytest.mark.parametrize(
    ("size", "rate", "swing", "most"),
    [(200, 0.03, 0, 0.003), (500, 0.0005, 0, 0.003), (20_000, 0.03, 0.2, 0.02)],
    ids=["steady", "rare finds", "swinging"],
)
def test_a_healthy_line_rarely_signals(size, rate, swing, most):
    rng, n = np.random.default_rng(1), np.full(30, size)
    charts = [chart_of(rng.binomial(n, rate * rng.lognormal(0, swing, 30)), n) for _ in range(200)]
    assert sum(len(chart.outside) for chart in charts) / (200 * 30) < most


@pytest.mark.parametrize(("k", "n"), [(1, 500), (6, 200), (900, 20_000)])
def test_the_detectable_rate_is_outside_nine_times_in_ten(k, n):
    chart = chart_of([k] * 8, [n] * 8)
    first = next(c for c in range(k, n) if limits_of(chart).is_outside(Share(c, n)))
    assert binom.sf(first - 1, n, chart.detectable) == pytest.approx(0.9)


def test_periods_of_one_part_can_detect_nothing():
    chart = chart_of([0, 1] * 4, [1] * 8)
    assert (chart.sigma > 1, chart.detectable) == (True, None)
