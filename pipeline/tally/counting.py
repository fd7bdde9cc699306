"""From the loaded inputs to the tally."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..common import limits, steps
from ..common.errors import KillgateError
from ..engine import Engine, Relation
from . import rollup
from .codebook import renamed_to_good
from .codes import BORDERLINE
from .decision import SliceColumn
from .digest import labels_digest
from .estimate import with_strata
from .mistakes import BoxPairs, find_mistakes
from .model import Counts, Scores, Tally
from .ranking import DefectScores, rank
from .rollup import Grouping
from .samples import Samples
from .scores import ScoreRange
from .study import count_trials

_MOST_CURVES = 200


def tally(engine: Engine, samples: Samples, scratch: Path) -> Tally:
    """The files that list the mistakes are written in `scratch`."""
    config = samples.join.config
    steps.begin("Counting")
    matches = None
    if config.has_boxes:
        from .boxes import match_boxes

        matches = match_boxes(samples)
    counter = _Counter(engine, samples, matches.touched if matches else {})
    units = Grouping(samples.judged, samples.unit_key)
    model, is_estimate = samples.models["predictions"], config.labels.missing == "estimate"
    scale = (
        ScoreRange.of(engine, samples.judged, model.keys)
        if model.is_scored and not is_estimate
        else None
    )

    by = next((given.by for given in model.thresholds.values() if given.by in samples.slices), "")
    if by and len(samples.slices[by].slice_values.names) > _MOST_CURVES:
        by = ""
    slices = {}
    for name, column in samples.slices.items():
        _limit_matrices(name, column, samples)
        slices[name] = counter.count(
            replace(units, within=column), scale=scale if name == by else None
        )
    whole = counter.count(units, scale=scale)

    steps.begin("Listing the mistakes")
    boxes = BoxPairs(matches.pairs, matches.counts.axes) if matches else None
    mistakes = find_mistakes(engine, samples, boxes, scratch / "mistakes.csv")
    if config.reads_boxes:
        from .box_mistakes import with_boxes

        mistakes = with_boxes(samples, matches, mistakes, scratch)
    return Tally(
        whole=whole,
        mistakes=mistakes,
        audit=_audit(engine, samples),
        labels_digest=labels_digest(engine, samples),
        slices=slices,
        per_sample=counter.count(Grouping(samples.judged, samples.key)) if config.unit else None,
        baseline=counter.count(units, "baseline") if config.baseline else None,
        pairs=rollup.pairs(engine, units) if config.baseline else None,
        scores=_scores(scale, whole).get(""),
        scores_by=_scores(scale, slices[by]) if by else {},
        boxes=matches.counts if matches else None,
        study=count_trials(engine, samples, counter.count) if config.study else None,
    )


@dataclass(frozen=True)
class _Counter:
    engine: Engine
    samples: Samples
    touched: dict[str, Relation]

    def count(
        self, grouping: Grouping, role: str = "predictions", scale: ScoreRange | None = None
    ) -> Counts:
        """With a `scale`, the rankings have the levels that its curves need."""
        engine, model = self.engine, self.samples.models[role]
        rolled = rollup.roll_up(engine, grouping, model)
        counts = rollup.count(
            engine, grouping, rolled, model, self.samples.axes[role], self.touched.get(role)
        )
        labels = self.samples.join.config.labels
        if labels.missing == "estimate":
            return with_strata(engine, self.samples, counts, grouping, labels.strata)
        if not model.is_scored:
            return counts

        def marks(slice_value: int, defects: DefectScores) -> DefectScores:
            return scale.marks(counts.slice_values[slice_value], defects) if scale else defects[:0]

        return replace(
            counts,
            rankings=rank(engine, rolled, model.defect_score, list(counts.slice_values), marks),
        )


def _scores(scale: ScoreRange | None, counts: Counts) -> dict[str, Scores]:
    if not (scale and counts.rankings):
        return {}
    return {
        name: scale.scores(name, counts.rankings[place])
        for place, name in counts.slice_values.items()
    }


def _limit_matrices(name: str, column: SliceColumn, samples: Samples) -> None:
    values, axes = len(column.slice_values.names), samples.axes["predictions"]
    if values * len(axes.rows) * len(axes.columns) > limits.SLICE_MATRIX_CELLS:
        raise KillgateError(
            f"slices.{name} is over the limit of {limits.SLICE_MATRIX_CELLS:,} matrix cells in a "
            f"slice: it has {values:,} values, with {len(axes.rows):,} classes. Use a coarser column."
        )


def _audit(engine: Engine, samples: Samples) -> dict[str, Any]:
    config, inputs, codebook = samples.join.config, samples.join.inputs, samples.join.codebook
    census, read = samples.census, {role: inputs.roles[role] for role in config.tables}
    among = "labels" if config.labels.missing == "ignore" else ""
    audit = {role: loaded.survey.rows for role, loaded in inputs.roles.items()} | {
        "missing_labels": census.unlabelled(),
        **{f"missing_{role}": census.count(among, lacking=role) for role in config.models},
        "borderline": sum(batch.size for batch in census.batches if batch.label == BORDERLINE),
        "at_threshold": sum(batch.on_threshold for batch in census.batches),
        "left_out_by_where": {role: loaded.survey.left_out for role, loaded in read.items()},
        "multiline_records": {
            role: loaded.cells.multiline_records for role, loaded in read.items()
        },
        "slices_from": {
            name: inputs.column_sources[column.name] for name, column in samples.slices.items()
        },
        "merged_spellings": codebook.merged,
        "renamed_to_good": renamed_to_good(
            read["labels"], codebook.codes["labels"], samples.classes
        ),
        "unused_columns": inputs.unused_columns,
        "assumptions": config.assume,
        "overrides": config.document.overrides,
        "before_overrides": config.document.before_overrides,
    }
    if config.unit:
        [(audit["without_unit"],)] = engine.rows(
            f"SELECT count({'DISTINCT id' if samples.key else '*'}) FROM {samples.judged} AS a WHERE is_without_unit"
        )
    if samples.placed:
        audit["on_borderline"] = samples.placed.saved
    return audit | (inputs.detections.audit if inputs.detections else {})
