"""Finds every mistake. The reports get some thousands of them, and the true counts of all."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from ..engine import Engine, Relation, sql
from ..inputs.needs import ID_JOINT
from .classes import Axes
from .codes import is_defect, is_missed, is_overkilled, is_rejected
from .decision import SliceColumn
from .mistakes_file import filters, write_mistakes
from .model import KINDS, Mistake, Mistakes, Traits
from .rollup import Grouping
from .samples import Samples

HELD = 3000
PICTURED = 120
_FINITE_SCORE = f"CASE WHEN abs(defect_score) < {sql.number(float('inf'))} THEN defect_score END"
_BACKGROUND = -1


class BoxPairs(NamedTuple):
    """`rows` has `id`, `label` and `prediction` for each box, with NULL for the background."""

    rows: Relation
    axes: Axes


def find_mistakes(engine: Engine, samples: Samples, boxes: BoxPairs | None, file: Path) -> Mistakes:
    table = _mistakes(engine, samples, boxes)
    header = write_mistakes(engine, samples, table, file)
    reader = _MistakeDecoder(samples, boxes.axes if boxes else None)
    found = engine.rows(_choice(table, reader, samples.models["predictions"].keys.sign))
    shown = list(map(reader.mistake, found))
    if len(shown) < HELD:
        return Mistakes(header, file, shown, [Counter(mistake.traits for mistake in shown)])
    return Mistakes(header, file, shown, list(_breakdowns(engine, table, reader)))


def _mistakes(engine: Engine, samples: Samples, boxes: BoxPairs | None) -> Relation:
    """A row for each mistaken sample. `kinds` has a bit for each of `KINDS`, the gravest lowest."""
    model, has_unit = samples.models["predictions"], samples.unit_key == "unit"
    baseline = ["baseline"] * ("baseline" in samples.models)
    kept = [*(column.name for column in filters(samples).values()), *["unit"] * has_unit, *baseline]
    rows = Grouping(samples.judged, samples.key).rolled(
        "id", "label", "prediction", *kept, *["defect_score"] * model.is_scored
    )
    missed = is_missed("prediction")
    is_new = f"{missed} AND NOT {is_missed('baseline')}" if baseline else "FALSE"
    kinds = {
        "newly_missed": "FALSE" if has_unit else is_new,
        "missed": missed,
        "overkilled": is_overkilled("prediction"),
        "mistyped": is_mistyped(samples.axes["predictions"]),
    }
    source, bits = f"{rows} AS a", _bits(kinds)
    if boxes:
        source += f" LEFT JOIN {_wrong_boxes(boxes)} AS w USING (id)"
        bits += " + coalesce(box_kinds, 0)"
        kept.append("box_cells")
    score = (
        f"{model.keys.sign} * {_FINITE_SCORE} + 0" if model.is_scored else "CAST(NULL AS DOUBLE)"
    )
    columns = ", ".join(["label", "prediction", *kept])
    table = engine.keep(f"""
        SELECT replace(id, chr({ord(ID_JOINT)}), '/') AS id, {columns}, {score} AS score, {bits} AS kinds
        FROM {source} WHERE id IS NOT NULL AND {bits} > 0""")
    if not has_unit:
        return table
    # With units, it is the unit that escapes, and that is missed anew.
    views = f"(SELECT * FROM {samples.judged} AS j WHERE unit IN (SELECT unit FROM {table}))"
    units = Grouping(views, "unit").rolled("unit", "label", "prediction", *baseline)
    readable_unit = f"replace(unit, chr({ord(ID_JOINT)}), '/') AS unit"
    shown = ["label", "prediction", *(readable_unit if name == "unit" else name for name in kept)]
    return engine.keep(f"""
        SELECT id, {", ".join(shown)}, score, unit_label, unit_prediction, unit_outcome,
            kinds + unit_kinds AS kinds
        FROM {table} JOIN (
            SELECT unit, label AS unit_label, prediction AS unit_prediction,
                {_bits({"newly_missed": is_new, "escaped": missed})} AS unit_kinds,
                CASE WHEN {missed} THEN 'missed' WHEN {is_overkilled("prediction")} THEN 'overkilled'
                    WHEN {is_rejected("prediction")} THEN 'caught' ELSE 'reviewed' END AS unit_outcome
            FROM {units} AS u) AS v USING (unit)""")


def _bits(kinds: dict[str, str]) -> str:
    cases = (
        f"CASE WHEN {holds} THEN {2 ** KINDS.index(kind)} ELSE 0 END"
        for kind, holds in kinds.items()
    )
    return " + ".join(cases)


def is_mistyped(axes: Axes) -> str:
    differ = f"{is_defect('label')} AND {is_defect('prediction')} AND label <> prediction"
    return differ if axes.typed else "FALSE"


def _wrong_boxes(boxes: BoxPairs) -> Relation:
    """For each image, the kinds of its wrong boxes, and their pairs of label and prediction."""
    kinds = {
        "missed_box": "prediction IS NULL",
        "mistyped_box": is_mistyped(boxes.axes),
        "false_alarm": "label IS NULL",
    }
    pair = f"[coalesce(label, {_BACKGROUND}), coalesce(prediction, {_BACKGROUND})]"
    return f"""(
        SELECT id, bit_or(kind) AS box_kinds, list_sort(list(pair)) AS box_cells
        FROM (SELECT DISTINCT id, {_bits(kinds)} AS kind, {pair} AS pair FROM {boxes.rows})
        WHERE kind > 0 GROUP BY id)"""


@dataclass(frozen=True)
class _MistakeDecoder:
    """Turns the table's codes into names, and into places in the matrices."""

    samples: Samples
    box_axes: Axes | None

    @cached_property
    def row_of(self) -> dict[int, int]:
        return {code: place for place, code in enumerate(self.samples.classes.names)}

    @cached_property
    def slices(self) -> dict[str, SliceColumn]:
        return filters(self.samples)

    @property
    def cell_columns(self) -> list[str]:
        units = ["unit_label", "unit_prediction"] * (self.samples.unit_key == "unit")
        return ["label", "prediction", *units, *["box_cells"] * bool(self.box_axes)]

    @property
    def slice_columns(self) -> list[str]:
        return [column.name for column in self.slices.values()]

    @cached_property
    def columns(self) -> list[str]:
        unit = ["unit", "unit_outcome"] * (self.samples.unit_key == "unit")
        return ["id", "score", *unit, "kinds", *self.cell_columns, *self.slice_columns]

    def traits(self, row: dict[str, Any]) -> Traits:
        """Of the columns that the row has."""
        axes, cells = self.samples.axes["predictions"], []
        for of, own in {"samples": "", "units": "unit_"}.items():
            if f"{own}label" in row:
                cells.append(
                    (of, self.row_of[row[f"{own}label"]], axes.column_of[row[f"{own}prediction"]])
                )
        cells += [("boxes", *self._box_cell(*pair)) for pair in row.get("box_cells") or []]
        slices = self.slices.items()
        return Traits(
            tuple(kind for place, kind in enumerate(KINDS) if row["kinds"] >> place & 1),
            tuple(cells),
            tuple((name, s.slice_values.names[row[s.name]]) for name, s in slices if s.name in row),
        )

    def _box_cell(self, label: int, prediction: int) -> tuple[int, int]:
        """The matrix of boxes has no good classes, and ends in the background."""
        assert self.box_axes
        axes, good = self.box_axes, len(self.box_axes.classes.good)
        row = self.row_of.get(label, len(axes.rows))
        return row - good, axes.column_of.get(prediction, len(axes.columns)) - good

    def mistake(self, values: Sequence[Any]) -> Mistake:
        row, names = dict(zip(self.columns, values, strict=True)), self.samples.classes.names
        missed = [label for label, found in row.get("box_cells") or [] if found == _BACKGROUND]
        return Mistake(
            id=row["id"],
            label=names[row["label"]],
            score=row["score"],
            traits=self.traits(row),
            unit=row.get("unit"),
            unit_outcome=row.get("unit_outcome"),
            missed_boxes=[names[label] for label in missed],
        )


