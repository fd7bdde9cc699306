"""What a model decided for a row: SQL from its class, its score and the thresholds to a code."""

from ..common.names import fold
from ..config import Config, Predictions, Threshold
from ..engine import sql
from .classes import BORDERLINE, GOOD, REJECT, REVIEW, Classes

NO_THRESHOLD = -1
# The columns of the joined table that hold each model's code and risk.
COLUMNS = {"predictions": ("prediction", "risk"), "baseline": ("baseline", "baseline_risk")}


def decision(config: Config, classes: Classes, role: str, slices: dict[str, str]) -> str:
    """Over a relation named `role`, with `code`, `risk` and `passed_as`."""
    model = config.models[role]
    code, risk = f"{role}.code", f"{role}.risk"
    if not model.threshold:
        return code
    limit = _limit(model, model.threshold, classes, code, slices)
    band = _limit(model, model.review_threshold or model.threshold, classes, code, slices)
    # A box around a good class is no find, however sure the detector is of it.
    harmless = f"WHEN {code} > {BORDERLINE} THEN {code}" if model.has_boxes else ""
    return f"""CASE {harmless}
        WHEN {limit} IS NULL OR {band} IS NULL THEN {NO_THRESHOLD}
        WHEN {risk} >= {limit} THEN least({code}, {REJECT})
        WHEN {risk} >= {band} THEN {REVIEW}
        WHEN {code} > {BORDERLINE} THEN {code}
        ELSE {role}.passed_as END"""


def when_missing(model: Predictions) -> tuple[str, str]:
    """The code and the risk of a sample that the model's input lacks."""
    if model.missing == "error":
        return "NULL", "NULL"
    if model.missing == "pass":
        return str(GOOD), sql.number(float("-inf"))
    return str(REJECT), sql.number(float("inf"))


def by_class(threshold: Threshold, slices: dict[str, str]) -> bool:
    return bool(threshold.by) and threshold.by not in slices


def _limit(
    model: Predictions, threshold: Threshold, classes: Classes, code: str, slices: dict[str, str]
) -> str:
    limits = {member: sql.number(model.sign * value) for member, value in threshold.values.items()}
    if not threshold.by:
        return limits[""]
    if by_class(threshold, slices):
        codes = classes.prediction_codes
        subject, keys = code, {m: str(codes.get(fold(m), NO_THRESHOLD)) for m in limits}
    else:
        subject, keys = slices[threshold.by], {member: sql.text(member) for member in limits}
    return f"CASE {subject} {' '.join(f'WHEN {keys[m]} THEN {limits[m]}' for m in limits)} END"
