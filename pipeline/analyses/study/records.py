"""The records of a study's metrics."""

from ...metrics.record import ANY_NAME, Harm, Metric, Records, size
from ...metrics.records import BLOCK, KAPPA

# These count parts, so they have intervals. The metrics of a block count decisions.
RATES_BY_PART = {
    "agreement": Metric("rate", "parts", "higher", Harm.ANY),
    "effectiveness": Metric("rate", "parts", "higher", Harm.ANY),
    "ever_missed_rate": Metric("rate", "defective_parts", "lower", Harm.MISS),
}
_BY_PART = {"parts": size("nothing"), "defective_parts": size("nothing"), **RATES_BY_PART}
RECORDS: Records = {
    "study": {
        **_BY_PART,
        "appraisers": {ANY_NAME: {**BLOCK, **_BY_PART, "verdict_kappa": KAPPA}},
        "kappa": {ANY_NAME: {ANY_NAME: KAPPA}},
    }
}
