"""The figures of the whole run, against the baseline, and on the line."""

from ...metrics.record import Metric, Shown, shown_in
from ...metrics.records import BLOCK
from ..evaluation import Evaluation
from ..numbers import figure_text, interval, metric_text, percent, short, short_percent
from ..words import Words
from .parts import (
    KILLS,
    Cell,
    Document,
    Section,
    Table,
    cells,
    count_cell,
    interval_cell,
    judged_name,
    kill_cell,
)


def overall(say: Words, results: Evaluation) -> Section:
    run, unit = results.document, results.config.unit
    others = [key for key in ("per_sample", "baseline") if key in run]
    rows = [
        [
            Cell(say.figure(key)),
            _figure_cell(run, key),
            interval_cell(run, key),
            *(_figure_cell(run[other], key) for other in others),
        ]
        for key in run
        if isinstance(BLOCK.get(key), Metric)
    ]
    first = say.figure("per_unit") if unit else judged_name(say, run)
    head = cells(say("figure"), first, say.figure("interval"), *map(say.figure, others))
    notes = [say("note.units", unit=results.config.unit_name)] if unit else []
    notes += [say("study.each_a_sample")] if "study" in run else []
    notes += [say("note.untyped")] if run["mistyped"] is None else []
    notes += [say("note.review")] if run["reviewed"] else []
    return Section("figures", [Table(head, rows)], notes)


def _figure_cell(block: Document, key: str) -> Cell:
    if key in KILLS or key not in block:
        return kill_cell(block, key)
    return Cell(metric_text([key], block[key]))


def change(say: Words, run: Document) -> Section | None:
    moved = run.get("change")
    if not moved:
        return None
    rates = [
        [
            Cell(say.figure(key)),
            _figure_cell(run["baseline"], key),
            _figure_cell(run, key),
            Cell(percent(moved[key], signed=True)),
            Cell(interval(moved["intervals"].get(key), signed=True)),
            Cell(figure_text("p_value", moved["p_values"][key]) if key in KILLS else ""),
        ]
        for key in dict.fromkeys([*KILLS, *shown_in(BLOCK, Shown.AGAINST_BASELINE)])
        if key in moved and (key != "review_rate" or run["reviewed"] or run["baseline"]["reviewed"])
    ]
    names = ("baseline", "candidate", "change", "interval", "p_values")
    counts = [
        [Cell(say.figure(key)), count_cell(moved[key])]
        for key in ("newly_missed", "misses_fixed", "newly_overkilled", "overkills_fixed")
    ]
    tables = [
        Table(cells(say("change.samples"), say("count")), counts),
        Table(cells(say("figure"), *map(say.figure, names)), rates),
    ]
    return Section("change", tables, [say("note.change")])


def production(say: Words, results: Evaluation) -> Section | None:
    line = results.config.production
    if not line:
        return None
    rows = [
        [
            Cell(say.figure(key)),
            Cell(say(f"production.{key}")),
            Cell(metric_text(["production", key], value)),
        ]
        for key, value in results["production"].items()
    ]
    notes = [say("note.production", rate=short_percent(line.defect_rate))]
    if line.overkill_cost is not None and line.miss_cost is not None:
        notes.append(
            say("note.costs", overkill=short(line.overkill_cost), miss=short(line.miss_cost))
        )
    head = cells(say("figure"), say("term.meaning"), say("value"))
    return Section("production", [Table(head, rows, labels=2)], notes)
