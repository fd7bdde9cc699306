"""A kind of test says what a run counts, and how those things were chosen."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from ..common.language import tr
from .analysis import Analysis, Counted

if TYPE_CHECKING:
    from ..metrics.measurement import Tree
    from ..metrics.record import Metric
    from ..tally.counter import SampleCounter
    from ..tally.model import Counts
    from ..tally.samples import Samples
    from ..wording.parts import Cell, Table
    from ..wording.words import Said, Text, Words
    from .blocks import Block
    from .evaluation import Evaluation
    from .gate import Doubt, Gate
    from .run_results import RunResults


class Judge(NamedTuple):
    """A model or a person that gave verdicts. Its `block` is at `path` in the results.

    It needs no `name` if it is the only one.
    """

    name: Cell | None
    path: tuple[str, ...]
    block: Block


class TestKind(Analysis[Counted]):
    """A test of single samples that all have a label. The other kinds change what differs for them.

    A run has exactly one kind.
    """

    # Keys in the catalogue of words. They name what the metrics count, and head a count of those.
    noun: ClassVar[str] = "noun.samples"
    count_heading: ClassVar[str] = "metric.samples"
    # They name what has a label, and what a larger test must have more of.
    labelled_noun: ClassVar[str | None] = None
    evidence_noun: ClassVar[str | None] = None
    # They say what to do after a failure, and put the counts of mistakes into a sentence.
    after_a_failure: ClassVar[str] = "next.fail"
    about_the_mistakes: ClassVar[str | None] = None
    # The metrics that the report defines: first its own, and then those that most runs have.
    terms: ClassVar[Sequence[str]] = ()
    common_terms: ClassVar[Sequence[str]] = (
        *("miss_kill_rate", "overkill_rate", "mistyped", "reviewed", "accuracy", "f1", "kappa"),
        *("auroc", "interval", "bound", "inconclusive", "waived", "lucky_catches", "nothing"),
    )
    # The keys of the results that hold the same model's block, counted in another way.
    other_counts: ClassVar[Sequence[str]] = ()
    # Whether the model's verdict decided which samples were labelled.
    labels_follow_verdict: ClassVar[bool] = False
    # Whether `mistakes.csv` has a row for each mistake.
    lists_mistakes: ClassVar[bool] = True

    def counter(self, samples: Samples) -> SampleCounter:
        from ..tally.counter import SampleCounter

        return SampleCounter(samples)

    def blocks(self, counts: Counts) -> dict[str, Tree]:
        """The metrics of each slice value that was counted, by its name."""
        from ..metrics.block import blocks

        return dict(blocks(counts))

    def estimates(self, record: Metric) -> bool:
        """Whether this metric is only estimated."""
        return False

    def why_not_tunable(self) -> str | None:
        return None

    # The rules for gates.

    def is_independent(self, path: Sequence[str]) -> bool:
        """Whether this metric counts things that were drawn one by one. A bound needs that."""
        return path[0] != "boxes"

    def why_no_confidence(self, path: Sequence[str]) -> str:
        """For a gate with confidence on a metric that is not independent."""
        return tr(
            "The metrics under {key} count things that aren't independent of each other, "
            "so they have no valid confidence bound. Remove confidence.",
            key=path[0],
        )

    def places_of(self, path: tuple[str, ...]) -> list[tuple[str, ...]]:
        """The paths at which a gate can limit this metric of the whole run. The best one is last."""
        return [path]

    def how_to_count_parts(self, column: str) -> str | list[str] | None:
        """How to count each part once, if this column names the parts. None if they are so counted."""
        return tr("Set unit: {column}, so that each part counts once.", column=column)

    def single_samples(self, run: RunResults) -> Block:
        """The block that counts single samples."""
        return run.whole

    def judge_at(self, run: RunResults, path: Sequence[str]) -> Block | None:
        """If the run has several judges, the block of the one that this metric is about."""
        return None

    def doubt(self, run: RunResults) -> Doubt | None:
        """A reason of its own why no gate of this run can pass."""
        return None

    def usual_path(self, path: tuple[str, ...]) -> tuple[str, ...]:
        """If the results have one metric at several paths, the path that stands for all of them."""
        return path

    # The words for the reports.

    def left_out(self, run: RunResults) -> Collection[str]:
        """The keys of the common sections that the reports don't show. `kills` is on page one."""
        return ()

    def judges(self, say: Words, run: RunResults) -> list[Judge]:
        """Those whose kill rates `compare` shows, each in a row."""
        return [Judge(None, (), run.whole)]

    def judged_name(self, say: Words, run: RunResults) -> Text:
        """Who or what the metrics of the whole run are about."""
        return say.metric("candidate")

    def whole_heading(self, say: Words, run: RunResults) -> Text:
        """Heads the column of the whole run, beside the other blocks."""
        return self.judged_name(say, run)

    def noun_at(self, path: Sequence[str]) -> str | None:
        """The noun for the mistakes that this metric counts. None if a sentence can't tell of them."""
        return self.noun

    def kill_name(self, say: Words, rate: str) -> Text:
        return say.metric(rate)

    def kill_meaning(self, say: Words, run: RunResults, rate: str) -> Said:
        return say(f"front.{rate}", noun=say(self.noun))

    def overview(self, say: Words, run: RunResults) -> Table | None:
        """A table that page one shows under the kill rates."""
        return None

    def next_test(self, say: Words, run: RunResults, gate: Gate) -> Said | None:
        """What would settle an inconclusive gate, if that is not simply a larger test."""
        return None

    def matrices(self, run: RunResults) -> dict[str, Block]:
        """The blocks whose confusion matrices are shown, by what each one counts."""
        return {"samples": run.whole}

    def reviews(self, run: RunResults) -> dict[str, Block]:
        """The blocks whose reviews page one tells of, by the key of each one's label."""
        return {"metric.reviewed": run.whole}

    def usual_rate(self, run: RunResults, blocks: Collection[Block], rate: str) -> float | None:
        """The kill rate that the values of a slice are compared with. `blocks` are those values."""
        return run.whole.value(rate)

    def notes(self, say: Words, evaluation: Evaluation, section: str) -> Iterable[Said]:
        """What a reader must know about one of the common sections, such as `slices`."""
        return ()

    def remark(self, say: Words, run: RunResults) -> Said | None:
        """What `compare` says about this run's rates."""
        return None
