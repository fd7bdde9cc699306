"""The records of the baseline's metrics, and of the change."""

from dataclasses import replace

from ...metrics.record import Harm, Metric, Records, Shown, of_another_model, shown_in
from ...metrics.records import BLOCK

_P_VALUE = Metric("share", "samples", "neither", Harm.NONE, written_as="p_value")
CHANGED_RATES = {
    name: replace(record, kind="signed", numerator=None)
    for name, record in shown_in(BLOCK, Shown.AGAINST_BASELINE).items()
}
CHANGED_SAMPLES = {
    "newly_missed": Metric("count", "defective", "lower", Harm.MISS),
    "misses_fixed": Metric("count", "defective", "higher", Harm.MISS),
    "newly_overkilled": Metric("count", "good", "lower", Harm.OVERKILL),
    "overkills_fixed": Metric("count", "good", "higher", Harm.OVERKILL),
}
# For each kill rate, the samples that got worse and those that got better.
NEW_AND_FIXED = {
    "overkill_rate": ("newly_overkilled", "overkills_fixed"),
    "miss_kill_rate": ("newly_missed", "misses_fixed"),
}
RECORDS: Records = {
    "baseline": of_another_model(BLOCK),
    "change": {
        **CHANGED_RATES,
        **CHANGED_SAMPLES,
        "p_values": {
            "overkill_rate": replace(_P_VALUE, harmed_by=Harm.OVERKILL),
            "miss_kill_rate": replace(_P_VALUE, harmed_by=Harm.MISS),
        },
    },
}
