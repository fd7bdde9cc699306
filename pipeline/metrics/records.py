"""The records of the metrics that any run can have, in the shape of the results."""

from dataclasses import replace

from .record import ANY_NAME, Harm, Metric, Records, Shown, shown_in, size

_FILE, _CHANGE = Shown.METRICS_FILE, Shown.AGAINST_BASELINE
_SUMMARY = _FILE | _CHANGE | Shown.TERMINAL | Shown.SLICE_TABLE

ALL_SAMPLES = replace(size(shown=_FILE), needs_labels=False)
_OVERKILLED = Metric("count", "good", "lower", Harm.OVERKILL, _FILE)
_OVERKILL_RATE = Metric("rate", "good", "lower", Harm.OVERKILL, _FILE | _CHANGE, "overkilled")
_MISSED = Metric("count", "defective", "lower", Harm.MISS, _FILE)
_MISS_KILL_RATE = Metric("rate", "defective", "lower", Harm.MISS, _FILE | _CHANGE, "missed")
KAPPA = Metric("signed", "samples", "higher", Harm.ANY, written_as="coefficient")

_GROUP: Records = {"samples": size(), "missed": _MISSED, "miss_kill_rate": _MISS_KILL_RATE}
# A good class has the first kill rate, and a defect has the second.
CLASS: Records = {
    "samples": size(),
    "overkilled": replace(_OVERKILLED, shown=Shown.NOWHERE_ELSE),
    "overkill_rate": _OVERKILL_RATE,
    "missed": replace(_MISSED, shown=Shown.NOWHERE_ELSE),
    "miss_kill_rate": _MISS_KILL_RATE,
    "precision": Metric("rate", "predicted", "higher", Harm.ANY),
    "recall": Metric("rate", "samples", "higher", Harm.ANY),
    "f1": Metric("share", "samples", "higher", Harm.ANY, _FILE),
    # Each class in turn is the positive here, so any mistake can move any of these.
    "one_vs_rest": {
        "tp": Metric("count", "samples", "higher", Harm.ANY),
        "fn": Metric("count", "samples", "lower", Harm.ANY),
        "fp": Metric("count", "samples", "lower", Harm.ANY),
        "tn": Metric("count", "samples", "higher", Harm.ANY),
        "accuracy": Metric("rate", "samples", "higher", Harm.ANY),
        "overkill_rate": Metric("rate", "samples", "lower", Harm.ANY, numerator="fn"),
        "miss_kill_rate": Metric("rate", "samples", "lower", Harm.ANY, numerator="fp"),
        "specificity": Metric("rate", "samples", "higher", Harm.ANY, numerator="tn"),
        "npv": Metric("rate", "predicted", "higher", Harm.ANY, numerator="tn"),
        "fdr": Metric("rate", "predicted", "lower", Harm.ANY, numerator="fp"),
    },
}
# The whole run has these, and so does each value of a slice.
BLOCK: Records = {
    "samples": ALL_SAMPLES,
    "good": size(shown=_FILE),
    "defective": size(shown=_FILE),
    "overkilled": _OVERKILLED,
    "overkill_rate": _OVERKILL_RATE,
    "missed": _MISSED,
    "miss_kill_rate": _MISS_KILL_RATE,
    "mistyped": Metric("count", "defective", "lower", Harm.WRONG_TYPE, _FILE | Shown.SLICE_TABLE),
    "reviewed": Metric("count", "samples", "lower", Harm.REVIEW, _FILE),
    "review_rate": Metric(
        "rate", "samples", "lower", Harm.REVIEW, _FILE | _CHANGE, "reviewed", needs_labels=False
    ),
    "reject_rate": Metric("rate", "samples", "neither", Harm.NONE, needs_labels=False),
    "accuracy": Metric("rate", "samples", "higher", Harm.ANY, _SUMMARY),
    "defect_precision": Metric("rate", "rejected", "higher", Harm.OVERKILL),
    "defect_recall": Metric("rate", "defective", "higher", Harm.MISS | Harm.REVIEW),
    "defect_f1": Metric("share", "samples", "higher", Harm.KILLS | Harm.REVIEW, _SUMMARY),
    "macro_f1": Metric("share", "samples", "higher", Harm.ANY, _SUMMARY),
    "weighted_f1": Metric("share", "samples", "higher", Harm.ANY),
    "kappa": KAPPA,
    "auroc": Metric(
        "share",
        "samples",
        "higher",
        Harm.KILLS,
        Shown.METRICS_FILE_IF_DEFINED | Shown.TERMINAL | Shown.SLICE_TABLE,
    ),
    "average_precision": Metric("share", "defective", "higher", Harm.KILLS),
    "lucky_catches": Metric("count", "defective", "lower", Harm.MISS, Shown.SLICE_TABLE),
    "classes": {ANY_NAME: CLASS},
    "groups": {ANY_NAME: _GROUP},
}
_BOXES_OF_A_CLASS: Records = {
    "labelled": size("nothing"),
    "predicted": size("nothing"),
    "matched": Metric("count", "labelled_defects", "higher", Harm.MISS),
    "missed": Metric("count", "labelled_defects", "lower", Harm.MISS),
    "false_alarms": Metric("count", "samples", "lower", Harm.OVERKILL),
    "miss_kill_rate": Metric("rate", "labelled_defects", "lower", Harm.MISS, numerator="missed"),
}
_BOXES: Records = {
    **_BOXES_OF_A_CLASS,
    "lucky_catches": Metric("count", "defective", "lower", Harm.MISS),
    "classes": {ANY_NAME: _BOXES_OF_A_CLASS},
}
_ROWS = replace(size("nothing"), needs_labels=False)
# Samples or rows that a key of the config let through, or took out of the count.
_LET_THROUGH = Metric("count", "nothing", "lower", Harm.NONE, needs_labels=False)
_AUDIT: Records = {
    **dict.fromkeys(("labels", "predictions", "baseline", "inspected", "attributes"), _ROWS),
    **dict.fromkeys(("missing_labels", "missing_predictions", "missing_baseline"), _LET_THROUGH),
    **dict.fromkeys(("borderline", "on_borderline", "at_threshold", "without_unit"), _LET_THROUGH),
    "rows_of_counts": _ROWS,
    "left_out_by_where": {ANY_NAME: _LET_THROUGH},
    "retests": {ANY_NAME: _LET_THROUGH},
    "multiline_records": {ANY_NAME: _LET_THROUGH},
    "renamed_to_good": {ANY_NAME: _LET_THROUGH},
    "below_size": {ANY_NAME: _LET_THROUGH},
}
# Each analysis adds its own records to these.
CORE: Records = {**BLOCK, "slices": {ANY_NAME: {ANY_NAME: BLOCK}}, "boxes": _BOXES, "audit": _AUDIT}


def scores_to_show(place: Shown, *, has_reviews: bool) -> list[str]:
    """The names of a block's overall scores, such as accuracy, that are shown in this place.

    A sample in review is no mistake, but it lowers most scores. A run with reviews leaves those out.
    """
    return [
        name
        for name, record in shown_in(BLOCK, place).items()
        if record.better == "higher" and not (has_reviews and Harm.REVIEW in record.harmed_by)
    ]
