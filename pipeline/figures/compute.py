"""From the tally to the tree of figures that the gates and the reports read."""

from typing import Any

from ..config import Config
from ..tally.model import Tally
from .block import blocks
from .boxes import boxes, specification
from .change import change
from .figure import Figure, Members
from .production import production


def compute(config: Config, tally: Tally) -> dict[str, Any]:
    whole = blocks(tally.whole)[""]
    figures = dict(whole)
    if tally.per_sample:
        figures["per_sample"] = blocks(tally.per_sample)[""]
    if tally.slices:
        figures["slices"] = Members({name: Members(blocks(c)) for name, c in tally.slices.items()})
    if tally.baseline and tally.pairs is not None:
        figures["baseline"] = blocks(tally.baseline)[""]
        figures["change"] = change(whole, figures["baseline"], tally.pairs)
    if config.production:
        figures["production"] = production(config.production, whole)
    if tally.boxes:
        figures["boxes"] = boxes(tally.boxes, whole["samples"].k, config.mm_per_pixel)
    figures |= specification(config)
    return figures | {"audit": _counted(tally.audit)}


def _counted(node: Any) -> Any:
    if isinstance(node, dict):
        return {key: _counted(child) for key, child in node.items()}
    return Figure.count(node) if isinstance(node, int) else node
