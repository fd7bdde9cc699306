"""A first count of the joined samples, which the audit and the rules of evidence read."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from ..engine import Engine, Relation, sql
from .codes import (
    BORDERLINE,
    NO_THRESHOLD,
    Disposition,
    is_defect_label,
    is_good_label,
    outcome,
)
from .join import BITS, Join
from .sample_faults import faults_of_a_row


class SampleGroup(NamedTuple):
    """The samples that are `found` in the same inputs, with the same label and the same decision.

    There are `size` of them. `on_threshold` and `faulty` count some of those.
    """

    found: int
    label: int | None
    prediction: int | None
    size: int
    on_threshold: int
    faulty: int

    @property
    def is_defective(self) -> bool:
        return is_defect_label(self.label)

    @property
    def is_good(self) -> bool:
        return is_good_label(self.label)

    @property
    def outcome(self) -> Disposition | None:
        """None for a sample that has no prediction, and is ignored."""
        return None if self.prediction is None else outcome(self.prediction)


@dataclass(frozen=True)
class Census:
    groups: list[SampleGroup]

    def count(self, role: str = "", lacking: str = "") -> int:
        """The samples that have a row in `role`, and none in `lacking`."""
        have, lack = BITS.get(role, 0), BITS.get(lacking, 0)
        return sum(g.size for g in self.groups if g.found & have == have and not g.found & lack)

    def having(self, condition: Callable[[SampleGroup], bool]) -> int:
        """The samples that meet a condition."""
        return sum(group.size for group in self.groups if condition(group))

    def unlabelled(self) -> int:
        return sum(g.size for g in self.groups if g.label is None or not g.found & BITS["labels"])

    def by_outcome(self, *, labelled: bool) -> Counter[Disposition]:
        sizes: Counter[Disposition] = Counter()
        for group in self.groups:
            if group.prediction is not None and (group.label is not None) == labelled:
                sizes[outcome(group.prediction)] += group.size
        return sizes


def take_census(engine: Engine, join: Join, joined: Relation) -> Census:
    no_verdict = [f"{m.code} IN ({NO_THRESHOLD}, {BORDERLINE})" for m in join.models.values()]
    is_faulty = sql.any_of([*no_verdict, *faults_of_a_row(join).values()])
    weight = join.weight
    columns = ["found", "label", "prediction", *weight.columns]
    samples = f"SELECT {', '.join(columns)}, on_threshold, {is_faulty} AS faulty FROM {joined}"
    if join.config.has_repeats:
        id_is_faulty = sql.any_of([f"bool_or({is_faulty})", *join.units.id_faults])
        samples = f"""SELECT {sql.named({name: f"min({name})" for name in columns})},
            bool_or(on_threshold) AS on_threshold, {id_is_faulty} AS faulty FROM {joined} GROUP BY id"""
    groups = engine.rows(f"""
        SELECT found, label, prediction, {weight.total()}, {weight.total("on_threshold")},
            {weight.total("faulty")} FROM ({samples}) AS a GROUP BY 1, 2, 3""")
    return Census([SampleGroup(*group) for group in groups])
