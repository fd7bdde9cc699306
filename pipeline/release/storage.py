"""The output folder: nothing half-written, and no file touched that killgate didn't write."""

import errno
import hashlib
import logging
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ..common.errors import DISK_FULL, KillgateError
from ..common.names import printable

APPROVAL = "approved.json"
APPROVAL_MARK = r'^\{\s*"verdict": "(pass|waived)",\s*"fingerprint": \{\s*"killgate"'
RESULTS = "results.json"
REPORT = "report.html"
PAGE_MARK = 'content="killgate'
MISTAKES = "mistakes.csv"
BOX_MISTAKES = "box_mistakes.csv"
LOCK = ".killgate.lock"
# Files are finished here, then moved. What a killed run leaves in it goes with the next run.
_STAGING = ".killgate-unfinished"

Parts = Iterable[str | bytes | Path]


class Output(NamedTuple):
    """A file to write, whose content is `parts`, joined.

    `mark` is a pattern near the top of every such file, those of earlier releases too. A file
    without it is not killgate's, and is never replaced.
    """

    mark: str
    parts: Parts


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Waits until no other killgate writes to the folder or approves it. May be nested."""
    from filelock import FileLock, Timeout

    lock = FileLock((folder / LOCK).resolve(), is_singleton=True)
    try:
        held = lock.acquire(blocking=False)
    except Timeout:
        # Python prints a warning on stderr, unless the calling program sends its log elsewhere.
        logging.getLogger("killgate").warning(
            "Another killgate is using the folder %s. Waiting until it has finished.",
            printable(folder.as_posix()),
        )
        held = lock.acquire()
    with held:
        yield


def withdraw_approval(folder: Path) -> None:
    if folder.is_dir():
        _check_replaceable(folder / APPROVAL, APPROVAL_MARK)
        (folder / APPROVAL).unlink(missing_ok=True)


def store(folder: Path, outputs: Mapping[str, Output], outdated: Mapping[str, str] = {}) -> None:
    """Writes all the outputs aside, then moves them into the folder in the order given.

    `outdated` maps names to marks: those files are removed before the move, if they have the mark.
    """
    staging, target = folder / _STAGING, folder
    try:
        for name, output in outputs.items():
            target = folder / name
            _check_replaceable(target, output.mark)
        for name in outputs:
            target = (folder / name).parent
            target.mkdir(parents=True, exist_ok=True)
        with locked(folder), _emptied(staging):
            for index, output in enumerate(outputs.values()):
                _write(staging / str(index), output.parts)
            for name, mark in outdated.items():
                target = folder / name
                if _is_replaceable(target, mark):
                    target.unlink(missing_ok=True)
            for index, name in enumerate(outputs):
                target = folder / name
                (staging / str(index)).replace(target)
    except OSError as error:
        if error.errno == errno.ENOSPC:
            raise KillgateError(DISK_FULL) from None
        advice = " If it is open in Excel or another program, close it." if target.is_file() else ""
        raise KillgateError(
            f"{target.as_posix()} can't be written: {error.strerror}.{advice}"
        ) from None


def digest(parts: Parts) -> str:
    """The SHA-256 of the file that `store` makes of these parts."""
    found = hashlib.sha256()
    for piece in pieces(parts):
        found.update(piece)
    return found.hexdigest()


@contextmanager
def _emptied(staging: Path) -> Iterator[None]:
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir()
    try:
        yield
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _is_replaceable(target: Path, mark: str) -> bool:
    try:
        with target.open("rb") as file:
            top = file.read(2048)
    except (FileNotFoundError, NotADirectoryError):
        return True
    return not top or bool(re.search(mark.encode(), top))


def _check_replaceable(target: Path, mark: str) -> None:
    if not _is_replaceable(target, mark):
        raise KillgateError(
            f"{target.as_posix()} was not written by killgate, so it won't be replaced. Move it, "
            "or choose another output folder."
        )


def _write(path: Path, parts: Parts) -> None:
    with path.open("wb") as file:
        file.writelines(pieces(parts))


def pieces(parts: Parts) -> Iterator[bytes]:
    """The bytes of the parts. A path stands for its file's content."""
    for part in parts:
        if isinstance(part, Path):
            with part.open("rb") as source:
                while piece := source.read(2**20):
                    yield piece
        else:
            yield part.encode(errors="replace") if isinstance(part, str) else part
