"""Finds how a delimited file is laid out: its separator, its header and its wanted columns."""

import csv
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from ...common import limits
from ...common.errors import KillgateError, counted, fault
from ...common.language import tr, tr_count
from ..table import Request
from . import header, top_five
from .header import Header, IsUsualHeading, TableTop
from .text import bounded_lines, not_text

# The comma comes last because it may be a decimal comma.
SEPARATORS = ("\t", ";", "|", ",")
csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))


@dataclass(frozen=True)
class TextLayout:
    """How to read one delimited file.

    `lines_above` counts the lines above the first sample, with the header. `wanted` pairs the name
    of each wanted column with its index in the header.
    """

    separator: str
    lines_above: int
    header: tuple[str, ...]
    wanted: tuple[tuple[str, int], ...]

    @property
    def least_fields(self) -> int:
        return header.least_fields(self.header)


def records(lines: Iterable[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Splits lines into records. Gives each record with the number of lines read so far.

    A record takes several lines if a quoted value has a line break.
    """
    if separator == "whitespace":
        yield from enumerate(map(str.split, lines), 1)
        return
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ")
    for fields in reader:
        yield reader.line_num, fields


def has_content(fields: list[str]) -> bool:
    """False for an empty record, and for the Ctrl-Z with which DOS tools end a file."""
    return not header.is_empty(fields) and fields != ["\x1a"]


def count_swallowed_rows(fields: list[str], separator: str, width: int) -> int:
    """Counts the rows that a stray quote has joined into this one record.

    It gives 0 unless each of the record's lines would be a whole row. Otherwise the record may
    really have a value of several lines.
    """
    lines = list(filter(None, separator.join(fields).split("\n")))
    are_whole_rows = len(lines) > 1 and {line.count(separator) for line in lines} == {width - 1}
    return len(lines) if are_whole_rows else 0


def describe_stray_quotes(role: str, count: int, examples: list[str], *more_fixes: str) -> str:
    summary = tr_count(
        "{role}: The file has {count:,} stray quote. The rows after it would be read as part of one value.",
        "{role}: The file has {count:,} stray quotes. The rows after each would be read as part of one value.",
        count,
        role=role,
    )
    fixes = [
        tr("If the quote is a typing mistake, remove it."),
        tr(
            "If the quote belongs to the value, write the quote twice, and put quotes around the value. "
            'For example, write 5" scratch as "5"" scratch".'
        ),
    ]
    return fault(summary, examples, [*fixes, *more_fixes])


def ragged_example(place: str, size: int, width: int) -> str:
    """Shows a row with `size` fields under a header with `width` fields."""
    return tr(
        "{place}: {fields}, not {width}", place=place, fields=counted(size, "field"), width=width
    )


def describe_ragged_rows(role: str, count: int, examples: list[str], offer: str = "") -> str:
    """Words the error for rows that don't have as many fields as the header."""
    summary = tr_count(
        "{role}: The file has {count:,} row with too few or too many fields, so killgate can't "
        "tell which column each value is in.",
        "{role}: The file has {count:,} rows with too few or too many fields, so killgate can't "
        "tell which column each value is in.",
        count,
        role=role,
    )
    fixes = [
        tr("If a value contains the separator, such as a comma, put quotes around that value."),
        tr("If it is the last row, the file may have been cut off. Write the file again."),
    ]
    return fault(summary, examples, [*fixes, offer.strip()] if offer else fixes)


def find_layout(request: Request, path: Path) -> TextLayout:
    """Finds the layout in which a file has the columns that the request needs."""
    return layout_of(request, path.as_posix(), _top_lines(request, path))


def guess_top(request: Request, path: Path, is_usual_heading: IsUsualHeading) -> TableTop:
    """Finds the separator and the header when no config names the columns yet."""
    lines = _top_lines(request, path)
    if header.is_empty(lines):
        raise header.no_rows(path.as_posix())
    stated = request.source.separator
    tops = {
        separator: header.guess((row for _, row in records(lines, separator)), is_usual_heading)
        for separator in ([stated] if stated else [*SEPARATORS, "whitespace"])
    }

    def suitability(separator: str) -> tuple[bool, bool, int]:
        top = tops[separator]
        width = header.usual_width([len(row) for row in top.rows])
        usual_count = max(header.count_usual_headings(row, is_usual_heading) for row in top.rows)
        return width > 1, separator != "whitespace", usual_count

    best = max(tops, key=suitability)
    return replace(tops[best], needs_whitespace_separator=best == "whitespace")


def _top_lines(request: Request, path: Path) -> list[str]:
    """Gives the lines in which the header is looked for, from `skip` on."""
    source = request.source
    with request.open_text(path) as file:
        head = list(islice(bounded_lines(file, path), source.skip, source.skip + header.HEAD_ROWS))
    if head and "\0" in head[0]:
        raise not_text(path, source.codec, *request.roles)
    return head


def layout_of(request: Request, file: str, head: list[str]) -> TextLayout:
    """Finds the layout from `head`, which has the first lines of the file after `skip`."""
    if header.is_empty(head):
        raise header.no_rows(file)
    source = request.source
    _refuse_top_five_file(request, file, head)
    separators = [source.separator] if source.separator else SEPARATORS
    find = _find_named_header if source.header else _find_numbered_header
    separator, found = find(request, head, separators)
    hint = tr(
        "If the file has no header, set {settings}, and name the columns by their numbers, as in id: 1.",
        settings=request.in_each_role("header: false"),
    )
    if len(found.names) == 1:
        hint = tr(
            "If spaces separate its columns, set {settings}.",
            settings=request.in_each_role("separator: whitespace"),
        )
    hints = [hint, *header.hints_to_look_lower(request, len(head))]
    wanted = request.find(
        found.names, file, hints if source.header or len(found.names) == 1 else []
    )
    has_line_break = "\n" in "".join(found.names)
    is_never_closed = has_line_break and found.end == len(head) > found.start + 1
    if is_never_closed or count_swallowed_rows(found.names, separator, len(found.names)):
        raise KillgateError(
            tr(
                "{file}, line {line}: There is a stray quote in the header, so the rows below "
                "would be read as part of a column's name. Remove the quote.",
                file=file,
                line=source.skip + found.start + 1,
            )
        )
    if found.start:
        header.refuse_samples_above(request, file, _split_each_line(head, separator), found)
    return TextLayout(separator, source.skip + found.end, tuple(found.names), tuple(wanted.items()))


def _refuse_top_five_file(request: Request, file: str, head: list[str]) -> None:
    """Read as a table, such a file would give its image the class of some other line than the first."""
    source = request.source
    picks_one_class = source.where and not source.header
    if file.lower().endswith(".txt") and not picks_one_class and top_five.looks_like_top_five(head):
        summary = tr(
            "{role}: {file} is not a table of samples. It has a probability and a class on each "
            "line, as Ultralytics writes them for one image.",
            role=request.role,
            file=file,
        )
        fix = tr(
            "If a classifier wrote these files, set {role}.path to their folder, and set {role}.format: yolo_cls.",
            role=request.role,
        )
        raise KillgateError(fault(summary, [], fix))


def _split_each_line(lines: list[str], separator: str) -> list[list[str]]:
    """Splits each line by itself, so that a quote in a title can't swallow the lines below."""
    return [next(records([line], separator))[1] for line in lines]


def _find_named_header(
    request: Request, head: list[str], separators: Iterable[str]
) -> tuple[str, Header]:
    """Gives the separator and the header: the first line that has the needed columns.

    If no line has them all, it gives the line or the pair of lines that fits best.
    """
    tried = []
    for start in range(min(len(head), header.SEARCHED_ROWS)):
        splits = [(sep, *next(records(head[start:], sep))) for sep in separators]
        # The split with the most columns comes first. Among equal ones, that is the comma's.
        splits.sort(key=lambda split: (-len(split[2]), split[0] != ","))
        for separator, length, names in splits:
            tried.append((separator, Header(start, start + length, names)))
            if not header.is_empty(names) and request.holds_needed(names):
                return tried[-1]
    for separator in separators:
        tried += [
            (separator, two)
            for two in header.two_row_candidates(request, _split_each_line(head, separator))
        ]
    return max(tried, key=lambda attempt: header.suitability(request, attempt[1]))


def _find_numbered_header(
    request: Request, head: list[str], separators: Iterable[str]
) -> tuple[str, Header]:
    """For a file with no header, gives the likeliest separator and the numbers of the columns."""

    def widths(separator: str) -> list[int]:
        found = [len(row) for _, row in records(head, separator) if not header.is_empty(row)]
        return found or [1]

    def suitability(separator: str) -> tuple[bool, bool, bool]:
        first, *rest = widths(separator)
        return first > 1, request.holds_needed(header.numbered_names(first)), set(rest) <= {first}

    separator = max(separators, key=suitability)
    return separator, Header(0, 0, header.numbered_names(widths(separator)[0]))
