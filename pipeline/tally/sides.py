"""What each input brings to the join, and whether it may have several rows for one id."""

from typing import NamedTuple

from ..config import Input, Labels
from ..engine import Relation
from .coding import CodedInput

_NO_LABEL = (
    "add the rows. If these samples were never labelled, how were the others chosen? If by this "
    "model's verdict (all the rejects, and a random share of the passed parts), set labels.missing: "
    "estimate. Only if its verdict played no part, set labels.missing to ignore (to leave these out) "
    "or to good (if the file logs every defect that a full inspection found)."
)
_NO_PREDICTION = (
    "add the rows. Only if the file is whole, set {role}.missing to pass (if it lists only the "
    "rejects) or to reject (if the line rejects a part that gets no answer)."
)
_NOT_PREDICTED = (
    " If the model was never given these samples, set predictions.missing to ignore, which leaves "
    "them out."
)
_REPEATED_SAMPLE = (
    "give each sample one row. If several columns name it, list them in {role}.id. If "
    "parts were tested again, set {role}.repeated: {{keep: last, by: time}} to count the final "
    "verdict, or keep: first to count the first one. by is your column of times or test numbers. If "
    "each part was judged several times in a study, set study. Only if there is a row for each "
    "defect, set {role}.repeated: worst, with which one reject among an id's rows is a catch."
)
_REPEATED_ON_SHEETS = (
    " If the numbers start again on each sheet, add $sheet to {role}.id, as in [$sheet, serial]. "
    "If one sheet is a copy or a summary of others, list only the others in {role}.sheet."
)


class OnceEach(NamedTuple):
    """An id may be in `rows` only once. `what` and `fix` are for the message if it is not."""

    rows: Relation
    what: str
    fix: str


class Side(NamedTuple):
    """One input in the join. `once_each` is None if the input may repeat an id as it likes.

    `fix_if_absent` tells the user what to do about a sample that this input lacks.
    `columns` are those of `rows` that the joined rows get besides the usual ones.
    """

    rows: Relation
    once_each: OnceEach | None
    fix_if_absent: str
    has_one_row_each: bool = False
    columns: tuple[str, ...] = ()


def side_of(coded: CodedInput) -> Side:
    role, keys = coded.loaded.role, coded.loaded.needs.source
    if not isinstance(keys, Input):
        once_each = OnceEach(coded.loaded.rows, "a repeated id", "list each once.")
        return Side(coded.rows(), once_each, "add the rows.", has_one_row_each=True)
    fix_if_absent = _NO_LABEL if isinstance(keys, Labels) else _NO_PREDICTION.format(role=role)
    if role == "predictions":
        fix_if_absent += _NOT_PREDICTED
    if keys.repeated == "worst":
        return Side(merged_rows(coded), None, fix_if_absent)
    fix = _REPEATED_SAMPLE + (_REPEATED_ON_SHEETS if keys.has_several_sheets else "")
    once_each = OnceEach(coded.loaded.rows, "a repeated id", fix.format(role=role))
    # With `defect_columns`, one row of the file gives a row for each defect.
    return Side(
        coded.rows(),
        None if keys.retests else once_each,
        fix_if_absent,
        has_one_row_each=not keys.has_repeats,
    )


def merged_rows(coded: CodedInput) -> Relation:
    """Merges the rows that differ only in their score, and keeps the worst score.

    Only that one can decide, so an image with 5,000 boxes joins as a few rows.
    """
    keys = ", ".join(["id", "code", "passed_as", *coded.extras])
    return f"(SELECT {keys}, max(defect_score) AS defect_score FROM {coded.rows()} AS a GROUP BY {keys})"
