"""What differs when a run is an audit of a line."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from ...common.language import tr
from ...config import Config, Rule
from ...config.values import BadKey
from ...metrics.measurement import Measurement, Tree
from ...metrics.record import Metric, record_of
from ...results.analysis import Analysis, UnevenShares
from ...results.blocks import Block
from ...results.evaluation import Evaluation
from ...results.gate import Gate
from ...results.kind import TestKind
from ...results.run_results import RunResults
from ...wording.parts import Fact, Table
from ...wording.words import Said, Text, Words
from . import report
from .records import RECORDS

if TYPE_CHECKING:
    from ...tally.counter import SampleCounter
    from ...tally.model import Counts, Tally
    from ...tally.samples import Samples

# The sections whose counts could be taken for those of the whole line.
_NOTES = {"matrix": "note.estimate_counts"} | dict.fromkeys(
    ("classes", "slices", "figures", "one_vs_rest"), "note.estimate"
)


class Estimate(TestKind["Counts"]):
    """The run's rates are weighted to the whole line. Its counts are as they were found."""

    switch = "labels.missing: estimate"
    records = RECORDS
    labelled_noun = "noun.labelled"
    about_the_mistakes = "mistakes.only_found"
    labels_follow_verdict = True

    def is_asked_for(self, config: Config) -> bool:
        return config.labels.missing == "estimate"

    def why_not_tunable(self) -> str:
        return tr(
            "tune can't be used with labels.missing: estimate. The labels depend on the threshold "
            "that was used, because it decided which parts were inspected again. Tune on samples "
            "that all have a label."
        )

    def counter(self, samples: Samples) -> SampleCounter:
        from .counting import AuditCounter

        return AuditCounter(samples, samples.join.config.labels.strata)

    def count(self, counter: SampleCounter) -> Counts:
        return counter.whole

    def check_samples(self, samples: Samples) -> Iterable[str]:
        from ...evidence.confidence import audit, retests

        return [
            *audit.estimate_with_nothing_to_estimate(samples),
            *audit.log_of_confirmed_rejects(samples),
            *retests.retests_audited_unevenly(samples),
        ]

    def uneven_shares(self, counter: SampleCounter, tally: Tally) -> Iterable[UnevenShares]:
        from .shares import between_slice_values

        return between_slice_values(counter.samples, tally)

    def blocks(self, counts: Counts) -> dict[str, Tree]:
        from .metrics import estimated_blocks

        return estimated_blocks(counts)

    def measure(self, counted: Counts, metrics: Tree) -> Tree:
        from .metrics import estimate

        return {"estimate": estimate(counted)}

    def estimates(self, record: Metric) -> bool:
        return record.needs_labels and record.kind != "count"

    def check_gate(self, run: RunResults, rule: Rule, measured: Measurement) -> None:
        is_bounded = rule.confidence and measured.has_bound
        if record_of(run.design.records, rule.path).needs_labels and not is_bounded:
            raise BadKey(
                tr(
                    "With missing: estimate, this metric is estimated from an audit of only a few "
                    "accepted parts, so it needs confidence. If the gate is on miss_kill_rate, "
                    "overkill_rate or estimate.outgoing_ppm, add confidence: 95% to it. Any other "
                    "estimated metric takes no confidence, so use one of these three in its "
                    "place."
                ),
                *rule.path,
            )

    def how_to_count_parts(self, column: str) -> str:
        return tr(
            "Set id: {column} and repeated: worst, in both labels and predictions. Each part then "
            "counts once. An audit must have looked at the whole part.",
            column=column,
        )

    def gate_labels(self, say: Words, path: Sequence[str]) -> list[Text] | None:
        if path[0] != "estimate":
            return None
        if len(path) == 2:
            return [say("metric.estimate"), say.metric(path[1])]
        return [say(f"estimate.{path[1]}"), say(f"estimate.{path[2]}")]

    def noun_at(self, path: Sequence[str]) -> None:
        return None

    def kill_name(self, say: Words, rate: str) -> Text:
        return say("estimate.of", what=say.metric(rate))

    def overview(self, say: Words, run: RunResults) -> Table:
        return report.inspected(say, run.whole.part("estimate"))

    def next_test(self, say: Words, run: RunResults, gate: Gate) -> Said:
        return report.next_audit(say, run.whole.part("estimate"), gate)

    def reviews(self, run: RunResults) -> dict[str, Block]:
        """The overview has them."""
        return {}

    def cautions(self, say: Words, evaluation: Evaluation) -> Iterable[Fact]:
        estimate = evaluation.run.whole.part("estimate")
        return report.cautions(say, estimate, evaluation.config.labels.strata)

    def notes(self, say: Words, evaluation: Evaluation, section: str) -> Iterable[Said]:
        return [say(_NOTES[section])] if section in _NOTES else []

    def remark(self, say: Words, run: RunResults) -> Said:
        return say("estimate.rates")


class IgnoredLabels(Analysis[None]):
    """Checks that a run which ignores its unlabelled samples is not an audit in disguise."""

    def is_asked_for(self, config: Config) -> bool:
        return config.labels.missing == "ignore" and not config.labels.independent

    def uneven_shares(self, counter: SampleCounter, tally: Tally) -> Iterable[UnevenShares]:
        from .ignored_labels import between_verdicts

        return between_verdicts(counter.samples, tally)
