"""Which mistakes the reports show, and their rows."""

from collections.abc import Sequence

from ...tally.model import Mistake
from ..evaluation import Evaluation
from ..numbers import score
from ..words import Said, Words
from .parts import Cell, Row, Table, cells, in_turn

_MOST_SLICES = 4


def kind(mistake: Mistake) -> str:
    return "newly_missed" if mistake.newly_missed else mistake.kind


def choose(mistakes: Sequence[Mistake], most: int) -> tuple[list[Mistake], list[Mistake]]:
    """Some of each kind and of each square of the matrix, and the rest; both keep their order."""
    by_square = in_turn(mistakes, lambda mistake: (kind(mistake), mistake.row, mistake.column))
    chosen = set(map(id, in_turn(by_square, kind)[:most]))
    return [m for m in mistakes if id(m) in chosen], [m for m in mistakes if id(m) not in chosen]


def newly_missed(results: Evaluation) -> tuple[list[Mistake], int]:
    """Those at hand, and how many there are. With units, a newly missed one has several samples."""
    new = [mistake for mistake in results.found.shown if mistake.newly_missed]
    return new, max(len(new), results["change"]["newly_missed"]) if new else 0


def summary(say: Words, results: Evaluation) -> Said:
    totals = results.found.totals
    if not totals:
        has_files = results.found.file is not None
        return say("mistakes.none" if has_files else "mistakes.unknown")
    counts = say.join(say("counted", what=say(f"kind.{key}"), count=n) for key, n in totals.items())
    return say("mistakes.not_units", counts=counts) if results.config.unit else counts


def score_text(results: Evaluation, mistake: Mistake) -> str:
    """With enough digits to tell on which side of its threshold it lies."""
    if mistake.score is None:
        return ""
    model = results.config.predictions
    members = [mistake.prediction, *mistake.slices.values()]
    limits = [t.at(m) for t in (model.threshold, model.review_threshold) if t for m in members]
    return score(mistake.score, [limit for limit in limits if limit is not None])


def origin(results: Evaluation, mistake: Mistake) -> list[tuple[str, str]]:
    unit = results.config.unit
    own = [(unit.column, mistake.unit or "")] if unit else []
    return own + list(mistake.slices.items())[:_MOST_SLICES]


def table(say: Words, results: Evaluation, mistakes: Sequence[Mistake], total: int = 0) -> Table:
    scored = any(mistake.score is not None for mistake in mistakes)

    def row(mistake: Mistake) -> Row:
        return [
            Cell(mistake.id),
            Cell(say(f"kind.{kind(mistake)}"), mark=kind(mistake)),
            *cells(mistake.label, mistake.prediction),
            *(Cell(value) for _, value in origin(results, mistake)),
            *([Cell(score_text(results, mistake))] if scored else []),
        ]

    head = cells(*(say(f"mistakes.{key}") for key in ("id", "kind", "label", "prediction")))
    head += [Cell(name) for first in mistakes[:1] for name, _ in origin(results, first)]
    labels = len(head)
    head += [Cell(say("score"))] if scored else []
    rows = list(map(row, mistakes))
    return Table(head, rows, total=total, brief=len(rows), labels=labels, whole_in="mistakes.csv")
