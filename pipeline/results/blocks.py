"""Typed views of the tree of metrics. They read a new run and a stored run alike."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from ..metrics.measurement import LazyTree, Measurement, Tree


class Kill(NamedTuple):
    """The names of a kill rate's count of mistakes, and of the samples that it is out of."""

    mistakes: str
    out_of: str


KILLS = {
    "miss_kill_rate": Kill("missed", "defective"),
    "overkill_rate": Kill("overkilled", "good"),
}


class Metrics:
    """Some metrics by their names: `metrics["missed"]` is a `Measurement`."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree

    def __getitem__(self, name: str) -> Measurement:
        measured: Measurement = self.tree[name]
        return measured

    def __contains__(self, name: str) -> bool:
        return name in self.tree

    def __iter__(self) -> Iterator[str]:
        return (name for name in self.tree if isinstance(self.tree[name], Measurement))

    def value(self, name: str) -> float | None:
        """None if the metric is not defined, or if there is no such metric here."""
        if name not in self.tree:
            return None
        return self.tree.value(name) if isinstance(self.tree, LazyTree) else self[name].value

    def count(self, name: str) -> int:
        """0 if the count is not defined, or if there is no such count here."""
        return int(self.value(name) or 0)

    def interval(self, name: str) -> Sequence[float] | None:
        """The two ends of a rate's 95% interval, if it has one."""
        ends: Sequence[float] | None = self.tree["intervals"].get(name)
        return ends

    def part(self, key: str) -> "Metrics":
        return Metrics(self.tree[key])

    def by_name(self, key: str) -> "dict[str, Metrics]":
        """The metrics of each name under a key such as `classes`."""
        return {name: Metrics(tree) for name, tree in self.tree[key].items()}


class ConfusionMatrix(NamedTuple):
    """The true classes are the rows."""

    rows: list[str]
    columns: list[str]
    counts: list[list[int]]


class _WithClasses(Metrics):
    @cached_property
    def matrix(self) -> ConfusionMatrix:
        return ConfusionMatrix(**self.tree["matrix"])

    @cached_property
    def classes(self) -> dict[str, Metrics]:
        """Any good classes come first. They have `overkill_rate`, and the defects `miss_kill_rate`."""
        return self.by_name("classes")


class Block(_WithClasses):
    """The metrics of the whole run, of one value of a slice, or of the baseline."""

    @property
    def samples(self) -> int:
        return self.count("samples")

    @property
    def good(self) -> int:
        return self.count("good")

    @property
    def defective(self) -> int:
        return self.count("defective")

    @property
    def has_reviews(self) -> bool:
        return self.count("reviewed") > 0

    @property
    def names_defects(self) -> bool:
        """Whether the model says which defect each reject has."""
        return self.value("mistyped") is not None

    @cached_property
    def groups(self) -> dict[str, Metrics]:
        return self.by_name("groups")

    @property
    def accepted(self) -> int:
        return sum(sum(row[: self._good_classes]) for row in self.matrix.counts)

    @property
    def reviewed_defects(self) -> int:
        """The defective samples that were sent to review. No kill rate counts them."""
        rows = self.matrix.counts[self._good_classes :]
        return sum(row[-1] for row in rows) if self.has_reviews else 0

    @property
    def _good_classes(self) -> int:
        return sum("overkilled" in each for each in self.classes.values())


class BoxMetrics(_WithClasses):
    """The metrics that count boxes or regions, and not images."""

    @property
    def matched_by(self) -> tuple[str, float]:
        """`iou` or `coverage`, and the least value at which a defect is found."""
        [(measure, least)] = self.tree["matched_by"].items()
        return measure, least


class Audit(Metrics):
    """What was read, and what the config let through. Older results lack some of its parts."""

    def counts(self, key: str) -> dict[str, int]:
        """A count for each input or word, under a key such as `left_out_by_where`."""
        found = Metrics(self.tree.get(key, {}))
        return {name: found.count(name) for name in found}

    @property
    def merged_spellings(self) -> dict[str, list[str]]:
        return dict(self.tree["merged_spellings"])

    @property
    def unused_columns(self) -> dict[str, list[str]]:
        return dict(self.tree.get("unused_columns", {}))

    @property
    def sheets(self) -> dict[str, list[str]]:
        """For each workbook with a choice of sheets, by its input, the sheets that were read."""
        return dict(self.tree.get("sheets", {}))

    @property
    def unread_sheets(self) -> dict[str, list[str]]:
        """For each input, the sheets that have its columns but were not read."""
        return dict(self.tree.get("unread_sheets", {}))

    @property
    def precise_scores_at_threshold(self) -> list[float]:
        """The scores that lie exactly on a threshold, and can hardly do so by chance."""
        return list(self.tree.get("precise_scores_at_threshold", []))

    @property
    def slices_from(self) -> dict[str, list[str]]:
        """For each slice, the inputs that have its column."""
        return dict(self.tree.get("slices_from", {}))

    @property
    def overrides(self) -> dict[str, str]:
        """The keys and values that `--set` gave."""
        return dict(self.tree["overrides"])

    @property
    def before_overrides(self) -> dict[str, object]:
        """The config's own value for each key that `--set` gave."""
        return dict(self.tree.get("before_overrides", {}))
