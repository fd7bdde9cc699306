"""Bounds on a rate (Clopper-Pearson) and on a paired difference of rates (Tango, McNemar)."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtr, betaincinv, ndtri

# Each end of a two-sided 95% interval is a one-sided bound at this confidence.
TWO_SIDED_95 = 0.975
_MOST_SAMPLES = 10**13
_HALF_A_SAMPLE = 0.5


def upper_bound(k: float, n: float, confidence: float) -> float:
    """One-sided and exact. For a lower bound, take 1 minus that of n - k."""
    return 1.0 if k == n else float(betaincinv(k + 1, n - k, confidence))


def intervals(k: NDArray[Any], n: NDArray[Any]) -> NDArray[np.float64]:
    """Two-sided 95% intervals, a row of low and high for each k of n."""
    # Many lots have the same counts, and each quantile takes microseconds.
    pairs, places = np.unique(k + 1j * n, return_inverse=True)
    hits, others = pairs.real, pairs.imag - pairs.real
    low = np.where(
        hits > 0, betaincinv(np.where(hits > 0, hits, 1), others + 1, 1 - TWO_SIDED_95), 0.0
    )
    high = np.where(
        others > 0, betaincinv(hits + 1, np.where(others > 0, others, 1), TWO_SIDED_95), 1.0
    )
    return np.stack([low, high], axis=1)[places]


def paired_upper_bound(worse: int, better: int, n: int, confidence: float) -> float:
    """A gate's bound on (worse - better) / n. For a lower bound, swap the two counts and negate.

    It is Tango's bound with a continuity correction of half a sample. Without the correction, a
    model at the limit would pass a 95% gate too often.
    """
    z = float(ndtri(confidence))
    # Half a sample is too little in two cases. If most samples changed, the difference moves in
    # steps of two, which needs a whole sample. If the bound claims a gain, the count's long tail
    # favours the model, which needs up to (z² - 1) / 6 more (the Cornish-Fisher term for skew).
    larger_correction = max(1, _HALF_A_SAMPLE + (z**2 - 1) / 6)
    # This rises from 0 to 1 with no jump, so that one more fixed sample never raises the bound.
    changed_beyond_half = max(2 * (worse + better) / n - 1, 0)
    correction = _HALF_A_SAMPLE + changed_beyond_half * (larger_correction - _HALF_A_SAMPLE)
    bound = _tango_bound(worse, better, n, z, correction)
    if bound >= 0:
        return bound
    # The gain itself is shown already. The larger correction only limits how large it is said to be.
    return min(_tango_bound(worse, better, n, z, larger_correction), 0.0)


def _tango_bound(worse: int, better: int, n: int, z: float, correction: float) -> float:
    """The true difference that lies `z` standard deviations over the corrected count."""
    observed = worse - better + correction
    low, high = (worse - better) / n, 1.0
    for _ in range(64):
        middle = (low + high) / 2
        # The likeliest share of samples that get better, if the true difference is `middle`.
        slope = (2 * n - worse + better) * middle - worse - better
        root = math.sqrt(max(slope**2 + 8 * n * better * middle * (1 - middle), 0))
        improving = (root - slope) / (4 * n)
        spread = math.sqrt(max(n * (2 * improving + middle * (1 - middle)), 0))
        low, high = (middle, high) if n * middle - observed < z * spread else (low, middle)
    return high


def paired_interval(worse: int, better: int, n: int) -> list[float] | None:
    """Tango's two-sided 95% interval as he published it, with no correction. No gate uses it."""
    if not n:
        return None
    z = float(ndtri(TWO_SIDED_95))
    return [
        -_tango_bound(better, worse, n, z, correction=0),
        _tango_bound(worse, better, n, z, correction=0),
    ]


def mcnemar(worse: int, better: int) -> float:
    """The exact two-sided p-value."""
    return (
        min(1.0, 2 * float(bdtr(min(worse, better), worse + better, 0.5)))
        if worse + better
        else 1.0
    )


def samples_to_prove(limit: float, mistakes: int, confidence: float) -> int | None:
    """The fewest samples among which these mistakes still let a gate with this limit pass."""
    return least(lambda n: n > mistakes and upper_bound(mistakes, n, confidence) <= limit)


def least(holds: Callable[[int], bool]) -> int | None:
    """The least count, from 1, for which a condition holds that stays true from there on."""
    low, high = 0, 1
    while not holds(high):
        low, high = high, 2 * high
        if high > _MOST_SAMPLES:
            return None
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if holds(middle) else (middle, high)
    return high
