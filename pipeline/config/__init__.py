"""Reads a config from YAML or a dict, and checks it. The result is a `Config`."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from ..analyses.study.config import Study
from ..common.errors import KillgateError
from ..common.language import tr
from . import document
from .columns import FILE_COLUMN, SHEET_COLUMN, Column
from .document import Document, KeyPath
from .inputs import ALL_SHEETS, Attributes, Input, Labels, Predictions, Reading, Threshold
from .model import OUTPUT, Config
from .rules import Rule
from .slices import Slice
from .tuning import (
    Tune,
    TuningLimits,
    naming_the_tuning_data,
    refuse_threshold_beside_tune,
    tuning_document,
    with_open_threshold,
)
from .values import NULLS, ConfigSection, describe_error, portable_path

__all__ = [
    "ALL_SHEETS",
    "FILE_COLUMN",
    "SHEET_COLUMN",
    "UNDECIDED",
    "Attributes",
    "Column",
    "Config",
    "ConfigSource",
    "Document",
    "Input",
    "Labels",
    "Predictions",
    "Reading",
    "Rule",
    "Slice",
    "Study",
    "Threshold",
    "TuningLimits",
    "output_folder",
    "read_document",
    "validate",
    "validate_for_tuning",
    "validate_section",
    "validate_tune_section",
]

UNDECIDED = "???"
_AnySection = TypeVar("_AnySection", bound=ConfigSection)
ConfigSource = str | PathLike[str] | Mapping[str, Any]


def read_document(source: ConfigSource, overrides: Sequence[str] = ()) -> Document:
    """Reads a config as plain text, lists and maps, and applies each `--set KEY=VALUE` to it."""
    if isinstance(source, Mapping):
        found = document.from_mapping(source)
    elif not Path(source).exists():
        raise KillgateError(
            tr(
                "There is no config at {path}. Give the path of your config, or write a new "
                "config with `killgate init LABELS PREDICTIONS`.",
                path=Path(source).as_posix(),
            )
        )
    else:
        found = document.read(Path(source))
    if not isinstance(found.content, dict):
        message = tr(
            "{file} is not a config. It must be a map with the keys labels, predictions "
            "and classes.",
            file=found.name,
        )
        if "：" in str(found.content):
            message += " " + tr("Use plain colons (:), not full-width ones (：).")
        raise KillgateError(message)
    for assignment in overrides:
        found.override(assignment)
    # At the top level, null means that the key is absent. Lower down, it is a name like any other.
    for key, value in found.content.items():
        if value in NULLS:
            found.content[key] = None
    return found


def output_folder(path: Path, overrides: Sequence[str]) -> Path:
    """Finds the output folder, even in a config that is broken.

    A run must withdraw the old approval there before it reports what is wrong with the config.
    """
    with suppress(KillgateError, ValueError):
        return Path(
            portable_path(str(read_document(path, overrides).content.get("output") or OUTPUT))
        )
    with suppress(KillgateError, ValueError, OSError):
        lines = path.read_text("utf-8-sig", "replace").splitlines()
        lines += [assignment.replace("=", ": ", 1) for assignment in overrides]
        for line in reversed(lines):
            if line.startswith("output: "):
                return Path(
                    portable_path(str(document.parse(line, "").content["output"] or OUTPUT))
                )
    return Path(OUTPUT)


def validate(found: Document) -> Config:
    """Checks every key, and gives the `Config`. An error names each wrong key with its line."""
    if not (section := validate_tune_section(found)):
        return _validate_config(found, found.content)
    refuse_threshold_beside_tune(found)
    config = _validate_config(found, with_open_threshold(found.content, section.by))
    with naming_the_tuning_data():
        config._tuning_data = validate_for_tuning(tuning_document(found), section.by)
    return config


def validate_for_tuning(found: Document, by: str | None) -> Config:
    """Like `validate`, for the config of tuning data. That may have no threshold yet."""
    return _validate_config(found, with_open_threshold(found.content, by))


def validate_tune_section(found: Document) -> Tune | None:
    section = found.content.get("tune")
    return None if section is None else validate_section(Tune, found, section, ("tune",))


def _validate_config(found: Document, content: dict[str, Any]) -> Config:
    config = validate_section(Config, found, content, ())
    config._document = found
    return config


def validate_section(
    kind: type[_AnySection], found: Document, content: Any, place: KeyPath
) -> _AnySection:
    """Checks one part of a config. `place` is the path to its `content` in the document."""
    undecided = [
        path
        for path, value in document.leaves(content, place)
        if value == UNDECIDED or UNDECIDED in path
    ]
    if undecided:
        message = tr(
            "This value has not been chosen yet. Replace {mark} with your value.", mark=UNDECIDED
        )
        raise KillgateError(*(found.problem(path, message) for path in undecided))
    try:
        return kind.model_validate(content)
    except ValidationError as error:
        # Each key gets only its first error.
        messages: dict[KeyPath, str] = {}
        for each in error.errors():
            messages.setdefault(*describe_error(each, *place))
        raise KillgateError(*(found.problem(*item) for item in messages.items())) from None
