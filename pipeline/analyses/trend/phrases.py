"""The words about a chart that page one and its own section share."""

from fractions import Fraction

from ...wording.numbers import number_text, out_of
from ...wording.parts import slice_value
from ...wording.words import Said, Text, Words
from .records import CENTRES
from .results import FEWEST_PERIODS, Chart, Move, Point


def shown(chart: Chart, value: float | Fraction | None, *apart_from: float | None) -> str:
    """A value in the chart's unit, with enough digits to tell it from the others."""
    others = [other for other in apart_from if other is not None]
    return number_text(CENTRES[chart.rate].kind, value, others)


def broken_limit(point: Point) -> tuple[str, float | None]:
    """For a point that is outside: `over` or `under`, and that limit."""
    is_under = point.low is not None and point.value < point.low
    return ("under", point.low) if is_under else ("over", point.high)


def signal(say: Words, chart: Chart, point: Point) -> Said:
    """As in "Reject rate was 11% (22/200) in 2026-11-08, over its control limit of 8%"."""
    side, limit = broken_limit(point)
    return say(
        f"trend.{side}",
        period=point.period,
        rate=say.metric(chart.rate),
        value=shown(chart, point.value, limit),
        counts=out_of(point.k, point.n),
        limit=shown(chart, limit, point.value),
    )


def lack(chart: Chart) -> str:
    """Why a chart has no limits, or else why it has no `latest`. It is a key in the catalogue."""
    if chart.reference_periods < FEWEST_PERIODS:
        is_cut_off = chart.reference_periods < len(chart.points)
        return "short_reference" if is_cut_off else "few_periods"
    return "no_spread" if chart.sigma is None else "empty_last_period"


def why_not_judged(say: Words, chart: Chart) -> Said:
    return say(
        f"trend.{lack(chart)}",
        count=chart.reference_periods,
        fewest=FEWEST_PERIODS,
        centre=shown(chart, chart.centre),
        period=chart.last_period or "",
    )


def name_of(say: Words, move: Move) -> Text:
    if move.slice is None:
        return move.value
    return say.join([move.slice, slice_value(say, move.value)], " = ")
