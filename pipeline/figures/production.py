"""The test set's rates, projected to a line that has far fewer defects."""

from fractions import Fraction

from ..config.model import Production
from .figure import Figure, FigureKind, Tree

_KINDS: dict[str, FigureKind] = {
    "outgoing_ppm": "ppm",
    "yield_loss": "share",
    "review_load": "share",
    "cost_per_1000": "amount",
}


def production(line: Production, block: Tree) -> dict[str, Figure]:
    good, defective = block["good"].k, block["defective"].k
    values: dict[str, Fraction] = {}
    if good:
        values["yield_loss"] = lost = (1 - line.defect_rate) * block["overkill_rate"].exact
    if good and defective:
        escaped = line.defect_rate * block["miss_kill_rate"].exact
        # A part in review is taken to be judged right, so the good ones among them ship.
        if shipped := escaped + 1 - line.defect_rate - lost:
            values["outgoing_ppm"] = 10**6 * escaped / shipped
        defects_reviewed = defective - block["missed"].k - block["defect_recall"].k
        good_reviewed = block["reviewed"].k - defects_reviewed
        values["review_load"] = (
            line.defect_rate * defects_reviewed / defective
            + (1 - line.defect_rate) * good_reviewed / good
        )
        if line.overkill_cost is not None and line.miss_cost is not None:
            values["cost_per_1000"] = 1000 * (lost * line.overkill_cost + escaped * line.miss_cost)
    return {key: Figure(kind, values.get(key)) for key, kind in _KINDS.items()}
