"""The metrics of each class and each group."""

from collections.abc import Iterator, Mapping

from ...common import limits
from ...results.blocks import KILLS, Metrics
from ...results.evaluation import Evaluation
from ...results.run_results import RunResults
from ...results.standing_out import worst_first
from ...wording.numbers import percent
from ...wording.parts import (
    Cell,
    Row,
    Section,
    Table,
    cells,
    count_cell,
    in_turn,
    interval_cell,
    rate_cell,
)
from ...wording.words import Said, Words
from .gate import metric_key

_IN_MATRIX_ORDER = 30
_MOST_CLASSES = 200
_MOST_NAMED = 10
_FORMULAS = {
    "accuracy": "(TP+TN) / N",
    "overkill_rate": "FN / (TP+FN)",
    "miss_kill_rate": "FP / (FP+TN)",
    "specificity": "TN / (FP+TN)",
    "npv": "TN / (TN+FN)",
    "fdr": "FP / (FP+TP)",
}
_OWN_FORMULAS = {"precision": "TP / (TP+FP)", "recall": "TP / (TP+FN)", "f1": "2TP / (2TP+FP+FN)"}


def by_class(say: Words, evaluation: Evaluation) -> Section:
    run = evaluation.run
    tables = [_kill_table(say, run, tested_classes(run), "classes", "class")]
    if run.whole.groups:
        tables.append(_kill_table(say, run, run.whole.groups, "groups", "group"))
    notes = [*run.kind.notes(say, evaluation, "classes"), *class_notes(say, run)]
    if run.counts_each_defect:
        notes.append(say("note.defect_miss_rate"))
    return Section("classes", tables, notes)


def kill_rate_of(metrics: Metrics) -> str:
    """A good class has an overkill rate, and a defect has a miss-kill rate."""
    return next(rate for rate in KILLS if rate in metrics)


def tested_classes(run: RunResults) -> dict[str, Metrics]:
    """The classes that have samples. The config may also list words that only the model writes."""
    classes = run.whole.classes.items()
    return {name: own for name, own in classes if own.count("samples") or own[kill_rate_of(own)].n}


def class_notes(say: Words, run: RunResults) -> Iterator[Said]:
    """Names the defects that were not tested, and the good classes that were always rejected."""
    classes, tested = run.whole.classes, tested_classes(run)
    good = [name for name, own in classes.items() if "overkill_rate" in own]
    if untested := [name for name in classes if name not in tested and name not in good]:
        yield say("note.untested", names=say.some(untested, _MOST_NAMED))
    rejected = [name for name in good if classes[name].value("overkill_rate") == 1]
    if rejected and good[1:]:
        yield say("note.always_rejected", names=say.some(rejected, _MOST_NAMED))


def kill_cell(metrics: Metrics, rate: str) -> Cell:
    """A class has only one of the two kill rates, so the other one's cell is blank."""
    return rate_cell(metrics[rate]) if rate in metrics else Cell("")


def _kill_table(
    say: Words, run: RunResults, by_name: Mapping[str, Metrics], key: str, heading: str
) -> Table:
    named = list(by_name.items())
    if len(named) > _IN_MATRIX_ORDER:
        named.sort(key=lambda pair: worst_first(pair[1]))
        named = in_turn(named, lambda pair: "missed" in pair[1])
    rates = [rate for rate in KILLS if any(rate in metrics for _, metrics in named)]
    others = {name: block.by_name(key) for name, block in run.other_blocks.items()}
    typed = list(_OWN_FORMULAS) if key == "classes" and run.whole.names_defects else []

    def row(name: str, metrics: Metrics) -> Row:
        own_rate = kill_rate_of(metrics)
        return [
            Cell(name),
            count_cell(metrics.count("samples")),
            *(kill_cell(metrics, rate) for rate in rates),
            interval_cell(metrics.interval(own_rate)),
            *(kill_cell(other[name], own_rate) for other in others.values()),
            *(Cell(percent(metrics.value(each))) for each in typed),
        ]

    names = [metric_key(run, (key, "*", rate)) for rate in rates]
    headings = map(say.metric, (*names, "interval", *others, *typed))
    head = cells(say(heading), say(run.kind.count_heading), *headings)
    rows = [row(*pair) for pair in named[:_MOST_CLASSES]]
    return Table(head, rows, total=len(named), sortable=True)


def one_vs_rest(say: Words, evaluation: Evaluation) -> Section:
    run = evaluation.run
    notes = list(run.kind.notes(say, evaluation, "one_vs_rest"))
    if not run.whole.names_defects:
        return Section("one_vs_rest", [], [*notes, say("note.untyped")])
    named = list(run.whole.classes.items())
    if len(named) > _IN_MATRIX_ORDER:
        named.sort(key=lambda pair: 1 if (f1 := pair[1].value("f1")) is None else f1)
    counts = ("tp", "fn", "fp", "tn")

    def row(name: str, metrics: Metrics) -> Row:
        against = metrics.part("one_vs_rest")
        return [
            Cell(name),
            *(count_cell(against.count(key)) for key in counts),
            *(Cell(percent(metrics.value(key))) for key in _OWN_FORMULAS),
            *(Cell(percent(against.value(key))) for key in _FORMULAS),
        ]

    head = cells(say("class"), *map(say.metric, counts))
    for key, formula in (_OWN_FORMULAS | _FORMULAS).items():
        head.append(Cell(say(f"one_vs_rest.{key}") if key in KILLS else say.metric(key), formula))
    table = Table(head, [row(*pair) for pair in named], brief=limits.CLASSES, sortable=True)
    return Section("one_vs_rest", [table], [*notes, say("note.one_vs_rest")])
