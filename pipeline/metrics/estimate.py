"""The figures of a line on which only a share of each verdict was inspected.

Each inspected sample stands for 1/f samples, where f is the labelled share of its verdict.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..config.rules import Side
from ..tally.codes import BORDERLINE, OUTCOMES, REJECT, Outcome, outcome
from ..tally.model import Counts, Stratum
from . import statistics
from .block import figure_tree
from .measurement import ByName, Measurement, Plain, Series, rate, with_intervals, without_intervals

# For each kill rate, the verdicts that make a mistake.
_WRONG: dict[str, Outcome] = {"miss_kill_rate": "passed", "overkill_rate": "rejected"}


@dataclass(frozen=True)
class Part:
    """One side of an estimated rate: its weighted count, and the smallest share that was inspected.

    It is `audited` if it has the passed samples.
    """

    weight: float
    share: float
    audited: bool


@dataclass(frozen=True, kw_only=True)
class EstimatedRate(Measurement):
    """`k` and `n` are as found. `passed` is the number of samples that there are to audit."""

    wrong: Part
    right: Part
    passed: int

    @property
    def has_bound(self) -> bool:
        return True

    def bound(self, side: Side, confidence: float, more: int = 0) -> float:
        """The exact bound on the counts that were found, with its odds scaled by the two shares.

        With `more`: supposing an audit of that many passed samples, which finds the same rates.
        """
        audit = more / max(self.passed, 1)
        wrong_share, right_share = (
            max(part.share, min(audit, 1)) if part.audited else part.share
            for part in (self.wrong, self.right)
        )
        # An audit of more than there are takes a longer run.
        wrong, right = (
            self.wrong.weight * wrong_share * max(audit, 1),
            self.right.weight * right_share * max(audit, 1),
        )
        if side == "max":
            found = statistics.upper_bound(wrong, wrong + right, confidence)
        else:
            found = 1 - statistics.upper_bound(right, wrong + right, confidence)
        odds = found * right_share, (1 - found) * wrong_share
        return (10**6 if self.kind == "ppm" else 1) * (
            odds[0] / sum(odds) if sum(odds) else side == "max"
        )

    def interval(self) -> list[float] | None:
        return None if self.exact is None else [self.bound("min", 0.975), self.bound("max", 0.975)]


@dataclass(frozen=True, kw_only=True)
class _Estimated(Series):
    """`top` over `bottom` are weighted. `bounded` makes a kill rate's figure one that has a bound."""

    found: Series
    known: NDArray[np.bool_]
    bounded: Callable[[Measurement, int], EstimatedRate] | None = None

    def at(self, index: int) -> Measurement:
        assert self.bottom is not None
        figure, defined = self.found.at(index), self.known[index] and self.bottom[index]
        exact = Fraction(float(self.top[index] / self.bottom[index])) if defined else None
        figure = replace(figure, exact=exact, kind="share" if self.kind == "rate" else self.kind)
        return self.bounded(figure, index) if self.bounded else figure

    def values(self) -> list[Any]:
        return [
            value if known else None
            for value, known in zip(super().values(), self.known, strict=True)
        ]


@dataclass
class _Audit:
    """How many samples there are, and how many were labelled, by slice value, stratum and verdict."""

    slice_values: list[int]
    samples: Counter[tuple[int, int, Outcome]] = field(default_factory=Counter)
    labelled: Counter[tuple[int, int, Outcome]] = field(default_factory=Counter)

    @classmethod
    def of(cls, counts: Counts) -> "_Audit":
        assert counts.strata
        audit = cls(list(counts.slice_values))
        for cell in counts.strata.samples:
            audit.samples[_group(cell)] += cell.size
            audit.labelled[_group(cell)] += cell.size * (cell.label is not None)
        return audit

    def weight(self, cell: Stratum) -> float:
        return cell.size * self.samples[_group(cell)] / self.labelled[_group(cell)]

    def sizes(self, verdict: Outcome) -> NDArray[np.int64]:
        sizes = dict.fromkeys(self.slice_values, 0)
        for (slice_value, _, own), size in self.samples.items():
            sizes[slice_value] += size * (own == verdict)
        return np.array(list(sizes.values()))

    def shares(self, *verdicts: Outcome) -> NDArray[np.float64]:
        """For each slice value, the smallest labelled share of these verdicts."""
        shares = dict.fromkeys(self.slice_values, 1.0)
        for group, size in self.samples.items():
            if group[2] in verdicts:
                shares[group[0]] = min(shares[group[0]], self.labelled[group] / size)
        return np.array(list(shares.values()))


def _group(cell: Stratum) -> tuple[int, int, Outcome]:
    return cell.slice_value, cell.stratum, outcome(cell.prediction)


