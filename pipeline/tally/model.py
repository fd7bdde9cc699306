"""The tally: all that leaves the engine. It doesn't grow with the rows."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from .classes import Axes

MistakeKind = Literal["missed", "overkilled", "mistyped", "missed_box"]
BoxRole = Literal["labels", "predictions"]


class Ranking(NamedTuple):
    """`losses` is twice the pairs of a defect and a good sample in the wrong order, plus ties."""

    losses: int
    precision_sum: float


@dataclass(frozen=True)
class Counts:
    """One model's counts, by member: a slice's values, or "" for the whole run.

    `cells` are (member, label, prediction, count). With a roll-up, `carried` and `pooled` are
    (member, defect or group, units that carry it, units in which it was missed).
    """

    axes: Axes
    cells: list[tuple[Any, ...]]
    carried: list[tuple[Any, ...]] | None = None
    pooled: list[tuple[Any, ...]] | None = None
    lucky: dict[str, int] | None = None
    rankings: dict[str, Ranking] | None = None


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


class Box(NamedTuple):
    """`relative` corners are shares of the image's size. `score` is None on a label."""

    role: BoxRole
    name: str
    corners: tuple[float, float, float, float]
    relative: bool
    score: float | None
    matched: bool


@dataclass(frozen=True)
class Mistake:
    """`row` and `column` are its cell in the matrix of samples."""

    id: str
    kind: MistakeKind
    row: int
    column: int
    label: str
    prediction: str
    score: float | None
    newly_missed: bool
    unit: str | None
    slices: dict[str, str]
    boxes: list[Box] = field(default_factory=list)


@dataclass(frozen=True)
class Mistakes:
    """`file` holds them all, as CSV rows under `header`. `shown` is a bounded choice, in order:
    new misses, misses, images with a missed box that are no other mistake, overkills, mistyped.
    """

    header: list[str]
    file: Path | None = None
    totals: dict[MistakeKind, int] = field(default_factory=dict)
    shown: list[Mistake] = field(default_factory=list)


class Pairs(NamedTuple):
    newly_missed: int
    misses_fixed: int
    newly_overkilled: int
    overkills_fixed: int


@dataclass(frozen=True)
class BoxCounts:
    """`cells` are (label, prediction, count), with None for the background."""

    axes: Axes
    cells: list[tuple[Any, ...]]
    lucky_catches: int
    defective_images: int


@dataclass(frozen=True)
class Tally:
    whole: Counts
    mistakes: Mistakes
    audit: dict[str, Any]
    slices: dict[str, Counts] = field(default_factory=dict)
    per_sample: Counts | None = None
    baseline: Counts | None = None
    pairs: Pairs | None = None
    scores: Scores | None = None
    boxes: BoxCounts | None = None
