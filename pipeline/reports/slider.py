"""What the threshold slider reads: exact counts at other thresholds, and where it starts."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ..config import Predictions
from ..results.blocks import Block
from ..tally.model import CurvePoint, Scores
from ..wording.numbers import exact
from ..wording.parts import slice_value
from ..wording.words import Text, Words, tidy
from .content.audit import rejecting_sign, threshold_by

# This limit is for all the curves together.
_MOST_POINTS = 3000


class Curve(NamedTuple):
    """The scores of one product, or of the whole run, with the points at which the edges start."""

    name: str
    scores: Scores
    reject: CurvePoint
    review: CurvePoint


class Slider(NamedTuple):
    """`by` names what the curves are of, if there are several. `data` is for `slider.js`."""

    sign: str
    has_band: bool
    by: Text
    notes: list[Text]
    data: dict[str, Any]


def slider(
    say: Words,
    counted: Block,
    model: Predictions,
    whole: Scores,
    by_value: Mapping[str, Scores],
    place: Callable[[float], float],
) -> Slider:
    """`counted` has the run's own counts, and `place` gives where a score lies on the histogram."""
    has_band = model.review_threshold is not None
    own = _own_curves(counted, model, by_value or {"": whole})
    curves = own or [_nearest(counted, whole, has_band, model.sign)]

    def described(curve: Curve) -> dict[str, Any]:
        every = math.ceil(len(curve.scores.curve) * len(curves) / _MOST_POINTS)
        points = sorted({*curve.scores.curve[::every], curve.reject, curve.review})
        return {
            "name": tidy(str(slice_value(say, curve.name))),
            "good": curve.scores.good,
            "defective": curve.scores.defective,
            "points": [[exact(at), *counts, place(at)] for at, *counts in points],
            "edges": [points.index(curve.reject), points.index(curve.review)],
        }

    data = {
        "curves": list(map(described, curves)),
        "sign": model.sign,
        # The run's own counts, where no place of the slider gives them.
        "opening": None
        if own
        else [counted.count(key) for key in ("missed", "overkilled", "reviewed")],
        "asRun": str(say("scores.as_run")),
    }
    given = (t for t in model.thresholds.values() if t.by)
    by = threshold_by(say, next(given)) if curves[1:] else ""
    notes = [say("scores.what_if_note"), *([] if own else [say("scores.one_for_all")])]
    return Slider(rejecting_sign(model), has_band, by, list(notes), data)


def _own_curves(counted: Block, model: Predictions, parts: Mapping[str, Scores]) -> list[Curve]:
    """Each part at its configured thresholds; none unless the parts add up to the run.

    They don't where thresholds go by class, or where one unit has samples in several parts.
    """
    if not model.threshold:
        return []
    curves = []
    for name, scores in parts.items():
        points = {point.threshold: point for point in scores.curve}
        edges = [t.at(name) for t in (model.threshold, model.review_threshold or model.threshold)]
        found = [points[edge] for edge in edges if edge is not None and edge in points]
        if len(found) < len(edges):
            return []
        curves.append(Curve(name, scores, *found))
    sums = {
        "samples": sum(curve.scores.good + curve.scores.defective for curve in curves),
        "overkilled": sum(curve.reject.overkilled for curve in curves),
        "missed": sum(curve.review.missed for curve in curves),
    }
    return curves if all(counted.count(key) == total for key, total in sums.items()) else []


def _nearest(counted: Block, scores: Scores, has_band: bool, sign: int) -> Curve:
    """The whole run, at the plain thresholds that come closest to its counts."""

    def closest(*keys: str) -> CurvePoint:
        return min(
            scores.curve,
            key=lambda p: sum(abs(getattr(p, key) - counted.count(key)) for key in keys),
        )

    edges = (
        [closest("missed"), closest("overkilled")]
        if has_band
        else [closest("missed", "overkilled")] * 2
    )
    review, reject = sorted(edges, reverse=sign < 0)
    return Curve("", scores, reject, review)
