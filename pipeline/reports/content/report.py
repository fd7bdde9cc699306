"""All that `report.html` and `report.md` say. Their templates only lay it out."""

from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

from ..evaluation import Evaluation
from ..words import Words
from . import audit, boxes, classes, estimate, figures, gates, slices, study
from .front import Front, front
from .matrix import Matrix, matrices
from .parts import Section


@dataclass(frozen=True)
class Report:
    say: Words
    front: Front
    study: Section | None
    gates: Section | None
    matrices: list[Matrix]
    sections: list[Section]


_worded: WeakKeyDictionary[Evaluation, Report] = WeakKeyDictionary()


def report_of(results: Evaluation) -> Report:
    """Worded once, for both formats."""
    if results not in _worded:
        _worded[results] = _report(results)
    return _worded[results]


def _report(results: Evaluation) -> Report:
    config, run = results.config, results.document
    masks = config.labels.is_mask or config.predictions.is_mask
    say, rules = Words(config.language, masks=masks), gates.rules(run)
    sections = [
        classes.by_class(say, run),
        boxes.boxes(say, run),
        slices.slices(say, run, [name for name, each in config.slices.items() if each.bins]),
        figures.change(say, run),
        figures.production(say, results),
        figures.overall(say, results),
        classes.one_vs_rest(say, run),
        audit.audit(say, results),
        audit.terms(say, is_study="study" in run),
    ]
    return Report(
        say=say,
        front=front(say, results, rules),
        study=study.study(say, run),
        gates=gates.other_gates(say, rules),
        matrices=matrices(say, results),
        sections=[
            replace(each, notes=[*estimate.notes(say, run, each.key), *each.notes])
            for each in sections
            if each
        ],
    )
