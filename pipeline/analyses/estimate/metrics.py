"""The metrics of a line on which only a share of each verdict was inspected.

Each inspected sample stands for 1/f samples, where f is the labelled share of its verdict.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...config.rules import LimitSide
from ...metrics import statistics
from ...metrics.block import blocks, metric_tree
from ...metrics.measurement import ByName, Measurement, Needed, Tree
from ...metrics.series import Plain, Series, rate, with_intervals, without_intervals
from ...tally.codes import BORDERLINE, OUTCOMES, REJECT, Disposition, outcome
from ...tally.model import Counts
from .counts import AuditCell, AuditCounts

# For each kill rate, the verdicts that make a mistake.
_WRONG: dict[str, Disposition] = {"miss_kill_rate": "passed", "overkill_rate": "rejected"}


@dataclass(frozen=True)
class RateSide:
    """One side of an estimated rate: its weighted count, and the smallest share that was inspected.

    It is `audited` if it has the accepted samples.
    """

    weight: float
    share: float
    audited: bool


@dataclass(frozen=True, kw_only=True)
class EstimatedRate(Measurement):
    """`k` and `n` are as found. `passed` is the number of samples that there are to audit."""

    is_estimate: bool = True
    wrong: RateSide
    right: RateSide
    passed: int

    @property
    def has_bound(self) -> bool:
        return True

    def bound(self, side: LimitSide, confidence: float, more: int = 0) -> float:
        """The exact bound on the counts that were found, with its odds scaled by the two shares.

        With `more`: supposing an audit of that many accepted samples, which finds the same rates.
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

    def needed(self, side: LimitSide, confidence: float, is_met: Callable[[float], bool]) -> Needed:
        """A larger audit of this run, unless a longer run needs under half as many inspections.

        A larger audit helps little if the run has few defects in all.
        """
        in_this_run = super().needed(side, confidence, is_met).more_needed
        audited = self.passed * (self.wrong if self.wrong.audited else self.right).share

        def is_enough(tenths: int) -> bool:
            wrong, right = (
                replace(s, weight=s.weight * tenths / 10) for s in (self.wrong, self.right)
            )
            return is_met(replace(self, wrong=wrong, right=right).bound(side, confidence))

        if not audited or not (tenths := statistics.least(is_enough)):
            return Needed(to_audit=in_this_run)
        in_a_longer_run = math.ceil(round(audited * tenths / 10, 6))
        if in_this_run and in_this_run <= min(self.passed, 2 * in_a_longer_run):
            return Needed(to_audit=in_this_run)
        return Needed(to_audit=in_a_longer_run, longer_run=tenths / 10)

    def interval(self) -> list[float] | None:
        if self.exact is None:
            return None
        return [self.bound(side, statistics.TWO_SIDED_95) for side in ("min", "max")]


@dataclass(frozen=True, kw_only=True)
class _Estimated(Series):
    """`top` over `bottom` are weighted. `bounded` makes a kill rate into a measurement that has a bound."""

    found: Series
    known: NDArray[np.bool_]
    bounded: Callable[[Measurement, int], EstimatedRate] | None = None

    def at(self, index: int) -> Measurement:
        assert self.bottom is not None
        measured, defined = self.found.at(index), self.known[index] and self.bottom[index]
        exact = Fraction(float(self.top[index] / self.bottom[index])) if defined else None
        measured = replace(
            measured,
            exact=exact,
            is_estimate=True,
            kind="share" if self.kind == "rate" else self.kind,
        )
        return self.bounded(measured, index) if self.bounded else measured

    def values(self) -> list[Any]:
        return [
            value if known else None
            for value, known in zip(super().values(), self.known, strict=True)
        ]


def estimated_blocks(counts: Counts) -> dict[str, Tree]:
    assert isinstance(counts, AuditCounts)
    return dict(blocks(counts, _estimated_tree(counts)))


