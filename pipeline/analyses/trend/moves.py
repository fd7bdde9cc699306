"""What moved most in a period that is outside: some defect classes, and some values of slices."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from ...evidence.shares import Share
from .rates import Batch, ChartedRate
from .results import Move, Point

_MOST_NAMED = 3
# A value is named only if it explains this share of the period's change, and more than chance does.
_LEAST_SHARE = 0.2
_LEAST_DEVIATIONS = 2


@dataclass(frozen=True)
class PeriodComparison:
    """Compares a period that is outside with the usual periods. `centre` is a share."""

    rate: ChartedRate
    point: Point
    centre: float

    def of_classes(
        self, own: Iterable[Batch], usual: Sequence[Batch], defects: Mapping[int, str]
    ) -> list[Move]:
        """A defect is expected in the same share of the samples as usual."""
        now, before = self._by_defect(own), self._by_defect(usual)
        scale = self.point.n / max(self.rate.share(usual).samples, 1)
        return [
            Move(self.point.period, None, name, now[code], before[code] * scale)
            for code, name in defects.items()
        ]

    def of_slice(
        self, name: str, values: Sequence[str], own: Mapping[int, Share], usual: Mapping[int, Share]
    ) -> list[Move]:
        """A value is expected to be at the centre, and to add as much to the rate as it usually does.

        So a product that is always rejected more often is named only if its rate or its share
        has changed. A new lot, which the usual periods lack, is compared with the centre.
        If all the values have moved, the slice explains nothing, and none is given.
        """
        moves = []
        scale = sum(n for _, n in own.values()) / max(sum(n for _, n in usual.values()), 1)
        for place in sorted(own.keys() | usual.keys()):
            (k, n), (usual_k, usual_n) = own.get(place, (0, 0)), usual.get(place, (0, 0))
            expected = n * self.centre + (usual_k - usual_n * self.centre) * scale
            moves.append(Move(self.point.period, name, values[place], k, max(expected, 0)))
        return [] if len(moves) > 1 and all(map(self._is_clear, moves)) else moves

    def largest(self, moves: Iterable[Move]) -> list[Move]:
        clear = filter(self._is_clear, moves)
        return sorted(clear, key=self._explained_share, reverse=True)[:_MOST_NAMED]

    def _is_clear(self, move: Move) -> bool:
        """Whether it went the way of the whole period, and far enough to matter."""
        by_chance = _LEAST_DEVIATIONS * math.sqrt(max(move.usual, 1))
        return self._explained_share(move) >= _LEAST_SHARE and abs(move.k - move.usual) > by_chance

    def _explained_share(self, move: Move) -> float:
        return (move.k - move.usual) / (self.point.k - self.point.n * self.centre)

    def _by_defect(self, batches: Iterable[Batch]) -> Counter[int | None]:
        sizes: Counter[int | None] = Counter()
        for batch in batches:
            sizes[batch.defect] += self.rate.share([batch]).some
        return sizes


def shares_by_value(rate: ChartedRate, batches: Iterable[Batch]) -> dict[int, Share]:
    by_value = defaultdict(list)
    for batch in batches:
        by_value[batch.slice_value].append(batch)
    return {place: rate.share(own) for place, own in by_value.items()}
