"""The key `defect_type`: one column has the verdict, and a second one names the defect.

The two become one class. It is the defect's name if the verdict rejects, and otherwise the verdict.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from ..common import limits
from ..common.errors import KillgateError, fault
from ..common.language import tr
from ..common.names import fold, trimmed
from ..common.placeholders import names_no_defect
from ..common.verdict_words import is_unknown_word, reads_like_good, reads_like_reject
from ..config import Column, Input
from ..config.model import ClassLists
from ..engine import sql
from .class_columns import describe_too_many_classes
from .needs import Needs
from .renaming import Renaming, renaming
from .selection import Selection

# The class of a row that is rejected, and names no defect.
UNTYPED = "(reject)"
_MOST_PAIRS = 20 * limits.CLASSES


@dataclass(frozen=True)
class _Meanings:
    """What the cells of the two columns mean, after `names`."""

    lists: ClassLists
    renaming: Renaming

    def is_in(self, cell: str, *lists: Iterable[str] | None) -> bool:
        return any(fold(self.renaming.name_of(cell)) in map(fold, names or ()) for names in lists)

    def says_good(self, cell: str) -> bool:
        looks_good = reads_like_good(self.renaming.name_of(cell), self.lists.good)
        is_listed_otherwise = self.is_in(cell, self.lists.defects, self.lists.reject)
        return self.is_in(cell, self.lists.good) or (looks_good and not is_listed_otherwise)

    def names_a_defect(self, defect_type: str) -> bool:
        """People write -, N/A, none or 無 in this column when there is no defect."""
        is_empty = names_no_defect(self.renaming.name_of(defect_type))
        is_listed = self.is_in(defect_type, self.lists.defects)
        return is_listed or not (is_empty or self.says_good(defect_type))

    def may_reject(self, verdict: str) -> bool:
        """A word like PASS or pending stays the row's class. So it gets its usual error."""
        if not trimmed(verdict) or self.says_good(verdict):
            return False
        is_undecided = self.is_in(verdict, self.lists.borderline, self.lists.review)
        is_listed = self.is_in(verdict, self.lists.defects, self.lists.reject)
        return not is_undecided and (
            is_listed or not is_unknown_word(self.renaming.name_of(verdict))
        )

    def surely_rejects(self, verdict: str) -> bool:
        is_listed = self.is_in(verdict, self.lists.defects, self.lists.reject)
        return is_listed or reads_like_reject(self.renaming.name_of(verdict))


def define_typed_class(select: Selection, needs: Needs) -> list[str]:
    """Defines `class` from the two columns. Gives the verdicts that reject, by their names."""
    [verdicts], types, keys = needs.class_, needs.defect_type, needs.source
    assert types and needs.classes and isinstance(keys, Input)
    select.value("verdict", verdicts, may_be_blank=needs.may_be_blank)
    select.value("defect_type", types, may_be_blank=True)
    select.headings["class"] = tr(
        "{verdicts} or {types}", verdicts=verdicts.column, types=types.column
    )
    pairs, meanings = _pairs(select, needs.role), _Meanings(needs.classes, renaming(keys))
    defects = set(filter(meanings.names_a_defect, {name for _, name in pairs}))
    written = {verdict for verdict, _ in pairs}
    rejecting = set(filter(meanings.may_reject, written))
    has_type = sql.is_among("defect_type", defects)
    if needs.role == "labels":
        not_defective = {v for v in written if not trimmed(v) or meanings.says_good(v)}
        _check_labels(select, verdicts, types, has_type, rejecting, not_defective)
    else:
        # A model's word such as SKIP or ERROR must not count as a catch, unless the config says so.
        with_a_type = {verdict for verdict, name in pairs if name in defects}
        rejecting = {v for v in rejecting if v in with_a_type or meanings.surely_rejects(v)}
    typed = f"""CASE WHEN NOT {sql.is_among("verdict", rejecting)} THEN verdict
        WHEN {has_type} THEN defect_type ELSE {sql.text(UNTYPED)} END"""
    select.define("class", typed, 3)
    return sorted(map(meanings.renaming.name_of, rejecting))


def _pairs(select: Selection, role: str) -> list[tuple[str, str]]:
    """Reads each verdict with each type that it has."""
    rows = select.over(select.cells.sql)
    found = select.engine.rows(
        f"SELECT DISTINCT verdict, defect_type FROM ({rows}) AS a LIMIT {_MOST_PAIRS}"
    )
    if len(found) == _MOST_PAIRS:
        summary = describe_too_many_classes(role, select.headings["class"])
        fix = tr(
            "The column may hold ids or notes. Check that {role}.class and {role}.defect_type "
            "name the right columns.",
            role=role,
        )
        raise KillgateError(fault(summary, [], fix))
    return [(verdict or "", name) for verdict, name in found]


def _check_labels(
    select: Selection,
    verdicts: Column,
    types: Column,
    has_type: str,
    rejecting: set[str],
    not_defective: set[str],
) -> None:
    select.check(
        tr("a defective part, but no defect name in the column {column}", column=types.column),
        verdicts,
        f"{sql.is_among('verdict', rejecting)} AND NOT {has_type}",
        [
            tr("If the part is defective, fill in the name of its defect."),
            tr("If this verdict means a good part, add it to classes.good."),
        ],
    )
    select.check(
        tr(
            "a defect's name, although the verdict in the column {column} is good or blank",
            column=verdicts.column,
        ),
        types,
        f"{sql.is_among('verdict', not_defective)} AND {has_type}",
        [
            tr("If the verdict or the defect's name is wrong, correct that cell."),
            tr(
                "If this value means that there is no defect, map it to a good class with "
                "labels.names, as in {none: OK}."
            ),
        ],
    )
