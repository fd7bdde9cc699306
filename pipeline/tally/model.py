"""The tally: all that leaves the engine. It doesn't grow with the rows."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from .box_model import Box, BoxCounts, HeatMap
from .classes import Axes
from .codes import Outcome
from .ranking import Ints, Ranking

MistakeKind = Literal["missed", "overkilled", "mistyped", "missed_box"]


class Cell(NamedTuple):
    """`label` and `prediction` are codes."""

    member: int
    label: int
    prediction: int
    size: int


class Escapes(NamedTuple):
    """The samples or units that carry the defect or the group at `place`, and those it was missed in."""

    member: int
    place: int
    carriers: int
    missed: int


class Stratum(NamedTuple):
    """A cell of an estimate's samples. `label` is None for those that nobody inspected."""

    member: int
    stratum: int
    label: int | None
    prediction: int
    size: int


@dataclass(frozen=True)
class Counts:
    """One model's counts, by member: a slice's values, or "" for the whole run.

    A roll-up adds `carried` for the defects and `pooled` for the groups, and an estimate `strata`.
    """

    axes: Axes
    members: dict[int, str]
    cells: list[Cell]
    carried: list[Escapes] | None = None
    pooled: list[Escapes] | None = None
    lucky: dict[int, int] | None = None
    rankings: dict[int, Ranking] | None = None
    strata: list[Stratum] | None = None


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
    heat_map: HeatMap | None = None


@dataclass(frozen=True)
class Mistakes:
    """`file` holds them all, as CSV rows under `header`. `shown` is a bounded choice, in order:
    new misses, misses, images with a missed box that are no other mistake, overkills, mistyped.
    """

    header: list[str]
    file: Path | None = None
    totals: dict[MistakeKind, int] = field(default_factory=dict)
    shown: list[Mistake] = field(default_factory=list)
    box_file: Path | None = None


class Pairs(NamedTuple):
    newly_missed: int
    misses_fixed: int
    newly_overkilled: int
    overkills_fixed: int


@dataclass(frozen=True)
class Trials:
    """A study. `outcomes` are places in `OUTCOMES`, by part, appraiser and trial."""

    parts: list[str]
    labels: Ints
    trials: list[str]
    outcomes: Ints
    by_appraiser: Counts


@dataclass(frozen=True)
class LabelFacts:
    """What the rules of evidence ask of the labels.

    `rows` counts them by class, `named` are the classes that the config or the files declare, and
    `has_good_rows` is of the whole file, before `where`.
    """

    rows: Counter[str]
    named: list[str]
    has_good_rows: bool
    labelled: Counter[Outcome]
    unlabelled: Counter[Outcome]


@dataclass(frozen=True)
class Tally:
    """`scores_by` are the scores of each value of the slice that the threshold goes by."""

    whole: Counts
    mistakes: Mistakes
    audit: dict[str, Any]
    labels: LabelFacts | None = None
    labels_digest: str | None = None
    slices: dict[str, Counts] = field(default_factory=dict)
    per_sample: Counts | None = None
    baseline: Counts | None = None
    pairs: Pairs | None = None
    scores: Scores | None = None
    scores_by: dict[str, Scores] = field(default_factory=dict)
    boxes: BoxCounts | None = None
    study: Trials | None = None


def empty_audit(rows: int) -> dict[str, Any]:
    """The audit of two inputs with these rows, in which nothing was let through."""
    counts = ("missing_labels", "missing_predictions", "borderline", "at_threshold")
    maps = ("left_out_by_where", "multiline_records", "merged_spellings", "renamed_to_good")
    audit = {"labels": rows, "predictions": rows, **dict.fromkeys(counts, 0)}
    return audit | {key: {} for key in (*maps, "overrides", "before_overrides")}
