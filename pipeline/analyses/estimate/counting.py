"""Counts the samples of an audit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ...tally import rollup
from ...tally.codes import is_defect
from ...tally.counter import SampleCounter
from ...tally.rollup import Grouping
from .counts import AuditCell, AuditCounts


@dataclass(frozen=True)
class AuditCounter(SampleCounter):
    """Each combination of the values of the slices in `strata` is a stratum.

    It doesn't rank the scores, since the labelled samples are no fair sample of them.
    """

    strata: Sequence[str]

    @cached_property
    def score_range(self) -> None:
        return None

    def count(
        self, grouping: Grouping, role: str = "predictions", *, with_curves: bool = False
    ) -> AuditCounts:
        samples, model = self.samples, self.samples.models[role]
        rolled = rollup.roll_up(samples.engine, grouping, model)
        labelled = rollup.count(samples.engine, grouping, rolled, model, samples.axes[role], None)

        everything = replace(
            grouping, rows=f"(SELECT *, {self._stratum()} AS stratum FROM {samples.joined})"
        )
        cells = self._cells(everything.rolled("stratum", "label", "prediction"))
        names = grouping.within.slice_values.names if grouping.within else [""]
        places = sorted({*labelled.slice_values, *(cell.slice_value for cell in cells)})
        labelled = replace(labelled, slice_values={place: names[place] for place in places})
        counts = AuditCounts(**vars(labelled), all_cells=cells)
        if not grouping.key:
            return counts
        pools = samples.classes.pools
        by_group = (
            self._defects(everything, "pool", f"JOIN {pools} ON label = defect") if pools else []
        )
        return replace(
            counts, defect_cells=self._defects(everything, "label"), group_cells=by_group
        )

    def _stratum(self) -> str:
        """SQL for a number that is different for each combination of the strata's values."""
        number = "0"
        for name in dict.fromkeys(self.strata):
            column = self.samples.slices[name]
            number = f"CAST({number} AS BIGINT) * {len(column.slice_values.names)} + {column.name}"
        return number

    def _defects(self, grouping: Grouping, place: str, join: str = "") -> list[AuditCell]:
        """A sample with several defects counts once for each value of the column `place`."""
        return self._cells(f"""(
            SELECT {grouping.slice_value} AS slice_value, min(stratum) AS stratum, {place} AS place,
                min(prediction) AS prediction
            FROM {grouping.rows} AS a {join} WHERE {is_defect("label")} GROUP BY 1, 3, id)""")

    def _cells(self, rows: str) -> list[AuditCell]:
        """In a fixed order, since their weights are added as floats."""
        found = self.samples.engine.rows(f"SELECT *, count(*) FROM {rows} AS b GROUP BY ALL")
        return [AuditCell(*row) for row in sorted(found, key=repr)]
