"""Finds what each class means: a good part, a defect, or the model's word for a verdict."""

from collections import Counter

from ...common.errors import KillgateError, choices, quoted
from ...common.names import fold
from ...common.verdict_words import reads_like_good
from ...config import UNDECIDED, Input
from ...inputs.renaming import Renaming, renaming
from . import vocabulary as usual
from .draft import Draft, one_of, with_counts
from .tables import SampledColumn, SampledTable

_LISTS = {
    "labels": ("good", "defects", "borderline"),
    "predictions": ("good", "defects", "reject", "review"),
}


def good_classes(draft: Draft, counts: dict[str, int]) -> list[str]:
    """Asks for the good classes, and gives them as the labels spell them. While that is open, it guesses."""
    seen = f"The labels have {with_counts(counts)}. " if counts else ""
    question = f"{seen}What is a good part called? If the model only sorts defects, write [] and gate its accuracy."
    if draft.ask("classes.good", question) is None:
        return [name for name in counts if reads_like_good(name)]
    spellings = {fold(name): name for name in counts}
    good = [spellings.get(fold(name), name) for name in draft.names("classes.good")]
    draft.replace("classes.good", good)
    return good


def _renaming(draft: Draft, role: str) -> Renaming:
    keys = {key: draft.get(f"{role}.{key}") for key in ("path", "encoding", "names")}
    return renaming(Input.model_validate(keys))


def renamed(draft: Draft, role: str, counts: dict[str, int]) -> dict[str, int]:
    """Counts the classes after `names` is applied. A class that only `names` declares has a count of 0."""
    if draft.is_open(f"{role}.names"):
        return {}
    names = _renaming(draft, role)
    found = Counter(dict.fromkeys(names.names.values(), 0))
    for value, count in counts.items():
        found[names.apply(value) or value] += count
    return dict(found)


def accepting_values(draft: Draft, answer: SampledColumn, good: list[str]) -> list[str]:
    """Gives the values that the model writes when it accepts a part."""
    names = _renaming(draft, "predictions")
    return [value for value in answer.counts if fold(names.apply(value) or "") in map(fold, good)]


def check_good(
    draft: Draft, labelled: dict[str, int], answers: list[SampledColumn], model: SampledTable
) -> None:
    """Handles labels in which no class is good.

    It refuses a `--good` that neither input has, or asks for `labels.names`.
    """
    good = draft.names("classes.good")
    wanted, known = set(map(fold, good)), set(map(fold, labelled))
    if not good or not labelled or known & wanted:
        return
    if not any(column.values & wanted for column in model.columns):
        raise KillgateError(
            f"--good: no label is {good[0]}. {choices(good[0], labelled)} For a model that only "
            "sorts defects, give --set classes.good=[] instead."
        )
    if not any(column.values & known for column in answers):
        draft.ask(
            "labels.names",
            f"No label is {good[0]}: they are {with_counts(labelled)}. Map each to its class, as "
            f"in {{VALUE: {good[0]}}}.",
        )


def list_classes(
    draft: Draft, labelled: dict[str, int], predicted: dict[str, int], good: list[str]
) -> None:
    """Puts each class in a list under `classes`, so that a stray word stops a later run."""
    labelled, predicted = (
        renamed(draft, "labels", labelled),
        renamed(draft, "predictions", predicted),
    )
    lists = {key: draft.names(f"classes.{key}") for keys in _LISTS.values() for key in keys}
    placed = {fold(name) for names in [good, *lists.values()] for name in names}
    doubts: dict[str, int] = {}
    for role, counts in (("labels", labelled), ("predictions", predicted)):
        for name, count in counts.items():
            if fold(name) in placed:
                continue
            placed.add(fold(name))
            is_declared = not count or not labelled
            where = _usual_list(role, name, good, is_declared=is_declared) or draft.reply(
                f"The {role} have {quoted(name)} ({count:,}). Is it {' or '.join(_LISTS[role])}?",
                one_of(_LISTS[role]),
            )
            if where:
                lists[where].append(name)
            else:
                doubts[name] = count
    counts = {name: labelled[name] for name in lists["defects"] if labelled.get(name)}
    comment = "Most severe first." + (f" Labelled: {with_counts(counts)}." if counts else "")
    if doubts:
        lists["defects"].append(UNDECIDED)
        comment += (
            f" Remove {UNDECIDED} once each of these is in its list, which is good, defects, "
            f"borderline, reject or review: {with_counts(doubts)}."
        )
    for key, names in lists.items():
        if names and not draft.is_open(f"classes.{key}"):
            draft.replace(f"classes.{key}", names, comment if key == "defects" else "")


def _usual_list(role: str, name: str, good: list[str], *, is_declared: bool) -> str | None:
    """Gives the list that a class belongs in, or None if the user must say."""
    if usual.may_be_no_defect(name, good):
        return None
    if role == "predictions" and usual.is_reject_word(name):
        return "reject"
    return "defects" if role == "labels" or is_declared else None
