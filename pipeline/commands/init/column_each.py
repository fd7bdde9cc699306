"""A model that writes a column for each class: probabilities, or each defect's flag or score."""

import re

from ...common.names import fold
from ...common.verdict_words import letters
from ...inputs.cleaning import as_number
from . import scores
from . import vocabulary as usual
from .draft import Draft
from .tables import FLAGS, SampledColumn, SampledTable, keys_of
from .truth import Truth

# Each class's column.
Family = dict[str, SampledColumn]
# The prefix and the suffix around a class in a column's name. One of them is empty.
Affixes = tuple[str, str]


def find_family(
    table: SampledTable, columns: list[SampledColumn], truth: Truth, good: list[str]
) -> Family:
    """The columns that are named by a class and one prefix or suffix, such as p_OK and p_dent."""
    defects = [name for name in truth.counts if fold(name) not in map(fold, good)]
    numbers = [c for c in columns if c.is_coded and c.lean < usual.Lean.PERSON]
    families = {}
    for column in numbers if defects else ():
        for affixes in _affixes(column, defects[0]):
            family = {n: c for n in [*good, *defects] for c in numbers if affixes in _affixes(c, n)}
            is_plain = not any(affixes) or column.name in [c.name for c in truth.flags.values()]
            is_answer = (is_plain or _names_an_answer(column.name)) and not _is_ranking(
                table, family
            )
            if is_answer and len(family) > 1 and family.keys() >= set(defects):
                families[affixes] = family
    if not families:
        return {}
    # A model's file may repeat the labels under their plain names. Its flags are its decision.
    affixes = max(families, key=lambda f: (any(f), all(c.is_flag for c in families[f].values())))
    whole = _other_classes(numbers, affixes, families[affixes]) | families[affixes]
    return whole if _sums_to_one(table, whole) else families[affixes]


def put_family(
    draft: Draft, table: SampledTable, family: Family, truth: Truth, good: list[str]
) -> None:
    if _sums_to_one(table, family) and (family.keys() & set(good) or not good):
        draft.put("predictions.probabilities", {name: c.key for name, c in family.items()})
        return
    defects = {name: column for name, column in family.items() if name not in good}
    are_copies = all(
        column.is_flag
        and not usual.names_prediction(column.name)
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
        logits = "If the likeliest class wins, write probabilities that sum to 1 instead. "
        scores.ask_threshold(draft, logits * (len(defects) < len(family)) + scores.BY_CLASS)


def _affixes(column: SampledColumn, name: str) -> list[Affixes]:
    """What stands before or after a class in a column's name."""
    whole, part = letters(column.name), letters(name)
    before = [(whole.removesuffix(part), "")] if whole.endswith(part) else []
    return before + ([("", whole.removeprefix(part))] if whole.startswith(part) else [])


def _names_an_answer(name: str) -> bool:
    return usual.names_score_or_confidence(name) or usual.lean(name) < usual.Lean.NEITHER


def _is_ranking(table: SampledTable, family: Family) -> bool:
    """Whether prob_0 is never below prob_1, as for the top two and not for classes 0 and 1."""
    if not family.keys() >= {"0", "1"} or not all(c.has_fractions for c in family.values()):
        return False
    return not table.count(f"{as_number(family['0'].cell)} < {as_number(family['1'].cell)}")


def _other_classes(columns: list[SampledColumn], affixes: Affixes, family: Family) -> Family:
    """The columns with the same affixes, for classes that the model knows and no label has."""
    pattern = "(.+)".join(map(re.escape, affixes))
    others = (column for column in columns if any(affixes) and column not in family.values())
    return {found[1]: c for c in others if (found := re.fullmatch(pattern, letters(c.name)))}


def _sums_to_one(table: SampledTable, family: Family) -> bool:
    total = " + ".join(as_number(column.cell) for column in family.values())
    return all(c.span for c in family.values()) and not table.count(f"abs({total} - 1) > 0.05")
