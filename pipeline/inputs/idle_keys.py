"""Refuses a key that can have no effect. Its writer believes something about the run that is not so."""

from collections.abc import Iterator, Mapping

from ..common.errors import KillgateError, fault
from ..common.formats import READING_KEYS
from ..common.language import tr
from ..config import Config, Input, Predictions, Reading
from .backend import Listing
from .files import stored_as

# A key's path in the config, and the message that says why the key has no effect.
_IdleKey = tuple[tuple[str, ...], str]


def refuse_idle_keys(config: Config, listings: Mapping[str, Listing]) -> None:
    """A DataFrame has no listing. It may take the place of any file, so the file's keys may stay."""
    idle = list(_at_the_top(config))
    idle += _of_the_timezone(config, listings)
    for role, source in config.tables.items():
        if listing := listings.get(role):
            idle += _of_a_file(role, source, stored_as(listing.format, listing.files[0].name))
    for role, model in config.models.items():
        idle += _of_a_model(role, model)
    if idle:
        raise KillgateError(*(config.document.problem(path, message) for path, message in idle))


def _at_the_top(config: Config) -> Iterator[_IdleKey]:
    for key in ("iou", "coverage"):
        if key in config.model_fields_set and not config.has_boxes:
            summary = tr(
                "This key has no effect, since it needs boxes or masks in both the labels and "
                "the predictions."
            )
            fixes = [
                tr("If one of the files has no boxes or masks, remove the key."),
                tr(
                    "If both files do have boxes or masks, set format or box under labels and "
                    "under predictions."
                ),
            ]
            yield ((key,), fault(summary, [], fixes))
    if config.mm_per_pixel and not config.reads_boxes:
        yield (
            ("mm_per_pixel",),
            tr("This key has no effect, since no input has boxes or masks. Remove the key."),
        )
    if config.labels.independent and config.labels.missing == "error":
        yield (
            ("labels", "independent"),
            tr(
                "This key has no effect, since every sample must have a label in this run. Remove the key."
            ),
        )


def _of_the_timezone(config: Config, listings: Mapping[str, Listing]) -> Iterator[_IdleKey]:
    may_have_instants = any(
        role not in listings or listings[role].format.name == "parquet" for role in config.tables
    )
    if config.timezone and not (config.reads_times or may_have_instants):
        yield (
            ("timezone",),
            tr(
                "This key has no effect, since no column is read as a time, and no input is Parquet. "
                "Remove the key."
            ),
        )


def _of_a_file(role: str, source: Reading, format_name: str) -> Iterator[_IdleKey]:
    has_names_file = isinstance(source, Input) and isinstance(source.names, str)
    for key, formats in READING_KEYS.items():
        is_read = format_name in formats or (key == "encoding" and has_names_file)
        if key in source.model_fields_set and not is_read:
            summary = tr(
                "This key has no effect, since {role}.path is read as {format}, and {key} is "
                "only for {formats}.",
                role=role,
                format=format_name,
                key=key,
                formats=", ".join(formats),
            )
            fixes = [
                tr("If {role}.path names the right file, remove the key.", role=role),
                tr("If you meant another file, correct {role}.path.", role=role),
            ]
            yield ((role, key), fault(summary, [], fixes))


def _of_a_model(role: str, model: Predictions) -> Iterator[_IdleKey]:
    for key in ("at_threshold", "higher_is"):
        if key in model.model_fields_set and not model.has_scores:
            summary = tr("This key has no effect, since no scores are read for {role}.", role=role)
            fixes = [
                tr("If the file has no scores, remove the key."),
                tr("If the file has scores, set {role}.score and {role}.threshold.", role=role),
            ]
            yield ((role, key), fault(summary, [], fixes))
    if model.names and not model.names_defects:
        summary = tr(
            "This key has no effect, since killgate compares the model's scores with the "
            "threshold, and reads no column of classes."
        )
        fixes = [
            tr("If the file has only scores, remove the key."),
            tr("If the file has a column of classes, name it in {role}.class.", role=role),
        ]
        yield ((role, "names"), fault(summary, [], fixes))
