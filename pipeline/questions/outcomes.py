"""Asks about a table that says how each decision turned out, and converts it.

Such a table has a column with TP, FP, FN and TN. Or it has the decision, and a column that says
whether the decision was right.
"""

from ..common.language import tr
from ..common.names import fold
from . import obvious
from .conversion import DEFECTIVE, GOOD, Conversion
from .interview import Interview, needed, only
from .question import Choice
from .tables import InputTable, TableColumn, column_choices

_MOST_VALUES = 12
_UNCHECKED = ""


def outcome_columns(columns: list[TableColumn]) -> list[TableColumn]:
    return [
        c
        for c in columns
        if c.may_hold_classes and c.distinct <= _MOST_VALUES and not obvious.is_id(c.name)
    ]


def ask_outcomes(interview: Interview, table: InputTable, free: list[TableColumn]) -> Conversion:
    """Gives the whole table, with a column of true results and a column of decisions in place of those."""
    offered = outcome_columns(free)
    telling = (c.name for c in offered if any(map(obvious.says_decision_was_right, c.counts)))
    name = interview.ask(
        "outcome.column",
        "one",
        tr("Which column says how the decision turned out?"),
        column_choices(offered),
        keys=["labels.class"],
        default=only(telling) or only(column.name for column in offered),
    )
    chosen = [table.column(needed(name))]
    name = interview.ask(
        "outcome.decision",
        "one",
        tr("Which column has the decision itself, if any?"),
        column_choices(column for column in offered if column not in chosen),
        keys=["labels.class"],
        default=None if offered[1:] else "",
        is_optional=True,
    )
    if needed(name):
        chosen.insert(0, table.column(name))
    others = [c for c in table.without(chosen) if not c.name.startswith("$") or c.distinct > 1]
    cells = ", ".join(f"coalesce({column.cell}, '')" for column in (*chosen, *others))
    rows = table.engine.rows(f"SELECT {cells} FROM {table.whole}")
    cases = {tuple(map(fold, row[: len(chosen)])): row[: len(chosen)] for row in rows}
    meanings = {case: _ask_meaning(interview, chosen, cases[case]) for case in sorted(cases)}
    classes = {case: needed(meaning).split("/") for case, meaning in meanings.items()}
    headings = [column.name.removeprefix("$") for column in others]
    label, prediction = (_new_heading(name, headings) for name in ("label", "prediction"))
    body = [[*row[len(chosen) :], *classes[tuple(map(fold, row[: len(chosen)]))]] for row in rows]
    keys = {"labels.class": label, "predictions.class": prediction, "classes.good": GOOD}
    if interview.get("predictions.format") == "folder":
        keys["image_folder"] = interview.names("labels.path")[0]
    if interview.has("labels.count"):
        keys["labels.count"] = interview.get("labels.count")
    return Conversion([[*headings, label, prediction], *body], keys)


def _new_heading(name: str, taken: list[str]) -> str:
    while name in map(fold, taken):
        name += "_"
    return name


def _ask_meaning(
    interview: Interview, columns: list[TableColumn], cells: tuple[str, ...]
) -> str | None:
    """The answer is the true result and the decision, with a / between them."""
    meanings = {
        (GOOD, GOOD): tr("It was good, and it was accepted."),
        (DEFECTIVE, DEFECTIVE): tr("It was defective, and it was rejected."),
        (GOOD, DEFECTIVE): tr("It was good, but it was rejected (an overkill)."),
        (DEFECTIVE, GOOD): tr("It was defective, but it was accepted (a miss)."),
        (_UNCHECKED, GOOD): tr("It was accepted, and nobody checked it."),
        (_UNCHECKED, DEFECTIVE): tr("It was rejected, and nobody checked it."),
    }
    pairs, blank = zip(columns, cells, strict=True), tr("(blank)")
    case = ", ".join(f"{column.name} = {cell or blank}" for column, cell in pairs)
    usual = obvious.usual_outcome(cells[-1])
    answer: str | None = interview.ask(
        f"outcome.meaning.{'/'.join(map(fold, cells))}",
        "one",
        tr("What happened to a part that has {case}?", case=case),
        [Choice("/".join(classes), label) for classes, label in meanings.items()],
        keys=["labels.class"],
        default="/".join(DEFECTIVE if is_bad else GOOD for is_bad in usual) if usual else None,
    )
    return answer
