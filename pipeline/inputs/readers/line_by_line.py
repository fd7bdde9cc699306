"""Delimited text that the engine won't take as it is: read in Python, or refused with its line."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path

from ...common.errors import EXAMPLES, KillgateError, counted, fault
from ..table import Request
from .header import is_empty
from .layout import Layout, ragged_rows, records, rows_taken_in
from .text import bounded_lines, open_text

# Put after the last line. An open quote swallows it.
_END = "\ufdd0"
# DOS tools end a file with Ctrl-Z.
_END_MARKS = {_END, "\x1a"}


@dataclass
class LineByLine:
    """`rows` gives what `table.staged` takes, and at its end raises all the faults that it met."""

    request: Request
    multiline_records: int = 0
    ragged_count: int = 0
    ragged: list[str] = field(default_factory=list)
    quotes: list[str] = field(default_factory=list)

    def rows(self, layouts: dict[Path, Layout]) -> Iterator[tuple[str, ...]]:
        for path, layout in layouts.items():
            yield from self._file_rows(path, layout)
        if problems := list(self._problems()):
            raise KillgateError(*problems)

    def _file_rows(self, path: Path, layout: Layout) -> Iterator[tuple[str, ...]]:
        name, width = path.as_posix(), len(layout.header)
        cells = itemgetter(-2, -1, *(index for _, index in layout.wanted))
        least = layout.least_fields
        line = layout.lines_above + 1
        with open_text(path, self.request.source.codec, self.request.role) as file:
            lines = chain(islice(bounded_lines(file, path), layout.lines_above, None), [_END])
            try:
                for read, fields in records(lines, layout.separator):
                    start, line = line, layout.lines_above + read + 1
                    if line - start > 1 and not self._is_one_record(name, start, fields, layout):
                        continue
                    size = len(fields)
                    if is_empty(fields) or (size == 1 and fields[0] in _END_MARKS):
                        continue
                    if size == width or (size >= least and is_empty(fields[width:])):
                        fields += (name, str(start))
                        yield cells(fields)
                        continue
                    self.ragged_count += 1
                    if self.ragged_count <= EXAMPLES:
                        count = counted(size, "field")
                        self.ragged.append(f"{name}, line {start}: {count}, not {width}")
            except csv.Error:
                self.quotes.append(f"{name}, line {line}: a quote is never closed")

    def _is_one_record(self, name: str, start: int, fields: list[str], layout: Layout) -> bool:
        if fields[-1].endswith(_END):
            self.quotes.append(f"{name}, line {start}: a quote is never closed")
            return False
        if taken := rows_taken_in(fields, layout.separator, len(layout.header)):
            self.quotes.append(f"{name}, line {start}: a quote takes in {taken} whole rows")
            return False
        self.multiline_records += 1
        return True

    def _problems(self) -> Iterator[str]:
        role = self.request.role
        if self.ragged:
            yield ragged_rows(role, self.ragged_count, self.ragged)
        if self.quotes:
            yield fault(
                f"{role}: {counted(len(self.quotes), 'stray quote')}.",
                self.quotes,
                'remove it, or write it twice inside a quoted value: "5"" scratch".',
            )
