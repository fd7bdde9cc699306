"""The figures of each value of a slice, worst first."""

from collections import defaultdict
from collections.abc import Collection
from heapq import nsmallest

from ...gates.verdict import STATUSES
from ...metrics.record import Shown, shown_in
from ...metrics.records import BLOCK, scores_to_show
from ..numbers import out_of, percent
from ..words import Words
from .parts import (
    KILLS,
    Cell,
    Document,
    Row,
    Section,
    Table,
    cells,
    count_cell,
    interval_cell,
    kill_cell,
    size_name,
    slice_value,
    usual_rate,
    worst_first,
)

_MOST_SLICES = 20
# All the slices share these rows, so that the report doesn't grow with their number.
_ROWS = 300
_MET = STATUSES.index("skipped")


def slices(say: Words, run: Document, binned: Collection[str]) -> Section | None:
    """The values of the `binned` slices keep their order."""
    found = run.get("slices")
    if not found:
        return None
    statuses: dict[str, dict[str, int]] = defaultdict(dict)
    for gate in run["gates"]:
        if gate["figure"][0] == "slices":
            _, name, value, *_ = gate["figure"]
            rank = STATUSES.index(gate["status"])
            statuses[name][value] = min(rank, statuses[name].get(value, rank))
    names, room = list(found)[:_MOST_SLICES], _ROWS
    tables: dict[str, Table] = {}
    # The small slices first, so that the large ones share the rows that those leave.
    for name in sorted(names, key=lambda name: len(found[name])):
        most = room // (len(names) - len(tables))
        tables[name] = _table(say, run, name, statuses[name], most, keep_order=name in binned)
        room -= len(tables[name].rows)
    notes = [say("note.slices")] + [say("note.slices_of_units")] * ("per_sample" in run)
    if any(table.left_out(_ROWS) for table in tables.values()):
        notes.append(say("note.slices_cut"))
    if len(found) > len(names):
        notes.append(say("left_out", count=len(found) - len(names), file="results.json"))
    return Section("slices", [tables[name] for name in names], notes)


def _table(
    say: Words, run: Document, name: str, statuses: dict[str, int], most: int, *, keep_order: bool
) -> Table:
    """`statuses` has each value's worst gate, as a place in `STATUSES`."""
    members = run["slices"][name]
    blocks = members.values()
    usual = {rate: usual_rate(run, members, rate) for rate in KILLS}
    reviews = ["review_rate"] if run["reviewed"] else []
    shown = shown_in(BLOCK, Shown.SLICE_TABLE)
    counts = [
        key for key in shown if shown[key].kind == "count" and any(b.get(key) for b in blocks)
    ]
    scores = scores_to_show(Shown.SLICE_TABLE, has_reviews=bool(reviews))
    shares = [key for key in scores if any(block[key] is not None for block in blocks)]

    def row(value: str) -> Row:
        block = members[value]
        # A running line's review rate is of all its parts, and its counts are of the re-inspected.
        counted = "" if "estimate" in run else out_of(block["reviewed"], block["samples"])
        review = Cell(percent(block["review_rate"]), counted)
        return [
            Cell(str(slice_value(say, value))),
            *([_status_cell(say, statuses.get(value))] if statuses else []),
            count_cell(block["samples"]),
            *(cell for rate in KILLS for cell in _kill_cells(block, rate, usual[rate])),
            *([review] if reviews else []),
            *(count_cell(block[key]) for key in counts),
            *(Cell(percent(block[key])) for key in shares),
        ]

    def badness(value: str) -> tuple[object, ...]:
        block = members[value]
        ordinary = [not _stands_out(block, rate, usual[rate]) for rate in KILLS]
        return min(statuses.get(value, _MET), _MET), ordinary, worst_first(block)

    values = sorted(members, key=badness)
    if len(values) > most:
        highest = dict.fromkeys(("samples", *KILLS, *reviews, *counts), -1)
        values = _worst_of_each(members, values, highest | dict.fromkeys(shares, 1), most)
    elif keep_order:
        values = list(members)
    kills = [key for rate in KILLS for key in (rate, "interval")]
    labels = cells(name, *([say("gates.gate")] if statuses else []))
    head = labels + cells(
        size_name(say, run), *map(say.figure, (*kills, *reviews, *counts, *shares))
    )
    rows = list(map(row, values))
    return Table(head, rows, "", len(members), 12, len(labels), sortable=True, slice=name)


def _worst_of_each(
    members: Document, values: list[str], signs: dict[str, int], most: int
) -> list[str]:
    """The first of the values, and the worst by each figure, so that any sort finds the true worst."""
    kept: set[str] = set()
    for key, sign in signs.items():
        ranks = [(sign * members[v][key], v) for v in values if members[v][key] is not None]
        kept.update(value for _, value in nsmallest(max(1, most // 2 // len(signs)), ranks))
    kept.update([value for value in values if value not in kept][: most - len(kept)])
    return [value for value in values if value in kept]


def _stands_out(block: Document, rate: str, usual: float) -> bool:
    """Whether a rate's interval lies above the usual rate."""
    ends = block["intervals"].get(rate)
    return bool(ends) and ends[0] > usual


def _kill_cells(block: Document, rate: str, usual: float) -> Row:
    mark = KILLS[rate][0] if _stands_out(block, rate, usual) else ""
    return [kill_cell(block, rate)._replace(mark=mark), interval_cell(block, rate)]


def _status_cell(say: Words, rank: int | None) -> Cell:
    return Cell("") if rank is None else Cell(say(f"status.{STATUSES[rank]}"), mark=STATUSES[rank])
