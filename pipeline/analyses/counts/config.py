"""Which keys of the config can go with `labels.count` and with `format: matrix`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...common.errors import fault
from ...common.language import tr, tr_later
from ...common.names import fold
from ...config.values import BadKey

if TYPE_CHECKING:
    from ...config.model import Config

_ABOUT_SINGLE_PARTS = tr_later("A table of counts has no id for each part.")
_ABOUT_SCORES = tr_later(
    "Each part has a score of its own, and the counts don't have those scores."
)
# Keys that need a row for each sample, with the reason.
_REFUSED_AT_THE_TOP = {
    "unit": tr_later("The counts don't say which samples belong to one part."),
    "baseline": tr_later("Two models are compared part by part."),
    "study": tr_later("A study follows each part through its trials."),
    **dict.fromkeys(("inspected", "attributes", "image_folder"), _ABOUT_SINGLE_PARTS),
}
_REFUSED_IN_AN_INPUT = {
    **dict.fromkeys(("id", "repeated", "box"), _ABOUT_SINGLE_PARTS),
    **dict.fromkeys(("score", "probabilities", "threshold"), _ABOUT_SCORES),
    "missing": tr_later("Every counted part must have a label and a prediction."),
}
_ABOUT_COLUMNS = ("blank", "class", "count", "defect_columns", "defect_type", "where", "header")


def check_keys_beside_counts(config: Config) -> None:
    """Raises `BadKey` for the first key that a table of counts can't have, or lacks."""
    _check_matrix(config)
    labels = config.labels
    if not labels.count_column:
        return
    switch = "labels.count" if labels.count else "format: matrix"
    for path, reason in _refused_keys(config):
        summary = tr("This key can't be used with {switch}. {reason}", switch=switch, reason=reason)
        if path == ("labels", "missing"):
            summary = tr(
                "The value '{value}' can't be used with {switch}. {reason}",
                value=labels.missing,
                switch=switch,
                reason=reason,
            )
        fixes = [
            tr("If you have only counts, remove this key."),
            tr("If you need this key, give a table with a row for each sample."),
        ]
        raise BadKey(fault(summary, [], fixes), *path)
    if config.predictions.where not in ({}, labels.where):
        raise BadKey(
            tr("The labels and the predictions are the same rows here. Put this key under labels."),
            "predictions",
            "where",
        )
    _refuse_classes_as_counts(config)


def _check_matrix(config: Config) -> None:
    labels = config.labels
    matrices = [role for role, source in config.tables.items() if source.format == "matrix"]
    if not matrices:
        if labels.rows:
            message = tr(
                "This key is only for a confusion matrix. Set format: matrix in labels and in predictions."
            )
            raise BadKey(message, "labels", "rows")
        return
    for role in ("labels", "predictions"):
        if role not in matrices:
            raise BadKey(
                tr(
                    "A matrix holds both the labels and the predictions. Give both of them the "
                    "same path, and format: matrix."
                ),
                role,
                "format",
            )
        for key in config.inputs[role].changed_keys():
            if key in _ABOUT_COLUMNS:
                raise BadKey(
                    tr("This key is for a table's columns, and a matrix has none. Remove the key."),
                    role,
                    key,
                )
    if not labels.rows:
        summary = tr(
            "This key is required for a matrix. killgate never guesses this, because a wrong "
            "guess would swap the misses and the overkills."
        )
        fixes = [
            tr("If each row is a true class, write rows: labels."),
            tr("If each row is an answer of the model, write rows: predictions."),
        ]
        raise BadKey(fault(summary, [], fixes), "labels", "rows")


def _refused_keys(config: Config) -> Iterator[tuple[tuple[str, ...], str]]:
    """Gives the path of each key that needs a row for each sample, with the reason."""
    for key, reason in _REFUSED_AT_THE_TOP.items():
        if getattr(config, key) is not None:
            yield (key,), tr(reason)
    for role, source in config.inputs.items():
        if source.is_annotation or source.format == "folder":
            yield (role, "format"), tr("The format {name} is not a table.", name=source.format)
        given = source.changed_keys()
        for key, reason in _REFUSED_IN_AN_INPUT.items():
            if key in given:
                yield (role, key), tr(reason)


def _refuse_classes_as_counts(config: Config) -> None:
    """With the classes 0 and 1 as counts, all the parts of the class 0 would vanish."""
    count = config.labels.count
    for role, source in config.inputs.items():
        default = "label" if role == "labels" else "prediction"
        classes = [column.column for column in source.class_ or ()] or [default]
        classes += [column.column for column in source.defect_columns.values()]
        if count and not count.pattern and fold(count.column) in map(fold, classes):
            message = tr(
                "This column holds the classes of the {role}, not counts. Set this key to the "
                "column with the number of parts.",
                role=role,
            )
            raise BadKey(message, "labels", "count")
