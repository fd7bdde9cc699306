"""The metrics of each value of a slice, worst first."""

from collections import defaultdict
from collections.abc import Mapping
from heapq import nsmallest

from ...metrics.record import Shown, shown_in
from ...metrics.records import BLOCK, scores_to_show
from ...results.blocks import KILLS, Block
from ...results.evaluation import Evaluation
from ...results.run_results import RunResults
from ...results.standing_out import stands_out, usual_rates, worst_first
from ...results.verdict import STATUSES
from ...wording.numbers import percent
from ...wording.parts import (
    Cell,
    Row,
    Section,
    Table,
    cells,
    count_cell,
    interval_cell,
    rate_cell,
    slice_value,
)
from ...wording.words import Words

_MOST_SLICES = 20
# All the slices share these rows, so that the report doesn't grow with their number.
_ROWS = 300
_MET = STATUSES.index("skipped")


def slices(say: Words, evaluation: Evaluation) -> Section | None:
    run = evaluation.run
    if not run.slices:
        return None
    statuses: dict[str, dict[str, int]] = defaultdict(dict)
    for gate in run.gates:
        if gate.path[0] == "slices":
            _, name, value, *_ = gate.path
            rank = STATUSES.index(gate.status)
            statuses[name][value] = min(rank, statuses[name].get(value, rank))
    names, room = list(run.slices)[:_MOST_SLICES], _ROWS
    tables: dict[str, Table] = {}
    # The small slices first, so that the large ones share the rows that those leave.
    for name in sorted(names, key=lambda name: len(run.slices[name])):
        most, has_bins = (
            room // (len(names) - len(tables)),
            bool(evaluation.config.slices[name].bins),
        )
        tables[name] = _table(say, run, name, statuses[name], most, keep_order=has_bins)
        room -= len(tables[name].rows)
    notes = [say("note.slices"), *run.kind.notes(say, evaluation, "slices")]
    if any(table.left_out(_ROWS) for table in tables.values()):
        notes.append(say("note.slices_cut"))
    if len(run.slices) > len(names):
        notes.append(say("left_out", count=len(run.slices) - len(names), file="results.json"))
    return Section("slices", [tables[name] for name in names], notes)


def _table(
    say: Words, run: RunResults, name: str, statuses: dict[str, int], most: int, *, keep_order: bool
) -> Table:
    """`statuses` has each value's worst gate, as a place in `STATUSES`."""
    blocks, usual = run.slices[name], usual_rates(run, name)
    reviews = ["review_rate"] if run.whole.has_reviews else []
    shown = shown_in(BLOCK, Shown.SLICE_TABLE)
    counts = [key for key, record in shown.items() if record.kind == "count"]
    counts = [key for key in counts if any(block.count(key) for block in blocks.values())]
    shares = scores_to_show(Shown.SLICE_TABLE, has_reviews=bool(reviews))
    shares = [key for key in shares if any(b.value(key) is not None for b in blocks.values())]

    def row(value: str) -> Row:
        block = blocks[value]
        return [
            Cell(str(slice_value(say, value))),
            *([_status_cell(say, statuses.get(value))] if statuses else []),
            count_cell(block.samples),
            *(cell for rate in KILLS for cell in _kill_cells(block, rate, usual[rate])),
            *(rate_cell(block[key]) for key in reviews),
            *(count_cell(block.count(key)) for key in counts),
            *(Cell(percent(block.value(key))) for key in shares),
        ]

    def badness(value: str) -> tuple[object, ...]:
        ordinary = [not stands_out(blocks[value], rate, usual[rate]) for rate in KILLS]
        return min(statuses.get(value, _MET), _MET), ordinary, worst_first(blocks[value])

    values = sorted(blocks, key=badness)
    if len(values) > most:
        highest = dict.fromkeys(("samples", *KILLS, *reviews, *counts), -1)
        values = _worst_of_each(blocks, values, highest | dict.fromkeys(shares, 1), most)
    elif keep_order:
        values = list(blocks)
    kills = [key for rate in KILLS for key in (rate, "interval")]
    labels = cells(say.slice_name(name), *([say("gates.gate")] if statuses else []))
    headings = map(say.metric, (*kills, *reviews, *counts, *shares))
    head = labels + cells(say(run.kind.count_heading), *headings)
    rows = list(map(row, values))
    return Table(head, rows, "", len(blocks), 12, len(labels), sortable=True, slice=name)


def _worst_of_each(
    blocks: Mapping[str, Block], values: list[str], signs: dict[str, int], most: int
) -> list[str]:
    """Keeps the worst values by each metric, so that sorting by any column finds the true worst.

    `signs` has -1 for a metric that is worse when higher. The first of the `values` fill the rest.
    """
    kept: set[str] = set()
    for key, sign in signs.items():
        ranks = [(sign * own, v) for v in values if (own := blocks[v].value(key)) is not None]
        kept.update(value for _, value in nsmallest(max(1, most // 2 // len(signs)), ranks))
    kept.update([value for value in values if value not in kept][: most - len(kept)])
    return [value for value in values if value in kept]


def _kill_cells(block: Block, rate: str, usual: float | None) -> Row:
    mark = KILLS[rate].mistakes if stands_out(block, rate, usual) else ""
    return [rate_cell(block[rate])._replace(mark=mark), interval_cell(block.interval(rate))]


def _status_cell(say: Words, rank: int | None) -> Cell:
    return Cell("") if rank is None else Cell(say(f"status.{STATUSES[rank]}"), mark=STATUSES[rank])
