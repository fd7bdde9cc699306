"""Finds the header among the first rows of a text file or a sheet."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise, zip_longest
from typing import NamedTuple

from ...common.errors import KillgateError, fault, listed
from ...common.language import tr
from ...common.names import fold
from ..table import Request, SheetOfFile

SEARCHED_ROWS = 50
# A reader first looks at the rows that may be the header, and at as many rows below them.
HEAD_ROWS = 2 * SEARCHED_ROWS
# Of a very wide row, only so many cells are compared with the usual headings.
_JUDGED_CELLS = 100
IsUsualHeading = Callable[[str], bool]


class Header(NamedTuple):
    """The columns' names, and the rows that they were read from.

    `start` is the first of those rows, and `end` is the row after them. Both count from 0 after
    `skip`.
    """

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
    """Gives the columns' names for a file with no header: 1, 2 and so on."""
    return [str(number) for number in range(1, width + 1)]


def least_fields(names: Sequence[str]) -> int:
    """Gives how many fields a row must have. Blank headings at the end need no field."""
    return max(index for index, name in enumerate(names) if name.strip()) + 1


def join_two_rows(
    upper: Sequence[str], lower: Sequence[str], plain: Iterable[str] = ()
) -> list[str]:
    """Gives the columns' names for a header of two rows: A, merged over 1 and 2, gives A.1 and A.2.

    A name in the lower row gets no prefix if it is in `plain`.
    """
    unprefixed, group, names = set(map(fold, plain)), "", []
    for above, below in zip_longest(map(str.strip, upper), map(str.strip, lower), fillvalue=""):
        if not below or below == above:
            # The column has one heading, which may be merged over both rows.
            group = ""
        elif above:
            group = above
        is_prefixed = group and fold(below) not in unprefixed
        names.append(f"{group}.{below}" if is_prefixed else below or above)
    return names


def two_row_candidates(request: Request, rows: Sequence[Sequence[str]]) -> list[Header]:
    """Gives each pair of neighbouring rows as a header, for a file in which no one row fits."""
    return [
        Header(start, start + 2, join_two_rows(upper, lower, request.wanted))
        for start, (upper, lower) in enumerate(pairwise(rows[:SEARCHED_ROWS]))
    ]


def suitability(request: Request, found: Header) -> tuple[int, ...]:
    """Gives a sort key that is highest for the likeliest header.

    The number of needed columns counts most. Next come having no name twice, having one row in
    place of two, and having many names.
    """
    names = [fold(name) for name in found.names if name]
    needed_count = len(set(names) & set(map(fold, request.needed)))
    has_each_name_once = needed_count > 0 and len(set(names)) == len(names)
    row_count = found.end - found.start
    return needed_count, has_each_name_once, -row_count, len(names)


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
    # A value such as AOI may read like a heading, but it stands on many rows.
    rows_with = Counter(cell for row in top for cell in set(row[:_JUDGED_CELLS]))
    usual_counts = [
        count_usual_headings([cell for cell in row if rows_with[cell] < 4], is_usual_heading)
        for row in top
    ]
    most = max(usual_counts)
    start = usual_counts.index(most) if most > 1 else _first_full_row(top)
    for upper in (start, start - 1):
        if 0 <= upper < len(top) - 1 and (
            _are_appraisers_over_trials(top[upper], top[upper + 1])
            or _are_groups_over_names(top[upper:])
        ):
            return TableTop(
                top, Header(upper, upper + 2, join_two_rows(top[upper], top[upper + 1]))
            )
    return TableTop(top, Header(start, start + 1, top[start]))


def count_usual_headings(row: Sequence[str], is_usual_heading: IsUsualHeading) -> int:
    return sum(map(is_usual_heading, set(row[:_JUDGED_CELLS])))


