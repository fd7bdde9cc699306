"""A precise score that lies exactly on the threshold suggests that the threshold was taken from it."""

from decimal import Decimal

from .codes import is_finite
from .samples import Samples

_PRECISE_DIGITS = 6
_SCORES_TO_LOOK_AT = 200


def precise_scores_on_a_threshold(samples: Samples) -> list[float]:
    """The scores that lie on a threshold of the config, if they can hardly do so by chance.

    That is so if they have many digits, or if most other scores do. Some tools rescale the scores
    so that the one which gave the threshold becomes exactly 0.5.
    """
    config = samples.join.config
    if config.tune or not any(group.on_threshold for group in samples.census.groups):
        return []

    def highest(condition: str) -> list[float]:
        found = samples.engine.rows(f"""
            SELECT DISTINCT defect_score FROM {samples.judged} AS a
            WHERE {condition} AND {is_finite("defect_score")}
            ORDER BY defect_score DESC LIMIT {_SCORES_TO_LOOK_AT}""")
        return [config.predictions.sign * defect_score + 0 for (defect_score,) in found]

    others = highest("NOT on_threshold")
    are_mostly_precise = 2 * sum(map(_is_precise, others)) > len(others)
    return [score for score in highest("on_threshold") if are_mostly_precise or _is_precise(score)]


def _is_precise(score: float) -> bool:
    return len(Decimal(repr(score)).normalize().as_tuple().digits) >= _PRECISE_DIGITS
