"""Bytes to text, with the stated encoding and nothing guessed."""

import gzip
import io
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TextIO

from ...common import limits
from ...common.errors import KillgateError, fault


def is_gzip(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes] | gzip.GzipFile]:
    try:
        with gzip.open(path) if is_gzip(path) else path.open("rb") as file:
            yield file
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise KillgateError(f"{path.as_posix()} is damaged or cut off: {error}.") from None


@contextmanager
def open_text(path: Path, codec: str = "utf-8-sig", role: str = "") -> Iterator[TextIO]:
    """Every kind of line end comes out as \\n."""
    try:
        with open_bytes(path) as file:
            yield io.TextIOWrapper(file, encoding=codec)
    except UnicodeError:
        raise not_text(path, codec, role) from None


def not_text(path: Path, codec: str, role: str) -> KillgateError:
    fix = "save it with the encoding UTF-8."
    if role:
        fix = (
            f"set {role}.encoding to the one that it was saved with: gbk (Simplified Chinese "
            "Windows), big5 (Traditional Chinese Windows) or utf-16 (Excel's Unicode Text)."
        )
    summary = f"{path.as_posix()}{_bad_line(path, codec)} is not {codec.removesuffix('-sig')} text."
    return KillgateError(fault(summary, [], fix))


def _bad_line(path: Path, codec: str) -> str:
    try:
        with open_bytes(path) as file:
            decoded = io.TextIOWrapper(file, encoding=codec, errors="replace")
            marked = (
                n for n, line in enumerate(bounded_lines(decoded, path), 1) if "\ufffd" in line
            )
            return f", line {next(marked, 1)},"
    except UnicodeError:
        return ""


def bounded_lines(file: TextIO, path: Path) -> Iterator[str]:
    number = 0
    while line := file.readline(limits.LINE_BYTES + 1):
        number += 1
        if len(line) > limits.LINE_BYTES // 4 and len(line.encode()) > limits.LINE_BYTES:
            raise KillgateError(
                f"{path.as_posix()}, line {number} is over the limit of 16 MB for a line. "
                "Is this delimited text?"
            )
        yield line


def copy_as_utf8(file: TextIO, target: Path) -> Path:
    with target.open("w", encoding="utf-8", newline="") as copy:
        shutil.copyfileobj(file, copy, 2**20)
    return target
