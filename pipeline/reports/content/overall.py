"""The table of all the metrics of the whole run."""

from ...metrics.record import record_of
from ...metrics.records import BLOCK
from ...results.blocks import KILLS, Block
from ...results.evaluation import Evaluation
from ...wording.numbers import metric_text
from ...wording.parts import Cell, Section, Table, cells, interval_cell, rate_cell
from ...wording.words import Words


def overall(say: Words, evaluation: Evaluation) -> Section:
    run, whole = evaluation.run, evaluation.run.whole
    rows = [
        [
            Cell(say.metric(name)),
            _metric_cell(whole, name),
            interval_cell(whole.interval(name)),
            *(_metric_cell(other, name) for other in run.other_blocks.values()),
        ]
        for name in whole
        if name in BLOCK
    ]
    others = map(say.metric, run.other_blocks)
    head = cells(say("metric"), run.kind.whole_heading(say, run), say.metric("interval"), *others)
    notes = list(run.kind.notes(say, evaluation, "figures"))
    if not whole.names_defects:
        notes.append(say("note.untyped"))
    if whole.has_reviews:
        notes.append(say("note.review"))
    return Section("figures", [Table(head, rows)], notes)


def _metric_cell(block: Block, name: str) -> Cell:
    if name not in block:
        return Cell("")
    if name in KILLS:
        return rate_cell(block[name])
    return Cell(metric_text(record_of(BLOCK, [name]), block[name]))
