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
from ...common.errors import KillgateError, fault, joined_with_and, listed
from ...common.language import tr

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
    problem = tr("There is no file at {path}.", path=path.as_posix())
    if path.exists():
        problem = tr(
            "{path} is a pipe or a device, and killgate reads only files. Save its content in a file.",
            path=path.as_posix(),
        )
    elif path.is_symlink():
        problem = tr(
            "{path} is a link that leads to no file. If DVC made it, run dvc pull.",
            path=path.as_posix(),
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
        raise KillgateError(
            tr(
                "{file} is damaged or cut off: {reason}. Copy or write the file again.",
                file=path.as_posix(),
                reason=error,
            )
        ) from None
    except NotImplementedError as error:
        raise KillgateError(
            tr(
                "{file} can't be unpacked: {reason}. Unpack it with another program, and give the path of the table.",
                file=path.as_posix(),
                reason=error,
            )
        ) from None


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
        raise KillgateError(
            tr(
                "{file} must hold one table, but holds: {names}. Unpack it, and give the path of the table.",
                file=path.as_posix(),
                names=held,
            )
        )
    if members[0].flag_bits & 1:
        raise KillgateError(
            tr(
                "{file} has a password, so killgate can't open it. Unpack it, and give the path of the table.",
                file=path.as_posix(),
            )
        )
    return members[0]


@contextmanager
def open_text(path: Path, codec: str = "utf-8-sig", *roles: str) -> Iterator[TextIO]:
    """Opens a file as text, with a line feed for every kind of line end. See `not_text` for `roles`."""
    try:
        with open_bytes(path) as file:
            yield io.TextIOWrapper(file, encoding=codec)
    except UnicodeError:
        raise not_text(path, codec, *roles) from None


def not_text(path: Path, codec: str, *roles: str) -> KillgateError:
    """Gives the error for a file that isn't text in this encoding.

    It advises to set `encoding` in each of the `roles` that read the file. A file with no role has
    no such key, so the advice is then to save the file again.
    """
    with open_bytes(path) as file:
        if file.read(4) in _WORKBOOK_STARTS:
            summary = tr(
                "{file} is a workbook or a zip, so it can't be read as text.", file=path.as_posix()
            )
            fix = tr("Rename the file so that it has the right extension, such as .xlsx.")
            return KillgateError(fault(summary, [], fix))
    encoding = ENCODING_NAMES.get(codec, codec)
    summary = tr("{file} is not {encoding} text.", file=path.as_posix(), encoding=encoding)
    if line := _first_undecodable_line(path, codec):
        summary = tr(
            "{file}, line {line}, is not {encoding} text.",
            file=path.as_posix(),
            line=line,
            encoding=encoding,
        )
    if not roles:
        fix = tr("Save the file with the encoding {encoding}.", encoding=encoding.upper())
        return KillgateError(fault(summary, [], fix))
    keys = joined_with_and(f"{role}.encoding" for role in roles)
    fixes = [
        tr("If it was saved on Simplified Chinese Windows, set {keys} to gbk.", keys=keys),
        tr(
            "If it was saved on Traditional Chinese Windows, set {keys} to big5.",
            keys=keys,
        ),
        tr("If Excel saved it as Unicode Text, set {keys} to utf-16.", keys=keys),
    ]
    if encoding != "utf-8":
        fixes.insert(
            0,
            tr("If it was saved as UTF-8, set {keys} to utf-8 (the default).", keys=keys),
        )
    return KillgateError(fault(summary, [], fixes))


def _first_undecodable_line(path: Path, codec: str) -> int | None:
    """Gives the line's number, or None if the line can't be found."""
    try:
        with open_bytes(path) as file:
            decoded = io.TextIOWrapper(file, encoding=codec, errors="replace")
            marked = (
                n for n, line in enumerate(bounded_lines(decoded, path), 1) if "\ufffd" in line
            )
            return next(marked, 1)
    except UnicodeError:
        return None


def line_too_long(place: str) -> KillgateError:
    return KillgateError(
        tr(
            "{place} is over the limit of 16 MB for a line. Check that the file is a text table, such as CSV.",
            place=place,
        )
    )


def bounded_lines(file: TextIO, path: Path) -> Iterator[str]:
    """Gives the file's lines. A line that is over the limit is refused before it fills the memory."""
    number = 0
    while line := file.readline(limits.LINE_BYTES + 1):
        number += 1
        # A character takes at most 4 bytes, so a short line needn't be encoded to be measured.
        if len(line) > limits.LINE_BYTES // 4 and len(line.encode()) > limits.LINE_BYTES:
            raise line_too_long(tr("{file}, line {line}", file=path.as_posix(), line=number))
        yield line


def copy_as_utf8(file: TextIO, target: Path) -> Path:
    """Writes the rest of an open file to `target`, in the one encoding that the engine reads."""
    with target.open("w", encoding="utf-8", newline="") as copy:
        shutil.copyfileobj(file, copy, 2**20)
    return target
