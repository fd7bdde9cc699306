"""What a baseline adds to a run."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from ...config import Config, Rule
from ...metrics.measurement import Measurement, Tree
from ...results.analysis import Analysis
from ...results.evaluation import Evaluation
from ...results.run_results import RunResults
from ...wording.parts import Fact, Section
from ...wording.words import Said, Words
from . import report
from .records import CHANGED_SAMPLES, RECORDS

if TYPE_CHECKING:
    from ...tally.counter import SampleCounter
    from ...tally.samples import Samples
    from .counting import BaselineCounts


class Baseline(Analysis["BaselineCounts"]):
    switch = "baseline: {path: old_model.csv}"
    records = RECORDS
    other_models = ("baseline",)

    def is_asked_for(self, config: Config) -> bool:
        return config.baseline is not None

    def count(self, counter: SampleCounter) -> BaselineCounts:
        from .counting import count_baseline

        return count_baseline(counter)

    def check_samples(self, samples: Samples) -> Iterable[str]:
        from ...evidence.can_fail.sources import baseline_with_the_same_scores

        return baseline_with_the_same_scores(samples)

    def measure(self, counted: BaselineCounts, metrics: Tree) -> Tree:
        from .metrics import against_baseline

        return against_baseline(counted, metrics)

    def check_gate(self, run: RunResults, rule: Rule, measured: Measurement) -> None:
        from ...evidence.can_fail.contrast import require_a_working_baseline

        if rule.blocking and rule.path[0] == "change":
            require_a_working_baseline(run, rule)

    def kill_note(self, say: Words, run: RunResults, rate: str) -> Said:
        return report.new_and_fixed(say, run, rate)

    def cautions(self, say: Words, evaluation: Evaluation) -> Iterable[Fact]:
        return report.newly_missed(say, evaluation)

    def sections(self, say: Words, evaluation: Evaluation) -> Iterable[Section]:
        return [report.change_section(say, evaluation.run)]

    def summary_lines(self, say: Words, run: RunResults) -> Mapping[str, Mapping[str, str]]:
        change = run.whole.part("change")
        return {"change": {name: f"{change.count(name):,}" for name in CHANGED_SAMPLES}}
