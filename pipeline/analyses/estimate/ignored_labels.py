"""Under `missing: ignore`, the accepted and the other samples must be labelled in equal shares."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from ...common.errors import fault
from ...common.language import tr
from ...evidence.labels_cover.reviews import fixes_by_how_labels_were_chosen
from ...evidence.shares import Share, differ_over_twofold, differ_significantly
from ...results.analysis import UnevenShares
from ...tally.codes import outcome
from ...tally.counter import SampleCounter
from ...tally.model import Counts, DefectCount, Tally
from ...tally.rollup import Grouping
from ...tally.samples import Samples
from .counts import AuditCell, AuditCounts
from .metrics import estimated_blocks, weighted_metrics


def between_verdicts(samples: Samples, tally: Tally) -> Iterator[UnevenShares]:
    labelled = samples.census.by_outcome(labelled=True)
    everything = labelled + samples.census.by_outcome(labelled=False)
    accepted = Share(labelled["passed"], everything["passed"])
    others = Share(labelled.total() - accepted.some, everything.total() - accepted.samples)
    is_twofold = differ_over_twofold(accepted, others)
    matters = is_twofold or samples.join.config.is_gated
    if not (matters and differ_significantly(accepted, others)):
        return
    summary = tr(
        "The config has labels.missing: ignore, but the model's verdict seems to have decided "
        "which samples were labelled. Of the samples that the model accepted, {accepted} have a "
        "label. Of those that it did not accept, {others} have a label. So the kill rates would "
        "be wrong.",
        accepted=accepted,
        others=others,
    )
    problem = fault(summary, [], fixes_by_how_labels_were_chosen())
    if is_twofold:
        yield UnevenShares(problem)
        return

    def as_audit(counts: Counts) -> AuditCounts:
        return _with_weights(counts, accepted.samples / accepted.some, others.samples / others.some)

    slices = {name: as_audit(counts) for name, counts in tally.slices.items()}
    single = SampleCounter(samples).count(Grouping(samples.judged, samples.key))
    weighted = weighted_metrics(as_audit(tally.whole), slices)
    yield UnevenShares(problem, weighted | {"per_sample": estimated_blocks(as_audit(single))[""]})


def _with_weights(counts: Counts, accepted_weight: float, other_weight: float) -> AuditCounts:
    """Plain counts as an audit's. Each sample stands for so many samples with the same verdict."""
    cells: list[Any] = []
    # For each slice value, the code of some accepted sample and of some other sample.
    codes: dict[tuple[int, bool], int] = {}
    for slice_value, label, prediction, size in counts.cells:
        is_accepted = outcome(prediction) == "passed"
        unlabelled = size * ((accepted_weight if is_accepted else other_weight) - 1)
        cells.append((slice_value, 0, label, prediction, size))
        cells.append((slice_value, 0, None, prediction, unlabelled))
        codes[slice_value, is_accepted] = prediction

    def by_verdict(
        found: list[DefectCount] | None, labels: Sequence[int]
    ) -> list[AuditCell] | None:
        """A missed defect has the weight of an accepted sample."""
        if found is None:
            return None
        return [
            AuditCell(slice_value, 0, labels[place], codes[slice_value, is_missed], size)
            for slice_value, place, carriers, missed in found
            for is_missed, size in ((True, missed), (False, carriers - missed))
            if (slice_value, is_missed) in codes
        ]

    classes = counts.axes.classes
    return AuditCounts(
        **vars(replace(counts, rankings=None)),
        all_cells=[AuditCell(*cell) for cell in cells],
        defect_cells=by_verdict(counts.by_defect, list(classes.defects)),
        group_cells=by_verdict(counts.by_group, range(len(classes.groups))),
    )
