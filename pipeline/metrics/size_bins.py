"""The share of the defects that were found, in bins of size that suit the data."""

from decimal import Decimal
from itertools import count, pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..tally.ranking import Ints
from . import statistics

_MOST_BINS = 8
_DEFECTS_FOR_A_BIN = 5
# A length in mm is a product of floats, so two equal lengths can differ in their last digits.
_DIGITS = 12


class FoundBySize(NamedTuple):
    """For each distinct size, in rising order: the number of `defects`, and of those `found`."""

    sizes: NDArray[np.float64]
    defects: Ints
    found: Ints

    @classmethod
    def of(cls, sizes: ArrayLike, found: ArrayLike, defects: ArrayLike = 1) -> Self:
        """The sizes are over 0. They may repeat, and come in any order."""
        given = np.asarray(sizes, float)
        scale = 10 ** np.minimum(_DIGITS - 1 - np.floor(np.log10(given)), 300)
        rounded = np.maximum(np.round(given * scale), 1) / scale
        distinct, places = np.unique(rounded, return_inverse=True)
        sums = (
            np.bincount(places, np.broadcast_to(each, len(given))).astype(np.int64)
            for each in (defects, found)
        )
        return cls(distinct, *sums)

    @property
    def missed(self) -> Ints:
        return self.defects - self.found

    @property
    def largest_missed(self) -> float | None:
        return float(self.sizes[self.missed > 0][-1]) if self.missed.any() else None

    @property
    def smallest_found(self) -> float | None:
        return float(self.sizes[self.found > 0][0]) if self.found.any() else None


def size_bins(counts: FoundBySize) -> list[dict[str, Any]]:
    """A bin holds its lower edge. No bin is empty, and `size` is the median of its defects."""
    if not len(counts.sizes):
        return []
    edges = _edges(counts)
    starts = [0, *np.searchsorted(counts.sizes, edges).tolist()]
    defects, found = (np.add.reduceat(each, starts) for each in (counts.defects, counts.found))
    middles = np.searchsorted(counts.defects.cumsum(), defects.cumsum() - defects // 2)
    intervals = statistics.intervals(found, defects).tolist()
    return [
        {
            "from": start,
            "to": end,
            "size": float(counts.sizes[middles[place]]),
            "defects": int(defects[place]),
            "found": int(found[place]),
            "found_rate": float(found[place] / defects[place]),
            "interval": intervals[place],
        }
        for place, (start, end) in enumerate(zip([0, *edges], [*edges, None], strict=True))
    ]


def _edges(counts: FoundBySize) -> list[float]:
    sizes = counts.sizes
    bins = min(max(int(counts.defects.sum()) // _DEFECTS_FOR_A_BIN, 2), _MOST_BINS)
    # Defects that were made in a few set sizes get a bin for each size.
    gaps = list(pairwise(sizes.tolist())) if len(sizes) <= bins else _even_gaps(counts, bins)
    missed, found = counts.largest_missed, counts.smallest_found
    if missed and found and missed < found:
        gaps.append((missed, found))
    edges = [_roundest(low, high) for low, high in gaps if low < high]
    # Of the edges between the same two sizes, the last one stays.
    by_place = dict(zip(np.searchsorted(sizes, edges).tolist(), edges, strict=True))
    return sorted(by_place.values())


def _even_gaps(counts: FoundBySize, bins: int) -> list[tuple[float, float]]:
    """For each edge, the range in which it may lie.

    Bins with equal counts would hide the few smallest defects, and bins of equal width on a log
    scale would be ruled by one outlier. So the edges lie halfway between those two choices.
    """
    logs, ranks = np.log(counts.sizes), counts.defects.cumsum() - counts.defects / 2
    places = sum((each - each[0]) / (each[-1] - each[0]) for each in (logs, ranks)) / 2
    wanted = (np.arange(1, bins)[:, None] + [-0.25, 0.25]) / bins
    ends = np.exp(np.interp(wanted, places, logs)).clip(counts.sizes[0], counts.sizes[-1])
    return [(low, high) for low, high in ends.tolist()]


def _roundest(low: float, high: float) -> float:
    """The number with the fewest digits that is over `low`, and at most `high`."""
    start, end = Decimal(repr(low)), Decimal(repr(high))
    steps = (
        Decimal(digit).scaleb(power) for power in count(end.adjusted(), -1) for digit in (5, 1)
    )
    return next(float(edge) for step in steps if (edge := end // step * step) > start)
