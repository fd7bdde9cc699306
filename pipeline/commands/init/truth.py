"""Which column holds the true classes, or which columns if there is one for each defect."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from ...common.names import fold
from ...common.verdict_words import letters
from ...config.values import as_list
from . import vocabulary as usual
from .draft import Draft
from .tables import FLAGS, SampledColumn, SampledTable, keys_of
from .vocabulary import Lean

_FOLDER = "([^/]+)/[^/]*$"
_AFFIXES = re.compile(r"^(gt|true|label|class|is|has)[_ .-]|[_ .-](gt|true|label)$", re.IGNORECASE)


@dataclass(frozen=True)
class Truth:
    """`counts` are the labels' classes, as far as they are known; 0 is a count that isn't.

    They are in one `column`, or each has its own among the `flags`.
    """

    counts: dict[str, int] = field(default_factory=dict)
    column: SampledColumn | None = None
    flags: dict[str, SampledColumn] = field(default_factory=dict)


def find_truth(
    draft: Draft, table: SampledTable, taken: list[SampledColumn], *, is_shared: bool
) -> Truth:
    """Puts or asks `labels.class` or `labels.defect_columns`. `taken` are ids and trials."""
    good = set(map(fold, draft.names("classes.good")))
    boxes = draft.get("labels.box") or []
    columns = [
        c for c in table.columns if c.may_hold_classes and c not in taken and c.key not in boxes
    ]
    holders = [column for column in columns if column.values & good]
    if good and not any(column.lean >= Lean.NEITHER for column in holders):
        folders = [_folder_of(table, column) for column in table.columns if column.has_file_names]
        holders += [folder for folder in folders if folder.values & good][:1]
    flags = {_AFFIXES.sub("", c.name): c for c in columns if c.is_flag and c.lean > Lean.MODEL}
    if not draft.has("labels.class") and _has_column_each(table, flags, columns, good, is_shared):
        _propose_defect_columns(draft, table, flags, good)
    if draft.has("labels.defect_columns"):
        good_flags = {name: column for name, column in flags.items() if fold(name) in good}
        return _by_defect_columns(draft.get("labels.defect_columns") or [], table, good_flags)
    candidates = [column for column in holders if column.lean > Lean.MODEL] or columns
    best = max(candidates, key=_rank, default=None)
    if best and _is_sure(table, best, candidates, columns, is_shared):
        draft.put("labels.class", best.key)
    others = sorted((c for c in table.columns if c.counts), key=lambda c: len(c.counts))
    likely = keys_of(dict.fromkeys(sorted(candidates, key=_rank, reverse=True) + others))
    question = (
        f"Which column holds the true class, and not the model's answer? There are: {likely}."
    )
    if key := draft.ask("labels.class", question, table.column):
        column = next((c for c in candidates if c.key == key), None) or table.column(key)
        return Truth(column.counts, column)
    return Truth({name: 0 for column in holders for name in column.counts})


def _folder_of(table: SampledTable, paths: SampledColumn) -> SampledColumn:
    return replace(table.column({"column": paths.key, "pattern": _FOLDER}), name="class")


def _rank(column: SampledColumn) -> tuple[int, ...]:
    """A sort key for the truth's column: by its name, then the fuller, then words before codes."""
    has_verdicts = any(map(usual.is_verdict_word, column.counts))
    has_verdicts |= column.is_flag and bool(usual.high_means(column.name))
    side = min(column.lean, Lean.LABEL)
    return side, has_verdicts, column.lean, column.filled, len(column.counts), not column.is_coded


