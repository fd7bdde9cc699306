"""What each input brings to the join, and whether it may have several rows for one id."""

from collections.abc import Sequence
from typing import NamedTuple

from ..common.language import tr
from ..config import Input, Labels
from ..engine import Relation
from .coding import CodedInput


class OnceEach(NamedTuple):
    """An id may be in `rows` only once. `what` and `fix` are for the message if it is not."""

    rows: Relation
    what: str
    fix: str | Sequence[str]


class Side(NamedTuple):
    """One input in the join. `once_each` is None if the input may repeat an id as it likes.

    `fix_if_absent` tells the user what to do about a sample that this input lacks.
    `columns` are those of `rows` that the joined rows get besides the usual ones.
    """

    rows: Relation
    once_each: OnceEach | None
    fix_if_absent: str | Sequence[str]
    has_one_row_each: bool = False
    columns: tuple[str, ...] = ()


def side_of(coded: CodedInput) -> Side:
    role, keys = coded.loaded.role, coded.loaded.needs.source
    if not isinstance(keys, Input):
        once_each = OnceEach(coded.loaded.rows, tr("a repeated id"), tr("List each id only once."))
        return Side(coded.rows(), once_each, tr("Add the missing rows."), has_one_row_each=True)
    fix_if_absent = (
        _fixes_for_no_label() if isinstance(keys, Labels) else _fixes_for_no_prediction(role)
    )
    if keys.repeated == "worst":
        return Side(merged_rows(coded), None, fix_if_absent)
    once_each = OnceEach(coded.loaded.rows, tr("a repeated id"), _fixes_for_a_repeat(role, keys))
    # With `defect_columns`, one row of the file gives a row for each defect.
    return Side(
        coded.rows(),
        None if keys.retests else once_each,
        fix_if_absent,
        has_one_row_each=not keys.has_repeats,
    )


def _fixes_for_no_label() -> list[str]:
    return [
        tr("If these samples have labels, add the missing rows."),
        tr(
            "If this is a line audit, set labels.missing: estimate. In an audit, people label the "
            "rejects and a random share of the accepted parts."
        ),
        tr(
            "To leave these samples out, set labels.missing to ignore. Do that only if the "
            "model's verdict was not used to choose the labelled parts."
        ),
        tr(
            "To count these samples as good, set labels.missing to good. Do that only if people "
            "inspected every part, and the file lists every defect that they found."
        ),
    ]


def _fixes_for_no_prediction(role: str) -> list[str]:
    fixes = [
        tr("If the file is incomplete, add the missing rows."),
        tr(
            "Only if the file is complete and lists only the rejects, set {role}.missing to pass.",
            role=role,
        ),
        tr(
            "Only if the file is complete and the production line rejects a part that gets no "
            "answer, set {role}.missing to reject.",
            role=role,
        ),
    ]
    if role == "predictions":
        fixes.append(
            tr(
                "If the model was never given these samples, set predictions.missing to ignore, "
                "which leaves them out."
            )
        )
    return fixes


def _fixes_for_a_repeat(role: str, keys: Input) -> list[str]:
    fixes = [
        tr("If a row was copied by mistake, remove the copy. Each sample must have one row."),
        tr("If several columns together name a sample, list them all in {role}.id.", role=role),
        tr(
            "If the rows are several images or several defects of one part, from one test, set "
            "{role}.repeated: worst. Then the part counts as rejected if any of its rows is a reject.",
            role=role,
        ),
        tr(
            "If parts were tested again, set {role}.repeated: {{keep: last, by: time}} to use the "
            "final verdict. Write keep: first to use the first verdict. In place of time, write "
            "your column of times or test numbers.",
            role=role,
        ),
        tr("If each part was judged several times in a study, set study."),
    ]
    if keys.has_several_sheets:
        fixes += [
            tr(
                "If the numbers start again on each sheet, add $sheet to {role}.id, as in [$sheet, serial].",
                role=role,
            ),
            tr(
                "If one sheet is a copy or a summary of others, list only the others in {role}.sheet.",
                role=role,
            ),
        ]
    return fixes


def merged_rows(coded: CodedInput) -> Relation:
    """Merges the rows that differ only in their score, and keeps the worst score.

    Only that one can decide, so an image with 5,000 boxes joins as a few rows.
    """
    keys = ", ".join(["id", "code", "passed_as", *coded.extras])
    return f"(SELECT {keys}, max(defect_score) AS defect_score FROM {coded.rows()} AS a GROUP BY {keys})"
