"""A typed view of the detection curve's results."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple, Self

from ...metrics.measurement import Measurement
from ...metrics.record import Records, size
from ...results.blocks import Metrics
from ...results.run_results import RunResults

FEWEST_DEFECTS = 30
NoCurve = Literal[
    "no_sizes", "all_found", "all_missed", "one_size", "separated", "too_few", "not_rising"
]
FITTED_SIZES = ("a50", "a90", "a90_95")
SEEN_SIZES = ("largest_missed", "smallest_found")
# No gate may rest on any of these, so none says which side is better.
RECORDS: Records = {
    "detection": {
        **{key: size("nothing") for key in ("defects", "over_a90_95", "missed_over_a90_95")},
        **{key: replace(size("nothing"), kind="amount") for key in (*FITTED_SIZES, *SEEN_SIZES)},
    }
}


class SizeBin(NamedTuple):
    """The defects from the size `start` up to `end`. The last bin has no end. `size` is their median."""

    start: float
    end: float | None
    size: float
    found: Measurement
    interval: Sequence[float]


class DetectionResults(Metrics):
    @classmethod
    def of(cls, run: RunResults) -> Self:
        return cls(run.tree["detection"])

    @property
    def column(self) -> str | None:
        """The column of sizes. It is None if the sizes are the lengths of boxes or regions."""
        column: str | None = self.tree["column"]
        return column

    @property
    def unit(self) -> str:
        """mm or px. It is empty for a column, whose unit killgate doesn't know."""
        return str(self.tree["unit"] or "")

    @property
    def no_curve(self) -> NoCurve | None:
        reason: NoCurve | None = self.tree["no_curve"]
        return reason

    @property
    def size_range(self) -> tuple[float, float]:
        smallest, largest = self.tree["size_range"]
        return smallest, largest

    @property
    def bins(self) -> list[SizeBin]:
        return [
            SizeBin(
                each["from"],
                each["to"],
                each["size"],
                Measurement.rate(each["found"], each["defects"]),
                each["interval"],
            )
            for each in self.tree["bins"]
        ]

    def fitted_share(self, defect_size: float) -> float | None:
        """The share of the defects of this size that the curve says are found."""
        if not (curve := self.tree["curve"]):
            return None
        # This is the logistic function, in a form that a steep curve can't overflow.
        return (
            1 + math.tanh((curve["intercept"] + curve["slope"] * math.log(defect_size)) / 2)
        ) / 2
