"""A confusion matrix that stays readable: past a size, the quietest classes are pooled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...config.model import ClassLists
from ...results.blocks import ConfusionMatrix
from ...results.evaluation import Evaluation
from ...wording.numbers import percent
from ...wording.parts import MARKS
from ...wording.words import Said, Text, Words

_MOST_UNFOLDED = 20
_KEPT_WHEN_FOLDED = 14
_KINDS = {
    ("good", "defect"): "overkilled",
    ("defect", "good"): "missed",
    ("defect", "defect"): "mistyped",
    ("good", "good"): "swapped",
}
# Each row's or column's name, and its side: good, defect or review.
Axis = Sequence[tuple[Text, str]]


class Band(NamedTuple):
    """A row or a column as it is shown: one of the matrix's own, or several pooled."""

    name: Text
    side: str
    indexes: list[int]


class Square(NamedTuple):
    """`pooled` counts the mistyped, in a square that holds right answers too. `link` names the
    square to the mistakes that fall in it.
    """

    number: str
    share: str
    kind: str
    pooled: str
    link: str


class Line(NamedTuple):
    band: Band
    squares: list[Square]
    total: str


@dataclass(frozen=True)
class Matrix:
    """`of` is what it counts: units, samples or boxes."""

    of: str
    title: Said
    columns: list[Band]
    lines: list[Line]
    totals: list[str]
    legend: dict[str, Said]
    notes: list[Said]

    def square_of(self, row: int, column: int) -> str:
        """The link of the square that shows a cell."""
        down = next(i for i, line in enumerate(self.lines) if row in line.band.indexes)
        across = next(i for i, band in enumerate(self.columns) if column in band.indexes)
        return f"{self.of}-{down}-{across}"


def matrices(say: Words, evaluation: Evaluation) -> list[Matrix]:
    """Of the units if there are any, of the samples, and of the boxes if there are any."""
    run, config = evaluation.run, evaluation.config
    typed, good = run.whole.names_defects, len(config.classes.good)
    rows = ["good" if index < good else "defect" for index in range(len(run.whole.classes))]
    columns = list(rows) if typed else [*rows[:good], "defect"]
    if config.has_review(config.predictions):
        columns.append("review")
    down = list(zip(run.whole.classes, rows, strict=True))
    across = list(zip(column_names(say, evaluation), columns, strict=True))
    found = [
        _matrix(say, of, block.matrix.counts, down, across, typed)
        for of, block in run.kind.matrices(run).items()
    ]
    if run.boxes:
        found.append(_box_matrix(say, run.boxes.matrix, config.classes))
    notes = list(run.kind.notes(say, evaluation, "matrix"))
    return [replace(each, notes=each.notes + notes) for each in found]


def _box_matrix(say: Words, matrix: ConfusionMatrix, classes: ClassLists) -> Matrix:
    """The background takes the place of the good class, so a box that is lost to it is a miss."""
    background = (say("background"), "good")
    defects: Axis = [(name, "defect") for name in matrix.rows[:-1]]
    typed = matrix.columns == matrix.rows
    predicted = defects if typed else [(_reject(say, classes), "defect")]
    return _matrix(
        say, "boxes", matrix.counts, [*defects, background], [*predicted, background], typed
    )


def column_names(say: Words, evaluation: Evaluation) -> list[Text]:
    """What the model may predict. Where the config has no word for a verdict, it is translated."""
    config, whole = evaluation.config, evaluation.run.whole
    names: list[Text] = list(whole.matrix.columns)
    if not whole.names_defects:
        names[len(config.classes.good)] = _reject(say, config.classes)
    if config.has_review(config.predictions) and not config.classes.review:
        names[-1] = say("review")
    return names


def _reject(say: Words, classes: ClassLists) -> Text:
    return classes.reject[0] if classes.reject else say("reject")


