"""Looks into a table before there is a config: its headings, its first rows and its values.

The run's own readers and engine do the work, so a preview shows what a run will see:

    with start_duckdb() as engine:
        preview = preview_table(engine, "labels", Reading(path=["labels.xlsx"]))
        preview.headings                    # ["id", "label"]
        preview.first_rows(2)               # [["a", "OK"], ["b", "dent"]]
        preview.distinct_values("label")    # {"OK": 93, "dent": 7}
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..common import limits
from ..common.errors import KillgateError, choices, fault, listed, quoted
from ..common.language import tr
from ..common.names import fold, spelling
from ..config import FILE_COLUMN, SHEET_COLUMN, Reading
from ..engine import Engine, Relation, UnreadableRows
from .backend import Listing
from .cleaning import without_errors
from .local import BACKEND
from .readers import excel, header, json_records, layout
from .readers.header import IsUsualHeading, TableTop
from .table import Cells, Request


@dataclass(frozen=True)
class TablePreview:
    """A table that has been read into the engine. It can be used until the engine is closed.

    `source` has the keys with which a run reads the table in the same way. `relation` holds all
    the rows as text, and `columns` gives the name in `relation` for each heading.
    """

    engine: Engine
    source: Reading
    relation: Relation
    columns: dict[str, str]
    row_count: int
    _cells: Cells

    @property
    def headings(self) -> list[str]:
        """The names that a config can use. A blank or repeated heading is left out.

        A table from several sheets has `$sheet` too, and one from several files has `$file`.
        """
        return list(self.columns)

    def first_rows(self, count: int) -> list[list[str]]:
        """Gives the first rows, with a cell for each heading. A blank cell is an empty text."""
        return self._rows("file, position", count)

    def last_rows(self, count: int) -> list[list[str]]:
        return self._rows("file DESC, position DESC", count)[::-1]

    def _rows(self, order: str, count: int) -> list[list[str]]:
        cells = ", ".join(_cell_sql(self._cells, heading) for heading in self.headings)
        rows = self.engine.rows(
            f"SELECT {cells} FROM ({self._cells.numbered}) ORDER BY {order} LIMIT {count:d}"
        )
        return [[cell or "" for cell in row] for row in rows]

    def distinct_values(self, heading: str, most: int = limits.CLASSES) -> dict[str, int]:
        """Counts the rows for each of a column's commonest values. See `count_values`."""
        by_folded_heading = {fold(name): column for name, column in self.columns.items()}
        if fold(heading) not in by_folded_heading:
            summary = tr("There is no column {name}.", name=quoted(heading))
            raise KillgateError(f"{summary} {choices(heading, self.headings)}")
        return count_values(self.engine, self.relation, by_folded_heading[fold(heading)], most)


def preview_table(
    engine: Engine,
    role: str,
    source: Reading,
    is_usual_heading: IsUsualHeading = header.no_heading_is_usual,
) -> TablePreview:
    """Reads every column of a table. Errors speak of `role`, such as `labels`.

    `is_usual_heading` helps to tell the header from the titles above it. See `header.guess`.
    """
    listing = BACKEND.find(role, source)
    if listing.format.is_annotation:
        raise KillgateError(
            tr(
                "{role}: The format {format} holds boxes or masks, so it can't be shown as a "
                "table. Give a table here, such as a CSV file.",
                role=role,
                format=listing.format.name,
            )
        )
    top = read_top(role, source, is_usual_heading)
    if top and top.needs_whitespace_separator:
        source = source.model_copy(update={"separator": "whitespace"})
    request = _request(role, source, listing)
    names = top.header.names if top else []
    if listing.format.name in {"json", "jsonl"} and request.files[1:]:
        names = json_records.columns_in_every_file(request)
    if not source.header:
        names = header.numbered_names(len(names))
    try:
        return _read_all_columns(engine, listing, request, names)
    except UnreadableRows:
        return _read_all_columns(engine, listing, replace(request, careful=True), names)


def read_top(
    role: str, source: Reading, is_usual_heading: IsUsualHeading = header.no_heading_is_usual
) -> TableTop | None:
    """Gives the first rows of a text file or a sheet as they stand, with the likeliest header.

    It gives None for the other formats, which name their columns and have no header row.
    """
    listing = BACKEND.find(role, source)
    request = _request(role, source, listing)
    if listing.format.name == "csv":
        return layout.guess_top(request, request.files[0], is_usual_heading)
    if listing.format.name == "excel":
        return header.guess(excel.top_rows(request, request.files[0]), is_usual_heading)
    return None


def count_values(engine: Engine, relation: Relation, cell: str, most: int) -> dict[str, int]:
    """Counts the rows for each value of a cell, with the commonest value first.

    Values are compared as classes are, so `ok` and `OK` are one value, in its commoner spelling.
    Blank cells are left out, and so are all but the `most` commonest spellings.
    """
    found = engine.rows(f"""SELECT {cell}, count(*) FROM {relation} WHERE {cell} IS NOT NULL
        GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {most:d}""")
    spellings: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for value, count in found:
        if folded := fold(value):
            counts[spellings.setdefault(folded, spelling(value))] += count
    return dict(counts.most_common())


def _request(role: str, source: Reading, listing: Listing) -> Request:
    return Request(role, source, [Path(file.name) for file in listing.files], {}, {})


def _read_all_columns(
    engine: Engine, listing: Listing, request: Request, names: Sequence[str]
) -> TablePreview:
    """`names` are the cells of the header row, if the format has one."""
    file = listing.files[0].name
    headings = _usable_headings(file, names or BACKEND.read(engine, listing, request).header)
    if request.source.has_several_sheets:
        headings.append(SHEET_COLUMN)
    needed = dict.fromkeys(headings, request.role)
    cells = BACKEND.read(engine, listing, replace(request, needed=needed))
    if len(listing.files) > 1 and listing.format.holds == "table":
        headings.append(FILE_COLUMN)
    # With the role in the names, the previews of two inputs can be joined.
    columns = {heading: f"{request.role}_{index}" for index, heading in enumerate(headings)}
    selected = ", ".join(f"{_cell_sql(cells, name)} AS {columns[name]}" for name in headings)
    relation = engine.keep(f"SELECT {selected} FROM ({cells.sql})")
    [(row_count,)] = engine.rows(f"SELECT count(*) FROM {relation}")
    if not row_count:
        raise header.no_rows_below_header(request.role, file, cells.sheets)
    return TablePreview(engine, request.source, relation, columns, row_count, cells)


def _usable_headings(file: str, names: Sequence[str]) -> list[str]:
    times = Counter(map(fold, names))
    headings = [name.strip() for name in names if fold(name) and times[fold(name)] == 1]
    if not headings:
        summary = tr(
            "In {file}, every column's name is blank or repeated. The headings are: {names}.",
            file=file,
            names=listed(names),
        )
        fixes = [
            tr("If the columns hold different things, give each column its own name."),
            tr(
                "If the table continues in a second block of columns, move that block under "
                "the first one."
            ),
        ]
        raise KillgateError(fault(summary, [], fixes))
    if len(headings) > limits.PREVIEW_COLUMNS:
        raise KillgateError(
            tr(
                "{file} has {count:,} columns. killgate can set up a config only for a file with "
                "at most {limit:,} columns, so write this config by hand.",
                file=file,
                count=len(headings),
                limit=limits.PREVIEW_COLUMNS,
            )
        )
    return headings


def _cell_sql(cells: Cells, heading: str) -> str:
    return "file" if heading == FILE_COLUMN else without_errors(cells.column(heading))
