"""The geometry of the two score charts, and the stops of the threshold slider."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ..tally.model import CurvePoint, Scores
from .content.gate import Gate
from .content.parts import KILLS
from .evaluation import Evaluation
from .numbers import exact, share

# The plot's edges, in the 480 by 280 frame of templates/scores.html.
_LEFT, _RIGHT, _TOP, _BOTTOM = 62, 462, 14, 254
_MIDDLE = (_TOP + _BOTTOM) / 2
_TICK_GAP = 48
Scale = Callable[[float], float]


class Tick(NamedTuple):
    at: float
    text: str


class Stop(NamedTuple):
    """One place of the slider: what it reads out, and where its marks go on the two charts."""

    threshold: str
    miss_kill: str
    overkill: str
    x: float
    y: float
    score_x: float


@dataclass(frozen=True)
class Histogram:
    """Good samples rise from the middle and defective ones hang from it, on a log scale."""

    good: str
    defective: str
    across: list[Tick]
    down: list[Tick]
    thresholds: list[float]


@dataclass(frozen=True)
class Tradeoff:
    """Overkill runs across and miss-kill up. `points` are where each model stands."""

    curve: str
    across: list[Tick]
    down: list[Tick]
    limits: dict[str, Tick]
    points: dict[str, tuple[float, float]]


@dataclass(frozen=True)
class Charts:
    histogram: Histogram
    tradeoff: Tradeoff
    stops: list[Stop]
    start: int
    sign: str


def charts(results: Evaluation) -> Charts | None:
    scores, model = results.scores, results.config.predictions
    good, defective = results["good"], results["defective"]
    if not scores:
        return None
    by_score = _score_scale(scores)
    across, up = _log_scale(good, _LEFT, _RIGHT), _log_scale(defective, _BOTTOM, _TOP)
    stops = [
        Stop(
            exact(point.threshold),
            share(point.missed, defective),
            share(point.overkilled, good),
            across(point.overkilled),
            up(point.missed),
            by_score(point.threshold),
        )
        for point in scores.curve
    ]
    plain = [t.values[""] for t in (model.threshold, model.review_threshold) if t and not t.by]

    def distance(point: CurvePoint) -> tuple[bool, int]:
        apart = abs(point.missed - results["missed"]) + abs(
            point.overkilled - results["overkilled"]
        )
        return point.threshold not in plain[:1], apart

    return Charts(
        _histogram(scores, by_score, plain),
        _tradeoff(results, stops, across, up),
        stops,
        scores.curve.index(min(scores.curve, key=distance)),
        "≥" if model.sign > 0 else "≤",
    )


def _log_scale(most: int, start: float, end: float) -> Scale:
    """Of a count, so that 0 has a place and a single sample shows beside a million."""
    return lambda count: round(start + (end - start) * math.log1p(count) / math.log1p(most or 1), 1)


def _score_scale(scores: Scores) -> Scale:
    # Halved, since the range of two finite scores can overflow.
    low, high = scores.bins[0].start / 2, scores.bins[-1].end / 2

    def place(score: float) -> float:
        part = (score / 2 - low) / (high - low) if high > low else 0.5
        return round(_LEFT + (_RIGHT - _LEFT) * min(max(part, 0), 1), 1)

    return place


def _histogram(scores: Scores, by_score: Scale, thresholds: list[float]) -> Histogram:
    most = max(max(each.good, each.defective) for each in scores.bins)
    height = _log_scale(most, 0, _MIDDLE - _TOP)
    width = (_RIGHT - _LEFT) / len(scores.bins)

    def bars(counts: list[int], way: int) -> str:
        return "".join(
            f"M{_LEFT + index * width:g} {_MIDDLE:g}v{way * height(count):g}h{width - 1:g}V{_MIDDLE:g}z"
            for index, count in enumerate(counts)
            if count
        )

    digits = len(str(most))
    decades = [10**power for power in range(digits)][:: -1 if digits < 5 else -2]
    return Histogram(
        good=bars([each.good for each in scores.bins], -1),
        defective=bars([each.defective for each in scores.bins], 1),
        across=[Tick(by_score(value), f"{value:.6g}") for value in _round_scores(scores)],
        down=[
            Tick(round(_MIDDLE + way * height(n), 1), f"{n:,}") for n in decades for way in (-1, 1)
        ],
        thresholds=list(map(by_score, thresholds)),
    )


def _round_scores(scores: Scores) -> list[float]:
    low, high = scores.bins[0].start, scores.bins[-1].end
    rough = high / 6 - low / 6
    if not 1e-300 < rough < 1e300:
        return [low]
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    return [step * n for n in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _tradeoff(results: Evaluation, stops: list[Stop], across: Scale, up: Scale) -> Tradeoff:
    run, scales = results.document, {"overkill_rate": across, "miss_kill_rate": up}
    limits, gates = {}, list(map(Gate.of, run["gates"]))
    for rate, (count, total) in KILLS.items():
        found = [g for g in gates if g.path in {(rate,), (count,)} and g.side == "max"]
        allowed = {float(g.limit * (run[total] if g.path == (rate,) else 1)): g for g in found}
        if allowed and min(allowed) <= run[total]:
            gate = allowed[min(allowed)]
            limits[rate] = Tick(scales[rate](min(allowed)), f"≤ {gate.shown_limit()}")
    models = {"baseline": run.get("baseline"), "candidate": run}
    return Tradeoff(
        curve=" ".join(f"{stop.x:g},{stop.y:g}" for stop in stops),
        across=list(_rate_ticks(run["good"], across, _TICK_GAP)),
        down=list(_rate_ticks(run["defective"], up, _TICK_GAP / 3)),
        limits=limits,
        points={who: (across(b["overkilled"]), up(b["missed"])) for who, b in models.items() if b},
    )


def _rate_ticks(total: int, scale: Scale, gap: float) -> Iterator[Tick]:
    yield Tick(scale(0), "0")
    for power in range(7):
        at = scale(total / 10**power)
        if abs(at - scale(0)) >= gap:
            yield Tick(at, f"{100 / 10**power:g}%")
