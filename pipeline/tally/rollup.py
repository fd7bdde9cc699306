"""Rolls several rows up into the worst of them, and counts the result.

The same roll-up serves units, ids with several rows, and images with boxes.
"""

from dataclasses import dataclass, replace

from ..engine import Engine, Relation
from ..inputs.weight import ONE_EACH, Weight
from .classes import Axes
from .codes import BORDERLINE, is_defect, is_good
from .decision import Model, SliceColumn
from .model import Counts, DefectCount, MatrixCell


@dataclass(frozen=True)
class Grouping:
    """A way to count `rows`. The rows with the same `key` count as one, if there is a key.

    Each value of the slice `within` is counted apart.
    """

    rows: Relation
    key: str | None
    within: SliceColumn | None = None
    weight: Weight = ONE_EACH

    @property
    def slice_value(self) -> str:
        return self.within.name if self.within else "0"

    def rolled(self, *columns: str, **aggregates: str) -> Relation:
        """Has `slice_value`, and the worst value of each of `columns`. `aggregates` need a key."""
        if not self.key:
            return f"(SELECT {self.slice_value} AS slice_value, {', '.join(columns)} FROM {self.rows} AS a)"
        worst = {
            name: f"{'max' if name.endswith('defect_score') else 'min'}({name})" for name in columns
        }
        selected = ", ".join(f"{value} AS {name}" for name, value in (worst | aggregates).items())
        return f"(SELECT {self.slice_value} AS slice_value, {selected} FROM {self.rows} AS a GROUP BY 1, {self.key})"


def roll_up(engine: Engine, grouping: Grouping, model: Model) -> Relation:
    """A row for each sample or unit, with `slice_value`, `label` and the model's columns."""
    on_defects = f"min(CASE WHEN {is_defect('label')} THEN {model.code} END)"
    answers = [model.code, model.defect_score] if model.is_scored else [model.code]
    rolled = grouping.rolled("label", *answers, *grouping.weight.columns, on_defects=on_defects)
    return engine.keep(f"SELECT * FROM {rolled} AS a") if grouping.key else rolled


def count(
    engine: Engine,
    grouping: Grouping,
    rolled: Relation,
    model: Model,
    axes: Axes,
    touched: Relation | None,
) -> Counts:
    """`touched` has the `id` and `label` of each defect that a predicted box touches."""
    total = grouping.weight.total()
    found = engine.rows(
        f"SELECT slice_value, label, {model.code}, {total} FROM {rolled} AS a GROUP BY 1, 2, 3"
    )
    cells, within = [MatrixCell(*cell) for cell in found], grouping.within
    places = {cell.slice_value for cell in cells}
    if within and within.has_bins:
        places |= set(range(len(within.slice_values.names) - 1))
    names = within.slice_values.names if within else [""]
    counts = Counts(axes, {place: names[place] for place in sorted(places)}, cells)
    if grouping.key:
        counts = _with_defect_counts(engine, counts, grouping, model.code, touched)
    if grouping.key == "unit":
        luck = f"{is_good('on_defects')} AND {model.code} < {BORDERLINE}"
        lucky = engine.rows(f"SELECT slice_value, count(*) FROM {rolled} WHERE {luck} GROUP BY 1")
        counts = replace(counts, lucky=dict(lucky))
    return counts


def _with_defect_counts(
    engine: Engine, counts: Counts, grouping: Grouping, code: str, touched: Relation | None
) -> Counts:
    """Adds the number of defects and of missed defects, for each class and each group of classes.

    A defect is missed if the model accepted every sample that shows it, even if its unit was
    rejected. `touched`, if given, lists the defects that a predicted box touches. A defect that
    is not in that list is also missed.
    """
    rows, missed = f"{grouping.rows} AS a", is_good(f"min({code})")
    if touched:
        rows += (
            f" LEFT JOIN (SELECT id, label, 1 AS hit FROM {touched} AS b) AS c USING (id, label)"
        )
        missed += " OR count(hit) = 0"
    weight = grouping.weight
    weights = "".join(f", min({name}) AS {name}" for name in weight.columns)
    defects = engine.keep(f"""
        SELECT {grouping.slice_value} AS slice_value, {grouping.key} AS part, label,
            {missed} AS missed{weights}
        FROM {rows} WHERE {is_defect("label")} GROUP BY 1, 2, 3""")
    totals = f"{weight.total()}, {weight.total('missed')}"
    by_defect = engine.rows(f"SELECT slice_value, label, {totals} FROM {defects} GROUP BY 1, 2")
    by_group = []
    if pools := counts.axes.classes.pools:
        by_group = engine.rows(f"""
            SELECT slice_value, pool, {totals} FROM (
                SELECT slice_value, pool, bool_or(missed) AS missed{weights}
                FROM {defects} JOIN {pools} ON label = defect
                GROUP BY slice_value, pool, part
            ) AS a GROUP BY 1, 2""")
    place = counts.axes.classes.place
    return replace(
        counts,
        by_defect=[
            DefectCount(slice_value, place[label], *rest) for slice_value, label, *rest in by_defect
        ],
        by_group=[DefectCount(*row) for row in by_group],
    )
