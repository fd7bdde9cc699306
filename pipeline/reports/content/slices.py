"""The figures of each value of a slice, worst first."""

from collections import defaultdict

from ...gates.verdict import STATUSES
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
    slice_value,
    worst_first,
)

_MOST_SLICES = 20
# The large slices share these rows, so that the report doesn't grow with their number.
_ROWS = 240
_SHARES = ("accuracy", "defect_f1", "macro_f1", "auroc")
_MET = STATUSES.index("skipped")


def slices(say: Words, run: Document) -> Section | None:
    found = run.get("slices")
    if not found:
        return None
    statuses: dict[str, dict[str, int]] = defaultdict(dict)
    for gate in run["gates"]:
        if gate["figure"][0] == "slices":
            _, name, value, *_ = gate["figure"]
            rank = STATUSES.index(gate["status"])
            statuses[name][value] = min(rank, statuses[name].get(value, rank))
    names = list(found)[:_MOST_SLICES]
    large = sum(len(found[name]) > _ROWS // _MOST_SLICES for name in names)
    most = _ROWS // max(large, 2)
    tables = [_table(say, run, name, statuses[name], most) for name in names]
    notes = [say("note.slices")]
    if len(found) > len(names):
        notes.append(say("left_out", count=len(found) - len(names), file="results.json"))
    return Section("slices", tables, notes)


def _table(say: Words, run: Document, name: str, statuses: dict[str, int], most: int) -> Table:
    """`statuses` has each value's worst gate, as a place in `STATUSES`."""
    members = run["slices"][name]
    blocks = members.values()
    reviews = ["review_rate"] if run["reviewed"] else []
    counts = [key for key in ("mistyped", "lucky_catches") if any(b.get(key) for b in blocks)]
    shares = [key for key in _SHARES if any(block[key] is not None for block in blocks)]

    def row(value: str) -> Row:
        block = members[value]
        review = Cell(percent(block["review_rate"]), out_of(block["reviewed"], block["samples"]))
        return [
            Cell(slice_value(say, value)),
            *([_status_cell(say, statuses.get(value))] if statuses else []),
            count_cell(block["samples"]),
            *(cell for rate in KILLS for cell in _kill_cells(run, block, rate)),
            *([review] if reviews else []),
            *(count_cell(block[key]) for key in counts),
            *(Cell(percent(block[key])) for key in shares),
        ]

    def badness(value: str) -> tuple[object, ...]:
        block = members[value]
        ordinary = [not _stands_out(run, block, rate) for rate in KILLS]
        return min(statuses.get(value, _MET), _MET), ordinary, worst_first(block)

    kills = [key for rate in KILLS for key in (rate, "interval")]
    labels = cells(name, *([say("gates.gate")] if statuses else []))
    head = labels + cells(*map(say.figure, ("samples", *kills, *reviews, *counts, *shares)))
    rows = list(map(row, sorted(members, key=badness)[:most]))
    return Table(head, rows, total=len(members), brief=12, labels=len(labels), sortable=True)


def _stands_out(run: Document, block: Document, rate: str) -> bool:
    """Whether a rate's interval lies above the whole run's rate."""
    ends = block["intervals"].get(rate)
    return bool(ends) and run[rate] is not None and ends[0] > run[rate]


def _kill_cells(run: Document, block: Document, rate: str) -> Row:
    mark = KILLS[rate][0] if _stands_out(run, block, rate) else ""
    return [kill_cell(block, rate)._replace(mark=mark), interval_cell(block, rate)]


def _status_cell(say: Words, rank: int | None) -> Cell:
    return Cell("") if rank is None else Cell(say(f"status.{STATUSES[rank]}"), mark=STATUSES[rank])
