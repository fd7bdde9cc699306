"""Where a file's table is, and what its columns are called: the sheet or list, and the header."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice

from ...common.errors import KillgateError, listed
from ...common.names import fold
from ...inputs.readers import header
from ...inputs.readers.excel import top_rows
from ...inputs.readers.json_records import record_lists
from ...inputs.readers.layout import SEPARATORS, records
from ...inputs.readers.text import bounded_lines, open_text
from ...inputs.readers.workbook import sheet_names
from ...inputs.table import Request
from . import vocabulary as usual
from .draft import Draft, one_of

_JUDGED_NAMES = 100
Rows = list[list[str]]
# As in {sheet: NAME} or {records: KEY}. It is read even while the draft leaves that key open.
Part = dict[str, str]
# Each column's key in a config, with the name that people see.
Titles = dict[str, str]


def find(draft: Draft, request: Request, format_name: str) -> tuple[Part, Titles]:
    """The sheet or list to read, and its columns' titles: none if the format has no header row."""
    finders = {"csv": _text_columns, "excel": _sheet_columns, "json": _json_columns}
    return finders[format_name](draft, request) if format_name in finders else ({}, {})


def unique_titles(names: list[str]) -> Titles:
    """The columns whose name is neither blank nor repeated."""
    times = Counter(map(fold, names))
    titles = {n.strip(): n.strip() for n in names if fold(n) and times[fold(n)] == 1}
    if not titles:
        raise KillgateError(f"No column has a name of its own: {listed(names)}.")
    return titles


def _choose_part(draft: Draft, role: str, key: str, headers: dict[str, list[str]]) -> str:
    """The sheet or the list whose columns best suit the role. If it is left open, the first such."""

    def fit(part: str) -> tuple[bool, bool]:
        side = 1 if role == "labels" else -1
        leans = [side * usual.lean(name) for name in headers[part]]
        scores = role == "predictions" and any(map(usual.names_score, headers[part]))
        return scores or max(leans, default=0) > 0, _known_names(headers[part]) > 1

    best = [part for part in headers if fit(part) == max(map(fit, headers))]
    if len(headers) > 1 and len(best) == 1:
        draft.put(f"{role}.{key}", best[0])
    elif len(best) > 1:
        draft.ask(f"{role}.{key}", f"Which holds the {role}: {listed(best)}?", one_of(headers))
    given = fold(draft.get(f"{role}.{key}") or best[0])
    return next((part for part in headers if fold(part) == given), given)


def _json_columns(draft: Draft, request: Request) -> tuple[Part, Titles]:
    if not (lists := record_lists(request, request.files[0])):
        return {}, {}
    part = _choose_part(draft, request.role, "records", lists)
    draft.put(f"{request.role}.records", part)
    return {"records": part}, {}


def _sheet_columns(draft: Draft, request: Request) -> tuple[Part, Titles]:
    def head(sheet: str) -> Rows:
        source = request.source.model_copy(update={"sheet": sheet})
        rows = top_rows(replace(request, source=source), request.files[0])
        return [[] if header.is_empty(row) else row for row in rows[: header.SEARCHED_ROWS]]

    heads = {sheet: head(sheet) for sheet in sheet_names(request.files[0])}
    names = {sheet: rows[_header_row(rows)] for sheet, rows in heads.items() if any(rows)}
    if not names:
        raise header.no_rows(request.files[0].as_posix())
    sheet = _choose_part(draft, request.role, "sheet", names)
    return {"sheet": sheet}, _titles(draft, request, head(sheet))


def _text_columns(draft: Draft, request: Request) -> tuple[Part, Titles]:
    path, source = request.files[0], request.source
    with open_text(path, source.codec, request.role) as file:
        lines = list(islice(bounded_lines(file, path), source.skip + header.SEARCHED_ROWS))
    if header.is_empty(lines[source.skip :]):
        raise header.no_rows(path.as_posix())
    separators = [source.separator] if source.separator else [*SEPARATORS, "whitespace"]
    splits = {s: _head(request, (row for _, row in records(lines, s))) for s in separators}

    def fit(separator: str) -> tuple[bool, bool, int]:
        rows = [row for row in splits[separator] if row] or [[]]
        return len(rows[-1]) > 1, separator != "whitespace", max(map(_known_names, rows))

    if (best := max(splits, key=fit)) == "whitespace":
        draft.put(f"{request.role}.separator", best)
    return {}, _titles(draft, request, splits[best])


def _head(request: Request, rows: Iterable[Sequence[str]]) -> Rows:
    """The first rows after `skip`, an empty one as []."""
    first = islice(rows, request.source.skip, request.source.skip + header.SEARCHED_ROWS)
    return [[] if header.is_empty(row) else list(row) for row in first]


def _known_names(row: list[str]) -> int:
    """How many of a row's cells are usual names of columns."""
    tests = (usual.lean, usual.names_id, usual.names_score, usual.names_confidence)
    names = {cell for cell in row[:_JUDGED_NAMES] if not _is_value(cell)}
    return sum(any(test(name) for test in tests) for name in names)


def _is_value(cell: str) -> bool:
    files_or_numbers = r".*\.(png|jpe?g|bmp|tiff?|wav)|-?[\d.]+|true|false"
    return bool(re.fullmatch(files_or_numbers, cell.strip(), re.I)) or usual.is_verdict_word(cell)


def _header_row(rows: Rows) -> int:
    """The row with the most usual names, else the first that is as wide as the table."""
    known = list(map(_known_names, rows))
    if max(known) > 1:
        return known.index(max(known))
    widths = [sum(map(bool, row)) for row in rows]
    last = [width for width in widths if width][-1]
    # pandas leaves the name of its index column blank.
    return next(n for n, width in enumerate(widths) if width >= min(last, max(2, last - 1)))


def _titles(draft: Draft, request: Request, rows: Rows) -> Titles:
    """From a study's two header rows, or from one. With none, it puts `header: false`."""
    role, start = request.role, _header_row(rows)
    names, below = rows[start], [row for row in rows[start + 1 :] if row]
    for upper, lower in ((names, below[0] if below else []), (rows[start - 1], names)):
        # Trials under each appraiser: 1 2 3 1 2 3.
        trials = "".join(re.sub(r"\D", "", cell) for cell in lower)
        if re.fullmatch(r"(12(34?)?)\1+", trials) and not any(map(_is_value, upper)):
            return unique_titles(header.stacked(upper, lower))
    # A DataFrame that was printed has no title over its index.
    is_spaced = draft.get(f"{role}.separator") == "whitespace"
    if is_spaced and {len(row) for row in below} == {len(names) + 1}:
        draft.put(f"{role}.skip", request.source.skip + start + 1)
        draft.put(f"{role}.header", False)
        return dict(zip(header.numbered_names(len(names) + 1), ["", *names], strict=True))
    if request.source.header and (draft.has(f"{role}.header") or not _is_sample(names, below)):
        return unique_titles(names)
    draft.put(f"{role}.header", False)
    return dict.fromkeys(header.numbered_names(len(names)), "")


def _is_sample(row: list[str], below: Rows) -> bool:
    """Whether the row that would be the header reads like data."""
    recurs = any(a and a == b for other in below for a, b in zip(row, other, strict=False))
    known = _known_names(row)
    return (known < 2 and recurs) or (not known and any(map(_is_value, row)))
