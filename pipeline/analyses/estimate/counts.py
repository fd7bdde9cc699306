"""The counts of an audit: all the samples, with a label or not, by stratum and verdict."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...tally.codes import Disposition, outcome
from ...tally.model import Counts


class Group(NamedTuple):
    """Samples that were audited in the same share."""

    slice_value: int
    stratum: int
    verdict: Disposition


class AuditCell(NamedTuple):
    """Samples that are alike. `label` is None for those that nobody inspected."""

    slice_value: int
    stratum: int
    label: int | None
    prediction: int
    size: int

    @property
    def group(self) -> Group:
        return Group(self.slice_value, self.stratum, outcome(self.prediction))


@dataclass(frozen=True, kw_only=True)
class AuditCounts(Counts):
    """The plain counts are of the labelled samples. `all_cells` has the other samples too.

    Where a sample can have several defects, `defect_cells` has it once for each of its defects.
    `group_cells` has it once for each group of defects, with the group's place as its label.
    """

    all_cells: list[AuditCell]
    defect_cells: list[AuditCell] | None = None
    group_cells: list[AuditCell] | None = None

    @cached_property
    def sizes(self) -> Counter[Group]:
        return _by_group(self.all_cells)

    @cached_property
    def labelled(self) -> Counter[Group]:
        return _by_group([cell for cell in self.all_cells if cell.label is not None])

    def weight(self, cell: AuditCell) -> float:
        """The number of samples that some labelled samples stand for."""
        return cell.size * self.sizes[cell.group] / self.labelled[cell.group]

    def with_verdict(self, verdict: Disposition) -> NDArray[np.int64]:
        """For each slice value, the number of samples that have this verdict."""
        sizes = dict.fromkeys(self.slice_values, 0)
        for group, size in self.sizes.items():
            if group.verdict == verdict:
                sizes[group.slice_value] += size
        return np.array(list(sizes.values()))

    def smallest_shares(self, *verdicts: Disposition) -> NDArray[np.float64]:
        """For each slice value, the smallest labelled share among these verdicts."""
        shares = dict.fromkeys(self.slice_values, 1.0)
        for group, size in self.sizes.items():
            if group.verdict in verdicts:
                share = self.labelled[group] / size
                shares[group.slice_value] = min(shares[group.slice_value], share)
        return np.array(list(shares.values()))


def _by_group(cells: list[AuditCell]) -> Counter[Group]:
    sizes: Counter[Group] = Counter()
    for cell in cells:
        sizes[cell.group] += cell.size
    return sizes
