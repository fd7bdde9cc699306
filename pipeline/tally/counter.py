"""Counts the joined samples in any grouping: the whole run, a slice, or an analysis's own."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from . import rollup
from .digest import labels_digest
from .mistakes import BoxPairs, find_mistakes
from .model import Counts, Mistakes
from .ranking import DefectScores, rank
from .rollup import Grouping
from .samples import Samples
from .scores import ScoreRange

if TYPE_CHECKING:
    from .boxes import BoxMatches


@dataclass(frozen=True)
class SampleCounter:
    samples: Samples

    @property
    def grouping(self) -> Grouping:
        """What the run's metrics count: its units if it has any, and otherwise its samples."""
        return Grouping(self.samples.judged, self.samples.unit_key, weight=self.samples.join.weight)

    @cached_property
    def whole(self) -> Counts:
        return self.count(self.grouping, with_curves=True)

    @cached_property
    def box_matches(self) -> "BoxMatches | None":
        if not self.samples.join.config.has_boxes:
            return None
        from .boxes import match_boxes

        return match_boxes(self.samples)

    @cached_property
    def score_range(self) -> ScoreRange | None:
        """None if the reports can't draw the model's scores."""
        samples, model = self.samples, self.samples.models["predictions"]
        return (
            ScoreRange.of(samples.engine, samples.judged, model.keys) if model.is_scored else None
        )

    def count(
        self, grouping: Grouping, role: str = "predictions", *, with_curves: bool = False
    ) -> Counts:
        """`with_curves` also ranks the scores at the levels that the reports' charts need."""
        engine, model = self.samples.engine, self.samples.models[role]
        rolled = rollup.roll_up(engine, grouping, model)
        touched = self.box_matches.touched_defects.get(role) if self.box_matches else None
        counts = rollup.count(engine, grouping, rolled, model, self.samples.axes[role], touched)
        if not model.is_scored:
            return counts
        span = self.score_range if with_curves else None

        def extra_levels(place: int, defects: DefectScores) -> DefectScores:
            return span.extra_levels(counts.slice_values[place], defects) if span else defects[:0]

        rankings = rank(engine, rolled, model.defect_score, list(counts.slice_values), extra_levels)
        return replace(counts, rankings=rankings)

    def mistakes(self, scratch: Path) -> Mistakes:
        """The files that list the mistakes are written in `scratch`."""
        samples, matches = self.samples, self.box_matches
        boxes = BoxPairs(matches.pairs_by_image, matches.counts.axes) if matches else None
        found = find_mistakes(samples.engine, samples, boxes, scratch / "mistakes.csv")
        if not samples.join.config.reads_boxes:
            return found
        from .box_mistakes import with_boxes

        return with_boxes(samples, matches, found, scratch)

    def labels_digest(self) -> str | None:
        return labels_digest(self.samples.engine, self.samples)

    def own_audit(self) -> dict[str, int]:
        """What a kind of test adds to the audit."""
        return {}
