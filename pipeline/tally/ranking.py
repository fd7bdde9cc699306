"""The one ranking of a model's scores, which serves AUROC, the curves and `tune`.

The defects, which are few, are held and sorted. The good samples pass by them in batches.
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

Risks = NDArray[np.float64]
Ints = NDArray[np.int64]
_PIECE = 2**16
_SIDES: tuple[Literal["left", "right"], ...] = ("left", "right")


@dataclass(frozen=True, eq=False)
class Ranking:
    """Where the samples stand at each of `levels`: the defects' risks, and any marks, rising.

    `defects` lie on each level. Of all the `good` samples, `good_below` lie under it, and
    `good_up_to` under or on it; `nearest_good` is the highest risk under it, else -inf.
    A sample with no score has an infinite risk.
    """

    levels: Risks
    defects: Ints
    good: int
    good_below: Ints
    good_up_to: Ints
    nearest_good: Risks

    @cached_property
    def defective(self) -> int:
        return int(self.defects.sum())

    def missed(self, *, strict: bool = False) -> Ints:
        """With a threshold at each level. If `strict`, a sample on it is passed."""
        up_to = np.cumsum(self.defects)
        return up_to if strict else up_to - self.defects

    def overkilled(self, *, strict: bool = False) -> Ints:
        return self.good - (self.good_up_to if strict else self.good_below)

    def losses(self) -> int:
        """Twice the pairs of a defect and a good sample in the wrong order, plus the ties."""
        return int(self.defects @ (self.overkilled() + self.overkilled(strict=True)))

    def precision_sum(self) -> float:
        """Over the defects, the precision of a threshold at the risk of each."""
        real = self.defects > 0
        caught, overkilled = self.defective - self.missed()[real], self.overkilled()[real]
        return float((self.defects[real] * (caught / (caught + overkilled))).sum())


def rank(
    engine: Engine,
    rows: Relation,
    risk: str,
    members: list[int],
    marks: Callable[[int, Risks], Risks] | None = None,
) -> dict[int, Ranking]:
    """For each member of `rows`. `marks` gives further levels, from a member and its defects' risks."""
    columns = f"{risk}, CAST(member AS SMALLINT) AS member" if members[1:] else risk

    def sorted_risks(condition: str) -> Iterator[tuple[int, Risks]]:
        for risks, *owners in engine.batches(
            f"SELECT {columns} FROM {rows} AS a WHERE {condition}"
        ):
            yield from (
                _sorted_by_member(risks, owners[0]) if owners else [(members[0], np.sort(risks))]
            )

    pieces: dict[int, list[Risks]] = {member: [np.empty(0)] for member in members}
    for member, risks in sorted_risks(is_defect("label")):
        pieces[member].append(risks)
    rankings = {}
    for member in members:
        risks = np.sort(np.concatenate(pieces.pop(member)))
        rankings[member] = _of_defects(risks, marks(member, risks) if marks else risks[:0])
    for member, risks in sorted_risks(f"NOT {is_defect('label')}"):
        rankings[member] = _with_good(rankings[member], risks)
    return rankings


def _of_defects(risks: Risks, marks: Risks) -> Ranking:
    merged = np.sort(np.concatenate([risks, marks]))
    levels = merged[np.append(merged[:-1] != merged[1:], True)[: len(merged)]]
    defects = np.diff(np.searchsorted(risks, levels, "right"), prepend=0)
    none = np.zeros_like(defects)
    return Ranking(levels, defects, 0, none, none, np.full_like(levels, -np.inf))


def _with_good(ranking: Ranking, risks: Risks) -> Ranking:
    """Adds good samples, whose risks are sorted."""
    if not len(risks):
        return ranking
    below, up_to = (np.searchsorted(risks, ranking.levels, side) for side in _SIDES)
    return replace(
        ranking,
        good=ranking.good + len(risks),
        good_below=ranking.good_below + below,
        good_up_to=ranking.good_up_to + up_to,
        nearest_good=np.maximum(ranking.nearest_good, np.where(below, risks[below - 1], -np.inf)),
    )


def _sorted_by_member(risks: Risks, members: NDArray[Any]) -> Iterator[tuple[int, Risks]]:
    # Grouping a piece that fits in the processor's cache is three times as quick.
    step = max(_PIECE, 1000 * int(members.max(initial=0)))
    pieces: dict[int, list[Risks]] = defaultdict(list)
    for start in range(0, len(risks), step):
        own = members[start : start + step].astype(np.int16, copy=False)
        grouped = risks[start : start + step][np.argsort(own, kind="stable")]
        sizes = np.bincount(own)
        ends = np.cumsum(sizes).tolist()
        for member in np.flatnonzero(sizes).tolist():
            pieces[member].append(grouped[ends[member] - sizes[member] : ends[member]])
    for member in list(pieces):
        merged = np.concatenate(pieces.pop(member))
        merged.sort()
        yield member, merged
