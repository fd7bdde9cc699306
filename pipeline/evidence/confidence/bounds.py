"""Metrics that can't carry a gate, or a confidence, because of how their samples were got."""

from collections.abc import Sequence

from ...config import Rule
from ...config.values import BadKey
from ...metrics.measurement import Measurement, Tree
from ...metrics.record import Metric
from ...metrics.records import STUDY_BY_PART, record_of

_RATES_BY_PART = [
    name
    for name, record in STUDY_BY_PART.items()
    if isinstance(record, Metric) and record.kind == "rate"
]


def is_independent(figures: Tree, path: Sequence[str]) -> bool:
    """Whether the figure counts things that were drawn one by one, as a bound supposes."""
    if "study" in figures:
        return path[0] == "study" and path[-1] in _RATES_BY_PART
    return path[0] not in {"per_sample", "boxes"}


def check_figure(figures: Tree, rule: Rule, figure: Measurement) -> None:
    path = rule.path
    if rule.confidence and not is_independent(figures, path):
        message = f"{path[0]} counts things that aren't independent, so no bound holds for them."
        if "study" in figures:
            message = (
                "the decisions on one part aren't independent, so this takes no confidence. "
                f"Those that count parts do: {', '.join(_RATES_BY_PART)}."
            )
        raise BadKey(message, *path, "confidence")
    if path[0] == "audit":
        return
    is_pooled = path[0] != "study" and record_of(path).better != "neither"
    if is_pooled and "study" in figures and len(figures["study"]["appraisers"]) > 1:
        own = "<figure>" if path[0] in {"slices", "production"} else ".".join(path)
        message = f'good appraisers would hide a bad one here. Put the gate on study.appraisers."*".{own}.'
        raise BadKey(message, *path)
    if (
        "estimate" in figures
        and record_of(path).needs_labels
        and not (rule.confidence and figure.has_bound)
    ):
        message = (
            "with missing: estimate, this rests on the few passed parts that were audited, so it needs "
            "confidence, such as 95%. Only miss_kill_rate, overkill_rate and estimate.outgoing_ppm take one."
        )
        raise BadKey(message, *path)
