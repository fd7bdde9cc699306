"""The geometry of the two score charts."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ..results.blocks import KILLS
from ..results.evaluation import Evaluation
from ..results.run_results import RunResults
from ..tally.model import Scores
from ..wording.parts import Tick
from ..wording.words import Said, Words
from .content.gate import signed_limit
from .slider import Slider, slider

# The plot's edges, in the 480 by 280 frame of templates/scores.html.
_LEFT, _RIGHT, _TOP, _BOTTOM = 62, 462, 14, 254
_MIDDLE = (_TOP + _BOTTOM) / 2
_TICK_GAP = 48
_UNSCORED_WIDTH = 48
_MOST_LINES = 5
Scale = Callable[[float], float]


@dataclass(frozen=True)
class Histogram:
    """Good samples rise from the middle and defective ones hang from it, on a log scale.

    The good and the defective samples that are `unscored` have a bar of their own, on the left.
    """

    unscored: tuple[int, int]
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
    noun: Said
    histogram: Histogram
    tradeoff: Tradeoff
    slider: Slider


def charts(say: Words, evaluation: Evaluation) -> Charts | None:
    scores, model, run = evaluation.scores, evaluation.config.predictions, evaluation.run
    if not scores:
        return None
    unscored = (
        scores.good - sum(each.good for each in scores.bins),
        scores.defective - sum(each.defective for each in scores.bins),
    )
    left = _LEFT + (_UNSCORED_WIDTH if any(unscored) else 0)
    by_score = _score_scale(scores, left)
    given = [t.values.values() for t in model.thresholds.values()]
    lines = [value for values in given if len({*values}) <= _MOST_LINES for value in {*values}]
    return Charts(
        say(run.kind.noun),
        _histogram(scores, unscored, left, by_score, sorted(lines)),
        _tradeoff(run, scores),
        slider(say, run.whole, model, scores, evaluation.scores_by, by_score),
    )


def _log_scale(most: int, start: float, end: float) -> Scale:
    """A scale for counts. It has a place for 0, and a single sample shows beside a million."""
    return lambda count: round(start + (end - start) * math.log1p(count) / math.log1p(most or 1), 1)


def _score_scale(scores: Scores, left: float) -> Scale:
    # Halved, since the range of two finite scores can overflow.
    low, high = scores.bins[0].start / 2, scores.bins[-1].end / 2

    def place(score: float) -> float:
        part = (score / 2 - low) / (high - low) if high > low else 0.5
        return round(left + (_RIGHT - left) * min(max(part, 0), 1), 1)

    return place


def _histogram(
    scores: Scores, unscored: tuple[int, int], left: float, by_score: Scale, thresholds: list[float]
) -> Histogram:
    width = (_RIGHT - left) / len(scores.bins)
    counts = {left + n * width: (each.good, each.defective) for n, each in enumerate(scores.bins)}
    counts |= {_LEFT + 4.0: unscored} if any(unscored) else {}
    most = max(map(max, counts.values()))
    height = _log_scale(most, 0, _MIDDLE - _TOP)

    def bars(side: int, way: int) -> str:
        return "".join(
            f"M{x:g} {_MIDDLE:g}v{way * height(pair[side]):g}h{width - 1:g}V{_MIDDLE:g}z"
            for x, pair in counts.items()
            if pair[side]
        )

    digits = len(str(most))
    decades = [10**power for power in range(digits)][:: -1 if digits < 5 else -2]
    return Histogram(
        unscored=unscored,
        good=bars(0, -1),
        defective=bars(1, 1),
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


def _tradeoff(run: RunResults, scores: Scores) -> Tradeoff:
    whole = run.whole
    across, up = _log_scale(whole.good, _LEFT, _RIGHT), _log_scale(whole.defective, _BOTTOM, _TOP)
    scales, limits = {"overkill_rate": across, "miss_kill_rate": up}, {}
    for rate, (mistakes, out_of) in KILLS.items():
        total = whole.count(out_of)
        found = [g for g in run.gates if g.path in {(rate,), (mistakes,)} and g.side == "max"]
        allowed = {float(g.limit * (total if g.path == (rate,) else 1)): g for g in found}
        if allowed and min(allowed) <= total:
            limits[rate] = Tick(scales[rate](min(allowed)), signed_limit(allowed[min(allowed)]))
    models = run.other_models | {"candidate": whole}
    return Tradeoff(
        curve=" ".join(f"{across(p.overkilled):g},{up(p.missed):g}" for p in scores.curve),
        across=list(_rate_ticks(whole.good, across, _TICK_GAP)),
        down=list(_rate_ticks(whole.defective, up, _TICK_GAP / 3)),
        limits=limits,
        points={
            who: (across(b.count("overkilled")), up(b.count("missed"))) for who, b in models.items()
        },
    )


def _rate_ticks(total: int, scale: Scale, gap: float) -> Iterator[Tick]:
    yield Tick(scale(0), "0")
    for power in range(7):
        at = scale(total / 10**power)
        if abs(at - scale(0)) >= gap:
            yield Tick(at, f"{100 / 10**power:g}%")
