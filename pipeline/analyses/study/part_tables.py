"""The tables that list single parts of a study: the disputed ones, and the misjudged ones."""

from collections import Counter
from collections.abc import Sequence

from ...wording.parts import MARKS, Cell, Row, Table, cells
from ...wording.words import Said, Text, Words
from .results import DisputedPart, MisjudgedPart, StudyResults

_MOST_NAMED = 6
_MOST_ANSWERS = 6
_MOST_DISPUTED = 100
# The grid has a narrow place for each trial. More trials, or longer names, don't fit on paper.
_MOST_SLOTS = 10
_LONGEST_SLOT_NAME = 2


def disputed_parts(say: Words, study: StudyResults) -> Table:
    trials = study.trials

    def row(part: DisputedPart) -> Row:
        times = Counter(answer for own in part.classes.values() for answer in own)
        given = [f"{answer} ×{count:,}" for answer, count in times.most_common()]
        lines = [
            say("labelled", what=answer, text=_who_gave(say, answer, part, trials))
            for answer, count in times.most_common(_MOST_ANSWERS)
            # The majority is everybody else.
            if count <= times.total() / 2
        ]
        label: Text = ""
        if part.label is not None:
            label = say("labelled", what=say("study.standard"), text=part.label)
        return [Cell(part.id, label), Cell(say.some(given, _MOST_ANSWERS), remarks=lines)]

    head = cells(say("study.part"), say("study.who_gave"))
    rows = list(map(row, study.disputed[:_MOST_DISPUTED]))
    return Table(
        head, rows, say("study.disputed"), study.disputed_total, labels=2, whole_in="mistakes.csv"
    )


def _who_gave(say: Words, answer: str, part: DisputedPart, trials: Sequence[str]) -> Said:
    """As in "A, B (T2)": A gave the answer in every trial, and B only in the trial T2."""
    when = {
        name: [trial for trial, given in zip(trials, own, strict=True) if given == answer]
        for name, own in part.classes.items()
    }
    if len(when) == 1:
        return say.some(next(iter(when.values())), _MOST_NAMED)
    names = [
        name if len(own) == len(trials) else f"{name} ({say.some(own, _MOST_NAMED)})"
        for name, own in when.items()
        if own
    ]
    return say.some(names, _MOST_NAMED)


def misjudged_parts(say: Words, study: StudyResults) -> Table:
    trials = study.trials
    has_slots = len(trials) <= _MOST_SLOTS and max(map(len, trials)) <= _LONGEST_SLOT_NAME

    def cell(part: MisjudgedPart, verdicts: list[str]) -> Cell:
        wrong = {"passed": "missed"} if part.defective else {"rejected": "overkilled"}
        kinds = [(wrong | {"reviewed": "reviewed"}).get(verdict, "") for verdict in verdicts]
        if not has_slots:
            return _named_trials(say, kinds, trials)
        slots = [(MARKS.get(kind, "✓"), kind) for kind in kinds]
        return Cell(" ".join(sign for sign, _ in slots), slots=slots)

    slots = [(trial, "") for trial in trials]
    head = cells(say("study.part"), say("study.standard"))
    for name in study.appraisers:
        head.append(Cell(name, " ".join(trials), slots=slots) if has_slots else Cell(name))
    rows = [
        [*cells(part.id, part.label), *(cell(part, own) for own in part.verdicts.values())]
        for part in study.misjudged
    ]
    total = study.misjudged_total
    return Table(head, rows, say("study.grid"), total, labels=2, whole_in="mistakes.csv")


def _named_trials(say: Words, kinds: Sequence[str], trials: Sequence[str]) -> Cell:
    """Names only the trials that went wrong, as in "▲ 11/05"."""
    wrong = [f"{MARKS[kind]} {trial}" for kind, trial in zip(kinds, trials, strict=True) if kind]
    return Cell(say.some(wrong, _MOST_NAMED) if wrong else "✓")
