"""Asks why some parts have no true result, or no decision."""

from ..common.errors import KillgateError
from ..common.language import tr
from ..common.verdict_words import MARKS
from .class_columns import WrittenClasses
from .interview import Interview
from .question import Choice
from .tables import InputTable, TableColumn

_JOINED_IDS = {"labels": "label_id", "predictions": "prediction_id"}
_ONLY_REJECTS = "$rejects"
# A random audit of this many accepted parts would find a good one.
_ENOUGH_TO_FIND_A_GOOD_PART = 2


def count_lacking(both: InputTable, role: str, column: TableColumn | None) -> int:
    """Counts the parts that have no row in an input, or a blank in its `column`."""
    return both.count(f"{column.cell if column else _JOINED_IDS[role]} IS NULL")


def ask_unlabelled(
    interview: Interview,
    both: InputTable,
    truth: TableColumn | None,
    good: list[str],
    accepted: str | None,
) -> None:
    """Asks for `labels.missing`, if some parts have no true result.

    `good` are the labels' words for a good part. `accepted` is SQL for an accepted part, if that is known.
    """
    if not (count := count_lacking(both, "labels", truth)):
        return
    answer = interview.get("labels.missing") or interview.ask(
        "labels.missing",
        "one",
        tr(
            "Some parts have no true result ({count} of {total}). Why is that?",
            count=format(count, ","),
            total=format(both.rows, ","),
        ),
        _reasons_for_no_label(both, truth, good, accepted),
        hint=_hint_if_nothing_matches(both),
    )
    if answer == _ONLY_REJECTS:
        answer = "estimate"
    if answer == "good" and not good and _take_blanks_for_good(interview, "labels", both):
        return
    if answer == "good" and (good or not truth) and not interview.has("labels.independent"):
        answer = _ask_if_all_were_inspected(interview)
    if answer not in {None, "error"}:
        interview.put("labels.missing", answer)
    # An estimate reads a blank as a part that nobody checked.
    if truth and answer not in {"error", "estimate"}:
        _count_blanks_as_missing(interview, "labels", both, truth)


def _hint_if_nothing_matches(both: InputTable) -> str:
    if both.count(" AND ".join(f"{name} IS NOT NULL" for name in _JOINED_IDS.values())):
        return ""
    return tr(
        "No part has the same name in both files. First check the columns that name the part."
    )


def _reasons_for_no_label(
    both: InputTable, truth: TableColumn | None, good: list[str], accepted: str | None
) -> list[Choice]:
    """Offers a line audit only if the accepted parts that have a true result could be a random share."""
    reasons = {
        "estimate": tr(
            "This is a line audit. People checked a random share of the accepted parts, "
            "and all or a random share of the rejected parts."
        ),
        _ONLY_REJECTS: tr(
            "People checked only the rejected parts. The report then can't show the kill rates, "
            "but it says how many accepted parts to check."
        ),
        "ignore": tr(
            "They were not checked, for a reason that has nothing to do with the decision. Leave them out."
        ),
        "good": tr("They are good. Every part was checked, and each defect was written down."),
        "error": tr("It is a mistake. Show me those parts."),
    }
    audited = both.count(f"{accepted} AND {truth.cell} IS NOT NULL") if truth and accepted else None
    if audited == 0:
        del reasons["estimate"], reasons["ignore"]
    else:
        del reasons[_ONLY_REJECTS]
    is_enough = truth and (audited or 0) >= _ENOUGH_TO_FIND_A_GOOD_PART
    if truth and is_enough and not both.count(f"{accepted} AND {both.is_one_of(truth, good)}"):
        del reasons["estimate"], reasons["ignore"]
    return [Choice(*reason) for reason in reasons.items()]


def _ask_if_all_were_inspected(interview: Interview) -> str | None:
    """Labels that list good parts too look like a review of the rejects, which can't show a miss."""
    answer = interview.ask(
        "labels.independent",
        "one",
        tr("Did a person or a later station inspect every accepted part too?"),
        [
            Choice("yes", tr("Yes. Every defect that they found is in this file.")),
            Choice("no", tr("No. Most of the accepted parts were not inspected again.")),
        ],
        keys=["labels.independent", "labels.missing"],
        hint=tr(
            "A miss shows only if somebody looks at the accepted parts. Page one of the report shows your answer."
        ),
    )
    if answer == "no":
        raise KillgateError(
            tr(
                "labels.independent: You answered that most accepted parts were not inspected "
                "again. They can't count as good, because that would hide the misses. Inspect a "
                "random share of the accepted parts, and add their true results to the file. Then "
                'answer "This is a line audit" to the question about the parts with no true '
                "result."
            )
        )
    if answer:
        interview.put("labels.independent", True)
    return answer and "good"


def ask_unanswered(
    interview: Interview,
    both: InputTable,
    answer: TableColumn | None,
    *,
    may_list_only_rejects: bool,
) -> None:
    """Asks for `predictions.missing`, if some parts have no decision."""
    if not (count := count_lacking(both, "predictions", answer)):
        return
    choices = [
        Choice("reject", tr("The line rejects a part that gets no decision.")),
        Choice("ignore", tr("They were never inspected. Leave them out.")),
        Choice("error", tr("It is a mistake. Show me those parts.")),
    ]
    if may_list_only_rejects:
        choices.insert(
            0, Choice("pass", tr("They were accepted. Only the rejects were written down."))
        )
    text = tr(
        "Some parts have no decision ({count} of {total}). Why is that?",
        count=format(count, ","),
        total=format(both.rows, ","),
    )
    reason = interview.get("predictions.missing") or interview.ask(
        "predictions.missing", "one", text, choices
    )
    if reason == "error" or (
        reason == "pass" and _take_blanks_for_good(interview, "predictions", both)
    ):
        return
    if reason:
        interview.put("predictions.missing", reason)
    if answer:
        _count_blanks_as_missing(interview, "predictions", both, answer)


def _take_blanks_for_good(interview: Interview, role: str, both: InputTable) -> bool:
    """Sets `blank`, if every part has a row and only its cells are empty. Tells whether it did."""
    other_keys = (f"{role}.{key}" for key in ("missing", "threshold", "defect_type"))
    if count_lacking(both, role, None) or interview.has(*other_keys, "tune"):
        return False
    interview.put(f"{role}.blank", "good")
    return True


def ask_blank_marks(
    interview: Interview, role: str, table: InputTable, marks: WrittenClasses
) -> None:
    """Asks about the blanks in the columns of the defects, if those only ever mark a defect."""
    if not interview.has(f"{role}.defect_columns") or interview.has(
        f"{role}.threshold", f"{role}.missing"
    ):
        return
    only_marks = all(MARKS.get(value) for column in marks.columns for value in column.values)
    if only_marks and any(column.filled < table.rows for column in marks.columns):
        interview.fill(
            f"{role}.blank",
            "one",
            tr("What does a blank mean in columns such as {column}?", column=marks.columns[0].name),
            [
                Choice("good", tr("The part was inspected, and this defect was not found.")),
                Choice("error", tr("It is a mistake. Show me those parts.")),
            ],
            usual="error",
        )


def _count_blanks_as_missing(
    interview: Interview, role: str, both: InputTable, column: TableColumn
) -> None:
    """A blank class is an error, unless a `where` leaves its row out."""
    where = interview.get(f"{role}.where") or {}
    own_id = _JOINED_IDS[role]
    if (
        column.name
        and isinstance(where, dict)
        and both.count(f"{column.cell} IS NULL AND {own_id} IS NOT NULL")
    ):
        interview.replace(f"{role}.where", {column.name: "*"} | where)
