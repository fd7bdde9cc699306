"""Which files a config stands for. Reading and fingerprinting both ask here."""

import glob
import os
from collections.abc import Collection
from pathlib import Path

from .config import Input
from .config.inputs import Format
from .errors import KillgateError

IMAGE_EXTENSIONS = frozenset(
    [
        ".avif",
        ".bmp",
        ".gif",
        ".heic",
        ".jfif",
        ".jp2",
        ".jpeg",
        ".jpg",
        ".pbm",
        ".pgm",
        ".png",
        ".pnm",
        ".ppm",
        ".tif",
        ".tiff",
        ".webp",
    ]
)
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


def format_of(role: str, source: Input) -> Format:
    if source.format:
        return source.format
    formats = {_by_extension(role, path) for path in matches(role, source)}
    if len(formats) > 1:
        raise KillgateError(
            f"{role}.path names files of several formats ({', '.join(sorted(formats))}). "
            "Narrow it to one."
        )
    return formats.pop()


def _by_extension(role: str, path: Path) -> Format:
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


def data_files(role: str, source: Input) -> list[Path]:
    """Like `matches`, with a folder of shards opened up."""
    format_name = format_of(role, source)
    if format_name in FOLDER_FORMATS:
        return matches(role, source)
    files = []
    for path in matches(role, source):
        inside = [path / name for name in members(path, format_name)] if path.is_dir() else [path]
        if not inside:
            raise KillgateError(f"{role}.path: {path.as_posix()} holds no {format_name} file.")
        files += inside
    return files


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
                if entry.name.startswith((".", "~$")):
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
