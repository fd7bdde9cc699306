"""The last rows of a text file or a sheet, where totals and signatures stand.

A total must not count as a sample, and the key `skip_last` must not skip a sample.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from ...common.errors import KillgateError, fault, joined_with_and, quoted
from ...common.footer_words import is_signature
from ...common.language import tr, tr_count
from ...common.names import fold
from ..row_kinds import Named, RowJudge, RowKind
from ..table import Request

T = TypeVar("T")
# So many rows are looked at, above those that are skipped.
_JUDGED_ROWS = 30


class WrongEnding(KillgateError):
    """The table was found, but it doesn't end where `skip_last` says."""


class LastRow(NamedTuple):
    """A row that isn't empty. `place` is such as "line 12", or is blank if that is not known."""

    place: str
    cells: Sequence[str]

    @property
    def first_cell(self) -> str:
        return next(filter(None, map(str.strip, self.cells)), "")


def rows_to_look_at(request: Request) -> int:
    return request.source.skip_last + _JUDGED_ROWS


def without_skipped(request: Request, rows: Iterable[T], last: deque[T]) -> Iterator[T]:
    """Gives the rows, except those that `skip_last` skips. Every row is also added to `last`."""
    held_back = request.source.skip_last
    for row in rows:
        last.append(row)
        if len(last) > held_back:
            yield last[-1 - held_back]


def new_last_rows(request: Request) -> deque[Any]:
    """Gives the `last` for `without_skipped`. It forgets all but the rows to look at."""
    return deque(maxlen=rows_to_look_at(request))


def check_ending(
    request: Request, title: str, wanted: Iterable[tuple[str, int]], rows: Sequence[LastRow]
) -> str:
    """Refuses a total or a signature that would count, and a sample that would be skipped.

    `title` names the file or the sheet, and `wanted` has the index of each wanted column. If the last
    rows may be no samples, it gives a sentence that offers `skip_last`, for any later error.
    """
    if not request.judge:
        return ""
    columns = {fold(name): index for name, index in wanted}
    ending = _Ending(request.judge, request.source.skip_last, title, columns, rows)
    if problem := ending.skipped_samples() or ending.counted_footer():
        raise WrongEnding(problem)
    return ending.offer()


@dataclass(frozen=True)
class _Ending:
    """The last `rows` of one table, with those that are skipped. A row is known by its index here."""

    judge: RowJudge
    skip_last: int
    title: str
    columns: dict[str, int]
    rows: Sequence[LastRow]

    def skipped_samples(self) -> str | None:
        skipped = range(self._first_skipped, len(self.rows))
        if not (samples := [index for index in skipped if self._reads_as_a_sample(index)]):
            return None
        summary = tr_count(
            "{role}.skip_last is {skip_last}, so killgate skips {count:,} row that looks like a "
            "sample. If the model made a mistake in that row, it would not be counted.",
            "{role}.skip_last is {skip_last}, so killgate skips {count:,} rows that look like "
            "samples. If the model made mistakes in those rows, they would not be counted.",
            len(samples),
            role=self.judge.roles[0],
            skip_last=self.skip_last,
        )
        fixes = [
            tr(
                "To count these samples, set {keys} to {number}. This number doesn't include "
                "empty rows. If you read several files or sheets, each must end with the same "
                "number of rows to skip.",
                **self._setting(samples[-1] + 1),
            )
        ]
        are_doubtful = all(self._kinds[index] is RowKind.MAYBE_A_SAMPLE for index in samples)
        if are_doubtful and self.judge.lists.defects is None:
            fixes.append(
                tr(
                    "If these rows are not samples, list all the real defects in classes.defects. "
                    "killgate can then tell a sample from a note."
                )
            )
        return fault(summary, list(map(self._shown, samples)), fixes)

    def counted_footer(self) -> str | None:
        if not (found := [n for n in self._counted if self._kinds[n] is RowKind.FOOTER]):
            return None
        summary = tr_count(
            "{role}: The table has {count:,} row with a total, a signature or a note. That row is "
            "not a sample, so it must not be counted.",
            "{role}: The table has {count:,} rows with a total, a signature or a note. Those rows "
            "are not samples, so they must not be counted.",
            len(found),
            role=self.judge.roles[0],
        )
        fix = tr(
            "Set {keys} to {number}, to skip the rows under the table.", **self._setting(found[0])
        )
        if RowKind.SAMPLE in self._kinds[found[0] :]:
            fix = tr(
                "Remove each of these rows, or leave it out with {keys}. There are samples below "
                "it, so skip_last can't skip it.",
                keys=joined_with_and(f"{role}.where" for role in self.judge.roles),
            )
        return fault(summary, list(map(self._shown, found)), fix)

    def offer(self) -> str:
        start = self._first_skipped
        while start and self._kinds[start - 1] is RowKind.INCOMPLETE:
            start -= 1
        # If every row is like that, the cause is a wrong column.
        if not start or not any(index >= start for index in self._counted):
            return ""
        return " " + tr(
            "Only if the row {row} and all the rows below it in {table} are totals or notes, set {keys} to {number}.",
            table=self.title,
            row=self._text(start),
            **self._setting(start),
        )

    @property
    def _first_skipped(self) -> int:
        return max(len(self.rows) - self.skip_last, 0)

    @property
    def _counted(self) -> list[int]:
        return [n for n in range(self._first_skipped) if self.judge.is_kept(self._named(n))]

    @cached_property
    def _kinds(self) -> list[RowKind]:
        first_cells = [row.first_cell for row in self.rows]
        if len(first_cells) > 1 and len(set(first_cells)) == 1:
            # A word such as ALL in every row is an ordinary value.
            first_cells = [""] * len(first_cells)
        return [self.judge.kind_of(self._named(n), cell) for n, cell in enumerate(first_cells)]

    def _reads_as_a_sample(self, index: int) -> bool:
        if self._kinds[index] is not RowKind.MAYBE_A_SAMPLE:
            return self._kinds[index] is RowKind.SAMPLE
        # People's names often stand under a row of words such as "Checked by".
        is_under_a_signature = any(
            self._kinds[above] is RowKind.FOOTER and is_signature(self.rows[above].first_cell)
            for above in range(self._first_skipped, index)
        )
        return not (self.judge.knows_every_class or is_under_a_signature)

    def _named(self, index: int) -> Named:
        cells = self.rows[index].cells
        return {name: cells[n] if n < len(cells) else "" for name, n in self.columns.items()}

    def _setting(self, start: int) -> dict[str, object]:
        """Gives the `keys` to set, and the `number` that skips the rows from this one on."""
        keys = joined_with_and(f"{role}.skip_last" for role in self.judge.roles)
        return {"keys": keys, "number": len(self.rows) - start}

    def _text(self, index: int) -> str:
        return quoted(", ".join(filter(None, map(str.strip, self.rows[index].cells))))

    def _shown(self, index: int) -> str:
        place = self.rows[index].place or tr("near its end")
        return f"{self.title}, {place}: {self._text(index)}"