def _matrix(
    say: Words, of: str, cells: list[list[int]], down: Axis, across: Axis, typed: bool
) -> Matrix:
    counts = np.array(cells, dtype=np.int64)
    kept = _kept(counts, [side for _, side in down], [side for _, side in across], typed)
    rows, columns = _bands(say, down, kept), _bands(say, across, kept)

    lines = [_line(counts, row, columns, typed, f"{of}-{place}") for place, row in enumerate(rows)]
    sums = counts.sum(axis=0)
    totals = [f"{int(sums[band.indexes].sum()):,}" for band in columns] + [f"{int(sums.sum()):,}"]
    seen = {square.kind for each in lines for square in each.squares} | {"missed", "overkilled"}
    seen |= {"mistyped" for each in lines for square in each.squares if square.pooled}
    legend = {kind: say(f"kind.{kind}") for kind in MARKS if kind in seen}
    if of == "boxes":
        legend |= {"missed": say("kind.missed_box"), "overkilled": say("kind.false_alarm")}
    title = say(f"matrix.{of}")
    return Matrix(
        of, title, columns, lines, totals, legend, [] if kept is None else [say("matrix.folded")]
    )


def _line(
    counts: NDArray[np.int64], row: Band, columns: list[Band], typed: bool, place: str
) -> Line:
    sums = counts[row.indexes].sum(axis=0)
    total, squares = int(sums.sum()), []
    for across, column in enumerate(columns):
        count = int(sums[column.indexes].sum())
        kind = _kind(row, column, typed) if count else "empty"
        mistyped = 0
        if kind == "right" and typed and row.side == "defect":
            mistyped = count - int(counts[row.indexes, row.indexes].sum())
        is_mistake = mistyped or kind in {"missed", "overkilled", "mistyped"}
        squares.append(
            Square(
                number=f"{count:,}",
                share=percent(count / total) if total else "–",
                kind=kind,
                pooled=f"{MARKS['mistyped']} {mistyped:,}" if mistyped else "",
                link=f"{place}-{across}" if is_mistake else "",
            )
        )
    return Line(row, squares, f"{total:,}")


def _kind(row: Band, column: Band, typed: bool) -> str:
    if column.side == "review":
        return "reviewed"
    if row.side == column.side == "defect" and not typed:
        return "right"
    same = row.side == column.side and row.indexes == column.indexes
    return "right" if same else _KINDS[row.side, column.side]


def _kept(
    counts: NDArray[np.int64], row_sides: list[str], sides: list[str], typed: bool
) -> set[int] | None:
    """The classes with the most kills, then the most confusion; None if all of them fit."""
    size = len(row_sides)
    if size <= _MOST_UNFOLDED:
        return None
    is_good = np.array(row_sides) == "good"
    passed, rejected = (counts[:, np.array(sides) == s].sum(axis=1) for s in ("good", "defect"))
    confused = counts.sum(axis=1)
    if typed:
        confused = confused + counts.sum(axis=0)[:size] - 2 * counts.diagonal()
    missed, overkilled = np.where(is_good, 0, passed), np.where(is_good, rejected, 0)
    # A few good classes are always kept: the other squares are read against them.
    anchors = np.flatnonzero(is_good)[np.argsort(-overkilled[is_good], kind="stable")][:3]
    order = np.lexsort((-confused, -overkilled, -missed))
    return set(list(dict.fromkeys([*anchors.tolist(), *order.tolist()]))[:_KEPT_WHEN_FOLDED])


def _bands(say: Words, axis: Axis, kept: set[int] | None) -> list[Band]:
    (names, sides), bands = zip(*axis, strict=True), []
    for side in dict.fromkeys(sides):
        indexes = [index for index, own in enumerate(sides) if own == side]
        rest = [index for index in indexes if kept is not None and index not in kept]
        rest = rest if len(rest) > 1 else []
        bands += [Band(names[i], side, [i]) for i in sorted({*indexes} - {*rest})]
        if rest:
            bands.append(Band(say(f"matrix.other_{side}", count=len(rest)), side, rest))
    return bands