def estimated_tree(counts: Counts) -> dict[str, Any]:
    """Counts stay as they were found. Of the rates, only the kill rates and review_rate have intervals."""
    audit, size = _Audit.of(counts), len(counts.slice_values)
    passed = audit.sizes("passed")
    known = audit.shares(*OUTCOMES) > 0
    known_for = {"defect_precision": audit.shares("rejected") > 0}
    shares = {
        key: (audit.shares(own), audit.shares(*set(OUTCOMES) - {own}))
        for key, own in _WRONG.items()
    }

    def series(key: str, found: Series, weighted: Series, is_kill: bool) -> Series:
        if found.bottom is None or weighted.bottom is None or found.n is None:
            return found
        top, bottom = weighted.top, weighted.bottom

        def bounded(figure: Measurement, at: int) -> EstimatedRate:
            wrong = Part(float(top[at]), float(shares[key][0][at]), _WRONG[key] == "passed")
            right = Part(
                max(float(bottom[at] - top[at]), 0), float(shares[key][1][at]), not wrong.audited
            )
            return EstimatedRate(
                "rate",
                figure.exact,
                figure.k,
                figure.n,
                wrong=wrong,
                right=right,
                passed=int(passed[at]),
            )

        own = known_for.get(key, known)
        return _Estimated(
            found.kind,
            top,
            bottom,
            found.n,
            found=found,
            known=own,
            bounded=bounded if is_kill else None,
        )

    def intervals(kill: Any) -> Plain:
        return Plain(lambda: [kill.at(index).interval() for index in range(size)])

    def merged(found: dict[str, Any], weighted: dict[str, Any]) -> dict[str, Any]:
        # The kill rates of one class against the rest, which has no intervals, are not the factory's.
        tree, has_kills = (
            type(found)(found),
            "intervals" in found and not isinstance(found, ByName),
        )
        for key, node in found.items():
            if isinstance(node, Series):
                tree[key] = series(key, node, weighted[key], key in _WRONG and has_kills)
            elif isinstance(node, dict) and not (key == "intervals" and has_kills):
                tree[key] = merged(node, weighted[key])
        for key in _WRONG.keys() & found.keys() if has_kills else ():
            tree["intervals"][key] = intervals(tree[key])
        return tree

    tree = merged(
        without_intervals(figure_tree(counts), size), figure_tree(_weighted(counts, audit))
    )
    # The verdicts of all the samples are known, so this one is no estimate.
    exact = with_intervals(
        {"review_rate": rate(audit.sizes("reviewed"), sum(map(audit.sizes, OUTCOMES), 0 * passed))}
    )
    return tree | exact | {"intervals": tree["intervals"] | exact["intervals"]}


def _weighted(counts: Counts, audit: _Audit) -> Counts:
    assert counts.strata
    samples, carried, pooled = counts.strata
    judged = [cell for cell in samples if cell.label not in {None, BORDERLINE}]
    cells: list[Any] = [(c.slice_value, c.label, c.prediction, audit.weight(c)) for c in judged]

    def escapes(found: list[Stratum] | None, places: Callable[[Any], int]) -> list[Any] | None:
        if found is None:
            return None
        weights = [(cell, audit.weight(cell)) for cell in found]
        return [
            (c.slice_value, places(c.label), w, w * (outcome(c.prediction) == "passed"))
            for c, w in weights
        ]

    place = counts.axes.classes.place
    return replace(
        counts,
        cells=cells,
        carried=escapes(carried, place.__getitem__),
        pooled=escapes(pooled, int),
    )


def estimate(counts: Counts) -> dict[str, Any]:
    """What was inspected for each verdict, and what that means for the whole run."""
    assert counts.strata
    audit = _Audit.of(counts)
    labelled = [cell for cell in counts.strata.samples if cell.label is not None]
    defects = [cell for cell in labelled if cell.label is not None and cell.label < REJECT]

    def size(cells: list[Stratum], verdict: Outcome) -> int:
        return sum(cell.size for cell in cells if outcome(cell.prediction) == verdict)

    inspected = {
        verdict: {
            "samples": Measurement.count(size(counts.strata.samples, verdict)),
            "labelled": Measurement.count(size(labelled, verdict)),
            "defective": Measurement.count(size(defects, verdict), size(labelled, verdict)),
        }
        for verdict in OUTCOMES
    }
    passed, share = int(audit.sizes("passed")[0]), float(audit.shares("passed")[0])
    missed = sum(audit.weight(cell) for cell in defects if outcome(cell.prediction) == "passed")
    judged = sum(audit.weight(cell) for cell in labelled if cell.label != BORDERLINE)
    defect_rate = (
        Fraction(sum(map(audit.weight, defects)) / judged) if audit.shares(*OUTCOMES)[0] else None
    )
    outgoing = EstimatedRate(
        "ppm",
        Fraction(10**6 * missed / passed) if passed and share else None,
        size(defects, "passed"),
        size(labelled, "passed"),
        wrong=Part(missed, share, audited=True),
        right=Part(max(passed - missed, 0), share, audited=True),
        passed=passed,
    )
    return inspected | {
        "missed": Measurement("amount", Fraction(missed) if share else None),
        "defect_rate": Measurement("share", defect_rate),
        "outgoing_ppm": outgoing,
        "intervals": {"outgoing_ppm": outgoing.interval()},
    }
