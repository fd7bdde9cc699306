"""An estimate gives one weight to all the samples of a verdict, so all must be audited alike."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...common.errors import fault, quoted
from ...common.language import tr, tr_later
from ...evidence.shares import Share, differ_over_twofold, differ_significantly
from ...metrics.measurement import Tree
from ...results.analysis import UnevenShares
from ...tally.codes import Disposition
from ...tally.model import Tally
from ...tally.samples import Samples
from .counting import AuditCounter
from .counts import AuditCounts, Group
from .metrics import weighted_metrics

_MANY = 30
_VERDICTS = {
    "passed": tr_later("accepted"),
    "reviewed": tr_later("reviewed"),
    "rejected": tr_later("rejected"),
}


def between_slice_values(samples: Samples, tally: Tally) -> Iterator[UnevenShares]:
    for name, counts in tally.slices.items():
        assert isinstance(counts, AuditCounts)
        strata = [*samples.join.config.labels.strata, name]
        yield from _audited_in_different_shares(samples, counts, strata)
        yield from map(UnevenShares, _faults_of_values_set_by_audit(counts, strata))


def _whole_shares(counts: AuditCounts) -> dict[tuple[int, Disposition], Share]:
    """The labelled share of each stratum and verdict, over all the values of the slice."""
    shares: dict[tuple[int, Disposition], Share] = {}
    for group, size in counts.sizes.items():
        some, samples = shares.get((group.stratum, group.verdict), (0, 0))
        shares[group.stratum, group.verdict] = Share(some + counts.labelled[group], samples + size)
    return shares


def _in_order(counts: AuditCounts) -> list[Group]:
    return sorted(counts.sizes, key=lambda group: (group.stratum, group.verdict, group.slice_value))


def _audited_in_different_shares(
    samples: Samples, counts: AuditCounts, strata: list[str]
) -> Iterator[UnevenShares]:
    """`counts` are those of the last slice in `strata`."""
    wholes, pairs = _whole_shares(counts), []
    for group in _in_order(counts):
        own, whole = Share(counts.labelled[group], counts.sizes[group]), wholes[group[1:]]
        pairs.append((group, own, Share(whole.some - own.some, whole.samples - own.samples)))
    # The large differences come first, since one of them settles the matter.
    for group, own, rest in sorted(pairs, key=lambda pair: not differ_over_twofold(*pair[1:])):
        is_twofold = differ_over_twofold(own, rest)
        matters = is_twofold or samples.join.config.is_gated
        if matters and differ_significantly(own, rest, len(counts.slice_values)):
            summary = tr(
                "{key}: Some values of this slice were audited more often than others. In "
                "{value}, {own} {verdict} samples have a label. In the other values, {rest} have "
                "a label. The estimate would count the more audited parts too heavily.",
                key="slices." + strata[-1],
                verdict=tr(_VERDICTS[group.verdict]),
                own=own,
                value=quoted(counts.slice_values[group.slice_value]),
                rest=rest,
            )
            fix = [
                tr(
                    "If the audited samples were chosen at random within each value, set {key}. "
                    "killgate then makes a separate estimate for each value.",
                    key=_strata_key(strata),
                ),
                tr("If this column is filled in during the audit, remove the slice."),
                tr(
                    "If the samples were not chosen at random, no estimate can be made. Do a new "
                    "audit."
                ),
            ]
            weighted = None if is_twofold else _with_strata(samples, strata)
            yield UnevenShares(fault(summary, [], fix), weighted)
            return


def _with_strata(samples: Samples, strata: list[str]) -> Tree:
    """The metrics as they would be if `labels.strata` named these slices."""
    counter = AuditCounter(samples, strata)
    slices = {
        name: counter.count(replace(counter.grouping, within=column))
        for name, column in samples.slices.items()
    }
    return weighted_metrics(counter.count(counter.grouping), slices)


def _faults_of_values_set_by_audit(counts: AuditCounts, strata: list[str]) -> Iterator[str]:
    """Yields a message about the first slice value that only inspected samples have.

    The inspector may have filled in that value during the audit. Each miss with that value would
    then count as just one miss, so the estimate would be too low.
    """
    everything, inspected = Counter[int](), Counter[int]()
    for group, size in counts.sizes.items():
        everything[group.slice_value] += size
        inspected[group.slice_value] += counts.labelled[group]
    wholes = _whole_shares(counts)
    for group in _in_order(counts):
        whole, size = wholes[group[1:]], everything[group.slice_value]
        is_mostly_unseen = group.verdict == "passed" and 2 * whole.some < whole.samples
        if is_mostly_unseen and inspected[group.slice_value] == size >= _MANY:
            summary = tr(
                "slices.{name}: All {size:,} samples in {value} have a label, though most "
                "accepted samples have none. So this value may have been written during the "
                "audit. The estimate of the misses would then be too low.",
                name=strata[-1],
                size=size,
                value=quoted(counts.slice_values[group.slice_value]),
            )
            fix = [
                tr("If this column is filled in during the audit, remove the slice."),
                tr(
                    "Only if the value is known before the audit, and all these samples were inspected, set {key}.",
                    key=_strata_key(strata),
                ),
            ]
            yield fault(summary, [], fix)
            return


def _strata_key(strata: Sequence[str]) -> str:
    return f"labels.strata: [{', '.join(strata)}]" if strata[1:] else f"labels.strata: {strata[0]}"
