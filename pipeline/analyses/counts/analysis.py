"""What differs when a run reads counts, and not a row for each sample."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ...common.language import tr
from ...config import Config
from ...results.evaluation import Evaluation
from ...results.kind import TestKind
from ...results.run_results import RunResults
from ...wording.parts import Fact
from ...wording.words import Said, Words

if TYPE_CHECKING:
    from ...inputs.loading import Inputs
    from ...tally.counter import SampleCounter
    from ...tally.samples import Samples

# The input in the fingerprint of `from_counts`. In results of 0.2.0, only this shows their kind.
MATRIX_FROM_PYTHON = "a matrix of counts"  # no message: results.json stores it as a file's name.


class TableOfCounts(TestKind[None]):
    """The metrics are those of the same parts written one to a row. No single part is known."""

    switch = "labels.count"
    lists_mistakes = False

    def is_asked_for(self, config: Config) -> bool:
        return config.labels.count_column is not None

    def is_in(self, document: Mapping[str, Any]) -> bool:
        files = document["fingerprint"]["files"]
        return "rows_of_counts" in document["audit"] or MATRIX_FROM_PYTHON in files

    def check_inputs(self, inputs: Inputs) -> Iterable[str]:
        from .checks import problems_of_the_table

        return problems_of_the_table(inputs)

    def counter(self, samples: Samples) -> SampleCounter:
        from .counting import PartCounter

        return PartCounter(samples)

    def how_to_count_parts(self, column: str) -> list[str]:
        return [
            tr("To keep a table of counts, make it again, and count each part only once."),
            tr(
                "If you have a row for each sample, give those rows, and set unit: {column}.",
                column=column,
            ),
        ]

    def wordings(self, run: RunResults) -> Sequence[str]:
        return ["counts"]

    def cautions(self, say: Words, evaluation: Evaluation) -> Iterable[Fact]:
        yield Fact(say("counts.only"), say("counts.not_checked"))
        if rows := evaluation.config.labels.rows:
            yield Fact(say("counts.direction"), say(f"counts.rows_are_{rows}"))

    def remark(self, say: Words, run: RunResults) -> Said:
        return say("counts.only")
