"""What the kill rates would mean on the line."""

from fractions import Fraction

from ...metrics.measurement import Measurement, Tree
from ...metrics.record import Harm, Metric
from .config import Production

RECORDS = {
    "outgoing_ppm": Metric("ppm", "accepted", "lower", Harm.MISS),
    "yield_loss": Metric("share", "samples", "lower", Harm.OVERKILL),
    "review_load": Metric("share", "samples", "lower", Harm.REVIEW),
    "cost_per_1000": Metric("amount", "samples", "lower", Harm.KILLS),
}


def production(line: Production, run: Tree) -> dict[str, Measurement]:
    overkill, miss_kill = run["overkill_rate"].exact, run["miss_kill_rate"].exact
    values: dict[str, Fraction] = {}
    if overkill is not None:
        values["yield_loss"] = lost = (1 - line.defect_rate) * overkill
    if overkill is not None and miss_kill is not None:
        escaped = line.defect_rate * miss_kill
        # A part in review is taken to be judged right, so the good ones among them ship.
        if shipped := escaped + 1 - line.defect_rate - lost:
            values["outgoing_ppm"] = 10**6 * escaped / shipped
        defective = Fraction(run["defective"].k, run["samples"].k)
        if "estimate" in run:
            defective = run["estimate"]["defect_rate"].exact
        reviewed = run["review_rate"].exact
        of_defects = 1 - miss_kill - run["defect_recall"].exact if reviewed else 0
        of_good = (reviewed - defective * of_defects) / (1 - defective)
        values["review_load"] = line.defect_rate * of_defects + (1 - line.defect_rate) * of_good
        if line.overkill_cost is not None and line.miss_cost is not None:
            values["cost_per_1000"] = 1000 * (lost * line.overkill_cost + escaped * line.miss_cost)
    return {key: Measurement(record.kind, values.get(key)) for key, record in RECORDS.items()}
