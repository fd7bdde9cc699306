"""From the loaded inputs to the tally."""

from pathlib import Path
from typing import Any

from ..common import limits, steps
from ..common.errors import KillgateError
from ..config import Config
from ..engine import Engine
from ..inputs.loading import Inputs
from ..inputs.survey import limit_slice
from . import rollup, scores
from .boxes import match_boxes, with_boxes
from .classes import Axes
from .coding import Coding, code_classes, without_unused_defects
from .join import join
from .mistakes import find_mistakes
from .model import Counts, Tally
from .rollup import View


def tally(engine: Engine, config: Config, inputs: Inputs, mistakes_file: Path) -> Tally:
    coding = code_classes(config, inputs)
    steps.begin("Joining by id")
    lacking = join(engine, config, inputs, coding)
    coding = without_unused_defects(engine, config, coding)
    steps.begin("Counting")
    axes = {role: rollup.model_axes(engine, config, coding.classes, role) for role in config.models}
    units = View.of_units(config)

    def count(view: View, role: str = "predictions") -> Counts:
        return rollup.count(engine, inputs, axes[role], role, view)

    slices = {}
    for index, name in enumerate(config.slices):
        _limit_slice(engine, name, f"slice_{index}", axes["predictions"])
        slices[name] = count(units.within(f"slice_{index}"))
    per_sample = count(View.of_samples(config)) if config.unit else None
    baseline = count(units, "baseline") if config.baseline else None
    # Last, so that the ranked scores left in the engine are the whole run's.
    whole = count(units)

    boxes = match_boxes(config, inputs, coding, axes["predictions"]) if config.has_boxes else None
    steps.begin("Listing the mistakes")
    mistakes = find_mistakes(engine, config, inputs, axes, mistakes_file)
    if boxes and inputs.detections:
        mistakes = with_boxes(inputs.detections.engine, config, mistakes, boxes.axes)
    return Tally(
        whole=whole,
        mistakes=mistakes,
        audit=_audit(config, inputs, coding, lacking),
        slices=slices,
        per_sample=per_sample,
        baseline=baseline,
        pairs=rollup.pairs(engine, units) if baseline else None,
        scores=scores.summary(engine, config.predictions) if whole.rankings is not None else None,
        boxes=boxes,
    )


def _limit_slice(engine: Engine, name: str, column: str, axes: Axes) -> None:
    [(values,)] = engine.rows(f"SELECT count(DISTINCT {column}) FROM judged")
    limit_slice(name, values)
    if values * len(axes.rows) * len(axes.columns) > limits.SLICE_MATRIX_CELLS:
        raise KillgateError(
            f"slices.{name} is over the limit of {limits.SLICE_MATRIX_CELLS:,} matrix cells in a "
            f"slice: it has {values:,} values, with {len(axes.rows):,} classes. Use a coarser column."
        )


def _audit(
    config: Config, inputs: Inputs, coding: Coding, lacking: dict[str, int]
) -> dict[str, Any]:
    read = {role: inputs.roles[role] for role in config.inputs}
    audit: dict[str, Any] = {role: loaded.survey.rows for role, loaded in inputs.roles.items()}
    audit |= {f"missing_{role}": lacking[role] for role in read}
    if inputs.detections and inputs.detections.unlabelled is not None:
        audit["missing_labels"] = inputs.detections.unlabelled
    return audit | {
        "borderline": lacking["borderline"],
        "left_out_by_where": {role: loaded.survey.left_out for role, loaded in read.items()},
        "multiline_records": {
            r: loaded.shape.table.multiline_records for r, loaded in read.items()
        },
        "merged_spellings": coding.merged,
        "overrides": config.document.overrides,
        "before_overrides": config.document.before_overrides,
    }
