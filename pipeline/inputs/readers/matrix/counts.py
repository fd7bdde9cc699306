"""Reads the counts where the rows and the columns cross, and checks that none is lost or doubled."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from ....common.column_names import COUNT_NAMES, is_named_like
from ....common.errors import KillgateError, counted, fault, quoted
from ....common.language import tr, tr_later
from ....common.names import fold
from ....common.total_words import is_subtotal
from ...counts import HOW_TO_WRITE_A_COUNT, NOT_A_COUNT, parse_count
from ..sheet_table import merged_count, never_calculated
from .corner import Corner
from .grid import UNCALCULATED, is_a_number
from .headings import class_key, role_of_heading
from .sides import GridLine, GridSide, may_be_a_note

# People type a dash for none, and Excel's format for accounts shows 0 as one.
_NONE = re.compile(r"[-–—－]*")
_SAYS_PERCENT = re.compile(r"(?i)[%％]|percent|百分比")
_ONE_MATRIX = tr_later("Keep one matrix in each file or sheet.")


@dataclass(frozen=True)
class TypedMatrix:
    corner: Corner
    rows: GridSide
    columns: GridSide

    def filled_cells(self) -> Iterator[tuple[GridLine, GridLine, str]]:
        """Gives each cell of two classes that has something in it, with its row and its column."""
        columns = self.columns.classes
        for row in self.rows.classes:
            for column in columns:
                if text := self._text(row, column):
                    yield row, column, text

    def check(self) -> None:
        """Raises an error for the first kind of fault that the matrix has."""
        for problems in (
            self._columns_of_a_table(),
            self._lines_with_no_name(),
            self._cells_that_are_no_counts(),
            self._merged_counts(),
            self._classes_named_twice(),
            self._counts_outside(),
            self._lines_that_may_be_no_class(),
            self._short_rows(),
            self._wrong_totals(),
            self._percentages(),
        ):
            for problem in problems:
                raise KillgateError(problem)

    def _text(self, row: GridLine, column: GridLine) -> str:
        text = self.corner.grid.cell(row.place, column.place)
        return "" if _NONE.fullmatch(text) else text

    def place(self, row: GridLine, column: GridLine) -> str:
        name = quoted(column.name, 60) if column.name else column.place + 1
        return tr("{place}, column {name}", place=self.corner.grid.place(row.place), name=name)

    @cached_property
    def _counts(self) -> dict[tuple[int, int], int]:
        cells = self.filled_cells()
        return {(row.place, column.place): parse_count(text) or 0 for row, column, text in cells}

    def _sum(self, rows: Sequence[GridLine], columns: Sequence[GridLine]) -> int:
        return sum(self._counts.get((r.place, c.place), 0) for r in rows for c in columns)

    def _columns_of_a_table(self) -> Iterator[str]:
        grid = self.corner.grid
        for row in grid.rows[: self.corner.top + 1]:
            counts = [cell for cell in row.cells if is_named_like(cell, COUNT_NAMES)]
            if counts and set(map(role_of_heading, row.cells)) >= {"labels", "predictions"}:
                summary = tr(
                    "{file} is not a matrix. Each of its rows has two classes and a count.",
                    file=grid.file,
                )
                yield fault(
                    summary,
                    [],
                    tr(
                        "Remove format: matrix from labels and from predictions. Remove "
                        "labels.rows too, and set labels.count: {column}.",
                        column=counts[0],
                    ),
                )

    def _lines_with_no_name(self) -> Iterator[str]:
        for row, column, text in self.filled_cells():
            if not (row.name and column.name) and is_a_number(text):
                place = self.place(row, column)
                if row.name:
                    summary = tr(
                        "{place}: the number {text} is in a column with no name.",
                        place=place,
                        text=text,
                    )
                    fix = tr(
                        "Write its class at the top of the column, or write Total if it holds "
                        "sums. Also check that the top left cell of the matrix is there. That "
                        "cell may be empty."
                    )
                else:
                    summary = tr(
                        "{place}: the number {text} is in a row with no name.",
                        place=place,
                        text=text,
                    )
                    fix = tr(
                        "Write its class at the start of the row, or write Total if it holds sums."
                    )
                yield fault(summary, [], fix)

    def _cells_that_are_no_counts(self) -> Iterator[str]:
        wrong = [cell for cell in self.filled_cells() if parse_count(cell[2]) is None]
        for row, column, text in wrong:
            if text == UNCALCULATED:
                yield never_calculated(self.place(row, column))
        if not wrong:
            return
        fix = [tr(HOW_TO_WRITE_A_COUNT)]
        first_row = wrong[0][0]
        if first_row != self.rows.lines[0] and not is_a_number(wrong[0][2]):
            fix.append(self._skip_from(first_row))
        examples = [f"{self.place(row, column)}: {quoted(text)}" for row, column, text in wrong]
        yield fault(
            tr(
                "The matrix has {cells} with {what}.",
                cells=counted(len(wrong), "cell"),
                what=tr(NOT_A_COUNT),
            ),
            examples,
            fix,
        )

    def _merged_counts(self) -> Iterator[str]:
        grid, ends = self.corner.grid, dict(self.corner.grid.merged)
        for row, column, text in self.filled_cells() if ends else ():
            start = grid.rows[row.place].number - 1, column.place
            last_row, last_column = ends.get(start, start)
            beside = map(self.corner.name_of_column, range(column.place + 1, last_column + 1))
            if parse_count(text) and (last_row > start[0] or any(beside)):
                yield merged_count(self.place(row, column))

    def _classes_named_twice(self) -> Iterator[str]:
        for side in (self.rows, self.columns):
            seen = set()
            for name in side.class_names().values():
                if fold(name) in seen:
                    summary = (
                        tr(
                            "{file} has two rows for the class {name}.",
                            file=self.corner.grid.file,
                            name=quoted(name),
                        )
                        if side is self.rows
                        else tr(
                            "{file} has two columns for the class {name}.",
                            file=self.corner.grid.file,
                            name=quoted(name),
                        )
                    )
                    fix = [
                        tr(
                            "If this is a matrix, give each class one row and one column. {one_matrix}",
                            one_matrix=tr(_ONE_MATRIX),
                        ),
                        tr(
                            "If each row has a label, a prediction and a count, remove format: "
                            "matrix and set labels.count."
                        ),
                    ]
                    yield fault(summary, [], fix)
                seen.add(fold(name))

    def _counts_outside(self) -> Iterator[str]:
        """Sorting a sheet can move a class above the header. A second matrix may be there too."""
        grid, top, left = self.corner.grid, self.corner.top, self.corner.left
        columns = self.columns.classes
        classes = {class_key(line.name) for line in (*self.rows.classes, *columns)}
        for row in range(top):
            name = grid.cell(row, left)
            counts = sum(parse_count(grid.cell(row, c.place)) is not None for c in columns)
            if name and counts >= (1 if class_key(name) in classes else max(2, len(columns))):
                number = grid.rows[top].number
                summary = tr(
                    "{place} looks like a row of counts, but the matrix begins below it, on {start}.",
                    place=grid.place(row),
                    start=grid.row_name(top),
                )
                fix = [
                    tr(
                        "If it holds counts, move it into the matrix. {one_matrix}",
                        one_matrix=tr(_ONE_MATRIX),
                    ),
                    tr(
                        "Only if it is a title, set skip: {skip} in labels and in predictions.",
                        skip=number - 1,
                    ),
                ]
                yield fault(summary, [], fix)
        for column in range(left):
            name, cells = (
                grid.cell(top, column),
                (grid.cell(r.place, column) for r in self.rows.lines),
            )
            if class_key(name) in classes and any(map(parse_count, cells)):
                summary = tr(
                    "{file} has counts for {name} to the left of the matrix.",
                    file=grid.file,
                    name=quoted(name),
                )
                yield fault(
                    summary,
                    [],
                    tr(
                        "Put the names of the rows before all the counts. {one_matrix}",
                        one_matrix=tr(_ONE_MATRIX),
                    ),
                )

    def _lines_that_may_be_no_class(self) -> Iterator[str]:
        """A row such as `Missed: 2` under the matrix must not count as two more defective parts."""
        for side, other in ((self.rows, self.columns), (self.columns, self.rows)):
            for line in side.classes:
                if may_be_a_note(line, side, other):
                    summary = (
                        tr(
                            "{file}: the row {name} has numbers, but it may be a note and not a "
                            "class. The matrix has no column named {name}.",
                            file=self.corner.grid.file,
                            name=quoted(line.name),
                        )
                        if side is self.rows
                        else tr(
                            "{file}: the column {name} has numbers, but it may be a note and not "
                            "a class. The matrix has no row named {name}.",
                            file=self.corner.grid.file,
                            name=quoted(line.name),
                        )
                    )
                    fix = [
                        tr("If it is a class, add a column for it.")
                        if side is self.rows
                        else tr("If it is a class, add a row for it."),
                        tr("If it is a note, remove it."),
                    ]
                    yield fault(
                        summary, [], fix + ([self._skip_from(line)] if side is self.rows else [])
                    )

    def _skip_from(self, row: GridLine) -> str:
        below = len(self.corner.grid.rows) - row.place
        return tr(
            "If the matrix ends above this row, set skip_last: {below} in labels and in predictions.",
            below=below,
        )

    def _short_rows(self) -> Iterator[str]:
        """A blank cell is 0, but a cell that isn't there at all may have been cut off."""
        grid = self.corner.grid
        # A column may have no counts just because its cells were cut off, so the names decide.
        classes = {class_key(line.name) for line in (*self.rows.classes, *self.columns.classes)}
        names = enumerate(grid.rows[self.corner.top].cells, 1)
        last = max((n for n, name in names if class_key(name) in classes), default=0)
        for row in self.rows.classes:
            if (fields := len(grid.rows[row.place].cells)) < last:
                summary = tr(
                    "{place} has {fields}, not {last}.",
                    place=grid.place(row.place),
                    fields=counted(fields, "field"),
                    last=last,
                )
                fix = tr(
                    "Write 0 for each class with no parts. If the file was cut off, write it again."
                )
                yield fault(summary, [], fix)

    def _wrong_totals(self) -> Iterator[str]:
        rows, columns = _summed_lines(self.rows), _summed_lines(self.columns)
        total_rows, total_columns = self.rows.totals, self.columns.totals
        crossings = [(row, column) for row in total_rows for column in self.columns.lines]
        crossings += [(row, column) for row in self.rows.classes for column in total_columns]
        wrong = []
        for row, column in crossings:
            if (text := self._text(row, column)) in {"", UNCALCULATED}:
                continue
            sums = [self._sum(down, across) for down in rows[row] for across in columns[column]]
            if parse_count(text) not in sums:
                place = self.place(row, column)
                wrong.append(
                    tr(
                        "{place}: {text}, but the counts add up to {total:,}",
                        place=place,
                        text=quoted(text),
                        total=sums[0],
                    )
                )
        if wrong:
            summary = tr(
                "A total in the matrix is not the sum of its counts, so one of them is wrong."
            )
            fixes = [
                tr("If this is a total, correct the count or the total."),
                tr("If this is a class and not a total, give it another name."),
            ]
            yield fault(summary, wrong, fixes)

    def _percentages(self) -> Iterator[str]:
        """Whole percentages look like a test of 100 parts. Only a title can show what they are."""
        grid, rows, columns = self.corner.grid, self.rows.classes, self.columns.classes
        titles = [cell for row in grid.rows[: self.corner.top] for cell in row.cells]
        titles.append(grid.cell(self.corner.top, self.corner.left))
        said = next((cell for cell in titles if _SAYS_PERCENT.search(_without_limits(cell))), None)
        ways_to_add = (
            [self._sum([row], columns) for row in rows],
            [self._sum(rows, [column]) for column in columns],
            [self._sum(rows, columns)],
        )
        # Rounded percentages may add up to 99 or 101.
        if said and any(all(abs(total - 100) <= 1 for total in sums) for sums in ways_to_add):
            summary = tr(
                "{file} seems to hold percentages. It says {title}, and its numbers add up to 100.",
                file=grid.file,
                title=quoted(said),
            )
            yield fault(
                summary,
                [],
                [tr(HOW_TO_WRITE_A_COUNT), tr("If these are counts, correct the title.")],
            )


def _without_limits(title: str) -> str:
    """A title such as `Target: 1%` says nothing about the cells."""
    return re.sub(r"\d\s*[%％]", "", title)


def _summed_lines(side: GridSide) -> dict[GridLine, list[list[GridLine]]]:
    """For each line, the sets of classes that it may be the sum of. A class is just itself.

    The last total must be of all the classes. Any other may also be of those that come just before it.
    """
    classes, totals = side.classes, side.totals
    summed = {line: [[line]] for line in classes}
    for total in totals:
        before = [line for line in classes if line.place < total.place]
        is_of_all = total == totals[-1] and not is_subtotal(total.name)
        runs = [] if is_of_all else [before[start:] for start in range(len(before))]
        summed[total] = [classes, *runs]
    return summed
