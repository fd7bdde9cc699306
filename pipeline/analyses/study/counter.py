"""How a study is counted, with labels and without."""

from functools import cached_property
from pathlib import Path

from ...tally.counter import SampleCounter
from ...tally.model import Mistakes
from .counting import Trials, count_trials
from .disagreements import write_disputed


class StudyCounter(SampleCounter):
    @cached_property
    def trials(self) -> Trials:
        return count_trials(self)


class CounterWithoutLabels(StudyCounter):
    @cached_property
    def score_range(self) -> None:
        """The charts of scores set good samples against defective ones, and here neither is known."""

    def mistakes(self, scratch: Path) -> Mistakes:
        return write_disputed(self.trials, scratch / "mistakes.csv")
