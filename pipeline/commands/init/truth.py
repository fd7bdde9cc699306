"""Finds the column with the true classes, or the columns if there is one for each defect."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from ...common.names import fold
from ...common.verdict_words import letters
from ...config.values import as_list
from . import vocabulary as usual
from .draft import Draft
from .tables import FLAGS, SampledColumn, SampledTable, keys_of
from .vocabulary import TruthHint

_FOLDER = "([^/]+)/[^/]*$"
_AFFIXES = re.compile(r"^(gt|true|label|class|is|has)[_ .-]|[_ .-](gt|true|label)$", re.IGNORECASE)


@dataclass(frozen=True)
class Truth:
    """Where the true classes are: in one `column`, or each in a column of its own among the `flags`.

    `counts` has the classes that are known so far. A count of 0 means that it isn't known.
    """

    counts: dict[str, int] = field(default_factory=dict)
    column: SampledColumn | None = None
    flags: dict[str, SampledColumn] = field(default_factory=dict)


def find_truth(
    draft: Draft, table: SampledTable, taken: list[SampledColumn], *, is_shared: bool
) -> Truth:
    """Sets or asks for `labels.class` or `labels.defect_columns`. The `taken` columns are ids and trials."""
    good = set(map(fold, draft.names("classes.good")))
    boxes = draft.get("labels.box") or []
    columns = [
        c for c in table.columns if c.may_hold_classes and c not in taken and c.key not in boxes
    ]
    with_good_class = [column for column in columns if column.values & good]
    if good and not any(column.truth_hint >= TruthHint.NEITHER for column in with_good_class):
        folders = [_folder_of(table, column) for column in table.columns if column.has_file_names]
        with_good_class += [folder for folder in folders if folder.values & good][:1]
    flags = {
        _AFFIXES.sub("", c.name): c for c in columns if c.is_flag and c.truth_hint > TruthHint.MODEL
    }
    if not draft.has("labels.class") and _has_column_each(table, flags, columns, good, is_shared):
        _propose_defect_columns(draft, table, flags, good)
    if draft.has("labels.defect_columns"):
        good_flags = {name: column for name, column in flags.items() if fold(name) in good}
        return _by_defect_columns(draft.get("labels.defect_columns") or [], table, good_flags)
    candidates = [
        column for column in with_good_class if column.truth_hint > TruthHint.MODEL
    ] or columns
    best = max(candidates, key=_rank, default=None)
    if best and _is_sure(table, best, candidates, columns, is_shared):
        draft.put("labels.class", best.key)
    others = sorted((c for c in table.columns if c.counts), key=lambda c: len(c.counts))
    likely = keys_of(dict.fromkeys(sorted(candidates, key=_rank, reverse=True) + others))
    question = (
        f"Which column holds the true class, and not the model's answer? The choices are: {likely}."
    )
    if key := draft.ask("labels.class", question, table.column):
        column = next((c for c in candidates if c.key == key), None) or table.column(key)
        return Truth(column.counts, column)
    return Truth({name: 0 for column in with_good_class for name in column.counts})


def _folder_of(table: SampledTable, paths: SampledColumn) -> SampledColumn:
    """Gives a column with the name of each path's parent folder."""
    return replace(table.column({"column": paths.key, "pattern": _FOLDER}), name="class")


def _rank(column: SampledColumn) -> tuple[int, ...]:
    """Gives a sort key that is highest for the likeliest truth: by name first, and words before codes."""
    has_verdicts = any(map(usual.is_verdict_word, column.counts))
    has_verdicts |= column.is_flag and bool(usual.meaning_of_high_value(column.name))
    side = min(column.truth_hint, TruthHint.LABEL)
    return (
        side,
        has_verdicts,
        column.truth_hint,
        column.filled,
        len(column.counts),
        not column.is_coded,
    )


def _is_sure(
    table: SampledTable,
    best: SampledColumn,
    candidates: list[SampledColumn],
    columns: list[SampledColumn],
    is_shared: bool,
) -> bool:
    """Tells whether `best` is surely the truth, because no other likely column says something else."""
    if any(c.truth_hint >= TruthHint.NEITHER and table.clashes(best, c) for c in candidates):
        return False
    rivals = [c for c in candidates if c is not best and _could_be_instead(c, best)]
    # A flag named like `defective` is the truth among other flags, unless it could be the answer.
    has_answer = not is_shared or any(column.truth_hint == TruthHint.MODEL for column in columns)
    if usual.meaning_of_high_value(best.name) and has_answer:
        rivals = [
            c
            for c in rivals
            if c.truth_hint or not c.is_coded or usual.meaning_of_high_value(c.name)
        ]
    # One that lacks the good class may be the truth in other words.
    rivals += [
        column
        for column in columns
        if column not in candidates
        and not usual.mentions_circumstance(column.name)
        and column.truth_hint
        >= max(best.truth_hint, TruthHint.LABEL if column.is_flag else TruthHint.PERSON)
        and 1 < len(column.counts) <= len(best.counts)
    ]
    # Beside `review_result`, a `label` may be the machine's.
    if best.truth_hint < TruthHint.PERSON:
        results = [c for c in columns if c.truth_hint == TruthHint.RESULT and len(c.counts) > 1]
        rivals += [c for c in results if usual.mentions_check(c.name)]
    return best.truth_hint != TruthHint.MODEL and all(
        table.repeats(best, other) for other in rivals
    )


def _could_be_instead(other: SampledColumn, best: SampledColumn) -> bool:
    if best.truth_hint >= TruthHint.PERSON or other.truth_hint >= TruthHint.LABEL:
        return other.truth_hint >= best.truth_hint
    if best.truth_hint == TruthHint.LABEL:
        is_alike = bool(other.values & best.values) and not other.is_coded
        return is_alike and other.truth_hint == TruthHint.NEITHER
    return other.truth_hint > TruthHint.MODEL and (len(other.counts) > 1 or not other.is_coded)


def _has_column_each(
    table: SampledTable,
    flags: dict[str, SampledColumn],
    columns: list[SampledColumn],
    good: set[str],
    is_shared: bool,
) -> bool:
    """Tells whether each flag stands for a defect. Otherwise one is the truth, and the rest are unrelated."""
    words = [c for c in columns if not c.is_flag and c.truth_hint > TruthHint.MODEL]
    if len(flags) < 2 or any(column.values & good or not good for column in words):
        return False
    if any(usual.truth_hint(name) and not usual.mentions_defect(name) for name in flags):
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
