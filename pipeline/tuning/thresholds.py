"""From a ranking of scores to the thresholds that meet limits on the misses and the overkills."""

import math
from bisect import bisect_right
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from ..common.errors import KillgateError, counted, fault, quoted
from ..common.language import tr
from ..common.names import fold
from ..config import Threshold, TuningLimits
from ..metrics.statistics import samples_to_prove, upper_bound
from ..tally.model import CurvePoint
from ..tally.ranking import Ints, Ranking


class NoThreshold(KillgateError):
    """These samples can't give a threshold that meets the limit."""


@dataclass(frozen=True)
class RateLimit:
    """The highest `rate` of mistakes. With a `confidence`, their exact upper bound must meet it."""

    rate: Fraction
    confidence: Fraction | None

    def allowed(self, among: int, noun: str) -> int:
        """The most mistakes allowed `among` so many samples, which an error calls `noun`."""
        if not among:
            raise NoThreshold(
                tr(
                    "The tuning data has {samples}, so no threshold can be chosen. Add such "
                    "samples to the tuning data.",
                    samples=counted(among, noun),
                )
            )
        level = float(self.confidence or 0)

        def bound(mistakes: int) -> Fraction:
            if level:
                return Fraction(upper_bound(mistakes, among, level))
            return Fraction(mistakes, among)

        most = bisect_right(range(among), self.rate, key=bound) - 1
        if most < 0:
            needed = samples_to_prove(float(self.rate), 0, level)
            if not needed:
                raise NoThreshold(
                    tr(
                        "No threshold meets the limit with {samples}. The limit is so low that no "
                        "real test has enough samples for it. Raise the limit.",
                        samples=counted(among, noun),
                    )
                )
            summary = tr(
                "The tuning data has only {samples}. That is too few to show that any "
                "threshold meets the limit. It needs at least {needed}, even if the model "
                "judges them all correctly.",
                samples=counted(among, noun),
                needed=needed,
            )
            fixes = [
                tr("To keep the limit, add samples to the tuning data."),
                tr("If the plant can accept more mistakes, raise the limit."),
            ]
            raise NoThreshold(fault(summary, [], fixes))
        return most


@dataclass(frozen=True)
class Candidates:
    """The thresholds that are worth trying for one ranking. There is one at each defect's score.

    A candidate is an index into `ranking.levels`. It rejects each sample with that defect score or
    a higher one. With `strict`, the model accepts a sample that lies exactly on its threshold.
    """

    ranking: Ranking
    strict: bool

    def for_misses(self, limit: RateLimit) -> float:
        """The highest threshold on the defect score that meets a miss-kill limit."""
        ranking = self.ranking
        allowed = limit.allowed(ranking.defective, "defective sample")
        if (candidate := self._highest_with(allowed)) is None:
            never_caught = int(ranking.defects[ranking.levels == -math.inf].sum())
            summary = tr(
                "No threshold meets the miss-kill limit. The model gave no score to "
                "{missed:,} of {samples}. A sample with no score is missed at every "
                "threshold, and the number of misses may be at most {allowed:,}.",
                missed=never_caught,
                samples=counted(ranking.defective, "defective sample"),
                allowed=allowed,
            )
            fixes = [
                tr(
                    "If the model left out its weak predictions, run it again with a lower "
                    "confidence cut-off."
                ),
                tr("If the plant can accept more misses, raise the limit."),
            ]
            raise NoThreshold(fault(summary, [], fixes))
        return self._threshold(candidate)

    def for_overkills(self, limit: RateLimit) -> float:
        """The lowest threshold on the defect score that meets an overkill limit."""
        allowed = limit.allowed(self.ranking.good, "good sample")
        fitting = self._all[self.ranking.overkilled()[self._all] <= allowed]
        if not len(fitting):
            raise NoThreshold(
                tr(
                    "No threshold meets the overkill limit. Even a threshold that catches only "
                    "the clearest defect rejects too many good samples. Raise the limit, or "
                    "improve the model."
                )
            )
        return self._threshold(int(fitting[0]))

    def nearby(self, limit: RateLimit, sign: int) -> list[CurvePoint]:
        """The thresholds for a few more and a few fewer misses than the limit allows."""
        allowed = limit.allowed(self.ranking.defective, "defective sample")
        misses = [allowed * quarters // 4 for quarters in (0, 1, 2, 3, 4, 6, 8)]
        found = map(self._highest_with, [*misses, allowed + 1, allowed + 2])
        overkilled, missed = self.ranking.overkilled(), self.ranking.missed()
        return [
            CurvePoint(sign * self._threshold(each) + 0, int(overkilled[each]), int(missed[each]))
            for each in sorted({each for each in found if each is not None})
        ]

    @cached_property
    def _all(self) -> Ints:
        return np.flatnonzero((self.ranking.defects > 0) & np.isfinite(self.ranking.levels))

    def _highest_with(self, misses: int) -> int | None:
        fitting = self._all[self.ranking.missed()[self._all] <= misses]
        return int(fitting[-1]) if len(fitting) else None

    def _threshold(self, candidate: int) -> float:
        """The candidate's defect score. If `strict`, it is the next lower score of any sample."""
        levels = self.ranking.levels
        own = float(levels[candidate])
        if not self.strict:
            return own
        lower_defect = levels[max(candidate - 1, 0) : candidate]
        lower = float(max([self.ranking.nearest_good[candidate], *lower_defect]))
        return lower if np.isfinite(lower) else float(f"{own - (abs(own) or 1) / 1000:.6g}")


def choose_thresholds(
    candidates: dict[str, Candidates], limits: TuningLimits, sign: int, fixed: Threshold | None
) -> tuple[Threshold, Threshold | None]:
    """Gives the threshold, and the review threshold if there is a band.

    `candidates` are by the name of each value of `limits.by`. A `fixed` threshold stays as it is,
    and gets a review band below it.
    """
    misses, by = RateLimit(limits.max_miss_kill, limits.confidence), limits.by or ""
    review_from, reject_from, problems = {}, {}, []
    for name, own in candidates.items():
        try:
            review_from[name] = reject_from[name] = own.for_misses(misses)
            if limits.max_overkill is not None:
                overkills = RateLimit(limits.max_overkill, limits.confidence)
                reject_from[name] = max(review_from[name], own.for_overkills(overkills))
        except NoThreshold as reason:
            problems.append(f"{by} {quoted(name)}: {reason}" if by else str(reason))
    if problems and by:
        problems.append(
            tr(
                "Each value of '{by}' gets its own threshold, so each value needs enough samples "
                "of its own. To choose one threshold for all the samples, remove tune.by or the "
                "option --by.",
                by=by,
            )
        )
    if problems:
        raise NoThreshold(*problems)

    def as_threshold(defect_scores: dict[str, float]) -> Threshold:
        scores = {name: sign * defect_score + 0 for name, defect_score in defect_scores.items()}
        return Threshold.model_construct(by=by, values=scores)

    if fixed:
        # A band can't start above the threshold that rejects.
        tops = {fold(name): sign * score for name, score in fixed.values.items()}
        lowest = min(tops.values())
        starts = {name: min(at, tops.get(fold(name), lowest)) for name, at in review_from.items()}
        return fixed, as_threshold(starts)
    has_band = reject_from != review_from
    return as_threshold(reject_from), as_threshold(review_from) if has_band else None
