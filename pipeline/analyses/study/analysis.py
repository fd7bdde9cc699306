"""What differs when a run is an attribute study."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from ...config import Config, Rule
from ...config.values import BadKey
from ...metrics.measurement import Measurement, Tree
from ...metrics.record import record_of
from ...results.blocks import Block
from ...results.evaluation import Evaluation
from ...results.kind import TestKind
from ...results.run_results import RunResults
from ...wording.parts import Fact, Section, Table, scope
from ...wording.words import Said, Text, Words
from . import report
from .records import RATES_BY_PART, RECORDS
from .results import StudyResults

if TYPE_CHECKING:
    from ...tally.counter import SampleCounter
    from ...tally.model import Counts
    from ...tally.samples import Samples
    from .counting import Trials

_OF_AN_APPRAISER = ("study", "appraisers")


class AttributeStudy(TestKind["Trials"]):
    """The run's metrics count decisions. Those under `study` count parts, or are one appraiser's."""

    switch = "study"
    records = RECORDS
    noun, count_heading, evidence_noun = "noun.decisions", "metric.decisions", "noun.parts"
    after_a_failure = "study.next"
    terms = tuple(RATES_BY_PART)

    def is_asked_for(self, config: Config) -> bool:
        return config.study is not None

    def why_not_tunable(self) -> str:
        return "tune can't go with a study, whose trials are not independent samples."

    def count(self, counter: SampleCounter) -> Trials:
        from .counting import count_trials

        return count_trials(counter)

    def check_samples(self, samples: Samples) -> Iterable[str]:
        from ...evidence.counted_once.columns import unused_column_of_appraisers

        return unused_column_of_appraisers(samples)

    def blocks(self, counts: Counts) -> dict[str, Tree]:
        from .metrics import decision_blocks

        return decision_blocks(counts)

    def measure(self, counted: Trials, metrics: Tree) -> Tree:
        from .metrics import study

        return {"study": study(counted)}

    def is_independent(self, path: Sequence[str]) -> bool:
        return path[0] == "study" and path[-1] in RATES_BY_PART

    def why_no_confidence(self, path: Sequence[str]) -> str:
        return (
            "the decisions on one part aren't independent, so this takes no confidence. "
            f"Those that count parts do: {', '.join(RATES_BY_PART)}."
        )

    def check_gate(self, run: RunResults, rule: Rule, measured: Measurement) -> None:
        path = rule.path
        if path[0] in {"study", "audit"} or not StudyResults.of(run).has_several_appraisers:
            return
        if record_of(run.design.records, path).better != "neither":
            own = "<metric>" if path[0] in {"slices", "production"} else ".".join(path)
            message = f'good appraisers would hide a bad one here. Put the gate on study.appraisers."*".{own}.'
            raise BadKey(message, *path)

    def places_of(self, path: tuple[str, ...]) -> list[tuple[str, ...]]:
        return [path] if path[0] == "audit" else [path, (*_OF_AN_APPRAISER, "*", *path)]

    def how_to_count_parts(self, column: str) -> str:
        return f"set labels.id and predictions.id to {column}, so that each part counts once."

    def judge_at(self, run: RunResults, path: Sequence[str]) -> Block | None:
        is_of_one = tuple(path[:2]) == _OF_AN_APPRAISER
        return StudyResults.of(run).appraisers[path[2]] if is_of_one else None

    def gate_labels(self, say: Words, path: Sequence[str]) -> list[Text] | None:
        if path[0] != "study":
            return None
        if path[1] == "kappa":
            return [" – ".join(path[2:]), say.metric("kappa")]
        about = [path[2], *scope(say, path[3:])] if path[1] == "appraisers" else []
        return [*about, say.metric(path[-1])]

    def judged_name(self, say: Words, run: RunResults) -> Text:
        first, *others = StudyResults.of(run).appraisers
        return (
            say("study.all") if others else say("labelled", what=say("study.appraiser"), text=first)
        )

    def noun_at(self, path: Sequence[str]) -> str | None:
        return None if path[0] == "study" else self.noun

    def kill_meaning(self, say: Words, run: RunResults, rate: str) -> Said:
        return say("bracketed", text=say(f"study.{rate}"), detail=self.judged_name(say, run))

    def overview(self, say: Words, run: RunResults) -> Table:
        return report.by_appraiser(say, run)

    def cautions(self, say: Words, evaluation: Evaluation) -> Iterable[Fact]:
        sizes = report.sizes(say, StudyResults.of(evaluation.run))
        return [Fact(sizes, say("study.counts_decisions"))]

    def sections(self, say: Words, evaluation: Evaluation) -> Iterable[Section]:
        return [report.study_section(say, StudyResults.of(evaluation.run))]

    def notes(self, say: Words, evaluation: Evaluation, section: str) -> Iterable[Said]:
        return [say("study.each_a_sample")] if section == "figures" else []

    def remark(self, say: Words, run: RunResults) -> Said:
        return say.join([say("section.study"), self.judged_name(say, run)])
