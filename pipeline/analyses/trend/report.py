"""The section of the reports that has the control charts."""

from collections.abc import Sequence

from ...results.run_results import RunResults
from ...wording.numbers import NOTHING, decimal, out_of
from ...wording.parts import Cell, Drawing, Row, Section, Table, cells
from ...wording.words import Said, Text, Words
from . import phrases
from .drawing import MOST_DRAWN, Figure, draw
from .results import MOST_EXPLAINED, Chart, Point, charts_of


def trend_section(say: Words, run: RunResults) -> Section:
    figures, tables = [], []
    for name, charts in charts_of(run).items():
        # The first chart is of the reject rate, which has a point for every period.
        periods = [point.period for point in charts[0].points]
        figures += [_figure(say, name, chart, periods) for chart in charts if chart.points]
        tables.append(_summary(say, name, charts))
        if any(chart.outside for chart in charts):
            tables.append(_outside(say, name, charts))
    drawing = Drawing("trend", figures)
    return Section("trend", tables, [say("trend.note")], drawing, comes_first=True)


def _figure(say: Words, name: str, chart: Chart, periods: Sequence[str]) -> Figure:
    notes = [_what_it_can_show(say, chart)]
    if chart.rate == "outgoing_ppm":
        notes.insert(0, say("trend.audit_note"))
    if chart.sigma is not None and chart.reference_periods < len(chart.points):
        until = chart.points[chart.reference_periods - 1].period
        notes.append(say("trend.reference_note", period=until))
    if len(periods) > MOST_DRAWN:
        notes.append(say("trend.cut_note", count=MOST_DRAWN))
    title = say("trend.title", rate=say.metric(chart.rate), slice=say.slice_name(name))
    return Figure(title, name, notes, draw(chart, periods[-MOST_DRAWN:]))


def _what_it_can_show(say: Words, chart: Chart) -> Said:
    if chart.centre is None or chart.sigma is None:
        return say("trend.no_limits", why=phrases.why_not_judged(say, chart))
    size = say(f"trend.size.{chart.rate}", count=int(chart.usual_size))
    if chart.detectable is None:
        return say("trend.detects_nothing", size=size)
    centre, risen = (phrases.shown(chart, value) for value in (chart.centre, chart.detectable))
    return say("trend.detects", size=size, centre=centre, risen=risen)


def _summary(say: Words, name: str, charts: Sequence[Chart]) -> Table:
    def row(chart: Chart) -> Row:
        has_limits, last = chart.sigma is not None, chart.last_point
        remarks = [] if chart.latest_points else [phrases.why_not_judged(say, chart)]
        return [
            Cell(say.metric(chart.rate), remarks=remarks),
            Cell(phrases.shown(chart, chart.centre)),
            Cell(NOTHING if chart.sigma is None else decimal(chart.sigma)),
            Cell(phrases.shown(chart, chart.detectable)),
            Cell(out_of(len(chart.outside), len(chart.points)) if has_limits else NOTHING),
            _value_cell(chart, last) if last else Cell(NOTHING),
        ]

    head = cells(say("metric"), *map(say.metric, ("centre", "sigma", "detectable", "signals")))
    head.append(Cell(say("trend.last_period"), charts[0].last_period or ""))
    return Table(head, list(map(row, charts)), say("trend.summary", slice=say.slice_name(name)))


def _outside(say: Words, name: str, charts: Sequence[Chart]) -> Table:
    """The latest period comes first."""

    def row(chart: Chart, point: Point) -> Row:
        side, limit = phrases.broken_limit(point)
        return [
            Cell(point.period),
            Cell(say.metric(chart.rate), remarks=_moved(say, chart, point)),
            _value_cell(chart, point),
            Cell(f"{'≤' if side == 'over' else '≥'} {phrases.shown(chart, limit, point.value)}"),
        ]

    signals = [(chart, point) for chart in charts for point in chart.outside[-MOST_EXPLAINED:]]
    signals.sort(key=lambda signal: signal[1].period, reverse=True)
    return Table(
        cells(
            say.slice_name(name), say("trend.what_moved"), say("gates.value"), say("trend.limit")
        ),
        [row(*signal) for signal in signals],
        say("trend.outside", slice=say.slice_name(name)),
        total=sum(len(chart.outside) for chart in charts),
        labels=2,
        slice=name,
    )


def _value_cell(chart: Chart, point: Point) -> Cell:
    text = phrases.shown(chart, point.value, point.low, point.high)
    return Cell(text, out_of(point.k, point.n), mark="outside" if point.is_outside else "")


def _moved(say: Words, chart: Chart, point: Point) -> list[Text]:
    return [
        say("trend.moved", name=phrases.name_of(say, move), count=move.k, usual=round(move.usual))
        for move in chart.moves
        if move.period == point.period
    ]
