"""A review of the rejects can't show a miss, since nobody looked at the accepted parts."""

from collections.abc import Iterator

from ...common import limits
from ...common.errors import fault
from ...common.language import tr
from ...common.names import fold
from ...common.verdict_words import reads_like_good
from ...tally.codes import outcome
from ...tally.samples import Samples


def fixes_by_how_labels_were_chosen() -> list[str]:
    return [
        tr(
            "If the samples were chosen for labelling by this model's verdict, set "
            "labels.missing: estimate. For example, people labelled all the rejects, and a random "
            "share of the accepted parts."
        ),
        tr(
            "Only if the model's verdict was not used to choose the labelled samples, set "
            "labels.independent: true. Examples are a set of known defects, or the log of a full "
            "inspection. In any other case, this key would hide the misses."
        ),
    ]


def defect_log_with_good_rows(samples: Samples) -> Iterator[str]:
    labels = samples.join.config.labels
    if labels.missing != "good" or labels.independent or labels.is_annotation:
        return
    # A table of boxes always has missing: good, which does nothing if every image has a row.
    if labels.box and not samples.census.unlabelled():
        return
    if any(_is_good(samples, value) for value in _labels_before_where(samples)):
        summary = tr(
            "The config has labels.missing: good, which is for labels that list only defects. But "
            "these labels list good parts too, as a review of the rejects does. If people "
            "reviewed only the rejects, nobody looked at the accepted parts. The labels then "
            "can't show a miss."
        )
        yield fault(summary, [], fixes_by_how_labels_were_chosen())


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
