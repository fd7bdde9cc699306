"""Reads a row's class from its columns: one or several, each with a word or a measurement."""

import re
from collections.abc import Sequence

from ..common import limits
from ..common.language import tr
from ..config import Column, Input
from ..config.class_columns import OUTSIDE, WITHIN, ClassColumn
from ..engine import sql
from .blanks import refuse_blanks_beside_good
from .cleaning import THOUSANDS, THOUSANDS_PATTERN, is_blank, is_error
from .needs import Needs
from .renaming import renaming
from .selection import Selection


def define_class(select: Selection, needs: Needs) -> None:
    """Defines `class` from one column."""
    [column] = needs.class_
    if not needs.blank_is_good:
        _define_answer(select, "class", column, may_be_blank=needs.may_be_blank)
        return
    written = _define_answer(select, "written_class", column, may_be_blank=True)
    is_empty, blank = _empty_row(select, needs, [written])
    select.define("class", f"CASE WHEN {is_empty} THEN {blank} ELSE {written} END", 4)


def _empty_row(select: Selection, needs: Needs, answers: list[str]) -> tuple[str, str]:
    """Gives SQL for a row with nothing in its columns of classes, and SQL for that row's class.

    A spreadsheet's error, such as #N/A, is not nothing.
    """
    is_empty = " AND ".join(is_blank(select.written(column)) for column in needs.class_)
    if not needs.blank_is_good:
        return is_empty, "''"
    assert isinstance(needs.source, Input)
    names = renaming(needs.source)
    words = (word for answer in answers for word in select.distinct_values(answer))
    said = [word for word in words if names.may_mean_good(word, needs.good)]
    refuse_blanks_beside_good(select, needs, needs.class_[0], is_empty, said)
    return is_empty, sql.text(needs.good[0])


def _define_answer(select: Selection, name: str, column: ClassColumn, *, may_be_blank: bool) -> str:
    """Defines the class that one column gives. It is an empty text where the cell is blank."""
    if not column.is_measured:
        return select.value(name, column, may_be_blank=may_be_blank)
    select.headings[name] = column.column
    value = f"{name}_value"
    cells: dict[str, tuple[Column, str]] = {
        value: (column, select.number(value, column, "value", may_be_blank=True))
    }
    sides = []
    for side, limit in (("min", column.min), ("max", column.max)):
        if isinstance(limit, Column):
            sides.append(own := f"{name}_{side}")
            cells[own] = (limit, select.number(own, limit, "value", may_be_blank=True))
        else:
            sides.append("CAST(NULL AS DOUBLE)" if limit is None else sql.number(limit))
    low, high = sides
    _check_limits(select, column, value, low, high)
    largest = f"greatest(abs({value}), coalesce(abs({low}), 0), coalesce(abs({high}), 0))"
    first = {text: select.first_values(text, unless=is_blank(text)) for _, text in cells.values()}
    beside = [cell for own in first.values() for cell in own]
    for number, (source, text) in cells.items():
        is_doubtful = f"regexp_matches({text}, {THOUSANDS})"
        if _has_decimal_commas(first[text], beside):
            # Even then, 1,200 may be over a thousand if its limit is 900.
            is_doubtful += f" AND abs({number}) * 10 < {largest}"
        select.refuse_thousands(source, is_doubtful)
    # A cell that is no number has its own error, and must not be reported as a blank too.
    no_number = f"CASE WHEN {is_blank(cells[value][1])} THEN '' ELSE {sql.text(OUTSIDE)} END"
    return select.define(name, measured_class(value, low, high, no_number), 3)


def _has_decimal_commas(cells: Sequence[str], beside: Sequence[str]) -> bool:
    """True if all the cells have a comma, or if a number like 0,8 stands `beside` them."""
    if any("." in cell for cell in cells):
        return False
    is_shown = any("," in cell and not re.search(THOUSANDS_PATTERN, cell) for cell in beside)
    return is_shown or all("," in cell for cell in cells)


def measured_class(value: str, low: str, high: str, no_number: str = "NULL") -> str:
    """SQL for the class of a measurement. A value on a limit is within it, and NULL is no limit."""
    return f"""CASE WHEN {value} IS NULL THEN {no_number}
        WHEN {value} < {low} OR {value} > {high} THEN {sql.text(OUTSIDE)} ELSE {sql.text(WITHIN)} END"""


def _check_limits(select: Selection, column: ClassColumn, value: str, low: str, high: str) -> None:
    if not column.columns_of_limits:
        return
    shown = column.columns_of_limits[0]
    for limit in column.columns_of_limits:
        _refuse_errors(select, limit, among=f"{value} IS NOT NULL")
    # Beside min: 0, a blank in the column of max would let every part be within its limits.
    pairs = ((low, column.min), (high, column.max))
    are_blank = " AND ".join(f"{own} IS NULL" for own, limit in pairs if isinstance(limit, Column))
    select.check(
        tr("a measurement that has no limit"),
        shown,
        f"{value} IS NOT NULL AND {are_blank}",
        tr("Fill in the limits on every row. A merged cell is saved only on its first row."),
    )
    fixes = [
        tr("If the limits are wrong, correct them."),
        tr("If the keys min and max name the wrong columns, swap the two columns in the config."),
    ]
    select.check(tr("a lower limit that is above the upper limit"), shown, f"{low} > {high}", fixes)


def _refuse_errors(select: Selection, column: Column, among: str) -> None:
    """A blank in this column is skipped. An error such as #REF! must not be skipped like one."""
    select.check(
        tr("a spreadsheet's error in place of a value"),
        column,
        f"{is_error(select.written(column))} AND {among}",
        tr("Correct the formula, or type in the value. The missing value could hide a defect."),
    )


def define_several_classes(select: Selection, needs: Needs) -> list[dict[str, str]]:
    """Gives an answer for each column that isn't blank. A row of blanks has one answer too."""
    answers = {
        _define_answer(select, f"written_{index}", column, may_be_blank=True): column
        for index, column in enumerate(needs.class_)
    }
    all_blank, blank = _empty_row(select, needs, list(answers))
    measured = [answer for answer, column in answers.items() if column.is_measured]
    # A gauge often stops at the first measurement that is out. Any other gap could hide a defect.
    is_out = sql.any_of(f"{answer} = {sql.text(OUTSIDE)}" for answer in measured)
    for answer in measured:
        select.check(
            tr("a blank measurement"),
            answers[answer],
            f"{answer} = '' AND NOT {is_out} AND NOT ({all_blank})",
            tr(
                "Fill in the cell. Without it, killgate can't tell whether the part is within its limits."
            ),
        )
    if needs.may_be_blank:
        # In any other input, such a cell is reported as a blank class.
        has_answer = sql.any_of(f"NOT {is_blank(answer)}" for answer in answers)
        for column in needs.class_columns:
            _refuse_errors(select, column, among=has_answer)
    spread = []
    for index, (answer, column) in enumerate(answers.items()):
        if_empty = "NULL" if index else f"CASE WHEN {all_blank} THEN {blank} END"
        own = f"CASE WHEN {is_blank(select.written(column))} THEN {if_empty} ELSE {answer} END"
        spread.append({"class": select.define(f"answer_{index}", own, 4)})
    return spread


def describe_too_many_classes(role: str, column: str) -> str:
    return tr(
        "{role}: The column {column} has too many different values. Each value would be a class, "
        "and that is over the limit of {limit:,} classes.",
        role=role,
        column=column,
        limit=limits.CLASSES,
    )
