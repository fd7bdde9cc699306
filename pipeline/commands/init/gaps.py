"""Samples that one input lacks. What they are depends on how the files were made, so it is asked."""

from .draft import Draft, one_of
from .tables import SampledColumn, SampledTable


def leave_out_blanks(draft: Draft, role: str, table: SampledTable, column: SampledColumn) -> int:
    """Puts a `where` that makes blank classes missing, and not faults. Gives their number."""
    blanks, where = table.rows - column.filled, draft.get(f"{role}.where") or {}
    if blanks and isinstance(column.key, str) and not draft.is_open(f"{role}.where"):
        draft.replace(f"{role}.where", where | {column.key: "*"}, "A blank counts as missing.")
    return blanks


def ask_unlabelled(
    draft: Draft, both: SampledTable, label: SampledColumn, passed: str | None, *, has_good: bool
) -> bool:
    """Asks `labels.missing` if a sample has no label, and gives whether one has none.

    `passed` is SQL for whether the model passed a sample.
    """
    lacks = f"{label.cell} IS NULL"
    if not (count := both.count(lacks)):
        return False
    seen = f"{count:,} of {both.rows:,} samples have no label"
    if passed:
        seen += f" ({both.count(f'{lacks} AND {passed}'):,} of the {both.count(passed):,} passed)"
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
    passed: str | None,
) -> None:
    """Asks `predictions.missing` if a sample has no row, or a blank, in the model's `own` table."""
    count = 0 if both is own else both.count("prediction_id IS NULL")
    if count := count + (leave_out_blanks(draft, "predictions", own, answer) if answer else 0):
        options = {"reject": "the line stops a part that has no answer"}
        if passed and not both.count(passed):
            options = {"pass": "the file lists only the rejects"} | options
        _ask(draft, "predictions.missing", f"{count:,} samples have no prediction", options)


def _ask(draft: Draft, key: str, seen: str, options: dict[str, str]) -> None:
    conditions = "".join(f"{name}, if {condition}; " for name, condition in options.items())
    question = f"{seen}. Write {conditions}else error, and complete the file."
    draft.ask(key, question, one_of([*options, "error"]))
