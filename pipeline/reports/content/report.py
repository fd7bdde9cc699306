"""All that `report.html` and `report.md` say. Their templates only lay it out."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

from ...results.evaluation import Evaluation
from ...wording.parts import Section
from ...wording.words import Words
from . import audit, boxes, classes, gates, slices
from .front import Front, front
from .matrix import Matrix, matrices
from .overall import overall


@dataclass(frozen=True)
class Report:
    say: Words
    front: Front
    # Those that come right after page one.
    first_sections: list[Section]
    gates: Section | None
    matrices: list[Matrix]
    has_mistakes_section: bool
    sections: list[Section]


_worded: WeakKeyDictionary[Evaluation, Report] = WeakKeyDictionary()


def report_of(evaluation: Evaluation) -> Report:
    """Worded once, for both formats."""
    if evaluation not in _worded:
        _worded[evaluation] = _report(evaluation)
    return _worded[evaluation]


def _report(evaluation: Evaluation) -> Report:
    config, run = evaluation.config, evaluation.run
    say, rules = Words(config.language, run.wordings), gates.rule_results(run)
    kind, *others = run.design.analyses
    optional = [section for analysis in others for section in analysis.sections(say, evaluation)]
    left_out = run.kind.left_out(run)
    sections = [
        classes.by_class(say, evaluation),
        boxes.boxes(say, run),
        slices.slices(say, evaluation),
        *(section for section in optional if not section.comes_first),
        overall(say, evaluation),
        classes.one_vs_rest(say, evaluation),
        audit.audit(say, evaluation),
        audit.terms(say, run),
    ]
    return Report(
        say=say,
        front=front(say, evaluation, rules),
        first_sections=[*kind.sections(say, evaluation), *(s for s in optional if s.comes_first)],
        gates=gates.other_gates(say, run, rules),
        matrices=[] if "matrix" in left_out else matrices(say, evaluation),
        has_mistakes_section="mistakes" not in left_out,
        sections=[section for section in sections if section and section.key not in left_out],
    )
