"""Sets `predictions.names`, for a model that writes codes, or other words than the labels use."""

from collections import Counter

from ...common.names import fold
from ...common.verdict_words import reads_like_good
from . import scores
from . import vocabulary as usual
from .draft import Draft, with_counts
from .tables import FLAGS, SampledColumn, SampledTable
from .truth import Truth

REJECT = "reject"
Renames = dict[str, str]


def propose_names(
    draft: Draft,
    both: SampledTable,
    columns: list[SampledColumn],
    answer: SampledColumn,
    truth: Truth,
    good: list[str],
) -> None:
    """Sets the names that the files show, or asks. It never takes the names under which the model does best."""
    classes = list(dict.fromkeys([*good, *truth.counts]))
    known, label = set(map(fold, classes)), truth.column
    if draft.has("predictions.names") or not known:
        return
    # A copy of the labels that uses their values for other classes leaves it open which are meant.
    is_unclear = (
        label
        and answer.is_coded
        and any(both.clashes(label, c) for c in _copies(both, answer, label))
    )
    names = (
        _by_own_name(answer, good)
        or (label and not is_unclear and _by_copy_of_truth(both, answer, label, good))
        or (label and _by_flag_label(answer, label))
        or _by_score(both, columns, answer, label, good)
        or _by_usual_word(answer, good)
    )
    if changed := {value: name for value, name in names.items() if fold(value) != fold(name)}:
        draft.put("predictions.names", changed)
    elif is_unclear or (answer.is_coded and answer.values - known and known - answer.values):
        draft.ask(
            "predictions.names",
            f"The model writes {with_counts(answer.counts)}. Name its file of classes, or map each "
            f"as it was trained, as in {{'{min(answer.counts)}': NAME}}, to one of: "
            f"{', '.join([*classes, REJECT])}.",
        )
        if draft.is_open("predictions.names"):
            draft.put("classes.reject", [REJECT])


def _flag_names(answer: SampledColumn, meaning: str | None, good: list[str]) -> Renames:
    """Names both values of a flag whose 1 has this meaning, even if this file has only one of them."""
    if not (meaning and answer.is_flag and good):
        return {}
    values = ("0", "1") if answer.number_range else ("false", "true")
    return {v: REJECT if FLAGS[v] == (meaning == "defect") else good[0] for v in values}


def _by_own_name(answer: SampledColumn, good: list[str]) -> Renames:
    """Names the values of a flag whose own name tells its meaning, as `is_anomaly` and `is_ok` do."""
    return _flag_names(answer, usual.meaning_of_high_value(answer.name), good)


def _copies(both: SampledTable, answer: SampledColumn, label: SampledColumn) -> list[SampledColumn]:
    """Gives the columns that hold the labels again, written in the model's codes."""
    return [
        column
        for column in both.columns
        if column.truth_hint > usual.TruthHint.NEITHER
        and column.cell not in {answer.cell, label.cell}
        and answer.values <= column.values
        and both.determines(label, column)
    ]


def _by_copy_of_truth(
    both: SampledTable, answer: SampledColumn, label: SampledColumn, good: list[str]
) -> Renames:
    """Learns the model's codes from a column that has the labels in those codes."""
    spellings = {fold(name): name for name in label.counts}
    for copy in _copies(both, answer, label):
        meanings: dict[str, list[str]] = {}
        for value, name in sorted(both.pairs(copy, label)):
            meanings.setdefault(value, []).append(spellings[name])
        if all(len(names) == 1 or not set(names) & set(good) for names in meanings.values()):
            return {v: names[0] if len(names) == 1 else REJECT for v, names in meanings.items()}
    return {}


def _by_flag_label(answer: SampledColumn, label: SampledColumn) -> Renames:
    """Maps true to 1 and false to 0, or the reverse, if the two inputs write their flags differently."""
    if not (answer.is_flag and label.is_flag):
        return {}
    same = {FLAGS[fold(name)]: name for name in label.counts}
    return {value: same.get(FLAGS[fold(value)], value) for value in answer.counts}


def _by_score(
    both: SampledTable,
    columns: list[SampledColumn],
    answer: SampledColumn,
    label: SampledColumn | None,
    good: list[str],
) -> Renames:
    """Takes a flag for a reject if it is set where an anomaly score is high, unless the labels disagree."""
    meaning = scores.meaning_of_set_flag(both, answer, columns) if answer.is_flag else None
    names = _flag_names(answer, meaning, good)
    cells = Counter[tuple[bool, bool]]()
    for (value, name), count in both.pairs(answer, label).items() if label and names else ():
        cells[names.get(value) == REJECT, name not in map(fold, good)] += count
    is_backwards = cells[True, True] * cells[False, False] < cells[True, False] * cells[False, True]
    return {} if is_backwards else names


def _by_usual_word(answer: SampledColumn, good: list[str]) -> Renames:
    """Maps the model's only word for a good part, such as OK, to the one good class, such as 良品."""
    passes = [v for v in answer.counts if reads_like_good(v) or fold(v) in map(fold, good)]
    return {passes[0]: good[0]} if len(passes) == len(good) == 1 else {}
