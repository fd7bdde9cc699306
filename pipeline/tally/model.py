"""The tally: all that leaves the engine. It doesn't grow with the rows."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from .box_model import BoxCounts, BoxRole, DrawnBox, HeatMap
from .classes import Axes
from .ranking import Ranking

# The gravest come first. A mistake may be of several kinds. `escaped` is a miss in an accepted unit.
KINDS = (
    *("newly_missed", "escaped", "missed", "missed_box"),
    *("overkilled", "mistyped", "unit_mistyped", "mistyped_box", "false_alarm"),
)
MISSES = KINDS[: KINDS.index("overkilled")]


class MatrixCell(NamedTuple):
    """`label` and `prediction` are codes."""

    slice_value: int
    label: int
    prediction: int
    size: int


class DefectCount(NamedTuple):
    """Of the samples or units that have a defect, `size` is the number and `missed` those it was missed in.

    `place` is the defect's index among the run's defects, or a group's index among the groups.
    """

    slice_value: int
    place: int
    size: int
    missed: int


@dataclass(frozen=True)
class Counts:
    """One model's counts for each value of a slice. The whole run has the one value "".

    If rows were rolled up, a sample may have several defects, which the `cells` can't show. Then
    `by_defect` and `by_group` count those. `lucky` counts the defective units that were rejected or reviewed only
    for a good sample.
    """

    axes: Axes
    slice_values: dict[int, str]
    cells: list[MatrixCell]
    by_defect: list[DefectCount] | None = None
    by_group: list[DefectCount] | None = None
    lucky: dict[int, int] | None = None
    rankings: dict[int, Ranking] | None = None


class CurvePoint(NamedTuple):
    """The mistakes that the model would make at this one threshold."""

    threshold: float
    overkilled: int
    missed: int


class ScoreBin(NamedTuple):
    start: float
    end: float
    good: int
    defective: int


@dataclass(frozen=True)
class Scores:
    """The scores are in the model's own scale, from low to high. A sample with no score is in no bin."""

    curve: list[CurvePoint]
    bins: list[ScoreBin]
    good: int
    defective: int


class MistakeTags(NamedTuple):
    """The facts about a mistake by which a reader can filter the list of mistakes.

    `kinds` are some of `KINDS`, in that order. `cells` are its places in the confusion matrices, such
    as ("samples", row, column), and that one is the first. `slices` are pairs such as ("line", "L1").
    """

    kinds: tuple[str, ...]
    cells: tuple[tuple[str, int, int], ...]
    slices: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Mistake:
    """`missed_boxes` are the classes of the labelled boxes that weren't found.

    The fields from `boxes` on are only filled in for a picture. `too_small` are the roles that had a
    box or a region under their minimum size on this image.
    """

    id: str
    label: str
    score: float | None
    tags: MistakeTags
    unit: str | None
    unit_outcome: str | None
    missed_boxes: list[str]
    boxes: list[DrawnBox] = field(default_factory=list)
    heat_map: HeatMap | None = None
    too_small: list[BoxRole] = field(default_factory=list)

    @property
    def kind(self) -> str:
        return self.tags.kinds[0]


@dataclass(frozen=True)
class Mistakes:
    """`file` has a CSV row for each mistake, and `header` names its columns.

    `shown` are the mistakes that the reports can list. They are in such an order that the first few
    already show each kind. Each of `breakdowns` counts all the mistakes, by some of their tags.

    If those are not all the mistakes, `reserve` has a few more for each slice value that has none or
    few. The report takes from it for the values that its tables list.
    """

    header: list[str]
    file: Path | None = None
    shown: list[Mistake] = field(default_factory=list)
    breakdowns: list[Counter[MistakeTags]] = field(default_factory=lambda: [Counter()])
    box_file: Path | None = None
    reserve: list[Mistake] = field(default_factory=list)

    @cached_property
    def count(self) -> int:
        return self.breakdowns[0].total()

    @cached_property
    def totals(self) -> dict[str, int]:
        """The number of mistakes of each kind that occurs."""
        groups = self.breakdowns[0].items()
        sums = {kind: sum(n for tags, n in groups if kind in tags.kinds) for kind in KINDS}
        return {kind: total for kind, total in sums.items() if total}


@dataclass(frozen=True)
class Tally:
    """`scores_by` are the scores of each value of the slice that the threshold goes by.

    `by_analysis` has what each analysis counted for itself.
    """

    whole: Counts
    mistakes: Mistakes
    audit: dict[str, Any]
    labels_digest: str | None = None
    slices: dict[str, Counts] = field(default_factory=dict)
    scores: Scores | None = None
    scores_by: dict[str, Scores] = field(default_factory=dict)
    boxes: BoxCounts | None = None
    by_analysis: dict[object, Any] = field(default_factory=dict)
