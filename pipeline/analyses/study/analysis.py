"""What differs when a run is an attribute study."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from ...common.errors import fault
from ...common.language import tr
from ...config import Config, Rule
from ...config.values import BadKey
from ...metrics.measurement import Measurement, Tree
from ...metrics.record import record_of
from ...results.analysis import ROUTINE_CHECK
from ...results.blocks import Block
from ...results.evaluation import Evaluation
from ...results.gate import Doubt
from ...results.kind import Judge, TestKind
from ...results.run_results import RunResults
from ...wording.parts import Fact, Section, Table, scope
from ...wording.words import Said, Text, Words
from . import report
from .records import OF_AN_APPRAISER, RATES_BY_PART, RECORDS, is_of_a_pair, is_of_an_appraiser
from .results import StudyResults
from .standing import Standing

if TYPE_CHECKING:
    from ...tally.counter import SampleCounter
    from ...tally.model import Counts
    from ...tally.samples import Samples
    from .counting import Trials


class AttributeStudy(TestKind["Trials"]):
    """The run's metrics count decisions. Those under `study` count parts, or are one appraiser's."""

    switch = "study"
    records = RECORDS
    noun, count_heading, evidence_noun = "noun.decisions", "metric.decisions", "noun.parts"
    after_a_failure = "study.next"
    terms: ClassVar[Sequence[str]] = (*RATES_BY_PART, "fleiss_kappa")

    def is_asked_for(self, config: Config) -> bool:
        return config.study is not None

    def why_not_tunable(self) -> str:
        return tr(
            "tune can't be used with a study, because its trials are not independent samples. "
            "Choose the threshold in a separate run that has no study."
        )

    def counter(self, samples: Samples) -> SampleCounter:
        from .counter import StudyCounter

        return StudyCounter(samples)

    def count(self, counter: SampleCounter) -> Trials:
        from .counter import StudyCounter

        assert isinstance(counter, StudyCounter)
        return counter.trials

    def check_samples(self, samples: Samples) -> Iterable[str]:
        from ...evidence.counted_once.columns import unused_column_of_appraisers

        return unused_column_of_appraisers(samples)

    def blocks(self, counts: Counts) -> dict[str, Tree]:
        from .metrics import decision_blocks

        return decision_blocks(counts)

    def measure(self, counted: Trials, metrics: Tree) -> Tree:
        from .metrics import study

        return {"study": study(counted, self.blocks(counted.by_appraiser))}

    def is_independent(self, path: Sequence[str]) -> bool:
        return path[0] == "study" and path[-1] in RATES_BY_PART

    def why_no_confidence(self, path: Sequence[str]) -> str:
        summary = tr(
            "In a study, each part is judged several times. This metric counts all those "
            "decisions, so the test would look larger than it is."
        )
        fixes = [
            tr("To limit the rate as it was measured, remove confidence."),
            tr(
                "To limit a confidence bound, put the gate on a metric that counts parts: {names}.",
                names=", ".join(RATES_BY_PART),
            ),
        ]
        return fault(summary, [], fixes)

    def check_gate(self, run: RunResults, rule: Rule, measured: Measurement) -> None:
        path = rule.path
        if path[0] in {"study", "audit"} or not StudyResults.of(run).has_several_appraisers:
            return
        if record_of(run.design.records, path).better != "neither":
            own = "<metric>" if path[0] in {"slices", "production", "trend"} else ".".join(path)
            message = tr(
                "This gate counts all appraisers together, so good appraisers would hide a bad one. "
                'Put the gate on study.appraisers."*".{metric}.',
                metric=own,
            )
            raise BadKey(message, *path)

    def places_of(self, path: tuple[str, ...]) -> list[tuple[str, ...]]:
        return [path] if path[0] == "audit" else [path, (*OF_AN_APPRAISER, "*", *path)]

    def how_to_count_parts(self, column: str) -> str:
        return tr(
            "Set labels.id and predictions.id to {column}, so that each part counts once.",
            column=column,
        )

    def judge_at(self, run: RunResults, path: Sequence[str]) -> Block | None:
        return StudyResults.of(run).appraisers[path[2]] if is_of_an_appraiser(path) else None

    def usual_path(self, path: tuple[str, ...]) -> tuple[str, ...]:
        return (*path[:2], *sorted(path[2:])) if is_of_a_pair(path) else path

    def wordings(self, run: RunResults) -> Sequence[str]:
        return ["gauge", ROUTINE_CHECK]

    def left_out(self, run: RunResults) -> Collection[str]:
        """Good appraisers would hide a bad one in the rates over all the decisions."""
        is_pooled = StudyResults.of(run).has_several_appraisers
        return ("kills", "classes", "figures", "one_vs_rest") if is_pooled else ("kills",)

    def judges(self, say: Words, run: RunResults) -> list[Judge]:
        standing = Standing(say, run)
        return [
            Judge(standing.name_cell(name), (*OF_AN_APPRAISER, name), block)
            for name, block in StudyResults.of(run).appraisers.items()
        ]

    def gate_labels(self, say: Words, path: Sequence[str]) -> list[Text] | None:
        if path[0] != "study":
            return None
        if is_of_a_pair(path):
            return [" – ".join(path[2:]), say.metric(path[1])]
        about = [path[2], *scope(say, path[3:])] if path[1] in {"appraisers", "classes"} else []
        return [*about, say.metric(path[-1])]

    def judged_name(self, say: Words, run: RunResults) -> Text:
        first, *others = StudyResults.of(run).appraisers
        return (
            say("study.all") if others else say("labelled", what=say("study.appraiser"), text=first)
        )

    def noun_at(self, path: Sequence[str]) -> str | None:
        return None

    def overview(self, say: Words, run: RunResults) -> Table:
        return report.by_appraiser(say, run)

    def cautions(self, say: Words, evaluation: Evaluation) -> Iterable[Fact]:
        return report.cautions(say, StudyResults.of(evaluation.run))

    def sections(self, say: Words, evaluation: Evaluation) -> Iterable[Section]:
        return [report.study_section(say, evaluation.run)]

    def notes(self, say: Words, evaluation: Evaluation, section: str) -> Iterable[Said]:
        if section == "slices" and StudyResults.of(evaluation.run).has_several_appraisers:
            return [say("study.slices_are_pooled")]
        return [say("study.each_a_sample")] if section == "figures" else []

    def remark(self, say: Words, run: RunResults) -> Said:
        return report.remark(say, StudyResults.of(run))


class StudyWithoutLabels(AttributeStudy):
    """It can show whether the appraisers agree, but not whether they are right."""

    lists_mistakes = False
    terms = ("agreement", "fleiss_kappa")
    common_terms = ("kappa", "interval", "bound", "inconclusive", "waived", "nothing")

    def is_asked_for(self, config: Config) -> bool:
        return not config.has_labels

    def is_in(self, document: Mapping[str, Any]) -> bool:
        return super().is_in(document) and document["study"]["defective_parts"] is None

    def counter(self, samples: Samples) -> SampleCounter:
        from .counter import CounterWithoutLabels

        return CounterWithoutLabels(samples)

    def blocks(self, counts: Counts) -> dict[str, Tree]:
        from .metrics import blocks_without_labels

        return blocks_without_labels(counts)

    def doubt(self, run: RunResults) -> Doubt | None:
        """Appraisers who accept every part agree perfectly, and no label would show their misses."""
        return "one_verdict" if StudyResults.of(run).with_one_verdict else None

    def wordings(self, run: RunResults) -> Sequence[str]:
        return ["no_labels", *super().wordings(run)]

    def left_out(self, run: RunResults) -> Collection[str]:
        return "kills", "matrix", "mistakes", "classes", "slices", "figures", "one_vs_rest"

    def judges(self, say: Words, run: RunResults) -> list[Judge]:
        """No appraiser has a kill rate, so one row will do."""
        return [Judge(None, (), run.whole)]
