"""What page one says about the control charts."""

from collections.abc import Iterable, Iterator, Sequence

from ...results.analysis import Explanation
from ...results.gate import Gate
from ...wording.parts import Fact
from ...wording.words import Said, Text, Words
from . import phrases
from .results import Chart

MOST_PERIODS = 4


def periods_outside(charts: Iterable[Chart]) -> list[str]:
    """Gives the periods that are outside the control limits of any chart, with the latest first."""
    return sorted({point.period for chart in charts for point in chart.outside}, reverse=True)


def facts(say: Words, name: Text, charts: Sequence[Chart]) -> Iterator[Fact]:
    """`name` is the slice's. Its first chart is of the reject rate, which counts all the samples."""
    if last := charts[0].last_period:
        yield from _about_the_last_period(say, say("trend.last", slice=name, period=last), charts)
    if outside := periods_outside(charts):
        label = say("trend.outside_of", slice=name, count=len(outside), total=len(charts[0].points))
        yield Fact(label, say.some(outside, MOST_PERIODS))
    if without_time := charts[0].without_time[1]:
        yield Fact(say("trend.without_time", slice=name), f"{without_time:,}")


def _about_the_last_period(say: Words, label: Said, charts: Sequence[Chart]) -> Iterator[Fact]:
    signals = [(c, point) for c in charts for point in c.latest_points if point.is_outside]
    for chart, point in signals:
        yield Fact(label, phrases.signal(say, chart, point), mark="outside")
    if signals:
        return
    inside = [say.metric(chart.rate) for chart in charts if chart.latest_points]
    others = [say.metric(chart.rate) for chart in charts if not chart.latest_points]
    sentences: list[Text] = [
        say(key, rates=say.join(rates, ", "))
        for key, rates in (("trend.inside", inside), ("trend.not_judged", others))
        if rates
    ]
    yield Fact(label, say.join(sentences, " "))


def explain(say: Words, chart: Chart, gate: Gate) -> Explanation | None:
    """For a gate on this chart that is not met."""
    if gate.measured.exact is None:
        why = say(
            "trend.cannot_judge",
            rate=say.metric(chart.rate),
            why=phrases.why_not_judged(say, chart),
        )
        return Explanation(why, say(f"trend.next.{phrases.lack(chart)}"))
    if gate.side != "max" or gate.path[-1] not in {"latest", "signals"}:
        return None
    points = chart.latest_points if gate.path[-1] == "latest" else chart.points
    point = [point for point in points if point.is_outside][-1]
    why = phrases.signal(say, chart, point)
    if gate.path[-1] == "signals":
        why = say("trend.too_many", count=len(chart.outside), limit=int(gate.limit), latest=why)
    if phrases.broken_limit(point)[0] == "under":
        return Explanation(why, say("trend.next.blind"))
    moved = [phrases.name_of(say, move) for move in chart.moves if move.period == point.period]
    key = "trend.next.moved" if moved else "trend.next.changed"
    return Explanation(why, say(key, period=point.period, moved=say.join(moved, ", ")))
