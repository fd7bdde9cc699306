"""Opens a file as bytes or as text, and unpacks a .gz or a .zip. The encoding is never guessed."""

import gzip
import io
import re
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TextIO
from zipfile import BadZipFile, ZipFile, ZipInfo

from ...common import limits
from ...common.errors import KillgateError, fault, listed

PACKED = (".gz", ".zip")
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# The config reads big5 and gbk with wider codecs. A message gives both names.
ENCODING_NAMES = {"utf-8-sig": "utf-8", "cp950": "big5 (cp950)", "gb18030": "gbk (gb18030)"}
# Folders, hidden files and notes, which a zip may hold beside its table.
_NOT_A_TABLE = re.compile(r"(?i)(^|/)(|\.[^/]*|(readme|licen[cs]e)(\.\w+)?|[^/]*\.(md|pdf|docx?))$")


def is_packed(path: Path) -> bool:
    return path.suffix.lower() in PACKED


def existing(path: Path, key: str = "") -> Path:
    """Gives the path back if a plain file or a folder is there, and refuses anything else.

    Opening a pipe could wait for ever. `key` is the config's key, for the message.
    """
    if path.is_file() or path.is_dir():
        return path
    problem = f"there is no file at {path.as_posix()}."
    if path.exists():
        problem = f"{path.as_posix()} is a pipe or a device. Save its content in a file."
    elif path.is_symlink():
        problem = (
            f"{path.as_posix()} is a link that leads to no file. If DVC made it, run dvc pull."
        )
    raise KillgateError(f"{key}: {problem}" if key else problem)


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes] | gzip.GzipFile]:
    """Opens a file. For a .gz or a .zip, it gives the table that is packed inside."""
    suffix = existing(path).suffix.lower()
    try:
        if suffix == ".zip":
            with ZipFile(path) as archive, archive.open(_only_table_in(path, archive)) as member:
                yield member
        else:
            with gzip.open(path) if suffix == ".gz" else path.open("rb") as file:
                yield file
    except (gzip.BadGzipFile, BadZipFile, EOFError, zlib.error) as error:
        raise KillgateError(f"{path.as_posix()} is damaged or cut off: {error}.") from None
    except NotImplementedError as error:
        raise KillgateError(f"{path.as_posix()} can't be unpacked: {error}. Unpack it.") from None


def unpacked_name(path: Path) -> str:
    """Gives the name whose extension tells the format: a.csv for a.csv.gz, or for a zip of a.csv."""
    if path.suffix.lower() != ".zip":
        return path.stem if is_packed(path) else path.name
    with open_bytes(path) as file:
        return str(file.name)


def _only_table_in(path: Path, archive: ZipFile) -> ZipInfo:
    members = [member for member in archive.infolist() if not _NOT_A_TABLE.search(member.filename)]
    if len(members) != 1:
        held = listed((member.filename for member in members), 5)
        raise KillgateError(f"{path.as_posix()} must hold one table, but holds: {held}. Unpack it.")
    if members[0].flag_bits & 1:
        raise KillgateError(f"{path.as_posix()} has a password. Unpack it.")
    return members[0]


@contextmanager
def open_text(path: Path, codec: str = "utf-8-sig", role: str = "") -> Iterator[TextIO]:
    """Opens a file as text, with a line feed for every kind of line end. `role` is for the error."""
    try:
        with open_bytes(path) as file:
            yield io.TextIOWrapper(file, encoding=codec)
    except UnicodeError:
        raise not_text(path, codec, role) from None


def not_text(path: Path, codec: str, role: str) -> KillgateError:
    """Gives the error for a file that isn't text in this encoding.

    With a `role`, it advises to set that input's `encoding`. With none, the file has no such key,
    and it advises to save the file again.
    """
    with open_bytes(path) as file:
        if file.read(4) in _WORKBOOK_STARTS:
            summary = f"{path.as_posix()} is a workbook or a zip, and not text."
            return KillgateError(fault(summary, [], "give it its own extension, such as .xlsx."))
    encoding = ENCODING_NAMES.get(codec, codec)
    fix = f"save it with the encoding {encoding.upper()}."
    if role:
        default = "" if encoding == "utf-8" else "utf-8 (the default), "
        fix = (
            f"set {role}.encoding to the one that it was saved with: {default}gbk (Simplified "
            "Chinese Windows), big5 (Traditional Chinese Windows) or utf-16 (Excel's Unicode Text)."
        )
    summary = f"{path.as_posix()}{_place_of_undecodable_line(path, codec)} is not {encoding} text."
    return KillgateError(fault(summary, [], fix))


def _place_of_undecodable_line(path: Path, codec: str) -> str:
    """Gives words such as `, line 7,` for an error, or nothing if the line can't be found."""
    try:
        with open_bytes(path) as file:
            decoded = io.TextIOWrapper(file, encoding=codec, errors="replace")
            marked = (
                n for n, line in enumerate(bounded_lines(decoded, path), 1) if "\ufffd" in line
            )
            return f", line {next(marked, 1)},"
    except UnicodeError:
        return ""


def line_too_long(place: str) -> KillgateError:
    return KillgateError(f"{place} is over the limit of 16 MB for a line. Is this delimited text?")


def bounded_lines(file: TextIO, path: Path) -> Iterator[str]:
    """Gives the file's lines. A line that is over the limit is refused before it fills the memory."""
    number = 0
    while line := file.readline(limits.LINE_BYTES + 1):
        number += 1
        # A character takes at most 4 bytes, so a short line needn't be encoded to be measured.
        if len(line) > limits.LINE_BYTES // 4 and len(line.encode()) > limits.LINE_BYTES:
            raise line_too_long(f"{path.as_posix()}, line {number}")
        yield line


def copy_as_utf8(file: TextIO, target: Path) -> Path:
    """Writes the rest of an open file to `target`, in the one encoding that the engine reads."""
    with target.open("w", encoding="utf-8", newline="") as copy:
        shutil.copyfileobj(file, copy, 2**20)
    return target
