"""How one delimited file is laid out: its separator, its header and its wanted columns."""

import csv
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ...common import limits
from ...common.errors import KillgateError
from ..table import Request
from . import header
from .text import bounded_lines, not_text, open_text

# The comma comes last because it may be a decimal comma.
SEPARATORS = ("\t", ";", "|", ",")
csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))


@dataclass(frozen=True)
class Layout:
    separator: str
    lines_above: int  # the first sample is below these; the header is among them
    header: tuple[str, ...]
    wanted: tuple[tuple[str, int], ...]

    @property
    def least_fields(self) -> int:
        """A separator at the end of the header makes a column with no name, which rows may lack."""
        return max(index for index, column in enumerate(self.header) if column.strip()) + 1


def records(lines: Iterable[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each record, with the count of lines read by its end."""
    if separator == "whitespace":
        yield from enumerate(map(str.split, lines), 1)
        return
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ")
    for fields in reader:
        yield reader.line_num, fields


def rows_taken_in(fields: list[str], separator: str, width: int) -> int:
    """How many whole rows a record of several lines would be without its quotes, if it would."""
    lines = list(filter(None, separator.join(fields).split("\n")))
    whole = len(lines) > 1 and {line.count(separator) for line in lines} == {width - 1}
    return len(lines) if whole else 0


def find_layout(request: Request, path: Path) -> Layout:
    source = request.source
    with open_text(path, source.codec, request.role) as file:
        head = list(
            islice(bounded_lines(file, path), source.skip, source.skip + 2 * header.SEARCHED_ROWS)
        )
    if head and "\0" in head[0]:
        raise not_text(path, source.codec, request.role)
    return layout_of(request, path.as_posix(), head)


def layout_of(request: Request, file: str, head: list[str]) -> Layout:
    """`head` is the file's first lines after `skip`."""
    if header.is_empty(head):
        raise header.no_rows(file)
    separators = [request.source.separator] if request.source.separator else SEPARATORS
    find = _named_columns if request.source.header else _numbered_columns
    separator, above, names = find(request, file, head, separators)
    hint = f" If it has no header, set {request.role}.header: false and use numbers."
    if len(names) == 1:
        hint = f" If spaces separate its columns, set {request.role}.separator: whitespace."
    if len(head) > header.SEARCHED_ROWS:
        hint += f" If the header is below line {header.SEARCHED_ROWS}, set {request.role}.skip."
    wanted = request.find(names, file, hint if request.source.header or len(names) == 1 else "")
    return Layout(separator, request.source.skip + above, tuple(names), tuple(wanted.items()))


def _named_columns(
    request: Request, file: str, head: list[str], separators: Iterable[str]
) -> tuple[str, int, list[str]]:
    tried = []
    for start in range(min(len(head), header.SEARCHED_ROWS)):
        splits = [(sep, *next(records(head[start:], sep))) for sep in separators]
        for separator, length, names in sorted(splits, key=lambda s: (-len(s[2]), s[0] != ",")):
            if not header.is_empty(names) and request.holds_needed(names):
                rows = [next(records([line], separator))[1] for line in head] if start else [names]
                if (
                    rows_taken_in(names, separator, len(names))
                    or start + length == len(head) > start + 1
                ):
                    line = request.source.skip + start + 1
                    raise KillgateError(
                        f"{file}, line {line}: a stray quote in the header takes in the rows below. Remove it."
                    )
                if length == 1:
                    header.refuse_rows_above(request, file, rows, start)
                return separator, start + length, names
            tried.append((separator, start + length, names))
    return max(tried, key=lambda attempt: header.likeness(request, attempt[2]))


def _numbered_columns(
    request: Request, _file: str, head: list[str], separators: Iterable[str]
) -> tuple[str, int, list[str]]:
    def widths(separator: str) -> list[int]:
        found = [len(row) for _, row in records(head, separator) if not header.is_empty(row)]
        return found or [1]

    def fit(separator: str) -> tuple[bool, bool, bool]:
        first, *rest = widths(separator)
        return first > 1, request.holds_needed(header.numbers(first)), set(rest) <= {first}

    separator = max(separators, key=fit)
    return separator, 0, header.numbers(widths(separator)[0])
