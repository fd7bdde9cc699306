"""The mistakes of `report.html`: as many as fit as pictures, and more of them as rows."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from ..tally.model import Mistake
from .content import mistakes
from .content.parts import Table
from .content.report import Report
from .evaluation import Evaluation
from .words import Said

if TYPE_CHECKING:
    from .pictures.thumbnails import View

_MOST_PICTURES = 120
_MOST_LISTED = 400


class Card(NamedTuple):
    mistake: Mistake
    kind: str
    square: str
    score: str
    origin: str
    views: "list[View]"


@dataclass(frozen=True)
class Gallery:
    """`tags` are the kind and the matrix's square of each of the table's rows."""

    summary: Said
    notes: list[Said]
    kinds: list[str]
    cards: list[Card]
    table: Table
    tags: list[tuple[str, str]]
    has_boxes: bool


def gallery(report: Report, results: Evaluation) -> Gallery:
    say, found, folder = report.say, results.found, results.config.pictures
    matrix = next(matrix for matrix in report.matrices if matrix.has_samples)
    listed, _ = mistakes.choose(found.shown, _MOST_LISTED)
    pictured, rest = mistakes.choose(listed, _MOST_PICTURES if folder else 0)

    def tag(mistake: Mistake) -> tuple[str, str]:
        return mistakes.kind(mistake), matrix.square_of(mistake.row, mistake.column)

    def card(mistake: Mistake, views: "list[View]") -> Card:
        origin = " · ".join(f"{name} {value}" for name, value in mistakes.origin(results, mistake))
        return Card(mistake, *tag(mistake), mistakes.score_text(results, mistake), origin, views)

    cards = []
    if folder and pictured:
        from .pictures.thumbnails import thumbnails

        cards = list(map(card, pictured, thumbnails(folder, pictured)))
    notes = [say("mistakes.pictured", count=len(cards))] if cards and rest else []
    if hidden := sum(found.totals.values()) - len(listed):
        notes.append(say("left_out", count=hidden, file="mistakes.csv"))
    if "missed_box" in found.totals:
        notes.append(say("mistakes.missed_box"))
    return Gallery(
        summary=mistakes.summary(say, results),
        notes=notes,
        kinds=list(dict.fromkeys(map(mistakes.kind, listed))),
        cards=cards,
        table=mistakes.table(say, results, rest),
        tags=list(map(tag, rest)),
        has_boxes=any(mistake.boxes for mistake in pictured),
    )
