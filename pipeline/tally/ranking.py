"""Ranks a model's scores, for AUROC, the curves and `tune`.

The defects, which are few, are held and sorted. The good samples are compared with them in batches.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ..engine import Engine, Relation
from .codes import is_defect

DefectScores = NDArray[np.float64]
Ints = NDArray[np.int64]
_PIECE = 2**16
_SIDES: tuple[Literal["left", "right"], ...] = ("left", "right")


@dataclass(frozen=True, eq=False)
class Ranking:
    """How many samples lie under, on and over each of some defect scores, the `levels`.

    The levels rise. They are the scores of the defects, and any that a chart needs. For each level,
    `defects` counts the defects on it. `good_below` counts the good samples under it, and
    `good_up_to` those under or on it. `nearest_good` is the highest score of a good sample under it,
    or -inf. A sample with no score has an infinite defect score.
    """

    levels: DefectScores
    defects: Ints
    good: int
    good_below: Ints
    good_up_to: Ints
    nearest_good: DefectScores

    @cached_property
    def defective(self) -> int:
        return int(self.defects.sum())

    def missed(self, *, strict: bool = False) -> Ints:
        """The misses with a threshold at each level. If `strict`, a sample on the threshold is accepted."""
        up_to = np.cumsum(self.defects)
        return up_to if strict else up_to - self.defects

    def overkilled(self, *, strict: bool = False) -> Ints:
        return self.good - (self.good_up_to if strict else self.good_below)

    def losses(self) -> int:
        """Twice the pairs of a defect and a good sample in the wrong order, plus the ties."""
        return int(self.defects @ (self.overkilled() + self.overkilled(strict=True)))

    def precision_sum(self) -> float:
        """Takes the precision with a threshold at each defect's score, and adds these up."""
        real = self.defects > 0
        caught, overkilled = self.defective - self.missed()[real], self.overkilled()[real]
        return float((self.defects[real] * (caught / (caught + overkilled))).sum())


def rank(
    engine: Engine,
    rows: Relation,
    defect_score: str,
    slice_values: list[int],
    extra_levels: Callable[[int, DefectScores], DefectScores] | None = None,
) -> dict[int, Ranking]:
    """Gives a ranking for each of the `slice_values` in `rows`.

    `extra_levels` takes a slice value and the scores of its defects, and gives more levels.
    """
    columns = (
        f"{defect_score}, CAST(slice_value AS SMALLINT) AS slice_value"
        if slice_values[1:]
        else defect_score
    )

    def sorted_scores(condition: str) -> Iterator[tuple[int, DefectScores]]:
        for defect_scores, *owners in engine.batches(
            f"SELECT {columns} FROM {rows} AS a WHERE {condition}"
        ):
            yield from (
                _sorted_by_slice_value(defect_scores, owners[0])
                if owners
                else [(slice_values[0], np.sort(defect_scores))]
            )

    pieces: dict[int, list[DefectScores]] = {
        slice_value: [np.empty(0)] for slice_value in slice_values
    }
    for slice_value, defect_scores in sorted_scores(is_defect("label")):
        pieces[slice_value].append(defect_scores)
    rankings = {}
    for slice_value in slice_values:
        defect_scores = np.sort(np.concatenate(pieces.pop(slice_value)))
        rankings[slice_value] = _of_defects(
            defect_scores,
            extra_levels(slice_value, defect_scores) if extra_levels else defect_scores[:0],
        )
    for slice_value, defect_scores in sorted_scores(f"NOT {is_defect('label')}"):
        rankings[slice_value] = _with_good(rankings[slice_value], defect_scores)
    return rankings


def _of_defects(defect_scores: DefectScores, extra_levels: DefectScores) -> Ranking:
    merged = np.sort(np.concatenate([defect_scores, extra_levels]))
    levels = merged[np.append(merged[:-1] != merged[1:], True)[: len(merged)]]
    defects = np.diff(np.searchsorted(defect_scores, levels, "right"), prepend=0)
    none = np.zeros_like(defects)
    return Ranking(levels, defects, 0, none, none, np.full_like(levels, -np.inf))


def _with_good(ranking: Ranking, defect_scores: DefectScores) -> Ranking:
    """Adds good samples, whose defect scores are sorted."""
    if not len(defect_scores):
        return ranking
    below, up_to = (np.searchsorted(defect_scores, ranking.levels, side) for side in _SIDES)
    return replace(
        ranking,
        good=ranking.good + len(defect_scores),
        good_below=ranking.good_below + below,
        good_up_to=ranking.good_up_to + up_to,
        nearest_good=np.maximum(
            ranking.nearest_good, np.where(below, defect_scores[below - 1], -np.inf)
        ),
    )


def _sorted_by_slice_value(
    defect_scores: DefectScores, slice_values: NDArray[Any]
) -> Iterator[tuple[int, DefectScores]]:
    # Grouping a piece that fits in the processor's cache is three times as quick.
    step = max(_PIECE, 1000 * int(slice_values.max(initial=0)))
    pieces: dict[int, list[DefectScores]] = defaultdict(list)
    for start in range(0, len(defect_scores), step):
        own = slice_values[start : start + step].astype(np.int16, copy=False)
        grouped = defect_scores[start : start + step][np.argsort(own, kind="stable")]
        sizes = np.bincount(own)
        ends = np.cumsum(sizes).tolist()
        for slice_value in np.flatnonzero(sizes).tolist():
            pieces[slice_value].append(
                grouped[ends[slice_value] - sizes[slice_value] : ends[slice_value]]
            )
    for slice_value in list(pieces):
        merged = np.concatenate(pieces.pop(slice_value))
        merged.sort()
        yield slice_value, merged
