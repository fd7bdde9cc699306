"""The logistic curve of found against log size, fitted by maximum likelihood."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq, minimize
from scipy.special import expit, logit, ndtri

from ...metrics.size_bins import FoundBySize
from ...metrics.statistics import TWO_SIDED_95

Floats = NDArray[np.float64]
# A two-sided 95% likelihood-ratio interval ends where twice the loss has risen by this much.
_CRITICAL_RISE = float(ndtri(TWO_SIDED_95)) ** 2
_MOST_SIZES = 10_000


@dataclass(frozen=True)
class Fit:
    """logit(share found) = `intercept` + `slope` × ln(size). `loss` is minus its log likelihood."""

    counts: FoundBySize
    intercept: float
    slope: float
    loss: float

    @classmethod
    def of(cls, counts: FoundBySize) -> Self:
        """The sizes of the misses and of the finds must overlap, or no curve is the best."""
        if len(counts.sizes) > _MOST_SIZES:
            counts = _on_a_grid(counts)
        logs = np.log(counts.sizes)
        # The search is steadier on sizes that are centred and scaled.
        centre, spread = logs.mean(), logs.std()
        terms = np.column_stack([np.ones(len(logs)), (logs - centre) / spread])
        (height, steepness), loss = _most_likely(counts, terms, 0)
        return cls(counts, height - steepness * centre / spread, steepness / spread, loss)

    def size_found(self, share: float) -> float | None:
        """The size that is found so often. None if it lies outside the measured sizes."""
        log_size = self._log_size_found(share)
        smallest, largest = np.log(self.counts.sizes[[0, -1]])
        return math.exp(log_size) if smallest <= log_size <= largest else None

    def upper_bound(self, share: float) -> float | None:
        """The upper end of the 95% interval of `size_found`. None if it lies outside the measured sizes."""
        logs = np.log(self.counts.sizes)

        def excess(log_size: float) -> float:
            """Over 0 if the data rule out every curve that finds this share at this size."""
            terms = ((logs - log_size) / logs.std())[:, None]
            loss = _most_likely(self.counts, terms, float(logit(share)))[1]
            return 2 * (loss - self.loss) - _CRITICAL_RISE

        start, end = max(self._log_size_found(share), logs[0]), logs[-1]
        if start >= end or excess(start) > 0 or excess(end) < 0:
            return None
        return math.exp(brentq(excess, start, end, xtol=1e-9))

    def _log_size_found(self, share: float) -> float:
        return (float(logit(share)) - self.intercept) / self.slope


def _on_a_grid(counts: FoundBySize) -> FoundBySize:
    """Moves each size by at most 0.005% of the range of the log sizes. That keeps a large fit quick."""
    logs = np.log(counts.sizes)
    step = (logs[-1] - logs[0]) / _MOST_SIZES
    moved = logs[0] + step * np.round((logs - logs[0]) / step)
    return FoundBySize.of(np.exp(moved), counts.found, counts.defects)


def _most_likely(counts: FoundBySize, terms: Floats, offset: float) -> tuple[list[float], float]:
    """The best coefficients for logit(share found) = `offset` + `terms` · coefficients, and their loss."""
    total = counts.defects.sum()
    found, missed = counts.found / total, counts.missed / total

    def loss_and_gradient(coefficients: Floats) -> tuple[float, Floats]:
        logits = offset + terms @ coefficients
        loss = found @ np.logaddexp(0, -logits) + missed @ np.logaddexp(0, logits)
        return float(loss), terms.T @ ((found + missed) * expit(logits) - found)

    def hessian(coefficients: Floats) -> Floats:
        share = expit(offset + terms @ coefficients)
        weighted: Floats = terms.T * ((found + missed) * share * (1 - share))
        return weighted @ terms

    best = minimize(
        loss_and_gradient,
        np.zeros(terms.shape[1]),
        method="trust-exact",
        jac=True,
        hess=hessian,
        options={"gtol": 1e-12},
    )
    return best.x.tolist(), float(best.fun * total)
