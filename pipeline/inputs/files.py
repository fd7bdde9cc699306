"""Which local files a path in the config stands for."""

import glob
import os
import re
from collections.abc import Callable, Collection, Iterable
from itertools import product
from pathlib import Path

from ..common.errors import KillgateError, fault
from ..common.formats import FORMATS, Format
from ..common.language import tr, tr_later
from .readers.text import PACKED, existing, unpacked_name

HIDDEN = (".", "~$")
# The files beside these are not the table's rows: some are deleted, or not yet written.
_NOT_PLAIN_SHARDS = {
    "_delta_log": tr_later(
        "{role}.path: {folder} is a Delta table (it holds {name}). Its files may hold rows "
        "that were deleted. Read the table with a Delta reader, such as Spark. Then save its rows "
        "as CSV or Parquet in a new folder. Don't only copy the files."
    ),
    "_temporary": tr_later(
        "{role}.path: {folder} is still being written (it holds {name}), so some rows may be "
        "missing. Wait until the export has finished, or export the rows again."
    ),
}
# With column mapping, Delta names its folders by two letters, and not by partition.
_INSIDE_A_TABLE = re.compile(r"(/_temporary/.*|/_change_data|/[^/=]+=[^/]*|/\w\w)+$")


def is_uri(path: str) -> bool:
    # A scheme has two letters or more; one is a Windows drive.
    return bool(re.match(r"[A-Za-z][\w+.-]+:/", path))


def matches(role: str, patterns: list[str]) -> list[Path]:
    """The files and folders that `path` names."""
    found: list[Path] = []
    for pattern in patterns:
        names = [pattern] if os.path.lexists(pattern) else _glob(pattern)
        if not names:
            raise KillgateError(
                tr(
                    "{role}.path: There is no file at {path}. Check the path. A relative path starts "
                    "from the folder that you run killgate in.",
                    role=role,
                    path=pattern,
                )
            )
        found += (existing(Path(name), f"{role}.path") for name in names)
    return found


def glob_folder(pattern: str) -> Path | None:
    """The folder before a glob's first wildcard. None if the path is no glob."""
    start, *after_wildcards = re.split(r"[*?[]", pattern)
    if not after_wildcards or os.path.lexists(pattern):
        return None
    return Path(os.path.dirname(start))  # noqa: PTH120 (Path would drop the last folder of "a/b/")


def _glob(pattern: str) -> list[str]:
    above, everywhere, _ = pattern.partition("**")
    for folder in glob.glob(f"{above.rpartition('/')[0] or '.'}/") if everywhere else []:  # noqa: PTH207
        # ** would follow a loop of links almost for ever, and this refuses one.
        walk(Path(folder), ())
    names = glob.glob(pattern, recursive=True)  # noqa: PTH207 (Path.glob takes no absolute pattern)
    # Excel keeps a ~$ file beside each open workbook.
    return sorted(name for name in names if not Path(name).name.startswith("~$"))


def _each_once(paths: list[Path]) -> list[Path]:
    """Without second names for a path, such as a link called latest.

    Two links to a file that isn't itself listed both stay: DVC links equal shards to one file.
    """
    places: dict[Path, Path] = {}
    for path in paths:
        places.setdefault(
            path.resolve() if path.is_dir() else path.parent.resolve() / path.name, path
        )
    return [
        path
        for place, path in places.items()
        if not place.is_symlink() or not _link_targets(place) & places.keys()
    ]


def _link_targets(link: Path) -> set[Path]:
    """Each link or file on the way from a link to its file."""
    target = link.parent / link.readlink()
    target = target.parent.resolve() / target.name
    return {target} | (_link_targets(target) if target.is_symlink() else set())


def format_of(role: str, stated: str | None, named: Iterable[tuple[str, bool]]) -> Format:
    """The stated format, else the one that the names tell. Each is paired with whether it is a folder."""
    formats = {
        stated or ("folder" if is_folder else _by_extension(role, name))
        for name, is_folder in named
    }
    if len(formats) > 1:
        raise KillgateError(
            tr(
                "{role}.path names files of several formats ({formats}), but an input can have only "
                "one format. Change the path so that it names files of one format.",
                role=role,
                formats=", ".join(sorted(formats)),
            )
        )
    return FORMATS[formats.pop()]


def _by_extension(role: str, name: str) -> str:
    tables = [record for record in FORMATS.values() if record.holds == "table"]
    for candidate in (_inner_name(name), name):
        for record in tables:
            if candidate.lower().endswith(record.extensions):
                return record.name
    raise KillgateError(
        tr(
            "{role}.path names the file {name}, and killgate can't tell its format from its "
            "extension. If it is the right file, set {role}.format to one of these: {formats}.",
            name=name,
            role=role,
            formats=", ".join([*(record.name for record in tables), "coco"]),
        )
    )


