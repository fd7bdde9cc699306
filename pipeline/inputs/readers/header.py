"""Finding the header among the first rows of a text file or a sheet."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise, zip_longest
from typing import NamedTuple

from ...common.errors import KillgateError, fault
from ...common.names import fold
from ..table import Request

SEARCHED_ROWS = 50
# What a reader looks at: the rows that may be the header, and as many below them.
HEAD_ROWS = 2 * SEARCHED_ROWS
# Of a very wide row, only so many cells are compared with the usual headings.
_JUDGED_CELLS = 100
IsUsualHeading = Callable[[str], bool]


class Header(NamedTuple):
    """It takes up the rows from `start` to before `end`, counted from 0 after `skip`."""

    start: int
    end: int
    names: list[str]


@dataclass(frozen=True)
class TableTop:
    """The first rows of a text file or a sheet, from `skip` on, with the likeliest header.

    An empty row has no cells. If all the rows are empty, the header has no names.
    """

    rows: list[list[str]]
    header: Header
    # A run finds the other separators by itself, but this one must be in the config.
    needs_whitespace_separator: bool = False

    @property
    def rows_below_header(self) -> list[list[str]]:
        return [row for row in self.rows[self.header.end :] if row]


def is_empty(row: Sequence[str]) -> bool:
    return not "".join(row).strip()


def numbered_names(width: int) -> list[str]:
    """The columns' names in a file with no header: 1, 2 and so on."""
    return [str(number) for number in range(1, width + 1)]


def least_fields(names: Sequence[str]) -> int:
    """The fields that a row must have. A separator that ends the header adds none."""
    return max(index for index, name in enumerate(names) if name.strip()) + 1


def stacked(upper: Sequence[str], lower: Sequence[str], plain: Iterable[str] = ()) -> list[str]:
    """The names in a header of two rows: A, merged above 1 and 2, gives A.1 and A.2.

    A name of the lower row that is among `plain` stays as it is.
    """
    kept, group, names = set(map(fold, plain)), "", []
    for above, below in zip_longest(map(str.strip, upper), map(str.strip, lower), fillvalue=""):
        group = (above or group) if below and below != above else ""
        names.append(f"{group}.{below}" if group and fold(below) not in kept else below or above)
    return names


def of_two_rows(request: Request, rows: Sequence[Sequence[str]]) -> list[Header]:
    """Each pair of rows that could be the header."""
    return [
        Header(start, start + 2, stacked(upper, lower, request.needed | request.optional))
        for start, (upper, lower) in enumerate(pairwise(rows[:SEARCHED_ROWS]))
    ]


def likeness(request: Request, found: Header) -> tuple[int, ...]:
    """A sort key for headers: by needed columns, no name twice, fewest rows, then most names."""
    names = [fold(name) for name in found.names if name]
    held = set(names) & set(map(fold, request.needed))
    return (
        len(held),
        bool(held) and len(set(names)) == len(names),
        found.start - found.end,
        len(names),
    )


def no_heading_is_usual(_cell: str) -> bool:
    return False


def guess(rows: Iterable[Sequence[str]], is_usual_heading: IsUsualHeading) -> TableTop:
    """Finds the header when no config names the columns yet.

    It is the row with the most usual headings, such as `id` and `label`, if one row has at least
    two. Otherwise it is the first row that is as wide as the table.
    """
    top = [[] if is_empty(row) else list(row) for row in islice(rows, SEARCHED_ROWS)]
    if not any(top):
        return TableTop(top, Header(0, 0, []))
    usual_counts = [count_usual_headings(row, is_usual_heading) for row in top]
    most = max(usual_counts)
    start = usual_counts.index(most) if most > 1 else _first_full_row(top)
    for upper in (start, start - 1):
        if 0 <= upper < len(top) - 1 and _are_appraisers_over_trials(top[upper], top[upper + 1]):
            return TableTop(top, Header(upper, upper + 2, stacked(top[upper], top[upper + 1])))
    return TableTop(top, Header(start, start + 1, top[start]))


def count_usual_headings(row: Sequence[str], is_usual_heading: IsUsualHeading) -> int:
    return sum(map(is_usual_heading, set(row[:_JUDGED_CELLS])))


def _first_full_row(rows: list[list[str]]) -> int:
    """Gives the index of the first row that has about as many filled cells as the last one."""
    filled = [sum(map(bool, row)) for row in rows]
    last = [count for count in filled if count][-1]
    # One cell may be blank, because pandas writes no heading over its index.
    enough = last - 1 if last > 2 else last
    return next(index for index, count in enumerate(filled) if count >= enough)


def _are_appraisers_over_trials(upper: Sequence[str], lower: Sequence[str]) -> bool:
    """Tells whether two rows head a study's sheet, with names such as A and B over 1 2 3 1 2 3."""
    numbers = {index: re.sub(r"\D", "", cell) for index, cell in enumerate(lower)}
    trials = [index for index, number in numbers.items() if number]
    appraisers = {upper[index].strip() for index in trials if index < len(upper)} - {""}
    counts_trials = re.fullmatch(r"(12(34?)?)\1+", "".join(numbers.values()))
    return bool(counts_trials) and 1 < len(appraisers) < len(trials)


def refuse_rows_above(
    request: Request, file: str, rows: Sequence[Sequence[str]], found: Header
) -> None:
    """Refuses a sample above the header, where sorting a file leaves it, as it is no title."""
    names, skip, least = found.names, request.source.skip, least_fields(found.names)
    needed = [index for name, index in request.find(names, file).items() if name in request.needed]
    below = {(i, row[i]) for row in rows[found.end :] for i in needed if i < len(row)}
    for number, row in enumerate(rows[: found.start], skip + 1):
        if len(row) < least or not is_empty(row[len(names) :]):
            continue
        # A cell that is merged down into the header holds the column's name.
        filled = [(i, row[i]) for i in needed if row[i].strip() not in ("", names[i].strip())]
        if filled and (len(filled) == len(needed) or below.intersection(filled)):
            line = skip + found.start + 1
            summary = (
                f"{file}, line {number} looks like a sample, but the header is on line {line}."
            )
            fix = (
                "move the header to the top. Only if none of the lines above it is a sample, set "
                f"{request.role}.skip: {line - 1}, which leaves them out unseen."
            )
            raise KillgateError(fault(summary, [], fix))


def far_down_hint(role: str, rows_read: int) -> str:
    """What to add when no header was found, if the file goes on below the searched rows."""
    if rows_read <= SEARCHED_ROWS:
        return ""
    return (
        f" If the header is below line {SEARCHED_ROWS}, move it to the top; set {role}.skip only "
        "if no sample is above it."
    )


def no_rows(file: str) -> KillgateError:
    return KillgateError(f"{file} has no rows. Did the step that writes it finish?")
