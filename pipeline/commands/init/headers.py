"""Puts the keys that say where a file's table is: its sheet or JSON list, and its header."""

import re
from collections.abc import Iterator
from pathlib import Path

from ...common.errors import listed
from ...common.names import fold
from ...config import Reading
from ...inputs.preview import read_top
from ...inputs.readers import header
from ...inputs.readers.header import TableTop
from ...inputs.readers.json_records import record_lists
from ...inputs.readers.workbook import open_workbook
from ...inputs.table import Request
from . import vocabulary as usual
from .draft import Draft, one_of


def is_usual_heading(cell: str) -> bool:
    """Tells whether a cell reads like the name of a column of ids, classes or scores."""
    tests = (usual.truth_hint, usual.mentions_id, usual.mentions_score, usual.mentions_confidence)
    return not _reads_like_a_value(cell) and any(test(cell) for test in tests)


def choose_sheet_or_list(
    draft: Draft, role: str, source: Reading, format_name: str, path: Path
) -> dict[str, str]:
    """Gives the key that chooses the table in a file with several, such as `{"sheet": "Day 2"}`.

    The key has a value even while the draft leaves it open, so that `init` can go on.
    """
    if format_name == "excel":
        if not (sheets := dict(_headings_by_sheet(role, source, path))):
            raise header.no_rows(path.as_posix())
        return {"sheet": _choose_table(draft, role, "sheet", sheets)}
    if format_name == "json" and (lists := record_lists(Request(role, source, [], {}, {}), path)):
        chosen = _choose_table(draft, role, "records", lists)
        draft.put(f"{role}.records", chosen)
        return {"records": chosen}
    return {}


def put_header_keys(draft: Draft, role: str, source: Reading) -> dict[str, str] | None:
    """Puts `separator`, `header` and `skip`, where a run wouldn't find them by itself.

    If the columns must go by their numbers, it gives the heading that people see over each
    number that has one. Otherwise it gives None.
    """
    if not (top := read_top(role, source, is_usual_heading)):
        return None
    names, below = top.header.names, top.rows_below_header
    if top.needs_whitespace_separator:
        draft.put(f"{role}.separator", "whitespace")
    # A DataFrame that was printed has no heading over its index, so its rows have one more cell.
    is_spaced = draft.get(f"{role}.separator") == "whitespace"
    if is_spaced and {len(row) for row in below} == {len(names) + 1}:
        draft.put(f"{role}.skip", source.skip + top.header.end)
        draft.put(f"{role}.header", False)
        return dict(zip(header.numbered_names(len(names) + 1)[1:], names, strict=True))
    if source.header and (draft.has(f"{role}.header") or not _header_reads_like_a_sample(top)):
        return None
    draft.put(f"{role}.header", False)
    return {}


def _headings_by_sheet(role: str, source: Reading, path: Path) -> Iterator[tuple[str, list[str]]]:
    """Gives each sheet that isn't empty, with its likeliest header."""
    for sheet in open_workbook(path).visible_names:
        top = read_top(role, source.model_copy(update={"sheet": [sheet]}), is_usual_heading)
        if top and top.header.names:
            yield sheet, top.header.names


def _choose_table(draft: Draft, role: str, key: str, headings: dict[str, list[str]]) -> str:
    """Puts the sheet or the list whose headings best suit the role, or asks between equal ones.

    It gives the chosen one. While the question is open, it gives the first of the equal ones.
    """

    def suitability(table: str) -> tuple[bool, bool]:
        names = headings[table]
        if role == "labels":
            suits_role = any(usual.truth_hint(name) > usual.TruthHint.NEITHER for name in names)
        else:
            suits_role = any(
                usual.truth_hint(name) < usual.TruthHint.NEITHER or usual.mentions_score(name)
                for name in names
            )
        return suits_role, header.count_usual_headings(names, is_usual_heading) > 1

    highest = max(map(suitability, headings))
    best = [table for table in headings if suitability(table) == highest]
    if len(headings) > 1 and len(best) == 1:
        draft.put(f"{role}.{key}", best[0])
    elif len(best) > 1:
        draft.ask(f"{role}.{key}", f"Which holds the {role}: {listed(best)}?", one_of(headings))
    chosen = fold(draft.get(f"{role}.{key}") or best[0])
    return next((table for table in headings if fold(table) == chosen), chosen)


def _reads_like_a_value(cell: str) -> bool:
    """Tells whether a cell is a file's name, a number, a flag or a verdict."""
    files_or_numbers = r".*\.(png|jpe?g|bmp|tiff?|wav)|-?[\d.]+|true|false"
    return bool(re.fullmatch(files_or_numbers, cell.strip(), re.I)) or usual.is_verdict_word(cell)


def _header_reads_like_a_sample(top: TableTop) -> bool:
    """Tells whether the likeliest header is really the first sample of a file with no header."""
    names = top.header.names
    usual_count = header.count_usual_headings(names, is_usual_heading)
    recurs_below = any(
        name and name == cell
        for row in top.rows_below_header
        for name, cell in zip(names, row, strict=False)
    )
    if recurs_below:
        return usual_count < 2
    return usual_count == 0 and any(map(_reads_like_a_value, names))
