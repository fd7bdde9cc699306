"""The one ranking of a model's scores, which serves AUROC, the curves and `tune`.

The defects, which are few, are held and sorted. The good samples pass by them in batches.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..engine import Engine, Relation
from .codes import is_defect

Risks = NDArray[np.float64]
Ints = NDArray[np.int64]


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

    def batches(condition: str) -> Iterator[tuple[int, Risks]]:
        for batch in engine.batches(f"SELECT {columns} FROM {rows} AS a WHERE {condition}"):
            yield from (
                _sorted_by_member(*batch) if members[1:] else [(members[0], np.sort(batch[0]))]
            )

    pieces: dict[int, list[Risks]] = {member: [np.empty(0)] for member in members}
    for member, risks in batches(is_defect("label")):
        pieces[member].append(risks)
    levels, defects = {}, {}
    for member in members:
        risks = np.sort(np.concatenate(pieces.pop(member)), kind="stable")
        levels[member] = np.union1d(risks, marks(member, risks) if marks else [])
        defects[member] = np.diff(np.searchsorted(risks, levels[member], "right"), prepend=0)

    good = dict.fromkeys(members, 0)
    below, up_to = ({m: np.zeros_like(defects[m]) for m in members} for _ in range(2))
    nearest = {member: np.full_like(levels[member], -np.inf) for member in members}
    for member, risks in batches(f"NOT {is_defect('label')}"):
        if len(risks):
            under = np.searchsorted(risks, levels[member], "left")
            good[member] += len(risks)
            below[member] += under
            up_to[member] += np.searchsorted(risks, levels[member], "right")
            nearest[member] = np.maximum(
                nearest[member], np.where(under, risks[under - 1], -np.inf)
            )
    return {
        m: Ranking(levels[m], defects[m], good[m], below[m], up_to[m], nearest[m]) for m in members
    }


def _sorted_by_member(risks: Risks, members: NDArray[Any]) -> Iterator[tuple[int, Risks]]:
    # Small whole numbers are sorted in one pass.
    grouped = risks[np.argsort(members.astype(np.int16, copy=False), kind="stable")]
    sizes = np.bincount(members)
    ends = np.cumsum(sizes).tolist()
    for member in np.flatnonzero(sizes).tolist():
        own = grouped[ends[member] - sizes[member] : ends[member]]
        own.sort()
        yield member, own
