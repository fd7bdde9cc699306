"""From the tally to the tree of figures that the gates and the reports read."""

from typing import Any

from ..config import Config
from ..tally.model import Counts, Tally
from . import block
from .boxes import boxes, specification
from .change import change
from .estimate import estimate, estimated_tree
from .measurement import Block, ByName, Measurement
from .production import production
from .study import decision_blocks, study


def compute(config: Config, tally: Tally) -> dict[str, Any]:
    def blocks(counts: Counts) -> dict[str, Block]:
        if tally.study:
            return decision_blocks(counts)
        return block.blocks(counts, estimated_tree(counts) if counts.strata else None)

    whole = blocks(tally.whole)[""]
    figures = dict(whole)
    if tally.whole.strata:
        figures["estimate"] = estimate(tally.whole)
    if tally.study:
        figures["study"] = study(tally.study)
    if tally.per_sample:
        figures["per_sample"] = blocks(tally.per_sample)[""]
    if tally.slices:
        figures["slices"] = ByName({name: ByName(blocks(c)) for name, c in tally.slices.items()})
    if tally.baseline and tally.pairs is not None:
        figures["baseline"] = blocks(tally.baseline)[""]
        figures["change"] = change(whole, figures["baseline"], tally.pairs)
    if config.production:
        figures["production"] = production(config.production, figures)
    if tally.boxes:
        figures["boxes"] = boxes(tally.boxes, whole["samples"].k)
    figures |= specification(config)
    return figures | {"audit": _counted(tally.audit)}


def _counted(node: Any) -> Any:
    if isinstance(node, dict):
        return {key: _counted(child) for key, child in node.items()}
    return Measurement.count(node) if isinstance(node, int) else node
