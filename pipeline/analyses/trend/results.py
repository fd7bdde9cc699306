"""A control chart, and its way to and from the results."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from statistics import median
from typing import Any, NamedTuple, Self

from ...metrics.measurement import Measurement, Tree
from ...results.run_results import RunResults
from .records import CENTRES

FEWEST_PERIODS = 6
# After a lasting change, every period is outside. Only the latest ones are looked into.
MOST_EXPLAINED = 20


class Point(NamedTuple):
    """One period, in which `k` of `n` samples were rejected, missed and so on.

    `low` and `high` are its control limits, where it has them. Like its `value`, they are shares,
    or ppm on the chart of `outgoing_ppm`.
    """

    period: str
    k: int
    n: int
    value: float
    low: float | None
    high: float | None
    is_outside: bool


class Move(NamedTuple):
    """In a period that is outside, this value had `k` of the samples, where `usual` were expected.

    It is a value of the `slice`. If that is None, it is a defect class.
    """

    period: str
    slice: str | None
    value: str
    k: int
    usual: float


@dataclass(frozen=True)
class Chart:
    """A period with nothing to count has no point. That may also be the slice's `last_period`.

    The `centre` and `sigma` come from the first points, whose number is `reference_periods`.
    Without a `sigma` there are no limits. A period of the usual size is likely to be outside if
    its true rate rises to `detectable`. `without_time` has k and n for the samples in no period.
    """

    rate: str
    points: Sequence[Point]
    last_period: str | None
    reference_periods: int
    centre: Fraction | None
    without_time: tuple[int, int]
    sigma: float | None = None
    detectable: float | None = None
    moves: Sequence[Move] = ()

    @property
    def scale(self) -> int:
        """The value of a period in which `k` is all of `n`."""
        return scale_of(self.rate)

    @property
    def usual_size(self) -> float:
        return median(point.n for point in self.points)

    @property
    def outside(self) -> list[Point]:
        return [point for point in self.points if point.is_outside]

    @property
    def last_point(self) -> Point | None:
        """None if the last period has nothing to count."""
        return next((point for point in self.points[-1:] if point.period == self.last_period), None)

    @property
    def latest_points(self) -> Sequence[Point]:
        """The points that `latest` judges. A period that has just begun mustn't hide the one before."""
        if self.sigma is None or not self.last_point:
            return []
        return self.points[-2:] if 2 * self.last_point.n < self.usual_size else self.points[-1:]

    def tree(self) -> dict[str, Any]:
        unknown, has_limits = Measurement("count", None), self.sigma is not None
        latest = any(point.is_outside for point in self.latest_points)
        return {
            "centre": Measurement(CENTRES[self.rate].kind, self.centre),
            "sigma": Measurement.amount(self.sigma),
            "outside": [point.period for point in self.outside] if has_limits else None,
            "signals": Measurement.count(len(self.outside)) if has_limits else unknown,
            "latest": Measurement.count(int(latest)) if self.latest_points else unknown,
            "last_period": self.last_period,
            "reference_periods": self.reference_periods,
            "detectable": self.detectable,
            "without_time": list(self.without_time),
            "periods": [point._asdict() for point in self.points],
            "moved": [move._asdict() for move in self.moves],
        }

    @classmethod
    def of(cls, run: RunResults, slice_name: str, rate: str) -> Self:
        """The reverse of `tree`."""
        tree: Tree = run.tree["trend"][slice_name][rate]
        return cls(
            rate=rate,
            points=[Point(**each) for each in tree["periods"]],
            last_period=tree["last_period"],
            reference_periods=tree["reference_periods"],
            centre=tree["centre"].exact,
            without_time=tuple(tree["without_time"]),
            sigma=tree["sigma"].value,
            detectable=tree["detectable"],
            moves=[Move(**each) for each in tree["moved"]],
        )


def charts_of(run: RunResults) -> dict[str, list[Chart]]:
    """By the name of each slice of time."""
    trend = run.tree["trend"]
    return {name: [Chart.of(run, name, rate) for rate in trend[name]] for name in trend}


def scale_of(rate: str) -> int:
    return 10**6 if CENTRES[rate].kind == "ppm" else 1
