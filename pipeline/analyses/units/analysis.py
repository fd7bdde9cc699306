"""What differs when a run counts units. The roll-up itself is in `tally/rollup.py`."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar

from ...config import Config
from ...metrics.measurement import Tree
from ...metrics.record import Records
from ...metrics.records import BLOCK
from ...results.blocks import KILLS, Block
from ...results.evaluation import Evaluation
from ...results.kind import TestKind
from ...results.run_results import RunResults
from ...wording.parts import rate_cell
from ...wording.words import Said, Text, Words

if TYPE_CHECKING:
    from ...tally.counter import SampleCounter
    from ...tally.model import Counts
    from ...tally.samples import Samples

_NOTES = {"figures": "note.units", "slices": "note.slices_of_units"}


class CountedByUnit(TestKind["Counts"]):
    """The run's metrics count units, and `per_sample` has the same metrics for single samples."""

    switch = "unit"
    records: ClassVar[Records] = {"per_sample": BLOCK}
    other_counts = ("per_sample",)
    noun, count_heading = "noun.units", "metric.units"
    about_the_mistakes = "mistakes.not_units"

    def is_asked_for(self, config: Config) -> bool:
        return bool(config.unit)

    def count(self, counter: SampleCounter) -> Counts:
        from ...tally.rollup import Grouping

        return counter.count(Grouping(counter.samples.judged, counter.samples.key))

    def check_samples(self, samples: Samples) -> Iterable[str]:
        from ...evidence.counted_once import keys

        return [*keys.rounded_units(samples), *keys.units_in_several_lots(samples)]

    def measure(self, counted: Counts, metrics: Tree) -> Tree:
        return {"per_sample": self.blocks(counted)[""]}

    def is_independent(self, path: Sequence[str]) -> bool:
        return path[0] != "per_sample" and super().is_independent(path)

    def how_to_count_parts(self, column: str) -> None:
        return None

    def single_samples(self, run: RunResults) -> Block:
        return run.other_blocks["per_sample"]

    def whole_heading(self, say: Words, run: RunResults) -> Text:
        return say.metric("per_unit")

    def noun_at(self, path: Sequence[str]) -> str:
        return "noun.samples" if path[0] == "per_sample" else self.noun

    def matrices(self, run: RunResults) -> dict[str, Block]:
        return {"units": run.whole, "samples": self.single_samples(run)}

    def reviews(self, run: RunResults) -> dict[str, Block]:
        return {
            "front.reviewed_units": run.whole,
            "front.reviewed_samples": self.single_samples(run),
        }

    def usual_rate(self, run: RunResults, blocks: Collection[Block], rate: str) -> float | None:
        """A slice such as the camera cuts through units, and judges each on some of its samples.

        All its values may then miss more than whole units do. So their pooled rate counts too.
        """
        if (whole := run.whole.value(rate)) is None:
            return None
        mistakes, size = (sum(block.count(key) for block in blocks) for key in KILLS[rate])
        return max(whole, mistakes / size if size else 0)

    def notes(self, say: Words, evaluation: Evaluation, section: str) -> Iterable[Said]:
        return [say(_NOTES[section], unit=evaluation.config.unit_name)] if section in _NOTES else []

    def summary_lines(self, say: Words, run: RunResults) -> Mapping[str, Mapping[str, str]]:
        samples = self.single_samples(run)
        return {"per_sample": {rate: rate_cell(samples[rate]).inline() for rate in KILLS}}

    def remark(self, say: Words, run: RunResults) -> Said:
        return say("metric.per_unit")
