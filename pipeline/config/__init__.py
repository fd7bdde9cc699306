"""Reads a config from YAML or a dict, and checks it. The result is a `Config`."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ..analyses.study.config import Study
from ..common.errors import KillgateError
from . import document
from .columns import FILE_COLUMN, SHEET_COLUMN, Column
from .document import Document
from .inputs import ALL_SHEETS, Attributes, Input, Labels, Predictions, Reading, Threshold
from .model import OUTPUT, Config
from .rules import Rule
from .slices import Slice
from .values import describe_error, portable_path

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
    "output_folder",
    "read_document",
    "validate",
]

UNDECIDED = "???"
ConfigSource = str | PathLike[str] | Mapping[str, Any]


def read_document(source: ConfigSource, overrides: Sequence[str] = ()) -> Document:
    """Reads a config as plain text, lists and maps, and applies each `--set KEY=VALUE` to it."""
    if isinstance(source, Mapping):
        found = document.from_mapping(source)
    elif not Path(source).exists():
        raise KillgateError(
            f"There is no config at {Path(source).as_posix()}. Give its path, or write one with "
            "`killgate init LABELS PREDICTIONS`."
        )
    else:
        found = document.read(Path(source))
    if not isinstance(found.content, dict):
        hint = " Use plain colons, not full-width ones (：)." if "：" in str(found.content) else ""
        raise KillgateError(f"{found.name} must be a map of labels, predictions and classes.{hint}")
    for assignment in overrides:
        found.override(assignment)
    # At the top level, null means that the key is absent. Lower down, it is a name like any other.
    for key, value in found.content.items():
        if value in ("null", "~"):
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
    message = f"{UNDECIDED} is still to be chosen. Put the value in its place."
    undecided = [
        path
        for path, value in document.leaves(found.content)
        if value == UNDECIDED or UNDECIDED in path
    ]
    if undecided:
        raise KillgateError(*(found.problem(path, message) for path in undecided))
    try:
        config = Config.model_validate(found.content)
    except ValidationError as error:
        # Each key gets only its first error.
        messages: dict[tuple[str, ...], str] = {}
        for path, problem in map(describe_error, error.errors()):
            messages.setdefault(path, problem)
        raise KillgateError(*(found.problem(*item) for item in messages.items())) from None
    config._document = found
    return config