def usual_width(widths: Sequence[int]) -> int:
    """Gives the width of the table's own rows. Titles above it and notes below it are narrower."""
    filled = [width for width in widths if width]
    return max(filled[len(filled) // 2 :], default=0)


def _first_full_row(rows: list[list[str]]) -> int:
    """Gives the index of the first row that has about as many filled cells as the table."""
    filled = [sum(map(bool, row)) for row in rows]
    width = usual_width(filled)
    # One cell may be blank, because pandas writes no heading over its index.
    enough = width - 1 if width > 2 else width
    return next(index for index, count in enumerate(filled) if count >= enough)


def _are_groups_over_names(rows: Sequence[Sequence[str]]) -> bool:
    """Tells whether the first two rows are one header, as with AOI merged over Result and Defect."""
    upper, lower, *below = ([cell.strip() for cell in row] for row in rows)
    pairs = list(zip_longest(upper, lower, fillvalue=""))
    spans_columns = any(
        above and left and right and not beside
        for (above, left), (beside, right) in pairwise(pairs)
    )
    spans_rows = any(above and name in {"", above} for above, name in pairs)
    values = {(place, cell) for row in below for place, cell in enumerate(row)}
    has_values = any(
        name and ((place, name) in values or not re.search(r"[^\W\d]", name))
        for place, name in enumerate(lower)
    )
    return (
        spans_columns
        and spans_rows
        and bool(below)
        and not has_values
        and sum(map(bool, upper)) > 1
    )


def _are_appraisers_over_trials(upper: Sequence[str], lower: Sequence[str]) -> bool:
    """Tells whether two rows head a study's sheet, with names such as A and B over 1 2 3 1 2 3."""
    numbers = {index: re.sub(r"\D", "", cell) for index, cell in enumerate(lower)}
    trials = [index for index, number in numbers.items() if number]
    appraisers = {upper[index].strip() for index in trials if index < len(upper)} - {""}
    counts_trials = re.fullmatch(r"(12(34?)?)\1+", "".join(numbers.values()))
    return bool(counts_trials) and 1 < len(appraisers) < len(trials)


def refuse_samples_above(
    request: Request, file: str, rows: Sequence[Sequence[str]], found: Header
) -> None:
    """Refuses a row above the header that looks like a sample, and not like a title.

    Sorting a sheet together with its header moves samples there. They must not be dropped unseen.
    """
    names, skip, least = found.names, request.source.skip, least_fields(found.names)
    needed = [index for name, index in request.find(names, file).items() if name in request.needed]
    values_below = {(i, row[i]) for row in rows[found.end :] for i in needed if i < len(row)}
    for number, row in enumerate(rows[: found.start], skip + 1):
        if len(row) < least or not is_empty(row[len(names) :]):
            continue
        # A cell that is merged with the header below it holds the column's name.
        filled = [(i, row[i]) for i in needed if row[i].strip() not in ("", names[i].strip())]
        if filled and (len(filled) == len(needed) or values_below.intersection(filled)):
            line = skip + found.start + 1
            summary = tr(
                "{file}, line {line} looks like a sample, but the header is below it, on line "
                "{header}. A sample above the header would not be counted.",
                file=file,
                line=number,
                header=line,
            )
            fixes = [
                tr("If the line is a sample, move the header to the top."),
                tr(
                    "Only if none of the lines above the header is a sample, set {settings}. "
                    "killgate then skips those lines without checking them.",
                    settings=request.in_each_role(f"skip: {line - 1}"),
                ),
            ]
            raise KillgateError(fault(summary, [], fixes))


def hints_to_look_lower(request: Request, rows_read: int) -> list[str]:
    """Gives a fix for the error of a missing header, if some rows were not searched."""
    if rows_read <= SEARCHED_ROWS:
        return []
    hint = tr(
        "If the header is below line {line}, move it to the top. You can set {keys} instead, but "
        "only if no sample is above the header.",
        line=SEARCHED_ROWS,
        keys=request.in_each_role("skip"),
    )
    return [hint]


def no_rows(file: str) -> KillgateError:
    """Gives the error for a file that is empty, or has only a header."""
    return KillgateError(
        tr(
            "{file} has no rows. Check that the step which writes this file has finished.",
            file=file,
        )
    )


def no_rows_below_header(role: str, name: str, sheets: Sequence[SheetOfFile]) -> KillgateError:
    """Gives the error for an input with no samples. In a workbook, they may be on another sheet."""
    if not (others := dict.fromkeys(sheet.name for sheet in sheets if not sheet.is_read)):
        return no_rows(name)
    read = dict.fromkeys(sheet.name for sheet in sheets if sheet.is_read)
    summary = tr(
        "{file} has no rows below the header on the sheet {names}.", file=name, names=listed(read)
    )
    fixes = [
        tr(
            "If the samples are on other sheets, set {role}.sheet to one sheet or to a list of sheets.",
            role=role,
        ),
        tr('To read all the visible sheets, set {role}.sheet to "*".', role=role),
    ]
    example = tr("The other sheets are {names}.", names=listed(others))
    return KillgateError(fault(summary, [example], fixes))
