"""Refuses a key that can have no effect. Its writer believes something about the run that is not so."""

from collections.abc import Iterator, Mapping

from ..common.errors import KillgateError
from ..common.formats import READING_KEYS
from ..config import Config, Input, Predictions, Reading
from .backend import Listing
from .files import stored_as

# A key's path in the config, and why the key has no effect.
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
        raise KillgateError(
            *(
                config.document.problem(path, f"this key has no effect, since {why}.")
                for path, why in idle
            )
        )


def _at_the_top(config: Config) -> Iterator[_IdleKey]:
    for key in ("iou", "coverage"):
        if key in config.model_fields_set and not config.has_boxes:
            why = "the labels and the predictions don't both have boxes or masks"
            yield (key,), f"{why}. Remove it, or set format or box on each input"
    if config.mm_per_pixel and not config.reads_boxes:
        yield ("mm_per_pixel",), "no input has boxes or masks. Remove it"
    if config.labels.independent and config.labels.missing == "error":
        yield ("labels", "independent"), "every sample must have a label in this run. Remove it"


def _of_the_timezone(config: Config, listings: Mapping[str, Listing]) -> Iterator[_IdleKey]:
    may_have_instants = any(
        role not in listings or listings[role].format.name == "parquet" for role in config.tables
    )
    if config.timezone and not (config.reads_times or may_have_instants):
        yield ("timezone",), "no column is read as a time, and no input is Parquet. Remove it"


def _of_a_file(role: str, source: Reading, format_name: str) -> Iterator[_IdleKey]:
    has_names_file = isinstance(source, Input) and isinstance(source.names, str)
    for key, formats in READING_KEYS.items():
        is_read = format_name in formats or (key == "encoding" and has_names_file)
        if key in source.model_fields_set and not is_read:
            why = f"{role}.path is read as {format_name}, and {key} is for {', '.join(formats)}"
            yield (role, key), f"{why}. Remove it, or point {role}.path at the file that it is for"


def _of_a_model(role: str, model: Predictions) -> Iterator[_IdleKey]:
    for key in ("at_threshold", "higher_is"):
        if key in model.model_fields_set and not model.has_scores:
            yield (role, key), f"{role} has no scores. Remove it, or set score and threshold"
    if model.names and not model.names_defects:
        why = "the threshold decides, and no column of classes is read"
        yield (role, "names"), f"{why}. Remove it, or name that column in {role}.class"
