"""Finds the sheets that have an input's columns, but that the run doesn't read."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from .sources import Source
from .table import Cells, SheetOfFile


def unread_sheets(
    sources: Sequence[Source], tables: Mapping[str, Cells]
) -> dict[str, list[SheetOfFile]]:
    """For each role that has any, the sheets with its columns that no role reads, hidden or not."""
    read = {
        (Path(sheet.file).resolve(), sheet.name)
        for cells in tables.values()
        for sheet in cells.sheets
        if sheet.is_read
    }
    found: dict[str, list[SheetOfFile]] = {}
    for source in sources:
        cells, by_file = tables.get(source.roles[0]), defaultdict(list)
        for sheet in cells.sheets if cells else ():
            if (Path(sheet.file).resolve(), sheet.name) not in read:
                by_file[sheet.file].append(sheet)
        if unread := [sheet for own in by_file.values() for sheet in _with_samples(source, own)]:
            found |= dict.fromkeys(source.roles, unread)
    return found


def _with_samples(source: Source, sheets: Sequence[SheetOfFile]) -> list[SheetOfFile]:
    """`sheets` are all of one workbook."""
    from .readers.excel import sheets_with_samples
    from .readers.matrix.reader import sheets_with_a_matrix
    from .readers.workbook import open_workbook

    book = open_workbook(Path(sheets[0].file))
    is_matrix = source.request.source.format == "matrix"
    like_the_input = sheets_with_a_matrix if is_matrix else sheets_with_samples
    names = like_the_input(source.request, book, [sheet.name for sheet in sheets])
    return [sheet for sheet in sheets if sheet.name in names]
