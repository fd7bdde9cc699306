"""Reads the last records of delimited text, without reading the file from its start."""

from collections.abc import Callable
from typing import NamedTuple

from ..table import Request
from .footer import LastRow, rows_to_look_at
from .layout import TextLayout, has_content, records

_FIRST_BYTES = 2**12


class LastRecords(NamedTuple):
    """`kept_bytes` is the size of the file without the rows that `skip_last` skips."""

    rows: list[LastRow]
    kept_bytes: int


def last_records(
    request: Request, layout: TextLayout, size: int, read_from: Callable[[int], bytes]
) -> LastRecords:
    """`read_from` gives the bytes of a UTF-8 file of this `size`, from an offset to its end."""
    wanted, span = rows_to_look_at(request), _FIRST_BYTES
    while True:
        offset = max(size - span, 0)
        lines = read_from(offset).splitlines(keepends=True)
        # The first line is a part of a line, unless it is the file's first.
        found = _records_with_sizes(lines[1 if offset else layout.lines_above :], layout)
        # With this margin, the rows that are given are surely below the header and its titles.
        if not offset or len(found) > wanted + layout.lines_above:
            break
        span *= 8
    skipped = found[-request.source.skip_last :] if request.source.skip_last else []
    rows = [LastRow("", fields) for fields, _ in found[-wanted:]]
    return LastRecords(rows, size - skipped[0][1] if skipped else size)


def _records_with_sizes(lines: list[bytes], layout: TextLayout) -> list[tuple[list[str], int]]:
    """Gives each record that isn't empty, with the number of bytes from its start to the end."""
    texts = (line.decode("utf-8-sig", errors="replace") for line in lines)
    found, lines_before, bytes_left = [], 0, sum(map(len, lines))
    for lines_read, fields in records(texts, layout.separator):
        if has_content(fields):
            found.append((fields, bytes_left))
        bytes_left -= sum(map(len, lines[lines_before:lines_read]))
        lines_before = lines_read
    return found
