"""A measurement is a metric's value with the counts behind it, so that a gate can judge it exactly."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple, Self

from ..config.rules import LimitSide
from .record import NumberKind

# Maps in the shape of `results.json`, with a `Measurement` in place of each metric's value.
Tree = Mapping[str, Any]


class Needed(NamedTuple):
    """What would settle an inconclusive gate.

    `more_needed` is a number of further samples. For an estimate, `to_audit` is the number of accepted
    samples to inspect in all. They are those of this run, or of a run `longer_run` times as long.
    """

    more_needed: int | None = None
    to_audit: int | None = None
    longer_run: float | None = None


@dataclass(frozen=True)
class Measurement:
    """For example, a miss-kill rate of 3 in 160 has `k` = 3 and `n` = 160.

    `exact` is None if the metric is not defined. `n` is the number of samples that it rests on, or
    None where that means nothing. A value that `is_estimate` was weighted, so it need not be `k / n`.

    For the change of a kill rate, `changed` has the samples that got worse and that got better.
    A `caveat` says why no gate may rest on this measurement. It is translated when shown.
    """

    kind: NumberKind
    exact: Fraction | None
    k: int | None = None
    n: int | None = None
    changed: tuple[int, int] | None = None
    caveat: str = ""
    is_estimate: bool = False

    @classmethod
    def count(cls, k: int, n: int | None = None) -> Self:
        return cls("count", Fraction(k), k, n)

    @classmethod
    def rate(cls, k: int, n: int) -> Self:
        return cls("rate", Fraction(k, n) if n else None, k, n)

    @classmethod
    def amount(cls, value: float | None) -> Self:
        return cls("amount", None if value is None else Fraction(value))

    @property
    def value(self) -> int | float | None:
        if self.exact is None:
            return None
        return int(self.exact) if self.kind == "count" else float(self.exact)

    @property
    def has_bound(self) -> bool:
        return self.kind == "rate" or self.changed is not None

    def bound(self, side: LimitSide, confidence: float, more: int = 0) -> float:
        """The one-sided confidence bound on the side of a limit.

        With `more`, it is the bound after so many further samples, none of which is a mistake.
        """
        # Imported here, so that `killgate gate` doesn't wait for SciPy.
        from . import statistics

        n, k = (self.n or 0) + more, self.k or 0
        if self.changed:
            worse, better = self.changed
            if side == "max":
                return statistics.paired_upper_bound(worse, better, n, confidence)
            return -statistics.paired_upper_bound(better, worse, n, confidence)
        if side == "max":
            return statistics.upper_bound(k, n, confidence)
        return 1 - statistics.upper_bound(n - more - k, n, confidence)

    def needed(self, side: LimitSide, confidence: float, is_met: Callable[[float], bool]) -> Needed:
        """What it takes until the bound `is_met`."""
        from . import statistics

        return Needed(statistics.least(lambda more: is_met(self.bound(side, confidence, more))))


class ByName(dict[str, Any]):
    """A part of a tree whose keys are the user's names, such as classes. A gate's "*" takes each."""


class LazyTree(Tree):
    """A tree that makes a measurement only when it is asked for one, since that takes time."""

    @abstractmethod
    def value(self, name: str) -> float | None:
        """The value of a metric, without the rest of its measurement."""
