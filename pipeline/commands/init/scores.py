"""Finds the column of scores and what a high score means, and asks for the threshold."""

import math

from ...common.names import fold
from ...inputs.cleaning import as_number
from . import vocabulary as usual
from .draft import Draft, one_of
from .tables import FLAGS, SampledColumn, SampledTable, keys_of
from .vocabulary import TruthHint

BY_CLASS = "For one by class, write {by: class, values: {NAME: 0.5}}."
FOR_BOXES = f"A box under it is dropped, and 0 keeps all. {BY_CLASS}"


def candidates(columns: list[SampledColumn]) -> list[SampledColumn]:
    """Gives the columns of numbers that are named like scores. If none is, it gives those with fractions."""
    numbers = [
        column
        for column in columns
        if column.number_range
        and not (column.is_setting or usual.mentions_other_model(column.name))
        and column.truth_hint < TruthHint.PERSON
    ]
    named = [
        column
        for column in numbers
        if usual.mentions_score_or_confidence(column.name)
        and (not column.is_flag or "score" in usual.words_of(column.name))
    ]
    return named or [column for column in numbers if column.has_fractions]


def is_defect_score(score: SampledColumn, classes: int) -> bool:
    """Tells whether a column says how defective a sample is.

    It must be named like a score. Its values must also rule out that it is the model's confidence
    in whichever of the `classes` it chose.
    """
    low, high = score.number_range or (0, 0)
    may_be_confidence = low >= 1 / max(classes, 2) and high <= 1
    is_named = usual.mentions_score(score.name) and not usual.mentions_confidence(score.name)
    return is_named and bool(usual.meaning_of_high_value(score.name) or not may_be_confidence)


def _ranges(
    table: SampledTable, score: SampledColumn, answer: SampledColumn
) -> list[tuple[str, float, float]]:
    """Gives each answer with its lowest and its highest score, in rising order."""
    number = as_number(score.cell)
    rest = f"WHERE {answer.cell} IS NOT NULL AND {number} IS NOT NULL GROUP BY 1 ORDER BY 2, 3"
    return table.select(f"{answer.cell}, min({number}), max({number})", rest)


def decides(table: SampledTable, score: SampledColumn, answer: SampledColumn) -> bool:
    """Tells whether a threshold on the score sets one of the answers apart from the others."""
    ranges = _ranges(table, score, answer)
    lowest = all(ranges[0][2] <= low for _, low, _ in ranges[1:])
    return lowest or all(high <= ranges[-1][1] for _, _, high in ranges[:-1])


def meaning_of_set_flag(
    table: SampledTable, flag: SampledColumn, columns: list[SampledColumn]
) -> str | None:
    """Gives `defect` or `good` for a 1 in a flag, if a score with a clear name decides that flag."""
    for score in candidates(columns):
        meaning, ranges = usual.meaning_of_high_value(score.name), _ranges(table, score, flag)
        is_decided = len(ranges) == 2 and ranges[0][2] <= ranges[1][1]
        if meaning and is_decided and FLAGS.get(fold(ranges[1][0])):
            return meaning
    return None


def propose_beside_class(
    draft: Draft,
    table: SampledTable,
    columns: list[SampledColumn],
    answer: SampledColumn,
    is_accepted: str,
) -> None:
    """Sets the score if it is sure, and never asks.

    Beside a column of classes, a score only adds AUROC and some charts.
    """
    for score in candidates(columns):
        number = as_number(score.cell)
        [(separates,)] = table.select(
            f"max({number}) FILTER ({is_accepted}) <= min({number}) FILTER (NOT {is_accepted})"
        )
        is_named = usual.meaning_of_high_value(score.name) == "defect" and not _is_higher(
            table, score, is_accepted
        )
        is_whole = score.filled >= answer.filled and math.isfinite(sum(score.number_range or ()))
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
    best = [
        column for column in found if usual.meaning_of_high_value(column.name) == "defect"
    ] or found
    if len(best) == 1 and not usual.mentions_confidence(best[0].name):
        draft.put("predictions.score", best[0].key)
    question = (
        f"Which column is the score that the model decides by? The choices are: {keys_of(found)}. A "
        "confidence in whichever class was predicted is none."
    )
    hints = [
        f"Its column {column.key} says {column.number_range[0]:g}."
        for column in columns
        if "threshold" in usual.words_of(column.name)
        and column.number_range
        and column.distinct == 1
    ]
    own = table.with_columns(columns)
    if key := draft.ask("predictions.score", question, own.column):
        score = own.column(key)
        _propose_direction(draft, table, score, label, good)
        hints += (
            [f"The scores run from {score.number_range[0]:g} to {score.number_range[1]:g}."]
            if score.number_range
            else []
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
    """Sets `higher_is` if the score's name tells it.

    If only the labels suggest that high means good, it asks, because the model may simply be bad.
    """
    meaning = usual.meaning_of_high_value(score.name)
    if meaning == "good":
        draft.put("predictions.higher_is", meaning)
    # scikit-learn's anomaly scores are negative for an anomaly, whatever their column is called.
    may_be_good = not meaning or (
        meaning == "defect" and score.number_range and score.number_range[0] < 0
    )
    if may_be_good and label and _is_higher(table, score, table.is_one_of(label, good)):
        question = f"The good samples have the higher {score.key}. Does high mean defect, or good?"
        draft.ask("predictions.higher_is", question, one_of(["defect", "good"]))


def _is_higher(table: SampledTable, score: SampledColumn, condition: str) -> bool:
    """Tells whether the rows that meet a condition have a higher median score than the others."""
    median = f"median({as_number(score.cell)})"
    return bool(
        table.select(f"{median} FILTER ({condition}) > {median} FILTER (NOT {condition})")[0][0]
    )


def propose_for_boxes(draft: Draft, columns: list[SampledColumn]) -> None:
    """Sets the boxes' score, which may be a confidence, and asks for its threshold."""
    for score in candidates(columns):
        if usual.mentions_score_or_confidence(score.name):
            draft.put("predictions.score", score.key)
            ask_threshold(draft, FOR_BOXES)
