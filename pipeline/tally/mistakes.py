"""Finds every mistake. The reports get a few thousand of them, and the counts of all of them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from ..engine import Engine, Relation
from .classes import Axes
from .codes import NO_BOX, is_finite, is_missed, is_overkilled
from .decision import SliceColumn
from .mistake_kinds import as_bits, bit_of, gravest, is_mistyped, is_newly_missed
from .mistakes_file import filters, write_mistakes
from .model import KINDS, MISSES, Mistake, Mistakes, MistakeTags
from .rollup import Grouping
from .samples import Samples
from .units import with_slashes

HELD = 3000
PICTURED = 120
FOR_EACH_VALUE = 2
_FINITE_SCORE = f"CASE WHEN {is_finite('defect_score')} THEN defect_score END"


class BoxPairs(NamedTuple):
    """`rows` has each `id` with each `label` and `prediction` of its boxes, once. NULL is the background."""

    rows: Relation
    axes: Axes


def find_mistakes(engine: Engine, samples: Samples, boxes: BoxPairs | None, file: Path) -> Mistakes:
    table = _mistakes(engine, samples, boxes)
    header = write_mistakes(engine, samples, table, file)
    decoder = _MistakeDecoder(samples, boxes.axes if boxes else None)
    found = engine.rows(_choose_mistakes(table, decoder, samples.models["predictions"].keys.sign))
    shown = _misses_first(list(map(decoder.mistake, found)))
    if len(shown) < HELD:
        return Mistakes(header, file, shown, [Counter(mistake.tags for mistake in shown)])
    held = set(map(repr, found))
    spare = engine.rows(_first_of_each_value(table, decoder)) if decoder.slices else []
    reserve = [decoder.mistake(row) for row in spare if repr(row) not in held]
    return Mistakes(header, file, shown, list(_breakdowns(engine, table, decoder)), reserve=reserve)


def _misses_first(mistakes: list[Mistake]) -> list[Mistake]:
    """The first mistakes get pictures, and a miss needs one more than an overkill does."""
    misses = [place for place, mistake in enumerate(mistakes) if mistake.kind in MISSES]
    first = set(misses[:PICTURED])
    return [mistakes[place] for place in sorted(range(len(mistakes)), key=lambda p: p not in first)]


def _first_of_each_value(table: Relation, decoder: "_MistakeDecoder") -> str:
    """A query for the gravest few mistakes of each value of each slice."""
    order = ", ".join([gravest("kinds"), "id", *decoder.slice_columns])
    ranks = (
        f"row_number() OVER (PARTITION BY {name} ORDER BY {order})"
        for name in decoder.slice_columns
    )
    return f"""
        SELECT {", ".join(decoder.columns)}
        FROM (SELECT *, least({FOR_EACH_VALUE + 1}, {", ".join(ranks)}) AS turn FROM {table}) AS a
        WHERE turn <= {FOR_EACH_VALUE} ORDER BY turn, {order}"""


def _mistakes(engine: Engine, samples: Samples, boxes: BoxPairs | None) -> Relation:
    """A row for each sample with a mistake. The column `kinds` has a bit for each of its kinds."""
    model, units = samples.models["predictions"], samples.join.units
    has_baseline = "baseline" in samples.models
    copied = ["label", "prediction", *(column.name for column in filters(samples).values())]
    if has_baseline:
        copied.append("baseline")
    rolled_up = ["id", *copied, *units.name_columns]
    score = "CAST(NULL AS DOUBLE)"
    if model.is_scored:
        rolled_up.append("defect_score")
        score = f"{model.keys.sign} * {_FINITE_SCORE} + 0"
    source = f"{Grouping(samples.judged, samples.key).rolled(*rolled_up)} AS a"
    kinds = as_bits(
        {
            "newly_missed": is_newly_missed(has_baseline=has_baseline),
            "missed": is_missed("prediction"),
            "overkilled": is_overkilled("prediction"),
            "mistyped": is_mistyped(samples.axes["predictions"]),
        }
    )
    if boxes:
        source += f" LEFT JOIN {_wrong_boxes(boxes)} AS w USING (id)"
        kinds += " + coalesce(box_kinds, 0)"
        copied.append("box_cells")
    table = engine.keep(f"""
        SELECT {with_slashes("id")} AS id, {score} AS score, {kinds} AS kinds,
            {", ".join([*copied, *units.name_columns])}
        FROM {source} WHERE id IS NOT NULL AND ({kinds} > 0 OR {units.may_become_a_mistake})""")
    columns = ["id", "score", *copied]
    return units.add_to_mistakes(table, columns, samples.judged, samples.axes["predictions"])


def _wrong_boxes(boxes: BoxPairs) -> Relation:
    """For each image, the kinds of its wrong boxes, and their pairs of label and prediction."""
    kinds = {
        "missed_box": "prediction IS NULL",
        "mistyped_box": is_mistyped(boxes.axes),
        "false_alarm": "label IS NULL",
    }
    pair = f"[coalesce(label, {NO_BOX}), coalesce(prediction, {NO_BOX})]"
    return f"""(
        SELECT id, bit_or({as_bits(kinds)}) AS box_kinds, list_sort(list({pair})) AS box_cells
        FROM {boxes.rows} WHERE {as_bits(kinds)} > 0 GROUP BY id)"""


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

    @cached_property
    def matrices(self) -> dict[str, tuple[str, str]]:
        """The label's and the prediction's columns for each matrix, except that of the boxes."""
        return {"samples": ("label", "prediction"), **self.samples.join.units.matrix_columns}

    @property
    def code_columns(self) -> list[str]:
        return [name for pair in self.matrices.values() for name in pair]

    @property
    def cell_columns(self) -> list[str]:
        """The columns that say where in the matrices a mistake is."""
        return [*self.code_columns, "box_cells"] if self.box_axes else self.code_columns

    @property
    def slice_columns(self) -> list[str]:
        return [column.name for column in self.slices.values()]

    @cached_property
    def columns(self) -> list[str]:
        units = self.samples.join.units
        unit = [*units.name_columns, *units.outcome_columns]
        return ["id", "score", *unit, "kinds", *self.cell_columns, *self.slice_columns]

    def tags(self, row: dict[str, Any]) -> MistakeTags:
        """The row may have only some of the columns. It then gives only the tags of those."""
        column_of = self.samples.axes["predictions"].column_of
        cells = [
            (matrix, self.row_of[row[label]], column_of[row[prediction]])
            for matrix, (label, prediction) in self.matrices.items()
            if label in row
        ]
        cells += [("boxes", *self._box_cell(*pair)) for pair in row.get("box_cells") or []]
        slices = self.slices.items()
        return MistakeTags(
            tuple(kind for kind in KINDS if row["kinds"] & bit_of(kind)),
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
        missed = [label for label, found in row.get("box_cells") or [] if found == NO_BOX]
        return Mistake(
            id=row["id"],
            label=names[row["label"]],
            score=row["score"],
            tags=self.tags(row),
            unit=row.get("unit"),
            unit_outcome=row.get("unit_outcome"),
            missed_boxes=[names[label] for label in missed],
        )


def _choose_mistakes(table: Relation, decoder: _MistakeDecoder, sign: int) -> str:
    """A query for the mistakes that the reports get. Any number of its first rows show a fair mix.

    The kinds of mistake take turns. Within a kind, each cell of the matrix first gives the mistake
    that the model was surest of. Then the cells and the slices' values give more, in proportion to
    the square root of their size. So the largest give the most, and the small ones still give some.
    """
    groups = [", ".join(decoder.code_columns), *decoder.slice_columns]
    trial_columns = [column.name for column in decoder.samples.trial_columns.values()]
    surest_first = ", ".join(["doubt", "id", *trial_columns])
    # The model is surest of a miss with a low defect score, and of an overkill with a high one.
    is_miss = f"(kinds & {bit_of('missed')}) > 0"
    doubt = f"coalesce(CASE WHEN {is_miss} THEN 1 ELSE -1 END * {sign} * score, 0)"
    with_kind = f"SELECT *, {gravest('kinds')} AS kind, {doubt} AS doubt FROM {table}"

    ranks = ", ".join(
        f"""row_number() OVER (PARTITION BY kind, {group} ORDER BY {surest_first}) AS rank_{n},
        count(*) OVER (PARTITION BY kind, {group}) AS size_{n}"""
        for n, group in enumerate(groups)
    )
    ranked = f"SELECT *, {ranks} FROM ({with_kind}) AS a"

    scaled_ranks = ", ".join(f"rank_{n} / sqrt(size_{n})" for n in range(len(groups)))
    order = f"rank_0 > 1, least(rank_0, {scaled_ranks}), {surest_first}"
    turn = f"row_number() OVER (PARTITION BY kind ORDER BY {order})"
    return f"""
        SELECT {", ".join(decoder.columns)} FROM (SELECT *, {turn} AS turn FROM ({ranked}) AS b) AS c
        ORDER BY turn, kind LIMIT {HELD}"""


def _breakdowns(
    engine: Engine, table: Relation, decoder: _MistakeDecoder
) -> Iterator[Counter[MistakeTags]]:
    """Counts all the mistakes, so that the report can say how many a filter matches.

    One count by all the tags together serves every filter. If that count has too many rows,
    there is one by the cells of the matrices, and one by each slice.
    """

    def counts(columns: list[str], limit: str = "") -> list[dict[str, Any]]:
        keys = ", ".join(["kinds", *columns])
        found = engine.rows(f"SELECT count(*), {keys} FROM {table} GROUP BY {keys} {limit}")
        return [dict(zip(["size", "kinds", *columns], row, strict=True)) for row in found]

    found = [counts(decoder.cell_columns + decoder.slice_columns, f"LIMIT {HELD}")]
    if len(found[0]) == HELD:
        found = [counts(decoder.cell_columns), *(counts([name]) for name in decoder.slice_columns)]
    for rows in found:
        sizes: Counter[MistakeTags] = Counter()
        for row in rows:
            sizes[decoder.tags(row)] += row["size"]
        # In one order, so that the same inputs give the same page.
        yield Counter(dict(sorted(sizes.items())))
