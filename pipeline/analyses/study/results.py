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


class StudyResults(Metrics):
    """Its own metrics are over the decisions of all the appraisers."""

    @classmethod
    def of(cls, run: RunResults) -> Self:
        return cls(run.tree["study"])

    @cached_property
    def appraisers(self) -> dict[str, Block]:
        return {name: Block(tree) for name, tree in self.tree["appraisers"].items()}

    @property
    def has_several_appraisers(self) -> bool:
        return len(self.appraisers) > 1

    def kappa(self, one: str, other: str) -> float | None:
        return self.part("kappa").part(one).value(other)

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
