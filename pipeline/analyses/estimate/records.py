"""The records of an estimate's own metrics."""

from ...metrics.record import Harm, Metric, Records, size
from ...metrics.records import ALL_SAMPLES

_OF_A_VERDICT: Records = {"samples": ALL_SAMPLES, "labelled": ALL_SAMPLES, "defective": size()}
RECORDS: Records = {
    "estimate": {
        "passed": {**_OF_A_VERDICT, "defective": Metric("count", "accepted", "lower", Harm.MISS)},
        "reviewed": _OF_A_VERDICT,
        "rejected": _OF_A_VERDICT,
        "missed": Metric("amount", "nothing", "lower", Harm.MISS),
        "defect_rate": Metric("share", "samples", "neither", Harm.NONE),
        "outgoing_ppm": Metric("ppm", "accepted", "lower", Harm.MISS),
    }
}
