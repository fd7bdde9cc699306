"""Reads a row that has a column for each defect, with a mark or a score in it."""

from ..common.language import tr
from ..common.verdict_words import MARKS
from ..engine import sql
from .blanks import refuse_blanks_beside_good
from .cleaning import is_blank, tidy
from .needs import Needs
from .selection import Selection


def define_defect_columns(select: Selection, needs: Needs) -> list[dict[str, str]]:
    """Gives an answer for each defect whose column is set, or one for the good class if none is."""
    cells = {name: f"answer_{index}" for index, name in enumerate(needs.defect_columns)}
    if needs.has_threshold:
        for name, column in needs.defect_columns.items():
            select.number(cells[name], column, "score")
        return [{"class": sql.text(name), "score": cell} for name, cell in cells.items()]
    texts = {
        name: select.text(cells[name], column, may_be_blank=needs.blank_is_good)
        for name, column in needs.defect_columns.items()
    }
    unlabelled = " AND ".join(map(is_blank, texts.values())) if needs.may_be_blank else "FALSE"
    fix = [tr("Write 1 or true if the sample has the defect, and 0 or false if it doesn't.")]
    if needs.role != "labels":
        fix.append(tr("If these cells are scores, set {role}.threshold.", role=needs.role))
    marks = {sql.text(word): str(int(is_set)) for word, is_set in MARKS.items()}
    for name, column in needs.defect_columns.items():
        word = select.define(f"{cells[name]}_word", f"lower({tidy(texts[name])})")
        mark = sql.case(word, marks)
        if needs.blank_is_good:
            is_empty = is_blank(select.written(column))
            said = [value for value in select.distinct_values(word) if MARKS.get(value) is False]
            refuse_blanks_beside_good(select, needs, column, is_empty, said)
            mark = f"CASE WHEN {is_empty} THEN 0 ELSE {mark} END"
        select.define(cells[name], mark, 3)
        select.check(
            tr("a cell that isn't 0 or 1"),
            column,
            f"{cells[name]} IS NULL AND NOT ({unlabelled})",
            fix,
        )
    highest = f"greatest({', '.join([*cells.values(), '-1'])})"
    # Unless blanks are allowed, the check above refuses a row with no mark. One error is enough.
    no_mark = "''" if needs.may_be_blank else "NULL"
    return [
        {"class": sql.case(highest, {"0": sql.text(needs.good[0]), "-1": no_mark})},
        *(
            {"class": f"CASE WHEN {cell} = 1 THEN {sql.text(name)} END"}
            for name, cell in cells.items()
        ),
    ]
