"""Where a ranking of scores can be cut, to meet a limit on the misses or on the overkills."""

from bisect import bisect_right
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from ..common.errors import KillgateError, counted
from ..figures.statistics import upper_bound
from ..tally.ranking import Ints, Ranking
from .plan import samples_to_prove


class NoThreshold(KillgateError):
    """These samples can't give a threshold that meets the limit."""


@dataclass(frozen=True)
class Limit:
    """With a `confidence`, the exact upper bound must meet the `rate`."""

    rate: Fraction
    confidence: Fraction | None

    def allowed(self, among: int, noun: str) -> int:
        """The most mistakes that meet it. `noun` says what they are counted among."""
        level = float(self.confidence or 0)

        def bound(mistakes: int) -> Fraction:
            return (
                Fraction(upper_bound(mistakes, among, level))
                if level
                else Fraction(mistakes, among)
            )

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
    """An edge is a place in the ranking's levels, at the risk of a defect. All from it on is stopped."""

    ranking: Ranking
    strict: bool

    @cached_property
    def _places(self) -> Ints:
        return np.flatnonzero((self.ranking.defects > 0) & np.isfinite(self.ranking.levels))

    def for_misses(self, limit: Limit) -> int:
        """The highest edge that meets it."""
        allowed = limit.allowed(self.ranking.defective, "defective sample")
        if (edge := self._highest(allowed)) is None:
            raise NoThreshold(
                "No threshold meets the limit: too many defects have no score at all."
            )
        return edge

    def for_overkills(self, limit: Limit) -> int:
        """The lowest edge that meets it."""
        allowed = limit.allowed(self.ranking.good, "good sample")
        fits = self._places[self.ranking.overkilled()[self._places] <= allowed]
        if not len(fits):
            raise NoThreshold(
                "No threshold meets the overkill limit: too many good samples score as high as "
                "every defect."
            )
        return int(fits[0])

    def near(self, limit: Limit) -> list[int]:
        """The edges for a few more and a few fewer misses than it allows."""
        allowed = limit.allowed(self.ranking.defective, "defective sample")
        misses = {
            *(allowed * part // 4 for part in (0, 1, 2, 3, 4, 6, 8)),
            allowed + 1,
            allowed + 2,
        }
        return sorted({edge for edge in map(self._highest, misses) if edge is not None})

    def risk(self, edge: int) -> float:
        """The threshold that stops just what the edge does. A strict one is the next score down."""
        levels = self.ranking.levels
        risk = float(levels[edge])
        if not self.strict:
            return risk
        below = float(max([self.ranking.nearest_good[edge], *levels[max(edge - 1, 0) : edge]]))
        return below if np.isfinite(below) else float(f"{risk - (abs(risk) or 1) / 1000:.6g}")

    def _highest(self, misses: int) -> int | None:
        fits = self._places[self.ranking.missed()[self._places] <= misses]
        return int(fits[-1]) if len(fits) else None
