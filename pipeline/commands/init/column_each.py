"""Handles a model that writes a column for each class, with probabilities, flags or scores."""

import re

from ...common.names import fold
from ...common.verdict_words import letters
from ...inputs.cleaning import as_number
from . import scores
from . import vocabulary as usual
from .draft import Draft
from .tables import FLAGS, SampledColumn, SampledTable, keys_of
from .truth import Truth

ColumnByClass = dict[str, SampledColumn]
# The prefix and the suffix around a class in a column's name. One of them is empty.
Affixes = tuple[str, str]


def find_columns_by_class(
    table: SampledTable, columns: list[SampledColumn], truth: Truth, good: list[str]
) -> ColumnByClass:
    """Finds columns that are named by a class and one prefix or suffix, such as p_OK and p_dent."""
    defects = [name for name in truth.counts if fold(name) not in map(fold, good)]
    numbers = [c for c in columns if c.is_coded and c.truth_hint < usual.TruthHint.PERSON]
    candidates = {}
    for column in numbers if defects else ():
        for affixes in _affixes(column, defects[0]):
            by_class = {
                n: c for n in [*good, *defects] for c in numbers if affixes in _affixes(c, n)
            }
            is_plain = not any(affixes) or column.name in [c.name for c in truth.flags.values()]
            is_answer = (is_plain or _names_an_answer(column.name)) and not _is_ranking(
                table, by_class
            )
            if is_answer and len(by_class) > 1 and by_class.keys() >= set(defects):
                candidates[affixes] = by_class
    if not candidates:
        return {}
    # A model's file may repeat the labels under their plain names. Its flags are its decision.
    affixes = max(
        candidates, key=lambda f: (any(f), all(c.is_flag for c in candidates[f].values()))
    )
    whole = _other_classes(numbers, affixes, candidates[affixes]) | candidates[affixes]
    return whole if _sums_to_one(table, whole) else candidates[affixes]


def put_columns_by_class(
    draft: Draft, table: SampledTable, by_class: ColumnByClass, truth: Truth, good: list[str]
) -> None:
    """Sets `probabilities` if the columns sum to 1, and otherwise `defect_columns`."""
    if _sums_to_one(table, by_class) and (by_class.keys() & set(good) or not good):
        draft.put("predictions.probabilities", {name: c.key for name, c in by_class.items()})
        return
    defects = {name: column for name, column in by_class.items() if name not in good}
    are_copies = all(
        column.is_flag
        and not usual.mentions_prediction(column.name)
        and name in truth.flags
        and truth.flags[name].is_flag
        and all(FLAGS[a] == FLAGS[b] for a, b in table.pairs(truth.flags[name], column))
        for name, column in defects.items()
    )
    if are_copies:
        question = f"[{keys_of(defects.values())}] say just what the labels say."
        draft.ask("predictions.defect_columns", f"{question} Which columns are the model's?")
    draft.put("predictions.defect_columns", {name: c.key for name, c in defects.items()})
    if not all(column.is_flag for column in defects.values()):
        hint = scores.BY_CLASS
        if len(defects) < len(by_class):
            hint = f"If the likeliest class wins, write probabilities that sum to 1 instead. {hint}"
        scores.ask_threshold(draft, hint)


def _affixes(column: SampledColumn, name: str) -> list[Affixes]:
    """Gives what stands before or after a class in a column's name."""
    whole, part = letters(column.name), letters(name)
    before = [(whole.removesuffix(part), "")] if whole.endswith(part) else []
    return before + ([("", whole.removeprefix(part))] if whole.startswith(part) else [])


def _names_an_answer(name: str) -> bool:
    return (
        usual.mentions_score_or_confidence(name) or usual.truth_hint(name) < usual.TruthHint.NEITHER
    )


def _is_ranking(table: SampledTable, by_class: ColumnByClass) -> bool:
    """Tells whether prob_0 is never below prob_1. They are then the top two choices, not classes 0 and 1."""
    if not by_class.keys() >= {"0", "1"} or not all(c.has_fractions for c in by_class.values()):
        return False
    return not table.count(f"{as_number(by_class['0'].cell)} < {as_number(by_class['1'].cell)}")


def _other_classes(
    columns: list[SampledColumn], affixes: Affixes, by_class: ColumnByClass
) -> ColumnByClass:
    """Gives the columns with the same affixes for classes that the model knows, but no label has."""
    pattern = "(.+)".join(map(re.escape, affixes))
    others = (column for column in columns if any(affixes) and column not in by_class.values())
    return {found[1]: c for c in others if (found := re.fullmatch(pattern, letters(c.name)))}


def _sums_to_one(table: SampledTable, by_class: ColumnByClass) -> bool:
    total = " + ".join(as_number(column.cell) for column in by_class.values())
    return all(c.number_range for c in by_class.values()) and not table.count(
        f"abs({total} - 1) > 0.05"
    )
