"""`predictions.names`, for a model that writes codes, or other words than the labels."""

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
    """Puts what the files state, or asks. The mapping that fits best would flatter a model."""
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
    """Renames for both values of a flag whose 1 has this meaning, though this run may have one."""
    if not (meaning and answer.is_flag and good):
        return {}
    values = ("0", "1") if answer.span else ("false", "true")
    return {v: REJECT if FLAGS[v] == (meaning == "defect") else good[0] for v in values}


def _by_own_name(answer: SampledColumn, good: list[str]) -> Renames:
    """For a flag whose name tells its meaning, as is_anomaly and is_ok do."""
    return _flag_names(answer, usual.high_means(answer.name), good)


def _copies(both: SampledTable, answer: SampledColumn, label: SampledColumn) -> list[SampledColumn]:
    """The columns that have the labels again, in the model's values."""
    return [
        column
        for column in both.columns
        if column.lean > usual.Lean.NEITHER
        and column.cell not in {answer.cell, label.cell}
        and answer.values <= column.values
        and both.determines(label, column)
    ]


def _by_copy_of_truth(
    both: SampledTable, answer: SampledColumn, label: SampledColumn, good: list[str]
) -> Renames:
    spellings = {fold(name): name for name in label.counts}
    for copy in _copies(both, answer, label):
        meanings: dict[str, list[str]] = {}
        for value, name in sorted(both.pairs(copy, label)):
            meanings.setdefault(value, []).append(spellings[name])
        if all(len(names) == 1 or not set(names) & set(good) for names in meanings.values()):
            return {v: names[0] if len(names) == 1 else REJECT for v, names in meanings.items()}
    return {}


def _by_flag_label(answer: SampledColumn, label: SampledColumn) -> Renames:
    """True is 1, where one side writes numbers and the other doesn't."""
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
    """A flag that is set where an anomaly score is high is a reject, unless the labels disagree."""
    meaning = scores.high_flag_means(both, answer, columns) if answer.is_flag else None
    names = _flag_names(answer, meaning, good)
    cells = Counter[tuple[bool, bool]]()
    for (value, name), count in both.pairs(answer, label).items() if label and names else ():
        cells[names.get(value) == REJECT, name not in map(fold, good)] += count
    is_backwards = cells[True, True] * cells[False, False] < cells[True, False] * cells[False, True]
    return {} if is_backwards else names


def _by_usual_word(answer: SampledColumn, good: list[str]) -> Renames:
    """Maps the model's only word for a pass, such as OK, to the one good class, such as 良品."""
    passes = [v for v in answer.counts if reads_like_good(v) or fold(v) in map(fold, good)]
    return {passes[0]: good[0]} if len(passes) == len(good) == 1 else {}
