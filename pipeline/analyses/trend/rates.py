"""The rates that are charted, and which samples each of them counts."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from ...evidence.shares import Share
from ...tally.codes import REJECT, is_defect_label, is_good_label, outcome
from ...tally.samples import Samples


class Batch(NamedTuple):
    """Samples with the same codes, in one period and one value of another slice.

    `label` is None for those that nobody inspected.
    """

    period: int
    slice_value: int
    label: int | None
    prediction: int
    size: int

    @property
    def is_rejected(self) -> bool:
        return outcome(self.prediction) == "rejected"

    @property
    def is_accepted(self) -> bool:
        return outcome(self.prediction) == "passed"

    @property
    def is_good(self) -> bool:
        return is_good_label(self.label)

    @property
    def is_defective(self) -> bool:
        return is_defect_label(self.label)

    @property
    def defect(self) -> int | None:
        """The defect that the model named, or else the one in the label."""
        if self.prediction < REJECT:
            return self.prediction
        return self.label if self.is_defective else None


class ChartedRate(NamedTuple):
    """Of the samples that it is `out_of`, the share that it `counts`."""

    out_of: Callable[[Batch], bool]
    counts: Callable[[Batch], bool]

    def share(self, batches: Iterable[Batch]) -> Share:
        among = list(filter(self.out_of, batches))
        return Share(sum(b.size for b in among if self.counts(b)), sum(b.size for b in among))


_OF_ALL_PARTS = {"reject_rate": ChartedRate(lambda _: True, lambda b: b.is_rejected)}
_KILLS = {
    "overkill_rate": ChartedRate(lambda b: b.is_good, lambda b: b.is_rejected),
    "miss_kill_rate": ChartedRate(lambda b: b.is_defective, lambda b: b.is_accepted),
}
_AUDITED = {
    "outgoing_ppm": ChartedRate(
        lambda b: b.is_accepted and b.label is not None, lambda b: b.is_defective
    )
}


def charted_rates(samples: Samples) -> dict[str, ChartedRate]:
    config, appraisers = samples.join.config, samples.trial_columns.get("appraiser")
    # Good appraisers would hide a bad one in their pooled kill rates.
    if not config.has_labels or (appraisers and len(appraisers.slice_values.names) > 1):
        return _OF_ALL_PARTS
    # An estimate's kill rates are weighted, so they are no counts that a chart could judge.
    return _OF_ALL_PARTS | (_AUDITED if config.labels.missing == "estimate" else _KILLS)