def _choice(table: Relation, reader: _MistakeDecoder, sign: int) -> str:
    """The query for the mistakes to hold, in an order that is a fair choice wherever it is cut.

    The kinds take turns. Within one, each cell of the matrix gives its surest mistake. Then the
    cells and the slices' values give more, by the square root of their size, so that the worst
    give most and the small ones still some.
    """
    cell = ", ".join(name for name in reader.cell_columns if name != "box_cells")
    groups = dict(enumerate([cell, *reader.slice_columns]))
    is_miss = f"(kinds & {2 ** KINDS.index('missed')}) > 0"
    order = ", ".join(
        ["doubt", "id", *(column.name for column in reader.samples.trial_columns.values())]
    )
    windows = "".join(
        f""", row_number() OVER (PARTITION BY kind, {group} ORDER BY {order}) AS turn_{n},
        count(*) OVER (PARTITION BY kind, {group}) AS size_{n}"""
        for n, group in groups.items()
    )
    wait = f"least(turn_0, {', '.join(f'turn_{n} / sqrt(size_{n})' for n in groups)})"
    return f"""
        SELECT {", ".join(reader.columns)} FROM (
            SELECT *, row_number() OVER (PARTITION BY kind ORDER BY turn_0 > 1, {wait}, {order}) AS place
            FROM (
                SELECT * {windows} FROM (
                    SELECT *, kinds & -kinds AS kind,
                        coalesce(CASE WHEN {is_miss} THEN 1 ELSE -1 END * {sign} * score, 0) AS doubt
                    FROM {table}
                ) AS a
            ) AS b
        ) AS c ORDER BY place, kind LIMIT {HELD}"""


def _breakdowns(
    engine: Engine, table: Relation, reader: _MistakeDecoder
) -> Iterator[Counter[Traits]]:
    """The counts by everything at once, if those are few; else by cell, and by each slice."""

    def counts(columns: list[str], limit: str = "") -> list[dict[str, Any]]:
        keys = ", ".join(["kinds", *columns])
        found = engine.rows(f"SELECT count(*), {keys} FROM {table} GROUP BY {keys} {limit}")
        return [dict(zip(["size", "kinds", *columns], row, strict=True)) for row in found]

    found = [counts(reader.cell_columns + reader.slice_columns, f"LIMIT {HELD}")]
    if len(found[0]) == HELD:
        found = [counts(reader.cell_columns), *(counts([name]) for name in reader.slice_columns)]
    for rows in found:
        sizes: Counter[Traits] = Counter()
        for row in rows:
            sizes[reader.traits(row)] += row["size"]
        # In one order, so that the same inputs give the same page.
        yield Counter(dict(sorted(sizes.items())))
