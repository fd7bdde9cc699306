"""The tables that say who disagrees with whom, and on which classes."""

from collections.abc import Sequence

from ...metrics.measurement import Measurement
from ...results.blocks import KILLS, Block
from ...wording.numbers import number_text
from ...wording.parts import Cell, Row, Table, cells, count_cell, rate_cell
from ...wording.words import Said, Text, Words
from .results import MixUp, Pair, StudyResults
from .standing import Standing

_MOST_ROWS = 60
_MOST_MIX_UPS = 3


def has_types(study: StudyResults) -> bool:
    """Whether a class can say more than a verdict does. With only OK and NG, it can't."""
    types_differ = any(pair.other_class > pair.other_verdict for pair in study.pairs)
    return len(study.by_name("classes")) > 2 or study.has_wrong_types or types_differ


def mix_up_text(say: Words, judges: Sequence[Text], mix_up: MixUp) -> Said:
    (one, other), (first, second) = judges, mix_up.classes
    return say("study.mix_up", one=one, first=first, other=other, second=second, count=mix_up.times)


def against_the_reference(say: Words, study: StudyResults, standing: Standing) -> Table:
    kappas = {"verdict_kappa": "study.by_verdict"}
    if has_types(study):
        kappas["kappa"] = "study.by_class"

    def row(name: str, own: Block) -> Row:
        judges: list[Text] = [say("study.standard"), name]
        remarks = [mix_up_text(say, judges, each) for each in _mix_ups(own)[:_MOST_MIX_UPS]]
        return [
            standing.name_cell(name)._replace(remarks=remarks if has_types(study) else ()),
            *(rate_cell(own[rate]) for rate in KILLS),
            *(kappa_cell(own.value(key)) for key in kappas),
        ]

    head = cells(say("study.appraiser"), *map(say.metric, KILLS), *map(say, kappas.values()))
    return Table(head, [row(*each) for each in study.appraisers.items()], say("study.decisions"))


def _mix_ups(block: Block) -> list[MixUp]:
    """The cells of an appraiser's matrix in which the class is not the label, the largest first."""
    matrix = block.matrix
    found = [
        MixUp([label, given], times)
        for label, row in zip(matrix.rows, matrix.counts, strict=True)
        for given, times in zip(matrix.columns, row, strict=True)
        # If some rejects have no type, one column has them all, and they are right for any defect.
        if times and given != label and (label in matrix.columns or given in matrix.rows)
    ]
    return sorted(found, key=lambda each: -each.times)


def by_pair(say: Words, study: StudyResults, standing: Standing) -> Table:
    def row(pair: Pair) -> Row:
        mix_ups = [mix_up_text(say, pair.appraisers, each) for each in pair.mix_ups[:_MOST_MIX_UPS]]
        found = [
            standing.name_cell(*pair.appraisers)._replace(remarks=mix_ups),
            rate_cell(Measurement.rate(pair.other_verdict, pair.decisions)),
            kappa_cell(study.pair_kappa("kappa", pair)),
            rate_cell(Measurement.rate(pair.other_class, pair.decisions)),
            kappa_cell(study.pair_kappa("class_kappa", pair)),
        ]
        return found[: len(headings)]

    headings = ["pair", "other_verdict", "by_verdict"]
    if has_types(study):
        headings += ["other_class", "by_class"]
    head = cells(*(say(f"study.{key}") for key in headings))
    rows = list(map(row, study.pairs[:_MOST_ROWS]))
    return Table(head, rows, say("study.kappa"), len(study.pairs))


def by_class(say: Words, study: StudyResults) -> Table:
    """The class with the least agreement comes first."""
    kappas = {name: own.value("fleiss_kappa") for name, own in study.classes.items()}
    defined = {name: kappa for name, kappa in kappas.items() if kappa is not None}
    counts, classes = ("decisions", "parts", "disputed_parts"), study.classes
    rows = [
        [
            Cell(name),
            *(count_cell(classes[name].count(key)) for key in counts),
            kappa_cell(defined[name]),
        ]
        for name in sorted(defined, key=defined.__getitem__)[:_MOST_ROWS]
    ]
    head = cells(say("class"), *map(say.metric, (*counts, "fleiss_kappa")))
    return Table(head, rows, say("study.classes"), len(defined))


def kappa_cell(value: float | None) -> Cell:
    return Cell(number_text("coefficient", value))
