"""Asks about the samples that one input lacks. The files can't show why they are missing."""

from .draft import Draft, one_of
from .tables import SampledColumn, SampledTable


def leave_out_blanks(draft: Draft, role: str, table: SampledTable, column: SampledColumn) -> int:
    """Sets a `where`, so that a blank class counts as missing and is no error. Gives the number of blanks."""
    blanks, where = table.rows - column.filled, draft.get(f"{role}.where") or {}
    if blanks and isinstance(column.key, str) and not draft.is_open(f"{role}.where"):
        draft.replace(f"{role}.where", where | {column.key: "*"}, "A blank counts as missing.")
    return blanks


def ask_unlabelled(
    draft: Draft,
    both: SampledTable,
    label: SampledColumn,
    is_accepted: str | None,
    *,
    has_good: bool,
) -> bool:
    """Asks for `labels.missing` if some samples have no label, and tells whether there are any.

    `is_accepted` is SQL for whether the model accepted a sample.
    """
    lacks = f"{label.cell} IS NULL"
    if not (count := both.count(lacks)):
        return False
    seen = f"{count:,} of {both.rows:,} samples have no label"
    if is_accepted:
        seen += f" ({both.count(f'{lacks} AND {is_accepted}'):,} of the {both.count(is_accepted):,} passed)"
    options = {
        "estimate": "the labelled ones are a random share of those with the same verdict",
        "ignore": "the model's verdict had no part in choosing them",
    }
    if not has_good:
        options["good"] = "every sample was inspected, and the labels list only the defects"
    _ask(draft, "labels.missing", seen, options)
    return True


def ask_unanswered(
    draft: Draft,
    both: SampledTable,
    own: SampledTable,
    answer: SampledColumn | None,
    is_accepted: str | None,
) -> None:
    """Asks for `predictions.missing` if the model's `own` table lacks a sample, or has a blank for one."""
    count = 0 if both is own else both.count("prediction_id IS NULL")
    if count := count + (leave_out_blanks(draft, "predictions", own, answer) if answer else 0):
        options = {"reject": "the line stops a part that has no answer"}
        if is_accepted and not both.count(is_accepted):
            options = {"pass": "the file lists only the rejects"} | options
        _ask(draft, "predictions.missing", f"{count:,} samples have no prediction", options)


def _ask(draft: Draft, key: str, seen: str, options: dict[str, str]) -> None:
    conditions = "".join(f"{name}, if {condition}; " for name, condition in options.items())
    question = f"{seen}. Write {conditions}else error, and complete the file."
    draft.ask(key, question, one_of([*options, "error"]))
