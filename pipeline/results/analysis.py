"""What an optional analysis can add to a run. Each one is a package in `analyses/`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, TypeVar

if TYPE_CHECKING:
    from ..config import Config, Rule
    from ..inputs.loading import Inputs
    from ..metrics.measurement import Measurement, Tree
    from ..metrics.record import Records
    from ..tally.counter import SampleCounter
    from ..tally.model import Tally
    from ..tally.samples import Samples
    from ..wording.parts import Fact, Section
    from ..wording.words import Said, Text, Words
    from .evaluation import Evaluation
    from .gate import Gate
    from .kind import TestKind
    from .run_results import RunResults

Counted = TypeVar("Counted")
ROUTINE_CHECK = "routine"


class Plot(NamedTuple):
    """A file for `dvc plots`. It is a JSON list of points. In an analysis's, each starts with `x`.

    `template` is the name of one of DVC's templates. Or it is the path of one of killgate's own,
    such as `plots/trend.vega.json`, which a run copies from the file of that name in `templates/`.
    """

    path: str
    template: str
    x: str
    y: str

    @property
    def has_own_template(self) -> bool:
        return self.template.endswith(".json")


class UnevenShares(NamedTuple):
    """Samples were labelled in shares that differ by more than chance.

    With no `weighted` metrics, the run is refused with the `problem`. With them, it is refused only
    if a gate that passes would not pass on those metrics.
    """

    problem: str
    weighted: Tree | None = None


class Explanation(NamedTuple):
    """Why a gate is not met, as the end of the verdict's sentence, and what to do about it."""

    why: Said
    next_step: Said


class Analysis(Generic[Counted]):
    """The methods are in the order in which a run calls them. Each does nothing by default.

    `killgate gate` imports every analysis, and must start quickly. So a method imports the modules
    that need NumPy or DuckDB when it is called.
    """

    # What switches it on in the config, for messages.
    switch: ClassVar[str] = ""
    # The keys that it adds to the results, with the records of their metrics.
    records: ClassVar[Records] = {}
    # Those of its keys that hold the block of another model, which was judged on the same samples.
    other_models: ClassVar[Sequence[str]] = ()
    # Its file under `plots/`. A run without this analysis removes that file.
    plot: ClassVar[Plot | None] = None

    def is_asked_for(self, config: Config) -> bool:
        return False

    def is_in(self, document: Mapping[str, Any]) -> bool:
        """Whether stored results have this analysis."""
        return any(key in document for key in self.records)

    def check_config(self, config: Config, design: Design) -> Iterable[str]:
        """The reasons to refuse any run, found before anything is read."""
        return ()

    def check_inputs(self, inputs: Inputs) -> Iterable[str]:
        """The reasons to refuse any run, found before the inputs are joined."""
        return ()

    def count(self, counter: SampleCounter) -> Counted | None:
        """Asks the engine for whatever `measure` needs."""
        return None

    def check_samples(self, samples: Samples) -> Iterable[str]:
        """The reasons to refuse a gated run, because it could pass by accident."""
        return ()

    def uneven_shares(self, counter: SampleCounter, tally: Tally) -> Iterable[UnevenShares]:
        return ()

    def measure(self, counted: Counted, metrics: Tree) -> Tree:
        """Its part of the results, from what it counted. `metrics` are those computed so far."""
        return {}

    def derive(self, config: Config, metrics: Tree) -> Tree:
        """Its part of the results that follows from other metrics alone."""
        return {}

    def check_gate(self, run: RunResults, rule: Rule, measured: Measurement) -> None:
        """Raises `BadKey` if this gate could pass by accident."""

    def wordings(self, run: RunResults) -> Sequence[str]:
        """The sets of sentences that take the place of the usual ones, as `Words` explains.

        With `ROUTINE_CHECK`, the verdict says whether the limits are met, and speaks of no release.
        """
        return ()

    def gate_labels(self, say: Words, path: Sequence[str]) -> list[Text] | None:
        """Names a gate on one of its own metrics: first what it is about, and last the metric."""
        return None

    def explain(self, say: Words, run: RunResults, gate: Gate) -> Explanation | None:
        """For a gate on one of its own metrics that is not met, if the usual words won't do."""
        return None

    def kill_note(self, say: Words, run: RunResults, rate: str) -> Said | None:
        """A line under a kill rate on page one."""
        return None

    def cautions(self, say: Words, evaluation: Evaluation) -> Iterable[Fact]:
        """What page one tells the person who signs."""
        return ()

    def sections(self, say: Words, evaluation: Evaluation) -> Iterable[Section]:
        """Its own sections of the reports. A section with a chart has a `Drawing`."""
        return ()

    def plot_points(self, evaluation: Evaluation) -> Iterable[Mapping[str, Any]]:
        """The content of its `plot`."""
        return ()

    def summary_lines(self, say: Words, run: RunResults) -> Mapping[str, Mapping[str, str]]:
        """For the terminal: by a key of the results, the names of some metrics with their values."""
        return {}


@dataclass(frozen=True)
class Design:
    """The kind of test that a run is, and the analyses that it has. `analyses` start with the kind.

    `records` has those of every metric that killgate knows. `switches` says for each optional key
    of the results what the config needs in order to have it.
    """

    kind: TestKind[Any]
    analyses: Sequence[Analysis[Any]]
    records: Records
    switches: Mapping[str, str]
