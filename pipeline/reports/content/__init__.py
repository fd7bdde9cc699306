"""What the reports say, worded and formatted once for both. Their templates only lay it out."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

from ..evaluation import Evaluation
from ..words import Words
from . import audit, classes, figures, gates, slices
from .front import Front, front, gates_in_front
from .matrix import Matrix, matrices
from .parts import Section


@dataclass(frozen=True)
class Story:
    say: Words
    front: Front
    other_gates: Section | None
    matrices: list[Matrix]
    sections: list[Section]


_told: WeakKeyDictionary[Evaluation, Story] = WeakKeyDictionary()


def tell(results: Evaluation) -> Story:
    if results not in _told:
        _told[results] = _story(results)
    return _told[results]


def _story(results: Evaluation) -> Story:
    say, ranked = Words(results.config.language), gates.ranked(results.checked)
    sections = [
        classes.by_class(say, results.document),
        figures.boxes(say, results),
        slices.slices(say, results),
        figures.change(say, results),
        figures.production(say, results),
        figures.overall(say, results),
        classes.one_vs_rest(say, results.document),
        audit.audit(say, results),
        audit.terms(say),
    ]
    return Story(
        say=say,
        front=front(say, results, ranked),
        other_gates=gates.other_gates(say, ranked[gates_in_front(say) :]),
        matrices=matrices(say, results),
        sections=[section for section in sections if section],
    )
