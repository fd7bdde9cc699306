"""The config, resolved into the columns that each role needs from its table."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ..common.names import fold
from ..config import Column, Config, Input, Labels, Predictions, Reading, Slice
from ..config.class_columns import ClassColumn
from ..config.model import ClassLists
from ..config.retests import Keep
from .weight import AS_COUNTED, ONE_EACH, Weight

# Joins the parts of a composite id. Unlike "/", it keeps (a/b, c) apart from (a, b/c).
# With `inspected`, whose ids are paths, "/" joins them.
ID_JOINT = "\x1f"
DEFECT_SIZE = "defect_size"


def shown_id(key: str) -> str:
    """Gives an id or a unit as people read it, with a slash between its columns."""
    return key.replace(ID_JOINT, "/")


@dataclass(frozen=True)
class Extra:
    """A column beside the id and the answer. `name` is its name in the engine, `key` in the config.

    An extra that `is_key`, such as a unit, is compared like an id. One that `is_measured`, such as a
    defect's size, never comes from a model. It stays text, and the analysis that reads it checks it.
    Any other, such as a slice, has few values, which are compared like classes.
    """

    name: str
    key: str
    column: Column
    is_key: bool = False
    timezone: str | None = None
    is_measured: bool = False

    @property
    def has_few_values(self) -> bool:
        return not (self.is_key or self.is_measured)

    @property
    def is_over_0(self) -> str | None:
        """For a slice with bins, the name of a further column that says whether the number is over 0."""
        has_bins = isinstance(self.column, Slice) and self.column.bins
        return f"{self.name}_is_over_0" if has_bins else None


@dataclass(frozen=True)
class Needs:
    """The columns that one role reads from its table.

    `probabilities` are in order of severity. `trials` are the columns of a study that has a column
    for each trial. `extras` are those that only this role has, while `shared_extras` may come from
    any role. A study `repeats_parts` if a part has several rows, and it `needs_row_order` to number
    their trials. The class `may_be_blank` in the labels of an estimate.
    """

    role: str
    source: Reading
    ids: list[Column]
    joint: str
    good: list[str]
    class_: list[ClassColumn] = field(default_factory=list)
    defect_type: Column | None = None
    classes: ClassLists | None = None
    score: Column | None = None
    count: Column | None = None
    box: list[Column] = field(default_factory=list)
    probabilities: dict[str, Column] = field(default_factory=dict)
    defect_columns: dict[str, Column] = field(default_factory=dict)
    trials: list[Column] = field(default_factory=list)
    extras: list[Extra] = field(default_factory=list)
    has_threshold: bool = False
    may_be_blank: bool = False
    repeats_parts: bool = False
    needs_row_order: bool = False
    retests: Keep | None = None
    timezone: str | None = None

    @property
    def weight(self) -> Weight:
        return AS_COUNTED if self.count else ONE_EACH

    @property
    def blank_is_good(self) -> bool:
        return isinstance(self.source, Input) and self.source.blank == "good"

    @property
    def answers(self) -> list[Column]:
        """The columns that say what a sample is."""
        named = [*self.probabilities.values(), *self.defect_columns.values()]
        return [*self.class_, *filter(None, [self.defect_type, self.score]), *named, *self.trials]

    @property
    def class_columns(self) -> list[Column]:
        """The answers that are the names of classes."""
        return [*(column for column in self.class_ if not column.is_measured), *self.trials]

    @property
    def number_columns(self) -> list[Column]:
        """The answers that are scores, measurements, or 0 and 1."""
        words = [*self.class_columns, self.defect_type]
        return [column for column in self.answers if column not in words]

    def columns(self) -> list[tuple[str, Column]]:
        """Each column, with the key that names it."""
        by_key: dict[str, Sequence[Column | None]] = {
            "id": self.ids,
            "class": [c for own in self.class_ for c in (own, *own.columns_of_limits)],
            "defect_type": [self.defect_type],
            "repeated.by": [self.retests.by] if self.retests else [],
            "box": self.box,
            "where": [Column(column=name) for name in self.source.where],
            "score": [self.score],
            "probabilities": list(self.probabilities.values()),
            "defect_columns": list(self.defect_columns.values()),
        }
        own = [(f"{self.role}.{key}", c) for key, found in by_key.items() for c in found if c]
        own += [("study.columns", column) for column in self.trials]
        own += [("labels.count", self.count)] if self.count else []
        return own + [(extra.key, extra.column) for extra in self.extras]


def slice_column(index: int) -> str:
    return f"slice_{index}"


def shared_extras(config: Config) -> list[Extra]:
    extras = [
        Extra(slice_column(index), f"slices.{name}", column, timezone=config.timezone)
        for index, (name, column) in enumerate(config.slices.items())
    ]
    for index, column in enumerate(config.unit or []):
        extras.append(Extra(f"unit_{index}", "unit", column, is_key=True))
    if config.attributes and config.attributes.by:
        extras.append(Extra("link", "attributes.by", config.attributes.by, is_key=True))
    if config.detection:
        extras.append(Extra(DEFECT_SIZE, "detection.size", config.detection.size, is_measured=True))
    return extras


def all_needs(config: Config) -> dict[str, Needs]:
    return {role: needs_of(config, role, source) for role, source in config.tables.items()}


def needs_of(config: Config, role: str, source: Reading) -> Needs:
    joint = "/" if config.inspected else ID_JOINT
    needs = Needs(
        role, source, source.id_columns, joint, config.classes.good, timezone=config.timezone
    )
    if not isinstance(source, Input):
        return needs
    needs = replace(needs, box=source.box or [], defect_columns=source.defect_columns)
    needs = replace(needs, count=config.labels.count_column, retests=source.retests)
    needs = replace(needs, defect_type=source.defect_type, classes=config.classes)
    if isinstance(source, Labels):
        columns = [] if source.defect_columns else source.class_ or [ClassColumn(column="label")]
        return replace(needs, class_=columns, may_be_blank=source.missing == "estimate")
    assert isinstance(source, Predictions)
    if config.study:
        keys = {"appraiser": config.study.appraiser, "trial": config.study.trial}
        needs = replace(
            needs,
            trials=config.study.decision_columns,
            repeats_parts=bool(config.study.appraiser) or config.study.trials_in_a_row == 1,
            needs_row_order=True,
            extras=[Extra(key, f"study.{key}", column) for key, column in keys.items() if column],
        )
    has_class = source.names_defects and not (
        needs.trials or source.defect_columns or source.probabilities
    )
    return replace(
        needs,
        class_=source.class_ or [ClassColumn(column="prediction")] if has_class else [],
        score=source.score,
        probabilities=_by_severity(source.probabilities, config.classes),
        has_threshold=source.threshold is not None,
    )


def _by_severity(columns: dict[str, Column], lists: ClassLists) -> dict[str, Column]:
    after_defects = list(map(fold, [*lists.reject, *lists.review, *lists.good]))
    defects = lists.defects or sorted(name for name in columns if fold(name) not in after_defects)
    severity = {name: rank for rank, name in enumerate([*map(fold, defects), *after_defects])}
    return dict(sorted(columns.items(), key=lambda item: severity.get(fold(item[0]), -1)))
