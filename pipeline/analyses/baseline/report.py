"""What the reports say about the change from the baseline."""

from collections.abc import Iterator

from ...metrics.measurement import Measurement
from ...results.blocks import KILLS
from ...results.evaluation import Evaluation
from ...results.run_results import RunResults
from ...wording.numbers import interval, number_text, percent
from ...wording.parts import Cell, Fact, Row, Section, Table, cells, count_cell, rate_cell
from ...wording.words import Said, Words
from .records import CHANGED_RATES, CHANGED_SAMPLES, NEW_AND_FIXED

_MOST_NAMED = 3


def new_and_fixed(say: Words, run: RunResults, rate: str) -> Said:
    new, fixed = map(run.whole.part("change").count, NEW_AND_FIXED[rate])
    return say("front.change", new=new, fixed=fixed)


def newly_missed(say: Words, evaluation: Evaluation) -> Iterator[Fact]:
    new = [mistake for mistake in evaluation.found.shown if mistake.kind == "newly_missed"]
    if names := list(dict.fromkeys(mistake.unit or mistake.id for mistake in new)):
        total = evaluation.run.whole.part("change").count("newly_missed")
        yield Fact(say("kind.newly_missed"), say.some(names, _MOST_NAMED, total), mark="missed")


def change_section(say: Words, run: RunResults) -> Section:
    change, baseline = run.whole.part("change"), run.other_models["baseline"]

    def row(name: str) -> Row:
        def value(measured: Measurement) -> Cell:
            return rate_cell(measured) if name in KILLS else Cell(percent(measured.value))

        p_values = change.part("p_values")
        return [
            Cell(say.metric(name)),
            value(baseline[name]),
            value(run.whole[name]),
            Cell(percent(change.value(name), signed=True)),
            Cell(interval(change.interval(name), signed=True)),
            Cell(number_text("p_value", p_values.value(name)) if name in p_values else ""),
        ]

    names = list(dict.fromkeys([*KILLS, *CHANGED_RATES]))
    if not (run.whole.has_reviews or baseline.has_reviews):
        names.remove("review_rate")
    headings = ("baseline", "candidate", "change", "interval", "p_values")
    counts = [[Cell(say.metric(name)), count_cell(change.count(name))] for name in CHANGED_SAMPLES]
    tables = [
        Table(cells(say("change.samples"), say("count")), counts),
        Table(cells(say("metric"), *map(say.metric, headings)), list(map(row, names))),
    ]
    return Section("change", tables, [say("note.change")])
