"""The tally: all that leaves the engine. It doesn't grow with the rows."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from .box_model import Box, BoxCounts, HeatMap
from .classes import Axes
from .ranking import Ranking

# The gravest first. A sample may be of several. `escaped` is a miss in a unit that was passed.
KINDS = (
    *("newly_missed", "escaped", "missed", "missed_box"),
    *("overkilled", "mistyped", "mistyped_box", "false_alarm"),
)


class MatrixCell(NamedTuple):
    """`label` and `prediction` are codes."""

    slice_value: int
    label: int
    prediction: int
    size: int


class Escapes(NamedTuple):
    """The samples or units that carry the defect or the group at `place`, and those it was missed in."""

    slice_value: int
    place: int
    carriers: int
    missed: int


@dataclass(frozen=True)
class Counts:
    """One model's counts, by slice value: a slice's values, or "" for the whole run.

    A roll-up adds `carried` for the defects and `pooled` for the groups.
    """

    axes: Axes
    slice_values: dict[int, str]
    cells: list[MatrixCell]
    carried: list[Escapes] | None = None
    pooled: list[Escapes] | None = None
    lucky: dict[int, int] | None = None
    rankings: dict[int, Ranking] | None = None


class CurvePoint(NamedTuple):
    """What a plain threshold would give."""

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
    """In the model's own scale, by rising score. Samples with no score are in no bin."""

    curve: list[CurvePoint]
    bins: list[ScoreBin]
    good: int
    defective: int


class Traits(NamedTuple):
    """What mistakes can be filtered by.

    `kinds` are of `KINDS`, in its order. `cells` are (samples, units or boxes; row; column) in those
    matrices, the sample's own first. `slices` are (name, value).
    """

    kinds: tuple[str, ...]
    cells: tuple[tuple[str, int, int], ...]
    slices: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Mistake:
    """`missed_boxes` are the classes of the labelled boxes that weren't found."""

    id: str
    label: str
    score: float | None
    traits: Traits
    unit: str | None
    unit_outcome: str | None
    missed_boxes: list[str]
    boxes: list[Box] = field(default_factory=list)
    heat_map: HeatMap | None = None

    @property
    def kind(self) -> str:
        return self.traits.kinds[0]


@dataclass(frozen=True)
class Mistakes:
    """`file` has a CSV row under `header` for each. `shown` are some, a fair choice wherever it is cut.

    Each of `breakdowns` counts all the mistakes: by their kinds, and by some of their other traits.
    """

    header: list[str]
    file: Path | None = None
    shown: list[Mistake] = field(default_factory=list)
    breakdowns: list[Counter[Traits]] = field(default_factory=lambda: [Counter()])
    box_file: Path | None = None

    @cached_property
    def count(self) -> int:
        return self.breakdowns[0].total()

    @cached_property
    def totals(self) -> dict[str, int]:
        """Of each kind that occurs."""
        groups = self.breakdowns[0].items()
        sums = {kind: sum(n for traits, n in groups if kind in traits.kinds) for kind in KINDS}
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


def empty_audit(rows: int) -> dict[str, Any]:
    """The audit of two inputs with these rows, in which nothing was let through."""
    counts = ("missing_labels", "missing_predictions", "borderline", "at_threshold")
    maps = ("left_out_by_where", "multiline_records", "merged_spellings", "renamed_to_good")
    audit = {"labels": rows, "predictions": rows, **dict.fromkeys(counts, 0)}
    from_the_config = (
        "slices_from",
        "unused_columns",
        "assumptions",
        "overrides",
        "before_overrides",
    )
    return audit | {key: {} for key in (*maps, *from_the_config)}
