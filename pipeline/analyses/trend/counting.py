"""Counts each period, and then looks into those that are outside."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ...tally.counter import SampleCounter
from ...tally.decision import SliceColumn
from .laney import control_chart
from .moves import PeriodComparison, shares_by_value
from .rates import Batch, ChartedRate, charted_rates
from .results import MOST_EXPLAINED, Chart, Move

# Stands for all the reference periods that are inside the limits of every chart.
_USUAL = -1

BatchesByPeriod = Mapping[int, Sequence[Batch]]


@dataclass(frozen=True)
class PeriodCounter:
    """`name` is that of a slice of time. A period is known by its place among the slice's values."""

    counter: SampleCounter
    name: str

    @property
    def column(self) -> SliceColumn:
        return self.counter.samples.slices[self.name]

    @cached_property
    def places(self) -> dict[str, int]:
        return {period: place for place, period in enumerate(self.column.slice_values.names)}

    def charts(self) -> list[Chart]:
        config, periods = self.counter.samples.join.config, self.column.slice_values.names
        rates, batches = charted_rates(self.counter.samples), self._count(self.column.name)
        charts = [
            control_chart(
                name,
                {periods[place]: rate.share(batches[place]) for place in sorted(batches)},
                config.slices[self.name].last_reference_period,
            )
            for name, rate in rates.items()
        ]
        return self._with_moves(charts, rates) if any(c.outside for c in charts) else charts

    def _with_moves(self, charts: Sequence[Chart], rates: Mapping[str, ChartedRate]) -> list[Chart]:
        samples, period = self.counter.samples, self._usual_or_explained(charts)
        by_slice = {
            name: self._count(period, column)
            for name, column in samples.slices.items()
            if name not in samples.join.config.slices_of_time and column.slice_values.names[1:]
        }
        whole = self._count(period)
        return [
            replace(chart, moves=self._moves(chart, rates[chart.rate], whole, by_slice))
            for chart in charts
        ]

    def _moves(
        self,
        chart: Chart,
        rate: ChartedRate,
        whole: BatchesByPeriod,
        by_slice: Mapping[str, BatchesByPeriod],
    ) -> list[Move]:
        samples, moves = self.counter.samples, []
        usual = {name: shares_by_value(rate, batches[_USUAL]) for name, batches in by_slice.items()}
        # With one defect, its name would tell nothing.
        defects = samples.classes.defects if len(samples.classes.defects) > 1 else {}
        for point in chart.outside[-MOST_EXPLAINED:]:
            place = self.places[point.period]
            comparison = PeriodComparison(rate, point, float(chart.centre or 0) / chart.scale)
            moves += comparison.largest(comparison.of_classes(whole[place], whole[_USUAL], defects))
            of_slices = []
            for name, batches in by_slice.items():
                values = samples.slices[name].slice_values.names
                own = shares_by_value(rate, batches[place])
                of_slices += comparison.of_slice(name, values, own, usual[name])
            moves += comparison.largest(of_slices)
        return moves

    def _usual_or_explained(self, charts: Sequence[Chart]) -> str:
        """SQL that is `_USUAL` for a usual period, the period if it is looked into, and else NULL."""
        explained = {p.period for chart in charts for p in chart.outside[-MOST_EXPLAINED:]}
        outside = {p.period for chart in charts for p in chart.outside}
        reference = {p.period for chart in charts for p in chart.points[: chart.reference_periods]}
        return f"""CASE WHEN {self._is_one_of(explained)} THEN {self.column.name}
            WHEN {self._is_one_of(reference - outside)} THEN {_USUAL} END"""

    def _is_one_of(self, periods: Collection[str]) -> str:
        places = ", ".join(str(self.places[period]) for period in sorted(periods))
        return f"{self.column.name} IN ({places})" if periods else "FALSE"

    def _count(self, period: str, within: SliceColumn | None = None) -> BatchesByPeriod:
        """`period` is SQL. The samples for which it is NULL are left out."""
        samples = self.counter.samples
        rows = samples.join.inputs.unlabelled.rows_in_the_run(samples.joined, samples.judged)
        grouping = replace(self.counter.grouping, rows=rows, within=within)
        rolled = grouping.rolled(self.column.name, "label", "prediction", *grouping.weight.columns)
        # Counted first, since it is slow to look for each row's period in a long list.
        counted = f"""SELECT {self.column.name}, slice_value, label, prediction,
            {grouping.weight.total()} AS size FROM {rolled} AS b GROUP BY 1, 2, 3, 4"""
        found = samples.engine.rows(f"""
            SELECT {period}, slice_value, label, prediction, sum(size)
            FROM ({counted}) AS c GROUP BY 1, 2, 3, 4""")
        batches = defaultdict(list)
        for batch in (Batch(*row) for row in found if row[0] is not None):
            batches[batch.period].append(batch)
        return batches
