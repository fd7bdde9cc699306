"""Samples that were labelled in different shares bias the rates, unless weights make up for that."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ...common.errors import fault, quoted
from ...tally.codes import Outcome, outcome
from ...tally.estimate import with_strata, with_verdict_weights
from ...tally.model import Counts, Tally
from ...tally.rollup import Grouping
from ...tally.samples import Samples
from ..labels_cover.reviews import HOW_CHOSEN
from ..shares import Share, differ_over_twofold, differ_significantly

_MANY = 30
# By stratum and verdict, then by the slice's value.
_Sizes = dict[tuple[int, Outcome], Counter[int]]


class UnevenShares(NamedTuple):
    """Labelled shares that differ by more than chance.

    If they differ over twofold, `weighted` is None, and the run is refused with the `problem`.
    Otherwise it is refused only if a gate that passes would not pass on the `weighted` counts.
    """

    problem: str
    weighted: Tally | None = None


def uneven_shares(samples: Samples, tally: Tally) -> Iterator[UnevenShares]:
    labels = samples.join.config.labels
    if labels.missing == "ignore" and not labels.independent:
        yield from _between_verdicts(samples, tally)
    if labels.missing == "estimate":
        for name, counts in tally.slices.items():
            sizes, labelled = _sizes(counts)
            yield from _between_values(samples, tally, name, sizes, labelled)
            yield from map(
                UnevenShares, _values_of_the_audit(name, counts, sizes, labelled, labels.strata)
            )


def _between_verdicts(samples: Samples, tally: Tally) -> Iterator[UnevenShares]:
    census = samples.census
    labelled = census.by_outcome(labelled=True)
    everything = labelled + census.by_outcome(labelled=False)
    accepted = Share(labelled["passed"], everything["passed"])
    others = Share(labelled.total() - accepted.some, everything.total() - accepted.samples)
    is_twofold = differ_over_twofold(accepted, others)
    if not (is_twofold or samples.join.config.is_gated) or not differ_significantly(
        accepted, others
    ):
        return
    summary = (
        f"labels has missing: ignore, but the labels follow the verdict of the model. "
        f"Of the accepted samples, "
        f"{accepted} have a label. Of the others, {others} have one. The kill rates would be wrong."
    )
    problem = fault(summary, [], HOW_CHOSEN)
    if is_twofold:
        yield UnevenShares(problem)
        return

    def weighted(counts: Counts) -> Counts:
        return with_verdict_weights(
            counts, accepted.samples / accepted.some, others.samples / others.some
        )

    yield UnevenShares(
        problem,
        Tally(
            weighted(tally.whole),
            tally.mistakes,
            audit={},
            slices={name: weighted(counts) for name, counts in tally.slices.items()},
            per_sample=tally.per_sample and weighted(tally.per_sample),
        ),
    )


def _sizes(counts: Counts) -> tuple[_Sizes, _Sizes]:
    """The samples, and those of them that have a label."""
    assert counts.strata
    sizes: _Sizes = defaultdict(Counter)
    labelled: _Sizes = defaultdict(Counter)
    for cell in counts.strata.samples:
        group = cell.stratum, outcome(cell.prediction)
        sizes[group][cell.slice_value] += cell.size
        if cell.label is not None:
            labelled[group][cell.slice_value] += cell.size
    return sizes, labelled


def _between_values(
    samples: Samples, tally: Tally, name: str, sizes: _Sizes, labelled: _Sizes
) -> Iterator[UnevenShares]:
    """An estimate gives all the samples of a verdict one weight, so all must be audited alike."""
    config, values = samples.join.config, tally.slices[name].slice_values
    shares = []
    for group, by_value in sorted(sizes.items()):
        whole = Share(labelled[group].total(), by_value.total())
        for value, size in sorted(by_value.items()):
            own = Share(labelled[group][value], size)
            rest = Share(whole.some - own.some, whole.samples - size)
            shares.append((differ_over_twofold(own, rest), group[1], values[value], own, rest))
    # The large differences come first, since one of them settles the matter.
    for is_twofold, verdict, name_of_value, own, rest in sorted(shares, key=lambda s: not s[0]):
        if (is_twofold or config.is_gated) and differ_significantly(own, rest, len(values)):
            strata = [*config.labels.strata, name]
            summary = (
                f"slices.{name}: its values were audited in different shares. Of the "
                f"{'accepted' if verdict == 'passed' else verdict} samples, {own} have a label in "
                f"{quoted(name_of_value)}, and {rest} in the others."
            )
            fix = (
                f"if the audit of each value was random, set {_strata_key(strata)}. But if the "
                "inspector fills in this column, remove the slice, since strata would hide misses."
            )
            weighted = None if is_twofold else _with_strata(samples, tally, strata)
            yield UnevenShares(fault(summary, [], fix), weighted)
            return


def _strata_key(strata: Sequence[str]) -> str:
    return f"labels.strata: [{', '.join(strata)}]" if strata[1:] else f"labels.strata: {strata[0]}"


def _with_strata(samples: Samples, tally: Tally, strata: list[str]) -> Tally:
    """The tally as it would be if `labels.strata` named these slices."""

    def recounted(counts: Counts, name: str | None = None) -> Counts:
        grouping = Grouping(samples.judged, samples.key, samples.slices[name] if name else None)
        return with_strata(samples.engine, samples, counts, grouping, strata)

    slices = {name: recounted(counts, name) for name, counts in tally.slices.items()}
    return replace(tally, whole=recounted(tally.whole), slices=slices)


def _values_of_the_audit(
    name: str, counts: Counts, samples: _Sizes, labelled: _Sizes, strata: Sequence[str]
) -> Iterator[str]:
    """A value that only inspected samples have would count each audited miss as one."""
    everything, inspected = (sum(sizes.values(), Counter[int]()) for sizes in (samples, labelled))
    for group, sizes in sorted(samples.items()):
        if group[1] == "passed" and 2 * labelled[group].total() < sizes.total():
            for slice_value in sorted(sizes):
                if inspected[slice_value] == everything[slice_value] >= _MANY:
                    summary = (
                        f"slices.{name}: all {everything[slice_value]:,} samples in "
                        f"{quoted(counts.slice_values[slice_value])} "
                        "have a label, though most accepted samples have none."
                    )
                    fix = (
                        "if the inspector fills in this column, remove the slice. Only if the value "
                        "is known before the audit, and all these samples were inspected, set "
                        f"{_strata_key([*strata, name])}."
                    )
                    yield fault(summary, [], fix)
                    return
