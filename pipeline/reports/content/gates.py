"""The gates as rows: failures first, each in words, with what the sample proves."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from ...gates.judge import Gate
from ...gates.verdict import STATUSES, urgency
from ..numbers import figure_text, limit_text, out_of, short_percent
from ..words import Said, Text, Words
from .parts import Cell, Gauge, Row, Section, Table, cells, in_turn

_MOST_LISTED = {"fail": 300, "inconclusive": 60, "skipped": 60, "pass": 60}
_USUAL_CONFIDENCE = Fraction(95, 100)
_KILL_COUNTS = {"missed", "overkilled", "newly_missed", "newly_overkilled"}
_SIGNS = {"max": "≤", "min": "≥"}


def _urgency(gate: Gate) -> tuple[bool, int]:
    return urgency(gate.status, gate.rule.blocking)


def ranked(gates: Sequence[Gate]) -> list[Gate]:
    """By urgency. The rules take turns, each with its worst member first."""
    places: dict[int, int] = {}

    def worst(gate: Gate) -> tuple[object, ...]:
        value = gate.figure.value or 0
        place = places.setdefault(id(gate.rule), len(places))
        return place, -value if gate.rule.side == "max" else value

    turns = in_turn(sorted(gates, key=worst), lambda gate: (id(gate.rule), gate.status))
    return sorted(turns, key=_urgency)


def first_gates(say: Words, gates: Sequence[Gate], most: int) -> Table:
    """Of the ranked gates. Within a status, those of one rule stand together."""
    order = [id(gate.rule) for gate in gates[:most]]
    chosen = sorted(gates[:most], key=lambda gate: (_urgency(gate), order.index(id(gate.rule))))
    rows = [[*_row(say, gate), Cell("", gauge=_gauge(gate))] for gate in chosen]
    return Table([*_head(say), Cell(say("gates.picture"))], rows, labels=2)


def other_gates(say: Words, gates: Sequence[Gate]) -> Section | None:
    """A table for each status, so that a cap on one never hides another."""
    tables = []
    for status, most in _MOST_LISTED.items():
        if found := [gate for gate in gates if gate.status == status]:
            rows = [_row(say, gate) for gate in found[:most]]
            title = say("counted", what=say(f"status.{status}"), count=len(found))
            brief = 100 if status == "fail" else 30
            tables.append(Table(_head(say), rows, title, len(found), brief, labels=2))
    return Section("gates", tables) if tables else None


def status_counts(say: Words, gates: Sequence[Gate]) -> Said:
    counts: Counter[str] = Counter(gate.status for gate in gates)
    return say.join(say(f"gates.{s}", count=counts[s]) for s in STATUSES if counts[s])


def scope(say: Words, path: Sequence[str]) -> Iterator[Text]:
    """What a figure is of: a class, a slice's value, the baseline."""
    steps = iter(path[:-1])
    for step in steps:
        if step == "slices":
            yield say.join([next(steps), next(steps)], " = ")
        elif step == "classes":
            yield next(steps)
        elif step == "groups":
            yield say("scope.group", name=next(steps))
        else:
            yield say.figure(step)


def name(say: Words, gate: Gate) -> Said:
    return say.join([*scope(say, gate.path), say.figure(gate.path[-1])])


def value(gate: Gate) -> str:
    return figure_text(gate.figure.kind, gate.figure.value, [gate.limit])


def limit(gate: Gate) -> str:
    return limit_text(gate.figure.kind, gate.limit)


def proved(gate: Gate, bound: float) -> str:
    kind = "rate" if gate.figure.kind == "count" else gate.figure.kind
    return f"{_SIGNS[gate.rule.side]} {figure_text(kind, bound, [gate.limit])}"


def has_bound(gate: Gate) -> bool:
    return _bound(gate) is not None


def _bound(gate: Gate) -> float | None:
    """For a count of kills, the bound is on their rate: 0 of 63 proves only 4.6%."""
    if gate.figure.kind == "count" and gate.path[-1] in _KILL_COUNTS:
        gate = replace(gate, figure=replace(gate.figure, kind="rate"))
    return gate.bound if gate.rule.confidence else gate.bound_at(float(_USUAL_CONFIDENCE))


def _head(say: Words) -> Row:
    keys = ("status", "gate", "value", "limit", "bound", "needed")
    return cells(*(say(f"gates.{key}") for key in keys))


def _row(say: Words, gate: Gate) -> Row:
    rule, figure, bound = gate.rule, gate.figure, _bound(gate)
    evidence = out_of(figure.k, figure.n) if figure.kind == "rate" else ""
    if not evidence and figure.n is not None:
        evidence = f"n = {figure.n:,}"
    remarks = [
        say("gates.not_blocking") if not rule.blocking else "",
        f"n < {rule.skip_below:,}" if gate.status == "skipped" else "",
        say("gates.no_evidence") if gate.status == "inconclusive" and bound is None else "",
    ]
    confidence = short_percent(rule.confidence or _USUAL_CONFIDENCE)
    basis = say("gates.required" if rule.confidence else "gates.informative", level=confidence)
    return [
        Cell(say(f"status.{gate.status}"), say.join(remarks) if any(remarks) else "", gate.status),
        Cell(name(say, gate), ".".join(gate.path)),
        Cell(value(gate), evidence),
        Cell(f"{_SIGNS[rule.side]} {limit(gate)}"),
        Cell("–") if bound is None else Cell(proved(gate, bound), basis),
        Cell(f"+{gate.more_needed:,}" if gate.more_needed else "–"),
    ]


def _gauge(gate: Gate) -> Gauge | None:
    if gate.figure.value is None:
        return None
    bound = None if gate.figure.kind == "count" else _bound(gate)
    marks = [gate.figure.value, gate.figure.value if bound is None else bound, float(gate.limit)]
    is_max = gate.rule.side == "max"
    perfect = 0 if is_max or gate.figure.kind not in {"rate", "share"} else 1
    low, high = min(*marks, perfect), max(*marks, perfect)
    if low == high:
        low, high = (low - 1, high) if is_max else (low, high + 1)
    # Room is left past the limit, so that its far side always shows.
    left = 6 if is_max else 22
    at, end, line = (round(left + 72 * (m - low) / (high - low), 1) for m in marks)
    return Gauge(at, end, line, *((line, 100) if is_max else (0, line)))
