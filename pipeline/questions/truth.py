"""Asks which rows are the test, and where their true classes are."""

from dataclasses import replace

from ..common.errors import quoted
from ..common.footer_words import names_a_total
from ..common.language import tr
from ..common.names import fold
from ..common.verdict_words import reads_like_good, reads_like_reject
from ..config.values import as_list
from . import obvious
from .class_columns import ClassColumnQuestions, WrittenClasses
from .conversion import MustBeConverted
from .interview import Interview, named_columns, needed, only
from .outcomes import ask_outcomes, outcome_columns
from .question import Choice
from .tables import FEW_VALUES, InputTable, TableColumn, column_choices, value_choices

_EACH_DEFECT = "$defect_columns"
_NO_TRUTH = "$none"
_OUTCOME = "$outcome"


def ask_rows(interview: Interview, role: str, table: InputTable) -> InputTable:
    """Asks for an input's `where`, and gives the rows that it keeps."""
    key = f"{role}.where"
    columns = [c for c in table.columns if c.has_few_values or 0 < c.filled < table.rows]
    splits, hint = [], ""
    text = tr(
        "Do you want to judge only some of the decisions, such as those of one station? "
        "Then choose the column that tells them apart."
    )
    if role == "labels":
        splits = [
            c.name
            for c in columns
            if obvious.is_split(c.name) and c.has_few_values and not c.is_coded
        ]
        text = tr("If only some rows belong to the test, which column tells them apart?")
        hint = tr("A model must not be judged on the parts that it was trained on.")
    totals = [value for column in table.columns for value in column.counts if names_a_total(value)]
    if totals and role == "labels":
        hint = tr(
            "Some rows say {word}, so they may be totals and not parts. To leave them out, choose "
            "the column of true results, and then only its real values.",
            word=quoted(totals[0]),
        )
    if columns and not interview.has(key):
        name = interview.ask(
            key,
            "one",
            text,
            column_choices(columns),
            default=splits[0] if splits else "",
            hint=hint,
            importance="confirm" if totals else "normal" if splits else "extra",
            is_optional=True,
        )
        if name:
            _ask_kept_values(interview, key, table, table.column(name))
    return _kept_rows(interview, role, table)


def _ask_kept_values(
    interview: Interview, key: str, table: InputTable, column: TableColumn
) -> None:
    choices = value_choices(column.counts if column.distinct <= FEW_VALUES else {})
    if column.filled < table.rows:
        choices.append(Choice("*", tr("Any value, as long as the cell is not blank")))
    values = interview.ask(
        f"{key}.{column.name}",
        "many",
        tr("Which values of {column} belong to the test?", column=column.name),
        choices,
        keys=[key],
        default=[value for value in column.counts if fold(value) == "test"] or None,
    )
    if values:
        interview.put(key, {column.name: only(values) or values})


def _kept_rows(interview: Interview, role: str, table: InputTable) -> InputTable:
    where = interview.get(f"{role}.where")
    for name, values in where.items() if isinstance(where, dict) else ():
        column = table.column(name)
        if "*" in as_list(values):
            # Such a filter doesn't take a part out of the test. The part only lacks a row.
            filled = f"{column.cell} IS NOT NULL"
            table = replace(
                table.where(filled), whole=f"(SELECT * FROM {table.whole} WHERE {filled})"
            )
        else:
            table = table.where(table.is_one_of(column, as_list(values)))
    return table


def ask_truth(
    interview: Interview, table: InputTable, taken: list[TableColumn], *, is_shared: bool
) -> WrittenClasses:
    """`is_shared` says that the table has the decisions too. `taken` are columns with another role."""
    free, is_study = table.without(taken), interview.has("study")
    questions = ClassColumnQuestions(interview, "labels", table, free)
    if interview.has("labels.class"):
        return questions.given()
    flags = [column for column in free if column.has_marks]
    if interview.has("labels.defect_columns"):
        return _ask_defect_columns(interview, table, flags)
    columns = questions.columns()
    choices = [*columns, *(() if interview.has("labels.box") else questions.other_ways())]
    if flags and not is_study:
        label = tr("There is a column for each defect, with 1 and 0 or with ticks")
        choices.append(Choice(_EACH_DEFECT, label, tuple(flag.name for flag in flags[:4])))
    is_one_folder = interview.is_one_file and interview.get("predictions.format") == "folder"
    if (is_shared or is_one_folder) and not is_study and outcome_columns(free):
        label = tr(
            "A column says how each decision turned out, such as right, wrong, overkill or FN"
        )
        choices.append(Choice(_OUTCOME, label))
    if is_study and is_shared:
        choices.append(Choice(_NO_TRUTH, tr("Nowhere. I only want to see whether they agree.")))
    by_value = {choice.value: column for choice, column in columns.items()}
    default = _obvious_truth(interview, table, by_value, is_shared=is_shared)
    # If "correct" were taken for a good part, every caught defect would count as an overkill.
    words = by_value[default].counts if default in by_value else {}
    is_sorted_by_outcome = is_one_folder and any(map(obvious.usual_outcome, words))
    if is_sorted_by_outcome or any(map(obvious.says_decision_was_right, words)):
        default = only(choice.value for choice in choices if choice.value == _OUTCOME)
    answer = interview.ask(
        "labels.class",
        "one",
        tr("Where is the true result of each part?"),
        choices,
        keys=("labels.class", "labels.defect_columns"),
        default=default,
        hint=tr("This is the reference that you trust, such as an expert's check."),
    )
    if needed(answer) == _NO_TRUTH:
        del interview.config["labels"]
        return WrittenClasses({})
    if answer == _OUTCOME:
        raise MustBeConverted(ask_outcomes(interview, table, free))
    if answer == _EACH_DEFECT:
        return _ask_defect_columns(interview, table, flags)
    return questions.choose(answer)


