"""Writes to the output folder.

No file is ever seen half-written, and a file that killgate didn't write is never replaced.
"""

import errno
import hashlib
import logging
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ..common.errors import KillgateError, disk_full
from ..common.language import tr
from ..common.names import printable

APPROVAL = "approved.json"
APPROVAL_MARK = r'^\{\s*"verdict": "(pass|waived)",\s*"fingerprint": \{\s*"killgate"'
RESULTS = "results.json"
REPORT = "report.html"
PAGE_MARK = 'content="killgate'
MARKDOWN = "report.md"
JUNIT = "junit.xml"
METRICS = "metrics.json"
COMPARISON = "compare.html"
MISTAKES = "mistakes.csv"
BOX_MISTAKES = "box_mistakes.csv"
LOCK = ".killgate.lock"
# Files are written in this folder, and then moved. The next run removes what a killed run left.
_STAGING = ".killgate-unfinished"

# The pieces of a file, in order. A path stands for the bytes of the file that it names.
FileContent = Iterable[str | bytes | Path]


class Output(NamedTuple):
    """A file to write.

    `mark` is a regular expression that is found near the top of every such file, in those of
    earlier releases too. A file without it is not killgate's, and is never replaced.
    """

    mark: str
    content: FileContent


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Waits until no other killgate uses the folder, and keeps it locked for the block. It may be nested."""
    from filelock import FileLock, Timeout

    lock = FileLock((folder / LOCK).resolve(), is_singleton=True)
    try:
        held = lock.acquire(blocking=False)
    except Timeout:
        # Python prints a warning on stderr, unless the calling program sends its log elsewhere.
        logging.getLogger("killgate").warning(
            tr(
                "Another killgate is using the folder {folder}. Waiting until it has finished.",
                folder=printable(folder.as_posix()),
            )
        )
        held = lock.acquire()
    with held:
        yield


def withdraw_approval(folder: Path) -> None:
    """Removes the folder's approved.json, if it has one."""
    if folder.is_dir():
        _check_replaceable(folder / APPROVAL, APPROVAL_MARK)
        (folder / APPROVAL).unlink(missing_ok=True)


def store(folder: Path, outputs: Mapping[str, Output], outdated: Mapping[str, str] = {}) -> None:
    """Writes all the outputs to a hidden folder, and then moves them into place in the order given.

    `outdated` maps the names of files that this run doesn't write to their marks. Each is removed
    before the move, if it has its mark.
    """
    staging, target = folder / _STAGING, folder
    try:
        for name, output in outputs.items():
            target = folder / name
            _check_replaceable(target, output.mark)
        for name in outputs:
            target = (folder / name).parent
            target.mkdir(parents=True, exist_ok=True)
        with locked(folder), _fresh_folder(staging):
            for index, output in enumerate(outputs.values()):
                _write(staging / str(index), output.content)
            for name, mark in outdated.items():
                target = folder / name
                if _is_replaceable(target, mark):
                    target.unlink(missing_ok=True)
            for index, name in enumerate(outputs):
                target = folder / name
                (staging / str(index)).replace(target)
    except OSError as error:
        if error.errno == errno.ENOSPC:
            raise KillgateError(disk_full()) from None
        advice = (
            " " + tr("If it is open in Excel or another program, close it.")
            if target.is_file()
            else ""
        )
        raise KillgateError(
            tr("{path} can't be written: {reason}.", path=target.as_posix(), reason=error.strerror)
            + advice
        ) from None


def digest(content: FileContent) -> str:
    """Gives the SHA-256 of the file that `store` makes from this content."""
    found = hashlib.sha256()
    for piece in pieces(content):
        found.update(piece)
    return found.hexdigest()


@contextmanager
def _fresh_folder(staging: Path) -> Iterator[None]:
    """Makes an empty folder for the block, and removes it afterwards."""
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir()
    try:
        yield
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _is_replaceable(target: Path, mark: str) -> bool:
    """Tells whether a file is absent, is empty, or has killgate's mark near its top."""
    try:
        with target.open("rb") as file:
            top = file.read(2048)
    except (FileNotFoundError, NotADirectoryError):
        return True
    return not top or bool(re.search(mark.encode(), top))


def _check_replaceable(target: Path, mark: str) -> None:
    if not _is_replaceable(target, mark):
        raise KillgateError(
            tr(
                "{path} was not written by killgate, so it won't be replaced. Move the file, or "
                "choose another output folder.",
                path=target.as_posix(),
            )
        )


def _write(path: Path, content: FileContent) -> None:
    with path.open("wb") as file:
        file.writelines(pieces(content))


def pieces(content: FileContent) -> Iterator[bytes]:
    """Gives the bytes of the content, piece by piece, so that a large file is never held whole."""
    for item in content:
        if isinstance(item, Path):
            with item.open("rb") as source:
                while piece := source.read(2**20):
                    yield piece
        else:
            yield item.encode(errors="replace") if isinstance(item, str) else item
