"""The mistakes in words: how many there are, and a row for each."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from ...results.evaluation import Evaluation
from ...tally.model import KINDS, MISSES, Mistake
from ...wording.numbers import score
from ...wording.parts import Cell, Table, slice_value
from ...wording.words import Said, Text, Words
from .matrix import column_names

_MOST_SIZES = 3


class MistakeColumn(NamedTuple):
    """`facet` is set if the cells are a few values that repeat, and names what they are."""

    head: Text
    cell: Callable[[Mistake], Cell]
    facet: str = ""


def in_order(mistakes: Sequence[Mistake]) -> list[Mistake]:
    """The gravest kind first, with the views of an escaped unit together, then by true class."""

    def place(mistake: Mistake) -> tuple[object, ...]:
        unit = mistake.unit if "escaped" in mistake.tags.kinds else ""
        return KINDS.index(mistake.kind), unit or "", mistake.tags.cells[0][1]

    return sorted(mistakes, key=place)


def summary(say: Words, evaluation: Evaluation) -> Said:
    totals = evaluation.found.totals
    if not totals:
        return say("mistakes.none" if evaluation.found.file else "mistakes.unknown")
    counts = say.join(say("counted", what=say(f"kind.{key}"), count=n) for key, n in totals.items())
    sentence = (
        "mistakes.not_boxes" if evaluation.run.boxes else evaluation.run.kind.about_the_mistakes
    )
    return say(sentence, counts=counts) if sentence else counts


def files(say: Words, evaluation: Evaluation) -> Text:
    """Where all the mistakes are."""
    return say("mistakes.both_files") if evaluation.run.boxes else "mistakes.csv"


def columns(say: Words, evaluation: Evaluation) -> dict[str, MistakeColumn]:
    """What the reports tell of a mistake, in a table's order."""
    config, predicted, word = evaluation.config, column_names(say, evaluation), cache(say)
    found = {
        "id": MistakeColumn(say("mistakes.id"), lambda m: Cell(m.id)),
        "kind": MistakeColumn(
            say("mistakes.kind"), lambda m: Cell(word(f"kind.{m.kind}"), mark=m.kind), "kind"
        ),
        "label": MistakeColumn(say("mistakes.label"), lambda m: Cell(m.label), "label"),
        "prediction": MistakeColumn(
            say("mistakes.prediction"), lambda m: Cell(predicted[m.tags.cells[0][2]]), "prediction"
        ),
    }
    if "missed_box" in evaluation.found.totals:
        found["missed"] = MistakeColumn(
            say("mistakes.not_found"), lambda m: Cell(", ".join(m.missed_boxes))
        )
    if config.unit:
        found["unit"] = MistakeColumn(config.unit_name, lambda m: Cell(m.unit or ""))
        found["outcome"] = MistakeColumn(
            say("mistakes.outcome"), lambda m: Cell(word(f"outcome.{m.unit_outcome}")), "outcome"
        )
    for mistake in evaluation.found.shown[:1]:
        for place, (name, _) in enumerate(mistake.tags.slices):
            head = say.slice_name(name) if name in config.slices else say(f"study.{name}")
            found[f"slice {name}"] = _slice_column(say, head, name, place)
    if any(mistake.score is not None for mistake in evaluation.found.shown):
        found["score"] = MistakeColumn(say("score"), _score_cell(evaluation))
    return found


def remarks(say: Words, mistake: Mistake) -> list[Said]:
    """What a picture doesn't show: the size of what was missed, and what a minimum size left out."""
    missed = [box for box in mistake.boxes if box.role == "labels" and not box.is_matched]
    lengths = sorted((box.length for box in missed if box.length), reverse=True)
    sizes = [f"{float(f'{length:.3g}'):g} {unit}" for length, unit in lengths]
    said = [say("picture.missed_length", lengths=say.some(sizes, _MOST_SIZES))] if sizes else []
    if "predictions" in mistake.too_small and mistake.kind in MISSES:
        said.append(say("picture.prediction_too_small"))
    if "labels" in mistake.too_small and {"overkilled", "false_alarm"} & {*mistake.tags.kinds}:
        said.append(say("picture.within_specification"))
    return said


def _slice_column(say: Words, head: Text, name: str, place: int) -> MistakeColumn:
    return MistakeColumn(
        head, lambda m: Cell(slice_value(say, m.tags.slices[place][1])), f"slice {name}"
    )


def _score_cell(evaluation: Evaluation) -> Callable[[Mistake], Cell]:
    """With enough digits to tell on which side of any threshold a score lies."""
    model = evaluation.config.predictions
    edges = {v for t in model.thresholds.values() for v in t.values.values()}
    return lambda m: Cell("" if m.score is None else score(m.score, edges))


def table(
    shown: dict[str, MistakeColumn], mistakes: Sequence[Mistake], whole_in: Text, total: int = 0
) -> Table:
    head = [Cell(column.head) for column in shown.values()]
    rows = [[column.cell(mistake) for column in shown.values()] for mistake in mistakes]
    labels = len(head) - ("score" in shown)
    return Table(head, rows, total=total, brief=len(rows), labels=labels, whole_in=whole_in)
