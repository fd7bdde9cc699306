"""The baseline's own counts, and the samples on which the two models differ."""

from typing import NamedTuple

from ...tally.codes import is_missed, is_overkilled
from ...tally.counter import SampleCounter
from ...tally.model import Counts


class Pairs(NamedTuple):
    newly_missed: int
    misses_fixed: int
    newly_overkilled: int
    overkills_fixed: int


class BaselineCounts(NamedTuple):
    own: Counts
    pairs: Pairs


def count_baseline(counter: SampleCounter) -> BaselineCounts:
    changes = ", ".join(
        f"count_if({is_wrong(now)} AND NOT {is_wrong(before)})"
        for is_wrong in (is_missed, is_overkilled)
        for now, before in (("prediction", "baseline"), ("baseline", "prediction"))
    )
    rolled = counter.grouping.rolled("label", "prediction", "baseline")
    [pairs] = counter.samples.engine.rows(f"SELECT {changes} FROM {rolled} AS b")
    return BaselineCounts(counter.count(counter.grouping, "baseline"), Pairs(*pairs))
