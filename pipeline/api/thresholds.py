"""From a ranking of scores to the thresholds that meet limits on the misses and the overkills."""

import math
from bisect import bisect_right
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from ..common.errors import KillgateError, counted, quoted
from ..common.names import fold
from ..config import Predictions, Threshold
from ..metrics.statistics import upper_bound
from ..tally.model import CurvePoint
from ..tally.ranking import Ints, Ranking
from .plan import samples_to_prove


class NoThreshold(KillgateError):
    """These samples can't give a threshold that meets the limit."""


@dataclass(frozen=True)
class Limit:
    """The highest `rate` of mistakes. With a `confidence`, their exact upper bound must meet it."""

    rate: Fraction
    confidence: Fraction | None

    def allowed(self, among: int, noun: str) -> int:
        """The most mistakes allowed `among` so many samples, which an error calls `noun`."""
        level = float(self.confidence or 0)

        def bound(mistakes: int) -> Fraction:
            if level:
                return Fraction(upper_bound(mistakes, among, level))
            return Fraction(mistakes, among)

        most = bisect_right(range(among), self.rate, key=bound) - 1
        if most < 0:
            needed = samples_to_prove(float(self.rate), 0, level) if level else 1
            enough = (
                f"at least {needed} in all, with no mistake" if needed else "more than any test has"
            )
            raise NoThreshold(
                f"No threshold meets the limit with {counted(among, noun)}: it takes {enough}."
            )
        return most


@dataclass(frozen=True)
class Edges:
    """The cuts of one ranking that are worth trying: one at each defect's score.

    An edge is an index into `ranking.levels`, and stops every sample at that defect score or above.
    With `strict`, the model passes a sample that lies exactly on its threshold.
    """

    ranking: Ranking
    strict: bool

    @cached_property
    def _places(self) -> Ints:
        return np.flatnonzero((self.ranking.defects > 0) & np.isfinite(self.ranking.levels))

    def for_misses(self, limit: Limit) -> int:
        """The highest edge that meets a miss-kill limit."""
        allowed = limit.allowed(self.ranking.defective, "defective sample")
        if (edge := self._highest(allowed)) is None:
            raise NoThreshold(
                "No threshold meets the limit: too many defects have no score at all."
            )
        return edge

    def for_overkills(self, limit: Limit) -> int:
        """The lowest edge that meets an overkill limit."""
        allowed = limit.allowed(self.ranking.good, "good sample")
        fits = self._places[self.ranking.overkilled()[self._places] <= allowed]
        if not len(fits):
            raise NoThreshold(
                "No threshold meets the overkill limit: too many good samples score as high as "
                "every defect."
            )
        return int(fits[0])

    def nearby(self, limit: Limit, sign: int) -> list[CurvePoint]:
        """The thresholds for a few more and a few fewer misses than the limit allows."""
        allowed = limit.allowed(self.ranking.defective, "defective sample")
        misses = [allowed * quarters // 4 for quarters in (0, 1, 2, 3, 4, 6, 8)]
        edges = map(self._highest, [*misses, allowed + 1, allowed + 2])
        overkilled, missed = self.ranking.overkilled(), self.ranking.missed()
        return [
            CurvePoint(sign * self.defect_score(edge) + 0, int(overkilled[edge]), int(missed[edge]))
            for edge in sorted({edge for edge in edges if edge is not None})
        ]

    def defect_score(self, edge: int) -> float:
        """The edge as a threshold on the defect score: its level, or if `strict` the next defect score below."""
        levels = self.ranking.levels
        defect_score = float(levels[edge])
        if not self.strict:
            return defect_score
        below = float(max([self.ranking.nearest_good[edge], *levels[max(edge - 1, 0) : edge]]))
        return (
            below
            if np.isfinite(below)
            else float(f"{defect_score - (abs(defect_score) or 1) / 1000:.6g}")
        )

    def _highest(self, misses: int) -> int | None:
        fits = self._places[self.ranking.missed()[self._places] <= misses]
        return int(fits[-1]) if len(fits) else None


def choose_thresholds(
    edges: dict[str, Edges],
    misses: Limit,
    overkills: Limit | None,
    fixed: Threshold | None,
    model: Predictions,
    by: str,
) -> tuple[Threshold, Threshold | None]:
    """The threshold, and the review threshold if there is a band.

    `edges` are by each value of the slice `by`. A `fixed` threshold stays, and gets a review band.
    """
    stops, rejects, problems = {}, {}, []
    for name, own in edges.items():
        try:
            stops[name] = own.defect_score(own.for_misses(misses))
            rejects[name] = (
                own.defect_score(own.for_overkills(overkills)) if overkills else -math.inf
            )
        except NoThreshold as reason:
            problems.append(f"{by} {quoted(name)}: {reason}" if by else str(reason))
    if problems:
        raise NoThreshold(*problems)

    def threshold(defect_scores: dict[str, float]) -> Threshold:
        scores = {
            name: model.sign * defect_score + 0 for name, defect_score in defect_scores.items()
        }
        return Threshold.model_construct(by=by, values=scores)

    if fixed:
        # All from the reject threshold on is stopped anyway, so the band can at most close.
        tops = {fold(name): model.sign * score for name, score in fixed.values.items()}
        lowest = min(tops.values())
        return fixed, threshold(
            {n: min(defect_score, tops.get(fold(n), lowest)) for n, defect_score in stops.items()}
        )
    rejects = {name: max(defect_score, stops[name]) for name, defect_score in rejects.items()}
    return threshold(rejects), None if rejects == stops else threshold(stops)
