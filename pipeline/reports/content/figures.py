"""The figures of the whole run, against the baseline, on the line, and box by box."""

from ...figures.figure import Figure, Tree
from ..evaluation import Evaluation
from ..numbers import figure_text, interval, out_of, p_value, percent, short, short_percent
from ..words import Words
from .parts import KILLS, Cell, Document, Row, Section, Table, cells, count_cell, interval_cell

_MOST_BOX_CLASSES = 200


def overall(say: Words, results: Evaluation) -> Section:
    figures, run = results.figures, results.document
    others = [key for key in ("per_sample", "baseline") if key in figures]
    blocks: list[Tree] = [figures, *(figures[key] for key in others)]
    rows = [
        [
            Cell(say.figure(key)),
            _figure_cell(figure),
            interval_cell(run, key),
            *(_figure_cell(block.get(key)) for block in blocks[1:]),
        ]
        for key, figure in figures.items()
        if isinstance(figure, Figure)
    ]
    first = say.figure("per_unit" if results.config.unit else "candidate")
    head = cells(say("figure"), first, say.figure("interval"), *map(say.figure, others))
    notes = [say("note.units", unit=results.config.unit.column)] if results.config.unit else []
    notes += [] if results.tally.whole.axes.typed else [say("note.untyped")]
    return Section("figures", [Table(head, rows)], notes)


def _figure_cell(figure: Figure | None) -> Cell:
    if figure is None:
        return Cell("")
    counts = out_of(figure.k, figure.n) if figure.kind == "rate" else ""
    return Cell(
        figure_text("share" if figure.kind == "signed" else figure.kind, figure.value), counts
    )


def change(say: Words, results: Evaluation) -> Section | None:
    if "change" not in results.figures:
        return None
    moved, figures = results["change"], results.figures
    rates = [
        [
            Cell(say.figure(key)),
            _figure_cell(figures["baseline"][key]),
            _figure_cell(figures[key]),
            Cell(percent(moved[key], signed=True)),
            Cell(interval(moved["intervals"].get(key), signed=True)),
            Cell(p_value(moved["p_values"][key]) if key in KILLS else ""),
        ]
        for key in (*KILLS, "accuracy", "defect_f1", "macro_f1")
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
        [Cell(say.figure(key)), Cell(say(f"production.{key}")), _figure_cell(figure)]
        for key, figure in results.figures["production"].items()
    ]
    notes = [say("note.production", rate=short_percent(line.defect_rate))]
    if line.overkill_cost is not None and line.miss_cost is not None:
        notes.append(
            say("note.costs", overkill=short(line.overkill_cost), miss=short(line.miss_cost))
        )
    head = cells(say("figure"), say("term.meaning"), say("value"))
    return Section("production", [Table(head, rows, labels=2)], notes)


def boxes(say: Words, results: Evaluation) -> Section | None:
    found = results.document.get("boxes")
    if not found:
        return None
    counts = ("labelled", "predicted", "matched", "missed", "false_alarms")

    def row(name: Cell, block: Document) -> Row:
        rate = Cell(percent(block["miss_kill_rate"]), out_of(block["missed"], block["labelled"]))
        return [name, *(count_cell(block[key]) for key in counts), rate]

    classes = sorted(found["classes"].items(), key=lambda pair: -pair[1]["missed"])
    rows = [row(Cell(say("total")), found)]
    rows += [row(Cell(name), block) for name, block in classes[:_MOST_BOX_CLASSES]]
    head = cells(say("class"), *map(say.figure, (*counts, "miss_kill_rate")))
    note = say("note.boxes", iou=f"{results.config.iou:g}", lucky=found["lucky_catches"])
    return Section("boxes", [Table(head, rows, total=len(classes) + 1)], [note])