def _estimated_tree(counts: AuditCounts) -> dict[str, Any]:
    """Counts stay as they were found. Of the estimates, only the kill rates have intervals."""
    size = len(counts.slice_values)
    passed = counts.with_verdict("passed")
    known = counts.smallest_shares(*OUTCOMES) > 0
    known_for = {"defect_precision": counts.smallest_shares("rejected") > 0}
    shares = {
        key: (counts.smallest_shares(own), counts.smallest_shares(*set(OUTCOMES) - {own}))
        for key, own in _WRONG.items()
    }

    def series(key: str, found: Series, weighted: Series, is_kill: bool) -> Series:
        if found.bottom is None or weighted.bottom is None or found.n is None:
            return found
        top, bottom = weighted.top, weighted.bottom

        def bounded(measured: Measurement, at: int) -> EstimatedRate:
            wrong = RateSide(float(top[at]), float(shares[key][0][at]), _WRONG[key] == "passed")
            right = RateSide(
                max(float(bottom[at] - top[at]), 0), float(shares[key][1][at]), not wrong.audited
            )
            return EstimatedRate(
                "rate",
                measured.exact,
                measured.k,
                measured.n,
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

    tree = merged(without_intervals(metric_tree(counts), size), metric_tree(_weighted(counts)))
    # The verdicts of all the samples are known, so these are no estimates.
    everything = sum(map(counts.with_verdict, OUTCOMES), 0 * passed)
    exact = with_intervals(
        {
            "review_rate": rate(counts.with_verdict("reviewed"), everything),
            "reject_rate": rate(counts.with_verdict("rejected"), everything),
        }
    )
    return tree | exact | {"intervals": tree["intervals"] | exact["intervals"]}


def _weighted(counts: AuditCounts) -> Counts:
    judged = [cell for cell in counts.all_cells if cell.label not in {None, BORDERLINE}]
    cells: list[Any] = [(c.slice_value, c.label, c.prediction, counts.weight(c)) for c in judged]

    def escapes(found: list[AuditCell] | None, places: Callable[[Any], int]) -> list[Any] | None:
        if found is None:
            return None
        weights = [(cell, counts.weight(cell)) for cell in found]
        return [
            (c.slice_value, places(c.label), w, w * (outcome(c.prediction) == "passed"))
            for c, w in weights
        ]

    place = counts.axes.classes.place
    return replace(
        counts,
        cells=cells,
        by_defect=escapes(counts.defect_cells, place.__getitem__),
        by_group=escapes(counts.group_cells, int),
    )


def weighted_metrics(whole: AuditCounts, slices: Mapping[str, AuditCounts]) -> dict[str, Any]:
    """The metrics of a run that was counted again as an audit."""
    by_slice = {name: estimated_blocks(counts) for name, counts in slices.items()}
    return {**estimated_blocks(whole)[""], "estimate": estimate(whole), "slices": by_slice}


def estimate(counts: Counts) -> dict[str, Any]:
    """What was inspected for each verdict, and what that means for the whole run."""
    assert isinstance(counts, AuditCounts)
    labelled = [cell for cell in counts.all_cells if cell.label is not None]
    defects = [cell for cell in labelled if cell.label is not None and cell.label < REJECT]

    def size(cells: list[AuditCell], verdict: Disposition) -> int:
        return sum(cell.size for cell in cells if outcome(cell.prediction) == verdict)

    inspected = {
        verdict: {
            "samples": Measurement.count(size(counts.all_cells, verdict)),
            "labelled": Measurement.count(size(labelled, verdict)),
            "defective": Measurement.count(size(defects, verdict), size(labelled, verdict)),
        }
        for verdict in OUTCOMES
    }
    passed, share = (
        int(counts.with_verdict("passed")[0]),
        float(counts.smallest_shares("passed")[0]),
    )
    missed = sum(counts.weight(cell) for cell in defects if outcome(cell.prediction) == "passed")
    judged = sum(counts.weight(cell) for cell in labelled if cell.label != BORDERLINE)
    defect_rate = (
        Fraction(sum(map(counts.weight, defects)) / judged)
        if counts.smallest_shares(*OUTCOMES)[0]
        else None
    )
    outgoing = EstimatedRate(
        "ppm",
        Fraction(10**6 * missed / passed) if passed and share else None,
        size(defects, "passed"),
        size(labelled, "passed"),
        wrong=RateSide(missed, share, audited=True),
        right=RateSide(max(passed - missed, 0), share, audited=True),
        passed=passed,
    )
    return inspected | {
        "missed": Measurement("amount", Fraction(missed) if share else None, is_estimate=True),
        "defect_rate": Measurement("share", defect_rate, is_estimate=True),
        "outgoing_ppm": outgoing,
        "intervals": {"outgoing_ppm": outgoing.interval()},
    }
