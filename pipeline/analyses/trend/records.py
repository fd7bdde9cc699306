"""The records of a control chart's metrics."""

from ...metrics.record import ANY_NAME, Harm, Metric, Records

# These say that the station has changed, and a bad station need not change. So no mistake of the
# model is sure to count against them. They rest on plain counts, in an estimate too.
_SIGNALS = Metric("count", "nothing", "lower", Harm.NONE, needs_labels=False)
_SIGMA = Metric(
    "amount", "nothing", "neither", Harm.NONE, written_as="coefficient", needs_labels=False
)
CENTRES = {
    "reject_rate": Metric("share", "nothing", "neither", Harm.NONE, needs_labels=False),
    "overkill_rate": Metric("share", "nothing", "lower", Harm.OVERKILL, needs_labels=False),
    "miss_kill_rate": Metric("share", "nothing", "lower", Harm.MISS, needs_labels=False),
    "outgoing_ppm": Metric("ppm", "nothing", "lower", Harm.MISS, needs_labels=False),
}
_CHARTS: Records = {
    rate: {"centre": centre, "sigma": _SIGMA, "signals": _SIGNALS, "latest": _SIGNALS}
    for rate, centre in CENTRES.items()
}
# A gate may have "*" in place of the rate.
RECORDS: Records = {"trend": {ANY_NAME: {**_CHARTS, ANY_NAME: _CHARTS["reject_rate"]}}}
