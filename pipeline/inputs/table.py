"""What a reader is asked for, and the one shape that every reader gives back."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Self, TextIO, TypeVar

from ..common.errors import KillgateError, fault, joined_with_and, listed, quoted
from ..common.language import tr, tr_later
from ..common.names import fold
from ..config import SHEET_COLUMN, Reading
from ..engine import DuckDB
from .readers.text import open_text
from .row_kinds import RowJudge

# The column that stands in for the id in a table that has none.
ROW_ID = "row_id"
Part = TypeVar("Part")
Places = Callable[[str, list[int]], dict[int, str]]
# A file often has both the labels and the predictions. With the wrong column, any model scores 100%.
_WHICH_COLUMN = {
    "labels.class": tr_later(
        "Set {key} to the column that holds the truth, and never to a model's answer."
    ),
    **dict.fromkeys(
        ["predictions.class", "baseline.class"],
        tr_later(
            "Set {key} to the column that the model wrote, and never to a copy of the labels. If "
            "the model wrote a score, set score and threshold instead."
        ),
    ),
    **dict.fromkeys(
        ["predictions.score", "baseline.score"],
        tr_later(
            "Set {key} to the column that the model wrote, and never to a copy of the labels."
        ),
    ),
}
_ANY_COLUMN = tr_later("Set {key} to one of these columns.")
_NOT_IN_FIRST_FILE = tr_later(
    "{file} has the column {name}, but the first file of {role} doesn't. Add the column "
    "to the first file."
)
_NOT_IN_FIRST_SHEET = tr_later(
    "{file} has the column {name}, but the first sheet of {role} doesn't. Add the column "
    "to the first sheet."
)
_PLACES = {
    "line": tr_later("line {number}"),
    "row": tr_later("row {number}"),
    "record": tr_later("record {number}"),
    "box": tr_later("box {number}"),
    "object": tr_later("object {number}"),
    "shape": tr_later("shape {number}"),
    "region": tr_later("region {number}"),
}


def place(noun: str, number: int) -> str:
    """Gives words such as `line 12`."""
    return tr(_PLACES[noun], number=number)


def counted_as(noun: str) -> Places:
    return lambda _file, positions: {position: place(noun, position) for position in positions}


lines, rows = counted_as("line"), counted_as("row")


def on_lines(places: dict[int, str], line_numbers: Iterable[int]) -> dict[int, str]:
    """`places`, with each position given as its line. `line_numbers` has one for each record."""
    found = enumerate(islice(line_numbers, max(places)), 1)
    return places | {
        position: place("line", line) for position, line in found if position in places
    }


class SheetOfFile(NamedTuple):
    """A sheet of one of an input's workbooks."""

    file: str
    name: str
    is_visible: bool
    is_read: bool

    @property
    def full_name(self) -> str:
        return f"{self.file} [{self.name}]"


@dataclass(frozen=True)
class Cells:
    """`sql` selects `file` and a text column for each name in `columns`: the wanted part of
    the `header`.

    `numbered` adds `position`, which may be slow: it is run only to show where a fault is.
    `places` turns positions into words, such as "line 12". `numeric` are the columns that are given as doubles.
    A reader sets `is_clean` if it knows that no cell needs the steps in `cleaning.py`. It sets
    `is_quick_to_read` if running `sql` a second time takes no longer than copying its rows.

    `origin` is the column that names a row's table: its file, or its file and sheet if several
    sheets are read. `sheets` has all the sheets of the workbooks, also those that weren't read.
    `footer_offer` is a sentence that is added to errors, if the last rows may be no samples.
    """

    header: Sequence[str]
    columns: dict[str, str]
    sql: str
    numbered: str
    places: Places = rows
    multiline_records: int = 0
    is_clean: bool = False
    is_quick_to_read: bool = False
    numeric: frozenset[str] = frozenset()
    origin: str = "file"
    # In a matrix, each row here was one cell of the file. Its place then names the column too.
    rows_are_cells: bool = False
    sheets: Sequence[SheetOfFile] = ()
    footer_offer: str = ""

    @property
    def has_own_ids(self) -> bool:
        return self.columns.get("id") != ROW_ID

    def has(self, name: str) -> bool:
        return fold(name) in self.columns

    def column(self, name: str) -> str:
        return self.columns[fold(name)]


