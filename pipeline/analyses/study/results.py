"""A typed view of a study's results."""

from functools import cached_property
from typing import NamedTuple, Self

from ...results.blocks import Block, Metrics
from ...results.run_results import RunResults


class MisjudgedPart(NamedTuple):
    """`verdicts` has each appraiser's verdict in each trial."""

    id: str
    label: str
    defective: bool
    verdicts: dict[str, list[str]]


class DisputedPart(NamedTuple):
    """`classes` has the class that each appraiser gave in each trial."""

    id: str
    label: str | None
    classes: dict[str, list[str]]


class MixUp(NamedTuple):
    """So many `times`, one judge gave the first of the `classes` while another gave the second."""

    classes: list[str]
    times: int


class Pair(NamedTuple):
    """Of two appraisers' paired `decisions`, those that differ in the verdict and in the class."""

    appraisers: list[str]
    decisions: int
    other_verdict: int
    other_class: int
    mix_ups: list[MixUp]


class StudyResults(Metrics):
    """Its own metrics are over the decisions of all the appraisers.

    killgate 0.2.0 stored no `fleiss_kappa`, and nothing about classes or pairs but `kappa`. Only
    the section of a new run's report may rely on those.
    """

    @classmethod
    def of(cls, run: RunResults) -> Self:
        return cls(run.tree["study"])

    @cached_property
    def appraisers(self) -> dict[str, Block]:
        return {name: Block(tree) for name, tree in self.tree["appraisers"].items()}

    @property
    def has_several_appraisers(self) -> bool:
        return len(self.appraisers) > 1

    @property
    def has_labels(self) -> bool:
        return self.value("defective_parts") is not None

    @property
    def has_wrong_types(self) -> bool:
        return any(own.count("mistyped") for own in self.appraisers.values())

    @property
    def with_one_verdict(self) -> list[str]:
        """The appraisers who never accepted a part, or who never rejected one."""
        verdicts = {name: own.tree["verdicts"] for name, own in self.appraisers.items()}
        return [name for name, own in verdicts.items() if not (own["passed"] and own["rejected"])]

    @property
    def classes(self) -> dict[str, Metrics]:
        """Each answer that some appraiser gave."""
        return {
            name: own for name, own in self.by_name("classes").items() if own.count("decisions")
        }

    @cached_property
    def pairs(self) -> list[Pair]:
        """Each pair once. The pair that differs most often comes first."""
        pairs = [
            Pair(**pair | {"mix_ups": [MixUp(m["classes"], m["count"]) for m in pair["mix_ups"]]})
            for pair in self.tree["pairs"]
        ]
        return sorted(pairs, key=lambda pair: (-pair.other_class, -pair.other_verdict))

    def pair_kappa(self, key: str, pair: Pair) -> float | None:
        """`key` is `kappa` or `class_kappa`."""
        one, other = pair.appraisers
        return self.part(key).part(one).value(other)

    @property
    def disputed(self) -> list[DisputedPart]:
        """The worst of the parts that got several classes. `disputed_total` counts all of them."""
        return [DisputedPart(**part) for part in self.tree["disputed"]["parts"]]

    @property
    def disputed_total(self) -> int:
        return int(self.tree["disputed"]["total"])

    @property
    def trials(self) -> list[str]:
        return list(self.tree["grid"]["trials"])

    @property
    def misjudged(self) -> list[MisjudgedPart]:
        """The worst of the misjudged parts. `misjudged_total` counts all of them."""
        return [MisjudgedPart(**part) for part in self.tree["grid"]["parts"]]

    @property
    def misjudged_total(self) -> int:
        return int(self.tree["grid"]["total"])
