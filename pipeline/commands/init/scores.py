"""Which column is the score, which way it runs, and the threshold on it."""

import math

from ...common.names import fold
from ...inputs.cleaning import as_number
from . import vocabulary as usual
from .draft import Draft, one_of
from .tables import FLAGS, SampledColumn, SampledTable, keys_of
from .vocabulary import Lean

BY_CLASS = "For one by class, write {by: class, values: {NAME: 0.5}}."
FOR_BOXES = f"A box under it is dropped, and 0 keeps all. {BY_CLASS}"


def candidates(columns: list[SampledColumn]) -> list[SampledColumn]:
    """The numbers that are named as scores; if none is, those that aren't named as anything else."""
    numbers = [
        column
        for column in columns
        if column.span
        and not (column.is_setting or usual.names_other_model(column.name))
        and column.lean < Lean.PERSON
    ]
    named = [
        column
        for column in numbers
        if usual.names_score_or_confidence(column.name)
        and (not column.is_flag or "score" in usual.words_of(column.name))
    ]
    return named or [column for column in numbers if column.has_fractions]


def is_defect_score(score: SampledColumn, classes: int) -> bool:
    """Whether it is named as a score, and can't be the chance of the likeliest of some classes."""
    low, high = score.span or (0, 0)
    may_be_confidence = low >= 1 / max(classes, 2) and high <= 1
    is_named = usual.names_score(score.name) and not usual.names_confidence(score.name)
    return is_named and bool(usual.high_means(score.name) or not may_be_confidence)


def _ranges(
    table: SampledTable, score: SampledColumn, answer: SampledColumn
) -> list[tuple[str, float, float]]:
    """Each answer with its lowest and highest score, from low to high."""
    number = as_number(score.cell)
    rest = f"WHERE {answer.cell} IS NOT NULL AND {number} IS NOT NULL GROUP BY 1 ORDER BY 2, 3"
    return table.select(f"{answer.cell}, min({number}), max({number})", rest)


def decides(table: SampledTable, score: SampledColumn, answer: SampledColumn) -> bool:
    """Whether a threshold on the score sets one of the answers apart from the others."""
    ranges = _ranges(table, score, answer)
    lowest = all(ranges[0][2] <= low for _, low, _ in ranges[1:])
    return lowest or all(high <= ranges[-1][1] for _, _, high in ranges[:-1])


def high_flag_means(
    table: SampledTable, flag: SampledColumn, columns: list[SampledColumn]
) -> str | None:
    """What a 1 in a flag means, going by a score that decides it and whose name tells."""
    for score in candidates(columns):
        meaning, ranges = usual.high_means(score.name), _ranges(table, score, flag)
        is_decided = len(ranges) == 2 and ranges[0][2] <= ranges[1][1]
        if meaning and is_decided and FLAGS.get(fold(ranges[1][0])):
            return meaning
    return None


def propose_beside_class(
    draft: Draft,
    table: SampledTable,
    columns: list[SampledColumn],
    answer: SampledColumn,
    passed: str,
) -> None:
    """Puts a score only if it is sure, and asks for none: it adds just AUROC and charts."""
    for score in candidates(columns):
        number = as_number(score.cell)
        [(separates,)] = table.select(
            f"max({number}) FILTER ({passed}) <= min({number}) FILTER (NOT {passed})"
        )
        is_named = usual.high_means(score.name) == "defect" and not _is_higher(table, score, passed)
        is_whole = score.filled >= answer.filled and math.isfinite(sum(score.span or ()))
        if is_defect_score(score, len(answer.counts)) and (separates or is_named) and is_whole:
            draft.put("predictions.score", score.key)


def propose_threshold(
    draft: Draft,
    table: SampledTable,
    columns: list[SampledColumn],
    label: SampledColumn | None,
    good: list[str],
) -> None:
    found = candidates(columns)
    best = [column for column in found if usual.high_means(column.name) == "defect"] or found
    if len(best) == 1 and not usual.names_confidence(best[0].name):
        draft.put("predictions.score", best[0].key)
    question = (
        f"Which column is the score that the model decides by? There are: {keys_of(found)}. A "
        "confidence in whichever class was predicted is none."
    )
    hints = [
        f"Its column {column.key} says {column.span[0]:g}."
        for column in columns
        if "threshold" in usual.words_of(column.name) and column.span and column.distinct == 1
    ]
    own = table.with_columns(columns)
    if key := draft.ask("predictions.score", question, own.column):
        score = own.column(key)
        _propose_direction(draft, table, score, label, good)
        hints += (
            [f"The scores run from {score.span[0]:g} to {score.span[1]:g}."] if score.span else []
        )
        if usual.words_of(score.name) == ["pred", "score"]:
            comment = "anomalib rejects only a score that is over its threshold."
            draft.put("predictions.at_threshold", "pass", comment)
    ask_threshold(draft, " ".join(hints))


def ask_threshold(draft: Draft, hint: str = "") -> None:
    question = "At which score does the model reject on the line? To choose one, give any and run"
    draft.ask(
        "predictions.threshold", f"{question} `killgate tune` on other samples. {hint}".strip()
    )


def _propose_direction(
    draft: Draft,
    table: SampledTable,
    score: SampledColumn,
    label: SampledColumn | None,
    good: list[str],
) -> None:
    """Puts `higher_is` if the name tells. If only the labels do, asks: the model may be bad."""
    meaning = usual.high_means(score.name)
    if meaning == "good":
        draft.put("predictions.higher_is", meaning)
    # scikit-learn's anomaly scores are negative for an anomaly, whatever their column is called.
    may_be_good = not meaning or (meaning == "defect" and score.span and score.span[0] < 0)
    if may_be_good and label and _is_higher(table, score, table.is_one_of(label, good)):
        question = f"The good samples have the higher {score.key}. Does high mean defect, or good?"
        draft.ask("predictions.higher_is", question, one_of(["defect", "good"]))


def _is_higher(table: SampledTable, score: SampledColumn, condition: str) -> bool:
    """Whether the rows that meet a condition tend to score higher than the others."""
    median = f"median({as_number(score.cell)})"
    return bool(
        table.select(f"{median} FILTER ({condition}) > {median} FILTER (NOT {condition})")[0][0]
    )


def propose_for_boxes(draft: Draft, columns: list[SampledColumn]) -> None:
    """Puts the boxes' score, for which a confidence will do, and asks for its threshold."""
    for score in candidates(columns):
        if usual.names_score_or_confidence(score.name):
            draft.put("predictions.score", score.key)
            ask_threshold(draft, FOR_BOXES)