@dataclass(frozen=True)
class Request:
    """`needed` and `optional` map a column's name to the config key that asks for it.

    `careful` is set on a second try, after the engine stopped on a row. `absent` are the
    optional columns that the first shard lacks. `numbers` are the folded names of columns that
    are used as nothing but numbers, which a reader may give as doubles.
    """

    role: str
    source: Reading
    files: list[Path]
    needed: dict[str, str]
    optional: dict[str, str]
    careful: bool = False
    absent: tuple[str, ...] = ()
    numbers: frozenset[str] = frozenset()
    # It checks the last rows of a text file or a sheet. A preview has none.
    judge: RowJudge | None = None

    @property
    def roles(self) -> list[str]:
        """All the roles that share this reading. A key that says how to read must be set in each."""
        return self.judge.roles if self.judge else [self.role]

    def in_each_role(self, setting: str) -> str:
        """Names a key or a setting for all the `roles`, as in `labels.skip: 2 and predictions.skip: 2`."""
        return joined_with_and(f"{role}.{setting}" for role in self.roles)

    @property
    def wanted(self) -> dict[str, str]:
        return self.needed | self.optional

    def open_text(self, path: Path) -> AbstractContextManager[TextIO]:
        return open_text(path, self.source.codec, *self.roles)

    def holds_needed(self, header: Iterable[str]) -> bool:
        return set(map(fold, header)) >= set(map(fold, self.needed))

    def find(self, header: Sequence[str], file: str, hints: Sequence[str] = ()) -> dict[str, int]:
        """Where each wanted column stands in a file's header.

        `hints` are other fixes that the file's format offers for a missing column.
        """
        folded = [fold(name) for name in header]
        found, problems = {}, []
        for name, key in self.wanted.items():
            if folded.count(fold(name)) == 1:
                found[name] = folded.index(fold(name))
            elif fold(name) in folded:
                problems.append(
                    tr(
                        "{file} has two columns named {name}, so killgate can't tell which one to read. Rename one.",
                        file=file,
                        name=quoted(name),
                    )
                )
            elif name in self.needed and name == SHEET_COLUMN:
                problems.append(
                    tr(
                        "{key}: {file} is not a workbook, so it has no {column}. Name a column of the file instead.",
                        key=key,
                        file=file,
                        column=SHEET_COLUMN,
                    )
                )
            elif name in self.needed:
                there = listed(filter(None, header))
                summary = tr(
                    "{file} has no column {name}. Its columns are: {names}.",
                    file=file,
                    name=quoted(name),
                    names=there,
                )
                fix = tr(_WHICH_COLUMN.get(key, _ANY_COLUMN), key=key)
                problems.append(fault(summary, [], [fix, *hints]))
        only_here = _NOT_IN_FIRST_SHEET if self.source.has_several_sheets else _NOT_IN_FIRST_FILE
        problems += [
            tr(only_here, file=file, name=quoted(name), role=self.role)
            for name in self.absent
            if fold(name) in folded
        ]
        if problems:
            raise KillgateError(*problems)
        return found

    def without(self, column: str) -> Self:
        """The same request, for a reader that gives this column by itself."""
        needed, optional = (
            {name: key for name, key in wanted.items() if fold(name) != column}
            for wanted in (self.needed, self.optional)
        )
        return replace(self, needed=needed, optional=optional)

    def settled(self, found: Iterable[str]) -> Self:
        """The request for later shards, which must have just the columns `found` in the first."""
        needed = {name: self.wanted[name] for name in found}
        absent = (*self.absent, *(name for name in self.optional if name not in needed))
        return replace(self, needed=needed, optional={}, absent=absent)


def all_headings(headers: Iterable[Sequence[str]]) -> list[str]:
    """The first file's header, and then each heading that only later files have."""
    first, *later = headers
    known = set(map(fold, first))
    added = {fold(name): name for header in later for name in header if fold(name) not in known}
    return [*first, *added.values()]


def column_names(names: Iterable[str]) -> dict[str, str]:
    """The column in SQL for each wanted name, by its folded spelling."""
    return {fold(name): f"c{index}" for index, name in enumerate(names)}


def staged(
    engine: DuckDB,
    header: Sequence[str],
    names: Iterable[str],
    cells: Iterable[Sequence[object]],
    places: Places,
) -> Cells:
    """A table of rows from Python, each the file, the position and then the cells."""
    columns = column_names(names)
    types = {"file": "VARCHAR", "position": "BIGINT"} | dict.fromkeys(columns.values(), "VARCHAR")
    query = f"SELECT * FROM {engine.stage(types, cells)}"
    return Cells(header, columns, query, query, places)


class Shard(NamedTuple):
    """One file or sheet, read in Python: its header, the wanted names that it has, and rows for `staged`."""

    header: Sequence[str]
    found: Iterable[str]
    rows: Iterable[Sequence[object]]


def staged_shards(
    engine: DuckDB,
    request: Request,
    parts: Iterable[Part],
    read: Callable[[Request, Part], Shard],
    places: Places,
) -> Cells:
    """Reads several files or sheets as one table. There must be at least one of these `parts`."""
    parts = iter(parts)
    first = read(request, next(parts))
    request = request.settled(first.found)
    headers = [first.header]

    def all_rows() -> Iterator[Sequence[object]]:
        yield from first.rows
        for part in parts:
            shard = read(request, part)
            headers.append(shard.header)
            yield from shard.rows

    cells = staged(engine, first.header, request.needed, all_rows(), places)
    return replace(cells, header=all_headings(headers))
