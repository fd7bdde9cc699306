"""A histogram of the scores, and a few hundred exact points of the trade-off, from the ranking."""

import math
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Context, Decimal
from typing import Self

import numpy as np

from ..config import Predictions
from ..engine import Engine, Relation
from .codes import is_finite
from .model import CurvePoint, ScoreBin, Scores
from .ranking import DefectScores, Ranking

_BINS = 40
_EVEN_STEPS = 160


@dataclass(frozen=True)
class ScoreRange:
    """From a model's lowest defect score to its highest. It is widened to include the thresholds."""

    model: Predictions
    low: float
    high: float

    @classmethod
    def of(cls, engine: Engine, rows: Relation, model: Predictions) -> Self | None:
        [(low, high)] = engine.rows(
            f"SELECT min(defect_score), max(defect_score) FROM {rows} AS a WHERE {is_finite('defect_score')}"
        )
        if low is None:
            return None
        given = [v for t in model.thresholds.values() for v in t.values.values()]
        ends = [low, high, *(model.sign * value for value in given if math.isfinite(value))]
        return cls(model, min(ends), max(ends))

    def extra_levels(self, slice_value: str, defects: DefectScores) -> DefectScores:
        """The levels that `scores` reads from a ranking."""
        return np.concatenate(
            [self._edges(), self._stops(defects), self._thresholds(slice_value), [np.inf]]
        )

    def scores(self, slice_value: str, ranking: Ranking) -> Scores:
        levels, sign, strict = ranking.levels, self.model.sign, self.model.at_threshold == "pass"
        missed, overkilled = ranking.missed(strict=strict), ranking.overkilled(strict=strict)

        def points(defect_scores: DefectScores) -> list[CurvePoint]:
            at = np.searchsorted(levels, defect_scores)
            columns = sign * defect_scores + 0, overkilled[at], missed[at]
            return list(map(CurvePoint, *(column.tolist() for column in columns)))

        # Of the stops with the same counts, the one with the fewest digits is kept.
        stops = points(self._stops(np.repeat(levels, ranking.defects)))
        stops.sort(key=lambda point: -len(repr(point.threshold)))
        own = points(self._thresholds(slice_value))
        curve = {point[1:]: point for point in [*stops, *own]}

        edges = self._edges()
        at = np.searchsorted(levels, edges)
        good = [*ranking.good_below[at[:-1]], ranking.good_up_to[at[-1]]]
        defective = [*ranking.missed()[at[:-1]], ranking.missed(strict=True)[at[-1]]]
        spans = np.sort([sign * edges[:-1], sign * edges[1:]], axis=0) + 0
        bins = list(
            map(ScoreBin, *spans.tolist(), np.diff(good).tolist(), np.diff(defective).tolist())
        )
        return Scores(
            sorted({*curve.values(), *own}), sorted(bins), ranking.good, ranking.defective
        )

    def _edges(self) -> DefectScores:
        if self.low == self.high:
            return np.array([self.low, self.low + max(abs(self.low), 1) / 1000])
        return self._spread(_BINS)

    def _spread(self, steps: int) -> DefectScores:
        # Weighted, since the range of two finite scores can overflow.
        shares = np.arange(steps + 1) / steps
        return np.maximum.accumulate(
            np.minimum(self.low * (1 - shares) + self.high * shares, self.high)
        )

    def _thresholds(self, slice_value: str) -> DefectScores:
        given = (t.at(slice_value) for t in self.model.thresholds.values())
        return np.array([self.model.sign * v for v in given if v is not None and math.isfinite(v)])

    def _stops(self, defects: DefectScores) -> DefectScores:
        """Round thresholds for the curve. They are closer where the misses are few, since limits lie there."""
        step, steps = (
            self.high / _EVEN_STEPS - self.low / _EVEN_STEPS,
            self._spread(_EVEN_STEPS).tolist(),
        )
        even = list(map(_roundest, steps[:-1], steps[1:]))
        count = len(defects)
        misses = {*np.geomspace(1, count + 1, 12 * count.bit_length()).astype(int) - 1}
        misses |= {*np.linspace(0, count, _BINS).astype(int)}
        defect_scores = defects[sorted(misses - {count})]
        defect_scores = defect_scores[np.isfinite(defect_scores)]
        under = np.searchsorted(defects, defect_scores)
        lows = np.maximum(np.where(under, defects[under - 1], -np.inf), defect_scores - step)
        return np.unique(
            [self.low, *even, self.high, *map(_roundest, lows.tolist(), defect_scores.tolist())]
        )


def _roundest(above: float, at_most: float) -> float:
    """The number with the fewest digits in a range."""
    if above < 0 <= at_most:
        return 0.0
    exact = Decimal(repr(at_most))
    rounded = (float(Context(digits, ROUND_FLOOR).plus(exact)) for digits in range(1, 17))
    return next((number for number in rounded if number > above), at_most)
