"""`killgate tune`: the least overkill under a miss-kill limit."""

import math
from bisect import bisect_right
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..common.errors import KillgateError, counted, explained_os_errors
from ..config import Config, Document, Threshold, validate
from ..figures import statistics
from ..figures.block import blocks
from ..figures.figure import Block
from ..inputs.backend import find_files
from ..run import count
from ..tally.model import CurvePoint, Scores


class NoThreshold(Exception):
    """These samples can't give a threshold that meets the limit."""


@dataclass(frozen=True)
class Tuned:
    """`key` is where the threshold goes: threshold, or with a review band review_threshold."""

    config: Config
    key: str
    threshold: float
    block: Block
    nearby: list[CurvePoint]
    scores: Scores | None


def tuning_config(document: Document) -> Config:
    """Tuning needs no threshold, gates or baseline."""
    for key in ("gates", "baseline"):
        document.content.pop(key, None)
    config = validate(document)
    if not config.predictions.has_scores or not config.classes.good:
        raise KillgateError("tune needs predictions.score, the column of scores, and a good class.")
    return (
        config
        if config.predictions.review_threshold
        else _with(config, threshold=Threshold.plain(config.predictions.sign * math.inf))
    )


def tune(config: Config, limit: Fraction, confidence: Fraction | None) -> Tuned:
    model = config.predictions
    with explained_os_errors(), TemporaryDirectory(prefix="killgate-") as folder:
        whole = count(config, find_files(config), {}, Path(folder))[0].whole
        assert whole.rankings
        ranking = whole.rankings[0]
        defects = ranking.defective

        def best_point(misses: int) -> tuple[float, int, int] | None:
            fits = (
                (ranking.defects > 0)
                & (abs(ranking.levels) < math.inf)
                & (ranking.missed() <= misses)
            )
            if not fits.any():
                return None
            at = fits.nonzero()[0][-1]
            return (
                float(ranking.levels[at]),
                int(ranking.overkilled()[at]),
                defects - int(ranking.missed()[at]),
            )

        allowed = _misses_allowed(defects, limit, confidence)
        if not (best := best_point(allowed)):
            raise NoThreshold(
                "No threshold meets the limit: too many defects have no score at all."
            )
        steps = {0, *(allowed * part // 4 for part in (1, 2, 3, 4, 6, 8)), allowed + 1, allowed + 2}
        points = set(filter(None, map(best_point, steps)))
        risk, key = best[0], "threshold"
        if model.review_threshold and model.threshold:
            # All from the reject threshold on is stopped anyway, so the band can at most close.
            risk = min(risk, *(model.sign * t for t in model.threshold.values.values()))
            key = "review_threshold"
        config = _with(config, **{key: Threshold.plain(model.sign * risk + 0)})
        final = count(config, find_files(config), {}, Path(folder))[0]
    nearby = [
        CurvePoint(model.sign * r + 0, good, defects - caught) for r, good, caught in sorted(points)
    ]
    return Tuned(config, key, model.sign * risk + 0, blocks(final.whole)[""], nearby, final.scores)


def _with(config: Config, **keys: Any) -> Config:
    return config.model_copy(update={"predictions": config.predictions.model_copy(update=keys)})


def _misses_allowed(defects: int, limit: Fraction, confidence: Fraction | None) -> int:
    def bound(misses: int, among: int) -> Fraction:
        if confidence:
            return Fraction(statistics.upper_bound(misses, among, float(confidence)))
        return Fraction(misses, among)

    allowed = bisect_right(range(defects), limit, key=lambda misses: bound(misses, defects)) - 1
    if allowed < 0:
        needed = statistics.least(lambda among: bound(0, among) <= limit)
        raise NoThreshold(
            f"No threshold meets the limit with {counted(defects, 'defective sample')}: it takes "
            + (
                f"at least {needed} in all, with none missed."
                if needed
                else "more than any test has."
            )
        )
    return allowed
