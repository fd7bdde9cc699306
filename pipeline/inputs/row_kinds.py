"""Tells a sample from a total or a signature, by the cells of one row.

Only the last rows of a text file or a sheet are judged in this way. See `readers/footer.py`.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from ..common.footer_words import (
    can_be_no_class,
    is_amount,
    is_footer_word,
    is_signature,
    names_a_total,
)
from ..common.names import fold, trimmed
from ..common.verdict_words import MARKS
from ..config import Column, Input
from ..config.model import ClassLists
from .needs import Needs
from .renaming import renaming

# A row's wanted cells, by their folded headings. It lacks $file, $sheet and the folders' columns.
Named = Mapping[str, str]


class RowKind(Enum):
    # It has a class that the config names, or it has an id and its scores.
    SAMPLE = auto()
    # It has every needed cell, but the config doesn't name its class.
    MAYBE_A_SAMPLE = auto()
    # It has a word such as Total or 審核 in place of an id or a class.
    FOOTER = auto()
    # It lacks needed cells, or it has an amount in place of a class.
    INCOMPLETE = auto()


@dataclass(frozen=True)
class RowJudge:
    """`needs` are those of all the roles that read this table."""

    needs: Sequence[Needs]
    lists: ClassLists

    @property
    def roles(self) -> list[str]:
        return [own.role for own in self.needs]

    @property
    def knows_every_class(self) -> bool:
        """Beside `defect_type`, the word for a reject, such as NG, is in no list of the config."""
        return self.lists.defects is not None and not any(own.defect_type for own in self.needs)

    def kind_of(self, row: Named, first_cell: str) -> RowKind:
        """`first_cell` is the first filled cell of the row, which may be in an unused column."""
        ids = [cell for own in self.needs for cell in _cells(row, own.ids, is_cut=False) if cell]
        classes = [cell for own in self.needs for cell in _class_cells(own, row) if cell]
        unknown = [cell for cell in classes if not self.is_known_class(cell)]
        has_known_class = len(unknown) < len(classes)
        if self._has_footer_words(ids, classes, first_cell):
            return RowKind.FOOTER
        # A summary by class has rows such as "NG, 12", with no id.
        has_amount = any(map(is_amount, unknown)) and not self._may_have_unnamed_numbers
        if has_known_class and (ids or not has_amount):
            return RowKind.SAMPLE
        complete = [own for own in self.needs if _is_complete(own, row)]
        if has_amount or not complete:
            return RowKind.INCOMPLETE
        has_scores = any(own.number_columns for own in complete)
        return RowKind.SAMPLE if has_scores else RowKind.MAYBE_A_SAMPLE

    def is_known_class(self, cell: str) -> bool:
        return fold(cell) in self._known_classes

    def is_kept(self, row: Named) -> bool:
        """Tells whether the key `where` of every role keeps the row."""

        def matches(heading: str, values: Sequence[str]) -> bool:
            if (cell := row.get(fold(heading))) is None:
                return True
            return fold(cell) in map(fold, values) or ("*" in values and bool(trimmed(cell)))

        return all(matches(heading, values) for heading, values in self._where)

    @cached_property
    def _where(self) -> list[tuple[str, list[str]]]:
        return [pair for own in self.needs for pair in own.source.where.items()]

    def _is_asked_for(self, cell: str) -> bool:
        """With `where: {lot: All}`, the totals are the rows that are meant to count."""
        return any(fold(cell) in map(fold, values) for _, values in self._where)

    def _has_footer_words(self, ids: list[str], classes: list[str], first_cell: str) -> bool:
        unknown = [cell for cell in classes if not self.is_known_class(cell)]
        if any(map(can_be_no_class, unknown)):
            return True
        if any(names_a_total(cell) or is_footer_word(cell) for cell in ids):
            return True
        # A total may have a count in each of the columns. Any other row with an id is a sample.
        if ids and not all(map(is_amount, [*ids, *classes])):
            return False
        if self.is_known_class(first_cell) or self._is_asked_for(first_cell):
            return False
        has_named_class = any(cell not in unknown and not is_amount(cell) for cell in classes)
        if first_cell in unknown:
            return is_signature(first_cell) and not has_named_class
        return names_a_total(first_cell) or (is_footer_word(first_cell) and not has_named_class)

    @cached_property
    def _known_classes(self) -> set[str]:
        lists = self.lists
        names = [*lists.good, *(lists.defects or []), *lists.borderline]
        names += [*lists.reject, *lists.review]
        for own in self.needs:
            if isinstance(own.source, Input):
                names += [name for pair in renaming(own.source).names.items() for name in pair]
        return set(map(fold, names))

    @cached_property
    def _may_have_unnamed_numbers(self) -> bool:
        """If the good class is 0 and the defects aren't listed, then 3 may be a defect."""
        return self.lists.defects is None and any(map(is_amount, self._known_classes))


def _class_cells(needs: Needs, row: Named) -> list[str]:
    return _cells(row, [*needs.class_columns, *filter(None, [needs.defect_type])])


def _is_complete(needs: Needs, row: Named) -> bool:
    classes = [] if needs.may_be_blank or needs.blank_is_good else _cells(row, needs.class_columns)
    filled = [*_cells(row, needs.ids), *classes]
    numbers = _cells(row, needs.number_columns)
    if needs.blank_is_good and any(numbers):
        numbers = list(filter(None, numbers))
    are_usable = all(_is_a_number(cell) or fold(cell) in MARKS for cell in numbers)
    return bool(filled or numbers) and all(filled) and are_usable


def _cells(row: Named, columns: Iterable[Column], *, is_cut: bool = True) -> list[str]:
    """Gives the row's cells in these columns. If they are cut, one that doesn't fit its pattern is blank."""
    cells = []
    for column in columns:
        if (cell := row.get(fold(column.column))) is None:
            continue
        if column.pattern and is_cut:
            found = re.search(column.pattern, trimmed(cell).replace("\\", "/"))
            cell = (found and found[1]) or ""
        cells.append(trimmed(cell))
    return cells


def _is_a_number(cell: str) -> bool:
    return bool(re.fullmatch(r"[-+]?[\d.,]+(e[-+]?\d+)?", fold(cell)))
