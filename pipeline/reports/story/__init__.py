"""What the reports say, worded and formatted once for both. Their templates only lay it out."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

from ...results import Results
from . import audit, classes, figures, gates, slices
from .front import Front, front, gates_in_front
from .matrix import Matrix, matrices
from .parts import Section
from .words import Words


@dataclass(frozen=True)
class Story:
    say: Words
    front: Front
    other_gates: Section | None
    matrices: list[Matrix]
    sections: list[Section]


_told: WeakKeyDictionary[Results, Story] = WeakKeyDictionary()


def tell(results: Results) -> Story:
    if results not in _told:
        _told[results] = _story(results)
    return _told[results]


def _story(results: Results) -> Story:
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
