"""Which local files a path in the config stands for."""

import glob
import os
import re
from collections.abc import Callable, Collection, Iterable
from pathlib import Path

from ..common.errors import KillgateError
from ..common.formats import FORMATS, Format

HIDDEN = (".", "~$")
# The files beside these are not the table's rows: some are deleted, or not yet written.
_NOT_PLAIN_SHARDS = {"_delta_log": "is a Delta table", "_temporary": "is still being written"}


def is_uri(path: str) -> bool:
    # A scheme has two letters or more; one is a Windows drive.
    return bool(re.match(r"[A-Za-z][\w+.-]+:/", path))


def matches(role: str, patterns: list[str]) -> list[Path]:
    """The files and folders that `path` names, each once."""
    found: dict[Path, Path] = {}
    for pattern in patterns:
        names = [pattern] if Path(pattern).exists() else _glob(pattern)
        if not names:
            raise KillgateError(
                f"{role}.path: there is no file at {pattern}. Paths are relative to the folder "
                "that killgate is run from."
            )
        for path in map(Path, names):
            found.setdefault(path.resolve(), path)
    return list(found.values())


def _glob(pattern: str) -> list[str]:
    names = glob.glob(pattern, recursive=True)  # noqa: PTH207 (Path.glob takes no absolute pattern)
    # Excel keeps a ~$ file beside each open workbook.
    return sorted(name for name in names if not Path(name).name.startswith("~$"))


def format_of(role: str, stated: str | None, named: Iterable[tuple[str, bool]]) -> Format:
    """The stated format, else the one that the names tell. Each is paired with whether it is a folder."""
    formats = {
        stated or ("folder" if is_folder else _by_extension(role, name))
        for name, is_folder in named
    }
    if len(formats) > 1:
        raise KillgateError(
            f"{role}.path names files of several formats ({', '.join(sorted(formats))}). "
            "Narrow it to one."
        )
    return FORMATS[formats.pop()]


def _by_extension(role: str, name: str) -> str:
    tables = [record for record in FORMATS.values() if record.holds == "table"]
    for inner in (name.lower().removesuffix(".gz"), name.lower()):
        for record in tables:
            if inner.endswith(record.extensions):
                return record.name
    raise KillgateError(
        f"{name}: the extension doesn't tell the format. Set {role}.format to one of "
        f"{', '.join(record.name for record in tables)}, or coco."
    )


def local_files(role: str, patterns: list[str], stated: str | None) -> tuple[Format, list[Path]]:
    """What `path` names, with a folder of shards opened up."""
    named = matches(role, patterns)
    kind = format_of(role, stated, ((path.as_posix(), path.is_dir()) for path in named))
    if kind.is_folder:
        return kind, named
    files = []
    for path in named:
        refuse_managed(role, path.as_posix(), os.path.isdir)
        inside = [path / name for name in members(path, kind.name)] if path.is_dir() else [path]
        if not inside:
            raise KillgateError(f"{role}.path: {path.as_posix()} holds no {kind.name} file.")
        files += inside
    return kind, files


def refuse_managed(role: str, folder: str, exists: Callable[[str], object]) -> None:
    for name, state in _NOT_PLAIN_SHARDS.items():
        if exists(f"{folder}/{name}"):
            raise KillgateError(
                f"{role}.path: {folder} {state} (it holds {name}). Give a folder of plain, finished files."
            )


def members(folder: Path, format_name: str) -> list[str]:
    """The paths inside a folder of the files of one format, sorted."""
    return walk(folder, FORMATS[format_name].extensions)


def walk(
    folder: Path, extensions: Collection[str] = ("",), hidden: tuple[str, ...] = HIDDEN
) -> list[str]:
    endings = tuple(extensions)
    found = []
    pending = [(str(folder), "", frozenset[str]())]
    while pending:
        place, prefix, above = pending.pop()
        real = os.path.realpath(place)
        if real in above:
            raise KillgateError(f"{place} is a link to a folder that holds it. Remove the link.")
        with os.scandir(place) as entries:
            for entry in entries:
                if entry.name.startswith(hidden):
                    continue
                if entry.is_dir():
                    pending.append((entry.path, f"{prefix}{entry.name}/", above | {real}))
                elif entry.name.lower().endswith(endings):
                    found.append(prefix + entry.name)
    return sorted(found)


def inside(folder: Path, name: str) -> Path | None:
    """The file that an id names, or None if it isn't a file of this folder, links followed."""
    try:
        path = folder / name
        # Checked on the text first: on Windows, merely resolving //host/share would connect.
        if not Path(os.path.abspath(path)).is_relative_to(os.path.abspath(folder)):  # noqa: PTH100
            return None
        return path if path.resolve().is_relative_to(folder.resolve()) and path.is_file() else None
    except (OSError, ValueError, RuntimeError):
        return None
