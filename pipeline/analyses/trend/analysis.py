"""What a slice of time adds to a run."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ...config import Config, Rule
from ...metrics.measurement import ByName, Measurement, Tree
from ...results.analysis import ROUTINE_CHECK, Analysis, Design, Explanation, Plot
from ...results.evaluation import Evaluation
from ...results.gate import Gate
from ...results.run_results import RunResults
from ...wording.parts import Fact, Section
from ...wording.words import Text, Words
from . import front, report
from .records import RECORDS
from .results import Chart, charts_of

if TYPE_CHECKING:
    from ...tally.counter import SampleCounter

ChartsBySlice = Mapping[str, Sequence[Chart]]
PLOT = Plot("plots/trend.json", "plots/trend.vega.json", x="period", y="value")


class Trend(Analysis[ChartsBySlice]):
    switch = "slices: {day: {column: YOUR_TIME_COLUMN, every: day}}"
    records = RECORDS
    plot = PLOT

    def is_asked_for(self, config: Config) -> bool:
        return bool(config.slices_of_time)

    def check_config(self, config: Config, design: Design) -> Iterable[str]:
        from .gates import problems_of_the_rules

        return problems_of_the_rules(config, design.records)

    def count(self, counter: SampleCounter) -> ChartsBySlice:
        from .counting import PeriodCounter

        names = counter.samples.join.config.slices_of_time
        return {name: PeriodCounter(counter, name).charts() for name in names}

    def measure(self, counted: ChartsBySlice, metrics: Tree) -> Tree:
        trend = {
            name: ByName({chart.rate: chart.tree() for chart in charts})
            for name, charts in counted.items()
        }
        return {"trend": ByName(trend)}

    def check_gate(self, run: RunResults, rule: Rule, measured: Measurement) -> None:
        from .gates import require_the_times_that_matter

        if rule.blocking and rule.path[0] == "trend":
            require_the_times_that_matter(run, rule)

    def wordings(self, run: RunResults) -> Sequence[str]:
        """A slice such as `day` gets its name in the report's language.

        A run that names no model releases nothing, so it is a routine check.
        """
        names = filter(run.settings.is_named_after_its_period, run.slices) if run.settings else ()
        periods = [f"every_{name}" for name in names]
        return periods if run.fingerprint.artifacts else [*periods, ROUTINE_CHECK]

    def gate_labels(self, say: Words, path: Sequence[str]) -> list[Text] | None:
        return [say.slice_name(path[1]), *map(say.metric, path[2:])] if path[0] == "trend" else None

    def explain(self, say: Words, run: RunResults, gate: Gate) -> Explanation | None:
        if gate.path[0] != "trend":
            return None
        return front.explain(say, Chart.of(run, *gate.path[1:3]), gate)

    def cautions(self, say: Words, evaluation: Evaluation) -> Iterable[Fact]:
        for name, charts in charts_of(evaluation.run).items():
            yield from front.facts(say, say.slice_name(name), charts)

    def sections(self, say: Words, evaluation: Evaluation) -> Iterable[Section]:
        return [report.trend_section(say, evaluation.run)]

    def plot_points(self, evaluation: Evaluation) -> Iterable[Mapping[str, Any]]:
        for name, charts in charts_of(evaluation.run).items():
            for chart in charts:
                centre = None if chart.centre is None else float(chart.centre)
                shared = {"chart": f"{chart.rate} by {name}", "centre": centre}
                yield from (point._asdict() | shared for point in chart.points)
