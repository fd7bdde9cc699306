"""Which files a config stands for. Reading and fingerprinting both ask here."""

import glob
import os
import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ..common.errors import KillgateError
from ..config import Config, Input
from ..config.inputs import Format

if TYPE_CHECKING:
    from ..spark.hadoop import Hadoop

_IMAGES = "avif bmp gif heic jfif jp2 jpeg jpg pbm pgm png pnm ppm tif tiff webp"
IMAGE_EXTENSIONS = frozenset(f".{name}" for name in _IMAGES.split())
EXTENSIONS: dict[Format, tuple[str, ...]] = {
    "csv": (".csv", ".tsv", ".txt", ".gz"),
    "parquet": (".parquet", ".pq"),
    "json": (".json",),
    "jsonl": (".jsonl", ".ndjson"),
    "excel": (".xlsx", ".xlsm", ".xls"),
}
_IN_FOLDERS = EXTENSIONS | {
    "coco": (".json",),
    "yolo": (".txt",),
    "voc": (".xml",),
    "labelme": (".json",),
}
FOLDER_FORMATS = ("folder", "yolo", "voc", "labelme")
HIDDEN = (".", "~$")
# The files beside these are not the table's rows: some are deleted, or not yet written.
_NOT_PLAIN_SHARDS = {"_delta_log": "is a Delta table", "_temporary": "is still being written"}


@dataclass(frozen=True, order=True)
class Remote:
    """A file or a folder at a URI, as it was when listed. It answers as a `Path` does."""

    uri: str
    is_folder: bool
    size: int
    modified: int

    @property
    def name(self) -> str:
        return self.uri.rpartition("/")[2]

    def as_posix(self) -> str:
        return self.uri

    def is_dir(self) -> bool:
        return self.is_folder

    def resolve(self) -> Path | str:
        """Equal for two names of one file."""
        local = self.uri.removeprefix("file:")
        return self.uri if local == self.uri else Path(local).resolve()


class Listing(NamedTuple):
    """An input's files are all local, or all at URIs."""

    format: Format
    local: list[Path]
    remote: list[Remote]

    @property
    def files(self) -> list[Path | Remote]:
        return [*self.local, *self.remote]


def listing(config: Config, role: str) -> Listing:
    source = config.inputs[role]
    if not any(map(_is_uri, source.path)):
        return local_listing(role, source)
    _check_uris(config, f"{role}.path", source.path)
    hadoop = open_hadoop()
    named = []
    for uri in source.path:
        if not (found := hadoop.matches(uri)):
            raise KillgateError(f"{role}.path: there is no file at {uri}.")
        named += found
    format_name = source.format or _one_format(role, named)
    files = []
    for entry in named:
        inside = [entry]
        if entry.is_dir() and format_name not in FOLDER_FORMATS:
            endings = _IN_FOLDERS[format_name]
            _refuse_managed(role, entry.uri, hadoop.matches)
            inside = [file for file in hadoop.walk(entry) if file.name.lower().endswith(endings)]
        if not inside:
            raise KillgateError(f"{role}.path: {entry.uri} holds no {format_name} file.")
        files += inside
    return Listing(format_name, [], list(dict.fromkeys(files)))


def inspected(config: Config) -> Path | Remote:
    assert config.inspected
    if not _is_uri(config.inspected):
        return Path(config.inspected)
    _check_uris(config, "inspected", [config.inspected])
    return open_hadoop().status(config.inspected)


def open_hadoop() -> "Hadoop":
    """Starts Spark, whose configuration says how to reach a URI."""
    from ..spark.session import check_installed

    check_installed()
    from ..spark.hadoop import Hadoop

    return Hadoop()


def _is_uri(path: str) -> bool:
    # A scheme has two letters or more; one is a Windows drive.
    return bool(re.match(r"[A-Za-z][\w+.-]+:/", path))


def _check_uris(config: Config, key: str, paths: list[str]) -> None:
    if config.engine != "spark":
        uri = next(filter(_is_uri, paths))
        raise KillgateError(f"{key}: {uri} is a URI. Give a path, or set engine: spark.")
    if not all(map(_is_uri, paths)):
        raise KillgateError(f"{key} mixes URIs and paths. Write each path as a file:// URI.")
    if any("**" in path for path in paths):
        raise KillgateError(
            f"{key}: in a URI, ** would search only one level. Name the folder, and set format."
        )


def matches(role: str, source: Input) -> list[Path]:
    """The files and folders that `path` names, each once."""
    found: dict[Path, Path] = {}
    for pattern in source.path:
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


def _one_format(role: str, paths: Iterable[Path | Remote]) -> Format:
    formats = {_by_extension(role, path) for path in paths}
    if len(formats) > 1:
        raise KillgateError(
            f"{role}.path names files of several formats ({', '.join(sorted(formats))}). "
            "Narrow it to one."
        )
    return formats.pop()


def _by_extension(role: str, path: Path | Remote) -> Format:
    if path.is_dir():
        return "folder"
    name = path.name.lower()
    for inner in (name.removesuffix(".gz"), name):
        for format_name, extensions in EXTENSIONS.items():
            if inner.endswith(extensions):
                return format_name
    raise KillgateError(
        f"{path.as_posix()}: the extension doesn't tell the format. Set {role}.format to one of "
        f"{', '.join(EXTENSIONS)}, or coco."
    )


def local_listing(role: str, source: Input) -> Listing:
    """What `path` names, with a folder of shards opened up."""
    named = matches(role, source)
    format_name = source.format or _one_format(role, named)
    if format_name in FOLDER_FORMATS:
        return Listing(format_name, named, [])
    files = []
    for path in named:
        _refuse_managed(role, path.as_posix(), os.path.isdir)
        inside = [path / name for name in members(path, format_name)] if path.is_dir() else [path]
        if not inside:
            raise KillgateError(f"{role}.path: {path.as_posix()} holds no {format_name} file.")
        files += inside
    return Listing(format_name, files, [])


def _refuse_managed(role: str, folder: str, exists: Callable[[str], object]) -> None:
    for name, state in _NOT_PLAIN_SHARDS.items():
        if exists(f"{folder}/{name}"):
            raise KillgateError(
                f"{role}.path: {folder} {state} (it holds {name}). Give a folder of plain, finished files."
            )


def members(folder: Path, format_name: Format) -> list[str]:
    """The paths inside a folder of the files of one format, sorted."""
    return walk(folder, IMAGE_EXTENSIONS if format_name == "folder" else _IN_FOLDERS[format_name])


def walk(folder: Path, extensions: Collection[str] = ("",)) -> list[str]:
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
                if entry.name.startswith(HIDDEN):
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