def _inner_name(name: str) -> str:
    return name if is_uri(name) else unpacked_name(Path(name))


def stored_as(kind: Format, name: str) -> str:
    """The format of the file itself. A matrix is stored as excel, or else as csv."""
    if kind.name != "matrix":
        return kind.name
    return "excel" if _inner_name(name).lower().endswith(FORMATS["excel"].extensions) else "csv"


def local_files(role: str, patterns: list[str], stated: str | None) -> tuple[Format, list[Path]]:
    """What `path` names, with a folder of shards opened up."""
    named = matches(role, patterns)
    kind = format_of(role, stated, ((path.as_posix(), path.is_dir()) for path in named))
    if kind.is_folder:
        # A file's name says which image it is for, so a link to another image's file must stay.
        chosen = dict.fromkeys(path for path in named if not path.is_dir())
        return kind, [*_each_once([path for path in named if path not in chosen]), *chosen]
    files = []
    for path in _each_once(named):
        inside = _shards(path, kind) if path.is_dir() else [path]
        if not inside:
            raise no_shards(role, path.as_posix(), kind)
        files += inside
    for folder in sorted({file.parent for file in files}):
        refuse_managed(role, folder.absolute().as_posix(), os.path.isdir)
    return kind, _each_once(files)


def no_shards(role: str, folder: str, kind: Format) -> KillgateError:
    return KillgateError(
        tr(
            "{role}.path: The folder {folder} holds no {format} file. Check the path and the format.",
            role=role,
            folder=folder,
            format=kind.name,
        )
    )


def _shards(folder: Path, kind: Format) -> list[Path]:
    """A folder's files of one format, packed or not."""
    found = (folder / name for name in walk(folder, (*kind.extensions, *PACKED)))
    shards = [
        path
        for path in found
        if path.suffix.lower() in kind.extensions
        or unpacked_name(path).lower().endswith(kind.extensions)
    ]
    filled = {parent for path in shards for parent in path.parents}
    partitions = {
        path
        for parent in filled
        if parent.is_relative_to(folder)
        for path in parent.glob("[!._]*=*/")
    }
    for empty in sorted(partitions - filled):
        summary = tr(
            "The folder {folder} holds no {format} file, so its rows would be missing.",
            folder=empty.as_posix(),
            format=kind.name,
        )
        raise KillgateError(
            fault(
                summary,
                [],
                tr("Put the missing files back. Remove the folder only if it never had any rows."),
            )
        )
    return shards


def refuse_managed(role: str, folder: str, exists: Callable[[str], object]) -> None:
    """Refuses a folder that is a Delta table, or one that is being written, or a part of either."""
    tables = dict.fromkeys([folder, _INSIDE_A_TABLE.sub("", folder)])
    for table, (name, message) in product(tables, _NOT_PLAIN_SHARDS.items()):
        if exists(f"{table}/{name}"):
            raise KillgateError(tr(message, role=role, folder=table, name=name))


def members(folder: Path, format_name: str) -> list[str]:
    """The paths inside a folder of the files of one format, sorted."""
    return walk(folder, FORMATS[format_name].extensions)


def walk(
    folder: Path, extensions: Collection[str] = ("",), hidden: tuple[str, ...] = HIDDEN
) -> list[str]:
    """The paths inside a folder that have one of these extensions, sorted. Links are followed."""
    endings = tuple(extensions)
    found = []
    pending = [(str(folder), "", frozenset[str]())]
    while pending:
        place, prefix, above = pending.pop()
        real = os.path.realpath(place)
        if real in above:
            raise KillgateError(
                tr(
                    "{path} is a link to one of its own parent folders, so the search for files "
                    "would never end. Remove the link.",
                    path=place,
                )
            )
        with os.scandir(place) as entries:
            for entry in entries:
                if entry.name.startswith(hidden):
                    continue
                if entry.is_dir():
                    pending.append((entry.path, f"{prefix}{entry.name}/", above | {real}))
                    continue
                is_wanted = entry.name.lower().endswith(endings)
                # A broken link with no extension may have been a folder of such files.
                if not entry.is_file() and (is_wanted or "." not in entry.name):
                    existing(Path(entry.path))
                if is_wanted:
                    found.append(prefix + entry.name)
    return sorted(found)


def inside(folder: Path, name: str) -> Path | None:
    """The file that an id names, or None if there is none, or the id leads out of the folder.

    A link that lies in the folder is followed, wherever it leads: DVC's go to its cache.
    """
    try:
        # On the text alone: link/.. leaves the folder, and on Windows //host/share would connect.
        path = folder / Path(os.path.abspath(folder / name)).relative_to(os.path.abspath(folder))  # noqa: PTH100
        return path if path.is_file() else None
    except (OSError, ValueError):
        return None
