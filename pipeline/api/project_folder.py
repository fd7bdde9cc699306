"""Keeps the set-up page inside the project folder, which is the current folder."""

import os
import re
from collections import deque
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path

from ..common.errors import KillgateError, quoted
from ..common.formats import FORMATS
from ..common.language import tr
from ..inputs.files import HIDDEN, glob_folder

# A name must work on Windows too, since a project moves between machines.
_BAD_NAME = re.compile(
    r'[\x00-\x1f<>:"/\\|?*]|[. ]$|^$|^(con|prn|aux|nul|com\d|lpt\d) *(\.|$)', re.IGNORECASE
)
_LONGEST_NAME = 240
_MOST_OFFERED = 300
_MOST_FILES_OF_A_FOLDER = 30
_OFFERED_ENDINGS = (
    ".yaml",
    *(ending for kind in FORMATS.values() if not kind.is_folder for ending in kind.extensions),
)


def plain_name(name: str) -> str:
    """Gives back the name of one file or folder, or refuses a name that could lead elsewhere."""
    if _BAD_NAME.search(name) or len(name.encode(errors="replace")) > _LONGEST_NAME:
        raise KillgateError(
            tr(
                "{name} can't be the name of a file or a folder. Choose a short name that doesn't "
                "end in a dot, and has none of these signs: {signs}",
                name=quoted(name),
                signs='/ \\ : * ? " < > |',
            )
        )
    return name


def confined(path: Path) -> Path:
    """Gives back a path, or refuses it if a link leads it out of the project folder."""
    if not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(Path.cwd())):
        raise _outside(path.as_posix())
    return path


def confined_input(typed: str) -> str:
    """Gives a typed file, folder or glob as a relative path. All that it names must be inside."""
    # Windows puts quotes around a path that is copied with "Copy as path".
    path = Path(typed.strip().strip('"').strip().replace("\\", "/"))
    if path.is_relative_to(Path.cwd()):
        path = path.relative_to(Path.cwd())
    text = path.as_posix()
    # The text is judged first. On Windows, even a look at //host/share would connect to that host.
    if path.anchor or re.search(r"[:\x00]|(^|/)\.\.[. ]*(/|$)", text) or text != text.strip():
        raise _outside(typed)
    _refuse_outward_links(glob_folder(text) or path)
    return text


def _outside(path: str) -> KillgateError:
    return KillgateError(
        tr(
            "{path} leads out of the project folder. This page can use only the files inside that "
            "folder. Drag the file or the folder onto the page, and killgate will copy it into "
            "the project folder.",
            path=quoted(path),
        )
    )


def _refuse_outward_links(start: Path) -> None:
    pending, seen = [start], set()
    while pending:
        path = confined(pending.pop())
        if path.is_dir() and (real := path.resolve()) not in seen:
            seen.add(real)
            with os.scandir(path) as entries:
                pending += (Path(e.path) for e in entries if e.is_symlink() or e.is_dir())


def numbered_paths(folder: Path, name: str) -> Iterator[Path]:
    """Gives `name`, `name-2`, `name-3` and so on, in a folder."""
    return (folder / (name if number == 1 else f"{name}-{number}") for number in count(1))


def offered_inputs(first: Path, skipped: Path) -> list[str]:
    """Gives some files and folders that could be inputs. Those in `first` come first."""
    return list(islice(_inputs_in([first, Path()], skipped), _MOST_OFFERED))


def _inputs_in(starts: list[Path], skipped: Path) -> Iterator[str]:
    for start in starts:
        pending = deque([confined(start)])
        while pending:
            folder = pending.popleft()
            _, folders, files = next(os.walk(folder), ("", [], []))
            tables = [name for name in files if name.lower().endswith(_OFFERED_ENDINGS)]
            names = folders + (tables if len(tables) <= _MOST_FILES_OF_A_FOLDER else [])
            for name in sorted(names):
                path = folder / name
                is_link = path.resolve() != folder.resolve() / name
                if not (name.startswith(HIDDEN) or is_link or path == skipped):
                    yield path.as_posix()
                    pending += [path] if name in folders else []
