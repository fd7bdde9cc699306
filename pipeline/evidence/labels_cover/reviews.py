"""A review of the rejects can't show a miss, since nobody looked at the accepted parts."""

from collections.abc import Iterator

from ...common import limits
from ...common.errors import fault
from ...common.names import fold
from ...common.verdict_words import reads_like_good
from ...tally.codes import outcome
from ...tally.samples import Samples

HOW_CHOSEN = (
    "how were the labelled samples chosen? If by this model's verdict (all the rejects, and a random "
    "share of the accepted parts), set labels.missing: estimate. Only if its verdict played no part (a "
    "set collected for its known defects, or a log of a full inspection), set labels.independent: "
    "true; otherwise that would hide the misses."
)


def defect_log_with_good_rows(samples: Samples) -> Iterator[str]:
    labels = samples.join.config.labels
    if labels.missing != "good" or labels.independent or labels.is_annotation:
        return
    # A table of boxes always has missing: good, which does nothing if every image has a row.
    if labels.box and not samples.census.unlabelled():
        return
    if any(_is_good(samples, value) for value in _labels_before_where(samples)):
        summary = (
            "labels has missing: good, but has good rows too. That looks like a review of the "
            "rejects, which can't show a miss."
        )
        yield fault(summary, [], HOW_CHOSEN)


def _labels_before_where(samples: Samples) -> list[str]:
    labels = samples.join.inputs.roles["labels"]
    if not labels.survey.left_out:
        return list(labels.survey.classes)
    rows = labels.canonical.answers(labels.table)
    query = f"SELECT DISTINCT class FROM {rows} AS a WHERE class <> '' LIMIT {100 * limits.CLASSES}"
    return [value for (value,) in samples.engine.rows(query)]


def _is_good(samples: Samples, value: str) -> bool:
    """A row that `where` leaves out may have a word of its own for good."""
    name = samples.join.inputs.roles["labels"].renaming.apply(value) or ""
    if (code := samples.classes.label_codes.get(fold(name))) is not None:
        return outcome(code) == "passed"
    return reads_like_good(name, samples.classes.good)