def _is_sure(
    table: SampledTable,
    best: SampledColumn,
    candidates: list[SampledColumn],
    columns: list[SampledColumn],
    is_shared: bool,
) -> bool:
    """Whether `best` is the truth: no other column that could be says something else."""
    if any(c.lean >= Lean.NEITHER and table.clashes(best, c) for c in candidates):
        return False
    rivals = [c for c in candidates if c is not best and _could_be_instead(c, best)]
    # A flag named like `defective` is the truth among other flags, unless it could be the answer.
    has_answer = not is_shared or any(column.lean == Lean.MODEL for column in columns)
    if usual.high_means(best.name) and has_answer:
        rivals = [c for c in rivals if c.lean or not c.is_coded or usual.high_means(c.name)]
    # One that lacks the good class may be the truth in other words.
    rivals += [
        column
        for column in columns
        if column not in candidates
        and not usual.names_circumstance(column.name)
        and column.lean >= max(best.lean, Lean.LABEL if column.is_flag else Lean.PERSON)
        and 1 < len(column.counts) <= len(best.counts)
    ]
    # Beside `review_result`, a `label` may be the machine's.
    if best.lean < Lean.PERSON:
        results = [c for c in columns if c.lean == Lean.RESULT and len(c.counts) > 1]
        rivals += [c for c in results if usual.names_check(c.name)]
    return best.lean != Lean.MODEL and all(table.repeats(best, other) for other in rivals)


def _could_be_instead(other: SampledColumn, best: SampledColumn) -> bool:
    if best.lean >= Lean.PERSON or other.lean >= Lean.LABEL:
        return other.lean >= best.lean
    if best.lean == Lean.LABEL:
        is_alike = bool(other.values & best.values) and not other.is_coded
        return is_alike and other.lean == Lean.NEITHER
    return other.lean > Lean.MODEL and (len(other.counts) > 1 or not other.is_coded)


def _has_column_each(
    table: SampledTable,
    flags: dict[str, SampledColumn],
    columns: list[SampledColumn],
    good: set[str],
    is_shared: bool,
) -> bool:
    """Whether the flags are a column for each defect, and not the truth among other things."""
    words = [c for c in columns if not c.is_flag and c.lean > Lean.MODEL]
    if len(flags) < 2 or any(column.values & good or not good for column in words):
        return False
    if any(usual.lean(name) and not usual.names_defect(name) for name in flags):
        return False
    if not good <= FLAGS.keys():
        return True
    # Where 0 is good, a flag may be the verdict, and in a shared file another may be the answer.
    others = " ".join(letters(c.name) for c in table.columns if c not in flags.values())
    has_answers = all(letters(name) in others for name in flags)
    return not any(map(usual.is_verdict_word, flags)) and (has_answers or not is_shared)


def _by_defect_columns(
    given: Any, table: SampledTable, good_flags: dict[str, SampledColumn]
) -> Truth:
    keys = given if isinstance(given, dict) else {key: key for key in as_list(given)}
    chosen = {name: table.column(key) for name, key in keys.items()}
    counts = {name: table.count(table.is_set(column)) for name, column in chosen.items()}
    return Truth(counts, flags=good_flags | chosen)


def _propose_defect_columns(
    draft: Draft, table: SampledTable, flags: dict[str, SampledColumn], good: set[str]
) -> None:
    defects = {name: column for name, column in flags.items() if fold(name) not in good}
    doubts = [name for name in defects if usual.may_be_no_defect(name) or usual.is_negated(name)]
    none_set = " AND ".join(f"NOT {table.is_set(column)}" for column in flags.values())
    reason = ""
    if any(map(usual.is_reject_word, defects)):
        doubts += [name for name in defects if not usual.is_reject_word(name)]
    if doubts:
        reason = f"{', '.join(doubts)} may be no defect. "
    elif len(defects) < len(flags) and (unlabelled := table.count(none_set)):
        reason = f"{unlabelled:,} rows have no column set, not even the good one. "
    else:
        keys = {name: column.key for name, column in defects.items()}
        is_plain = list(keys) == list(keys.values())
        draft.put("labels.defect_columns", list(keys) if is_plain else keys)
    draft.ask(
        "labels.defect_columns",
        f"{reason}List the defects among [{keys_of(defects.values())}]. A row with none of them "
        "set counts as good, so leave unlabelled rows out with where.",
        lambda keys: isinstance(keys, dict) or list(map(table.column, as_list(keys))),
    )
