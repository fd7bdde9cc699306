"""From the loaded inputs to the tally."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from ..common import limits, steps
from ..common.errors import KillgateError
from ..common.language import tr
from ..inputs.sheet_audit import sheet_audit
from .codebook import renamed_to_good
from .codes import BORDERLINE
from .counter import SampleCounter
from .decision import SliceColumn
from .model import Counts, Scores, Tally
from .precise_scores import precise_scores_on_a_threshold
from .samples import Samples
from .scores import ScoreRange

_MOST_CURVES = 200


def tally(counter: SampleCounter, scratch: Path) -> Tally:
    """The files that list the mistakes are written in `scratch`."""
    samples = counter.samples
    steps.begin(tr("Counting"))
    by, slices = _slice_with_curves(samples), {}
    for name, column in samples.slices.items():
        _limit_matrices(name, column, samples)
        grouping = replace(counter.grouping, within=column)
        slices[name] = counter.count(grouping, with_curves=name == by)
    whole, matches = counter.whole, counter.box_matches

    steps.begin(tr("Listing the mistakes"))
    return Tally(
        whole=whole,
        mistakes=counter.mistakes(scratch),
        audit=_audit(samples) | counter.own_audit(),
        labels_digest=counter.labels_digest(),
        slices=slices,
        scores=_scores(counter.score_range, whole).get(""),
        scores_by=_scores(counter.score_range, slices[by]) if by else {},
        boxes=matches.counts if matches else None,
    )


def _slice_with_curves(samples: Samples) -> str | None:
    """The slice that the threshold goes by, unless it has too many values to draw."""
    thresholds = samples.models["predictions"].thresholds.values()
    by = next((given.by for given in thresholds if given.by in samples.slices), None)
    return by if by and len(samples.slices[by].slice_values.names) <= _MOST_CURVES else None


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
            tr(
                "slices.{name} has {values:,} values, and each needs a matrix of {classes:,} by "
                "{classes:,} classes. Together, that is over the limit of {limit:,} matrix cells "
                "in a slice. Use a column with fewer values.",
                name=name,
                values=values,
                classes=len(axes.rows),
                limit=limits.SLICE_MATRIX_CELLS,
            )
        )


def _audit(samples: Samples) -> dict[str, Any]:
    config, inputs, codebook = samples.join.config, samples.join.inputs, samples.join.codebook
    census, read = samples.census, {role: inputs.roles[role] for role in config.tables}
    among = "labels" if config.labels.missing == "ignore" else ""
    audit = {role: loaded.survey.rows for role, loaded in inputs.roles.items()} | {
        "missing_labels": census.unlabelled(),
        **{f"missing_{role}": census.count(among, lacking=role) for role in config.models},
        "borderline": census.having(lambda group: group.label == BORDERLINE),
        "at_threshold": sum(group.on_threshold for group in census.groups),
        "left_out_by_where": {role: loaded.survey.left_out for role, loaded in read.items()},
        "retests": {role: read[role].retests_left_out for role in config.inputs},
        "multiline_records": {
            role: loaded.cells.multiline_records for role, loaded in read.items()
        },
        "slices_from": {
            name: inputs.column_sources[column.name] for name, column in samples.slices.items()
        },
        "merged_spellings": codebook.merged,
        "renamed_to_good": renamed_to_good(
            inputs.leading, codebook.codes[config.leading_role], samples.classes
        ),
        "unused_columns": inputs.unused_columns,
        **sheet_audit(inputs),
        "assumptions": config.assume,
        "overrides": config.document.overrides,
        "before_overrides": config.document.before_overrides,
    }
    audit |= samples.join.units.audit(samples.judged, samples.join.count_of_samples)
    if precise := precise_scores_on_a_threshold(samples):
        audit["precise_scores_at_threshold"] = precise
    if samples.placed:
        audit["on_borderline"] = samples.placed.excused_images
    return audit | (inputs.detections.audit(inputs.roles) if inputs.detections else {})
