"""From the tally to the tree of metrics."""

from dataclasses import asdict
from typing import Any

from ..config import Config
from ..metrics.boxes import boxes, specification
from ..metrics.measurement import ByName, Measurement, Tree
from ..metrics.record import record_of
from ..metrics.series import metric_paths
from ..tally.model import Tally
from .analysis import Design
from .tuning import Tuning


def measure(design: Design, config: Config, tally: Tally, tuning: Tuning | None) -> Tree:
    """The keys come in the order of `results.json`."""
    kind, *others = design.analyses
    metrics = dict(design.kind.blocks(tally.whole)[""])
    metrics |= kind.measure(tally.by_analysis.get(kind), metrics)
    if tally.slices:
        metrics["slices"] = ByName(
            {name: ByName(design.kind.blocks(counts)) for name, counts in tally.slices.items()}
        )
    for analysis in others:
        metrics |= analysis.measure(tally.by_analysis.get(analysis), metrics)
    metrics = with_derived(design, config, metrics)
    if tally.boxes:
        metrics["boxes"] = boxes(tally.boxes, metrics["samples"].k)
    if tuning:
        # These are plain values, so no gate can limit them.
        metrics["tuning"] = asdict(tuning)
    metrics |= specification(config) | {"audit": _as_measurements(tally.audit)}
    for path in metric_paths(metrics):
        record_of(design.records, path)
    return metrics


def with_derived(design: Design, config: Config, metrics: Tree) -> dict[str, Any]:
    """The metrics, with those that follow from them alone."""
    more = dict(metrics)
    for analysis in design.analyses:
        more |= analysis.derive(config, more)
    return more


def _as_measurements(node: Any) -> Any:
    if isinstance(node, dict):
        return {key: _as_measurements(child) for key, child in node.items()}
    return Measurement.count(node) if isinstance(node, int) else node
