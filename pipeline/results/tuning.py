"""The threshold that a run chose for itself, and how it did on the tuning data."""

from dataclasses import dataclass

from ..config import Threshold

# One number, or a number for each value of the slice `by` or for each class.
StoredThreshold = float | dict[str, float]


@dataclass(frozen=True)
class Tuning:
    """The key `tuning` of results.json. The counts are of units, if the run has units."""

    threshold: StoredThreshold
    review_threshold: StoredThreshold | None
    by: str | None
    samples: int
    defective: int
    missed: int
    overkilled: int

    @property
    def thresholds(self) -> tuple[Threshold, Threshold | None]:
        """The threshold and the review threshold, as a config has them."""
        review = self.review_threshold
        return self._restored(self.threshold), None if review is None else self._restored(review)

    def _restored(self, stored: StoredThreshold) -> Threshold:
        if isinstance(stored, dict):
            return Threshold.model_construct(by=self.by, values=stored)
        return Threshold.plain(stored)


def as_stored(threshold: Threshold) -> StoredThreshold:
    return threshold.values if threshold.by else threshold.values[""]
