"""Reads delimited text in Python, which is slower than the engine but can name a faulty line."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path

from ...common.errors import EXAMPLES, KillgateError
from ...common.language import tr
from .. import table
from ..table import Request
from . import footer
from .header import is_empty
from .layout import (
    TextLayout,
    count_swallowed_rows,
    describe_ragged_rows,
    describe_stray_quotes,
    has_content,
    ragged_example,
    records,
)
from .text import bounded_lines

# This is added after the last line. If it turns up inside a value, a quote was never closed.
_END = "\ufdd0"


@dataclass
class LineByLine:
    """Reads files, and gathers their faults so that one error can report them all."""

    request: Request
    multiline_records: int = 0
    ragged_count: int = 0
    ragged_examples: list[str] = field(default_factory=list)
    stray_quotes: list[str] = field(default_factory=list)
    footer_offer: str = ""

    def rows(self, layouts: dict[Path, TextLayout]) -> Iterator[tuple[object, ...]]:
        """Gives each row's file, line and wanted cells, for `table.staged`.

        After the last row, it raises an error if any row was faulty.
        """
        for path, layout in layouts.items():
            yield from self._file_rows(path, layout)
        if problems := list(self._problems()):
            raise KillgateError(*problems)

    def _file_rows(self, path: Path, layout: TextLayout) -> Iterator[tuple[object, ...]]:
        name, width = path.as_posix(), len(layout.header)
        # The file and the line are appended to each record, and come first in the result.
        wanted_cells = itemgetter(-2, -1, *(index for _, index in layout.wanted))
        least, last = layout.least_fields, footer.new_last_rows(self.request)
        for line, fields in footer.without_skipped(self.request, self._records(path, layout), last):
            size = len(fields)
            if size == width or (size >= least and is_empty(fields[width:])):
                yield wanted_cells([*fields, name, line])
                continue
            self.ragged_count += 1
            if self.ragged_count <= EXAMPLES:
                place = tr("{file}, line {line}", file=name, line=line)
                self.ragged_examples.append(ragged_example(place, size, width))
        # A stray quote takes in rows, so the last records may not be the last rows.
        if not self.stray_quotes:
            rows = [footer.LastRow(table.place("line", line), fields) for line, fields in last]
            offer = footer.check_ending(self.request, name, layout.wanted, rows)
            self.footer_offer = self.footer_offer or offer

    def _records(self, path: Path, layout: TextLayout) -> Iterator[tuple[int, list[str]]]:
        """Gives each record that isn't empty, with the line on which it starts."""
        name, line = path.as_posix(), layout.lines_above + 1
        with self.request.open_text(path) as file:
            lines = chain(islice(bounded_lines(file, path), layout.lines_above, None), [_END])
            try:
                for lines_read, fields in records(lines, layout.separator):
                    start, line = line, layout.lines_above + lines_read + 1
                    if line - start > 1 and not self._accept_multiline_record(
                        name, start, fields, layout
                    ):
                        continue
                    if has_content(fields) and fields != [_END]:
                        yield start, fields
            except csv.Error:
                self.stray_quotes.append(_never_closed(name, line))

    def _accept_multiline_record(
        self, name: str, start: int, fields: list[str], layout: TextLayout
    ) -> bool:
        """Tells whether a record of several lines is real. If not, it notes the stray quote."""
        if fields[-1].endswith(_END):
            self.stray_quotes.append(_never_closed(name, start))
            return False
        if taken := count_swallowed_rows(fields, layout.separator, len(layout.header)):
            self.stray_quotes.append(
                tr(
                    "{file}, line {line}: a quote joins {count:,} whole rows into one",
                    file=name,
                    line=start,
                    count=taken,
                )
            )
            return False
        self.multiline_records += 1
        return True

    def _problems(self) -> Iterator[str]:
        role = self.request.role
        if self.ragged_examples:
            yield describe_ragged_rows(
                role, self.ragged_count, self.ragged_examples, self.footer_offer
            )
        if self.stray_quotes:
            yield describe_stray_quotes(role, len(self.stray_quotes), self.stray_quotes)


def _never_closed(file: str, line: int) -> str:
    return tr("{file}, line {line}: a quote is never closed", file=file, line=line)
