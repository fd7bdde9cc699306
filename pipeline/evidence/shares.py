"""Whether two sets of samples were labelled in different shares."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ..common.errors import KillgateError, fault, quoted
from ..tally.codes import Outcome, outcome
from ..tally.model import Counts

_ERROR = 0.001
_MANY = 30
# By stratum and verdict, then by member.
_Sizes = dict[tuple[int, Outcome], Counter[int]]


class Share(NamedTuple):
    labelled: int
    samples: int

    def __str__(self) -> str:
        return f"{self.labelled:,} of {self.samples:,}"


def differ(first: Share, second: Share, comparisons: int = 1) -> bool:
    """More than twofold, and by Fisher's exact test, allowing for the number of comparisons."""
    low, high = sorted([first.labelled * second.samples, second.labelled * first.samples])
    if high <= 2 * low:
        return False
    # Imported here, since it takes half a second.
    from scipy.stats import fisher_exact

    table = [[share.labelled, share.samples - share.labelled] for share in (first, second)]
    return bool(fisher_exact(np.array(table)).pvalue < _ERROR / comparisons)


def check_audit_shares(slices: Mapping[str, Counts], strata: list[str]) -> None:
    """An estimate weights a verdict's samples alike, so each value of a slice must be audited alike."""
    for name, counts in slices.items():
        samples: _Sizes = defaultdict(Counter)
        labelled: _Sizes = defaultdict(Counter)
        for cell in counts.strata.samples if counts.strata else []:
            group = cell.stratum, outcome(cell.prediction)
            samples[group][cell.member] += cell.size
            labelled[group][cell.member] += cell.size * (cell.label is not None)
        for group, sizes in sorted(samples.items()):
            whole = Share(labelled[group].total(), sizes.total())
            for member, size in sorted(sizes.items()):
                own = Share(labelled[group][member], size)
                rest = Share(whole.labelled - own.labelled, whole.samples - size)
                if differ(own, rest, len(counts.members)):
                    summary = (
                        f"slices.{name}: its values were audited in different shares. Of the {group[1]} "
                        f"samples, {own} have a label in {quoted(counts.members[member])}, and {rest} in the others."
                    )
                    wanted = f"[{', '.join([*strata, name])}]" if strata else name
                    fix = (
                        f"if each value's audit is a random one, set labels.strata: {wanted}. But if "
                        "the value is filled in on inspection, that would hide the misses: remove the slice."
                    )
                    raise KillgateError(fault(summary, [], fix))
        _refuse_values_of_the_audit(name, counts, samples, labelled)


def _refuse_values_of_the_audit(
    name: str, counts: Counts, samples: _Sizes, labelled: _Sizes
) -> None:
    """A value that only inspected samples have would count each audited miss as one."""
    everything, inspected = (sum(sizes.values(), Counter[int]()) for sizes in (samples, labelled))
    for group, sizes in sorted(samples.items()):
        if group[1] == "passed" and 2 * labelled[group].total() < sizes.total():
            for member in sorted(sizes):
                if inspected[member] == everything[member] >= _MANY:
                    summary = (
                        f"slices.{name}: all {everything[member]:,} samples in {quoted(counts.members[member])} "
                        "have a label, though most passed samples have none."
                    )
                    fix = (
                        "if the value is filled in on inspection, remove the slice. Only if it is known "
                        f"before, and these were inspected in full, set labels.strata: {name}."
                    )
                    raise KillgateError(fault(summary, [], fix))
