"""What killgate must know about a metric before it can gate it or show it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Flag, auto
from typing import Literal, TypeAlias

# A count is a whole number, and a rate is k of n. A share is any other number from 0 to 1, and a
# signed number lies from -1 to 1.
NumberKind = Literal["count", "rate", "share", "signed", "ppm", "amount"]
Better = Literal["lower", "higher", "neither"]
Denominator = Literal[
    "samples",
    "good",
    "defective",
    "accepted",
    "rejected",
    "predicted",
    "labelled_defects",
    "parts",
    "defective_parts",
    "nothing",
]
ANY_NAME = "*"


class Harm(Flag):
    """What a model can do wrong with a sample."""

    NONE = 0
    MISS = auto()
    OVERKILL = auto()
    WRONG_TYPE = auto()
    REVIEW = auto()
    KILLS = MISS | OVERKILL
    ANY = MISS | OVERKILL | WRONG_TYPE | REVIEW


class Shown(Flag):
    """The short lists that a metric is in. results.json and the table of all metrics have each one."""

    NOWHERE_ELSE = 0
    METRICS_FILE = auto()
    METRICS_FILE_IF_DEFINED = auto()
    TERMINAL = auto()
    SLICE_TABLE = auto()
    AGAINST_BASELINE = auto()


@dataclass(frozen=True)
class Metric:
    """The record of one metric. The first four fields have no default, so each must be decided.

    `out_of` is its denominator, and `harmed_by` has the mistakes that count against it.
    `numerator` names the count behind a rate, if the results have that count too.
    A metric that `needs_labels` is only an estimate where some samples have no label.
    """

    kind: NumberKind
    out_of: Denominator
    better: Better
    harmed_by: Harm
    shown: Shown = Shown.NOWHERE_ELSE
    numerator: str | None = None
    written_as: Literal["coefficient", "p_value"] | None = None
    needs_labels: bool = True

    @property
    def notation(self) -> str:
        """How the reports write its value."""
        return self.written_as or self.kind

    @property
    def counts_mistakes(self) -> bool:
        """Whether it is a number of mistakes, or that number over a denominator."""
        return self.better == "lower" and self.kind in {"count", "rate"}

    @property
    def counts_kills(self) -> bool:
        """Whether it is a number of missed defective samples, or of overkilled good samples."""
        is_of_one_kill = self.harmed_by in {Harm.MISS, Harm.OVERKILL}
        is_of_one_side = self.out_of in {"good", "defective"}
        return self.kind == "count" and self.counts_mistakes and is_of_one_kill and is_of_one_side


# Records in the shape of the results. `ANY_NAME` stands for the name of a class, a slice and so on.
Records: TypeAlias = Mapping[str, "Metric | Records"]


def size(out_of: Denominator = "samples", shown: Shown = Shown.NOWHERE_ELSE) -> Metric:
    """The record of a count that describes the test, and says nothing of the model."""
    return Metric("count", out_of, "neither", Harm.NONE, shown)


def find(records: Records, path: Iterable[str]) -> Metric | None:
    """The record at a path such as classes.crack.missed."""
    node: Metric | Records | None = records
    for key in path:
        if not isinstance(node, Mapping):
            return None
        node = node.get(key) or node.get(ANY_NAME)
    return node if isinstance(node, Metric) else None


def record_of(records: Records, path: Sequence[str]) -> Metric:
    """The record at a path. A metric with no record stops the run, since no rule would check it."""
    if record := find(records, path):
        return record
    raise LookupError(f"The metric {'.'.join(path)} has no record.")


def shown_in(records: Records, place: Shown) -> dict[str, Metric]:
    """The metrics at the top of `records` that are shown in this place, by name."""
    return {
        name: record
        for name, record in records.items()
        if isinstance(record, Metric) and record.shown & place
    }


def of_another_model(records: Records) -> Records:
    """The same records for a model that isn't on trial. The candidate's mistakes don't move them."""
    return {
        name: replace(node, harmed_by=Harm.NONE)
        if isinstance(node, Metric)
        else of_another_model(node)
        for name, node in records.items()
    }