def _ask_defect_columns(
    interview: Interview, table: InputTable, flags: list[TableColumn]
) -> WrittenClasses:
    given = interview.fill(
        "labels.defect_columns",
        "many",
        tr("Which columns mark a true defect?"),
        column_choices(flags),
        default=[flag.name for flag in flags if not obvious.may_be_no_defect(flag.name)] or None,
        hint=tr("Choose every defect. A part with no mark in these columns counts as good."),
        importance="confirm",
    )
    keys = named_columns(needed(given))
    return WrittenClasses(dict.fromkeys(keys, 0), None, tuple(map(table.column, keys.values())))


def holds_good(interview: Interview, column: TableColumn) -> bool:
    """Tells whether a column has the good class: the one that was given, else a usual word for it."""
    if good := interview.names("classes.good"):
        return bool(column.values & set(map(fold, good)))
    return any(map(reads_like_good, column.counts))


def _obvious_truth(
    interview: Interview, table: InputTable, columns: dict[str, TableColumn], *, is_shared: bool
) -> str | None:
    plain = [c for c in columns.values() if not c.pattern and not obvious.is_model(c.name)]
    with_good = [column for column in plain if holds_good(interview, column)]
    # In a flat folder of images, the column label has only the folder's own name.
    named = [c for c in plain if obvious.is_truth(c.name) and not _is_one_folder(table, c)]
    named = [column for column in named if column in with_good] or ([] if with_good else named)
    references = [column for column in named if obvious.is_reference(column.name)]
    if best := next(iter(references or named), None):
        rivals = references or [c for c in plain if c in named or _are_rivals(best, c)]
        rivals = [c for c in rivals if c is not best and not _says_the_same(table, best, c)]
        has_model = any(obvious.is_model(column.name) for column in table.columns)
        # With no column that is named as the model's, one rival is the answer.
        if is_shared and not has_model and len(rivals) == 1 and obvious.is_answer(rivals[0].name):
            return best.name
        return None if rivals else best.name
    if with_good and not (len(with_good) > 1 and all(c.is_flag for c in with_good)):
        return None if is_shared else only(column.name for column in with_good)
    parts = [value for value, c in columns.items() if c.pattern and holds_good(interview, c)]
    if part := only(parts) or only(value for value in parts if value.startswith("$folder:")):
        return part
    others = [
        column
        for column in plain
        if not obvious.is_id(column.name) and not _is_one_folder(table, column)
    ]
    if is_shared or not others:
        return None
    is_all_flags = len(others) > 1 and all(column.is_flag for column in others)
    return _EACH_DEFECT if is_all_flags else only(column.name for column in others)


def _is_one_folder(table: InputTable, column: TableColumn) -> bool:
    return (
        column.distinct == 1
        and [c.name for c in table.columns] == ["id", "label"]
        and table.columns[0].has_file_names
    )


def _are_rivals(truth: TableColumn, other: TableColumn) -> bool:
    """Any two columns of 0 and 1 share their values, so a code needs a telling name too."""
    return bool(truth.values & other.values) and (
        not other.is_coded or obvious.is_answer(other.name)
    )


def _says_the_same(table: InputTable, first: TableColumn, second: TableColumn) -> bool:
    """Two columns with the same two codes may have them the other way round."""
    if first.values & second.values:
        return not table.count(f"lower({first.cell}) IS DISTINCT FROM lower({second.cell})")
    return table.are_alike(first, second)


def ask_defect_type(
    interview: Interview,
    role: str,
    table: InputTable,
    verdict: TableColumn,
    good: list[str],
    taken: list[TableColumn],
) -> dict[str, int]:
    """Asks for a second column that names the defect. Gives the classes that the input then has."""
    accepted, key = table.is_one_of(verdict, good), f"{role}.defect_type"
    rejected = table.is_one_of(verdict, filter(reads_like_reject, verdict.counts))

    def types_in(column: TableColumn) -> dict[str, int]:
        return {
            name: n for name, n in column.counts.items() if not obvious.says_no_type(name, good)
        }

    def is_typed(column: TableColumn) -> str:
        return f"coalesce({table.is_one_of(column, types_in(column))}, FALSE)"

    def fits(column: TableColumn) -> bool:
        """No good part has a type. In the labels every reject has one, but a model may leave some out."""
        lacking = f"{rejected} AND NOT {is_typed(column)}" if role == "labels" else "FALSE"
        return not table.count(f"({accepted} AND {is_typed(column)}) OR ({lacking})")

    fitting = [c for c in table.without(taken) if c.may_hold_classes and types_in(c) and fits(c)]
    if role == "labels":
        text = tr("Which column names the type of each true defect, if any?")
    else:
        text = tr(
            "When a part is rejected, does a column say which defect was found? If so, choose it."
        )
    says_only_ng = any(map(reads_like_reject, verdict.counts))
    default = only(c.name for c in fitting if says_only_ng and obvious.is_defect_type(c.name))
    name = interview.offer(
        key, "one", text, column_choices(fitting), default=default or "", importance="normal"
    )
    if not name:
        return verdict.counts
    types = table.column(name)
    found = table.select(f"DISTINCT {verdict.cell}", f"WHERE {is_typed(types)} AND NOT {accepted}")
    with_types = {fold(value) for (value,) in found}
    others = {value: n for value, n in verdict.counts.items() if fold(value) not in with_types}
    return others | types_in(types)
