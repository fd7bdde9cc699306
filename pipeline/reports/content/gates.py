"""The gates as tables: each rule once on page one, and its other gates further on."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ...results.gate import Gate
from ...results.run_results import RunResults
from ...results.verdict import STATUSES
from ...wording.parts import Cell, Gauge, Row, Section, Table, cells, config_text, in_turn
from ...wording.words import Said, Words
from .gate import evidence, name, remarks, shown_bound, shown_confidence, shown_value, signed_limit

_MOST_RULES = 60
_MOST_NAMED = 3
_NAMES_ROOM = 60
_MOST_LISTED = {"fail": 200, "inconclusive": 40, "waived": 40, "skipped": 40, "pass": 40}
# A skipped gate decided nothing, so it never stands for its rule.
_WORST_FIRST = ("fail", "inconclusive", "waived", "pass", "skipped")


class RuleResult(NamedTuple):
    """One limit of the config with its gates, the worst first.

    `overrides` are the keys of it that `--set` changed, with the config's own values.
    """

    gates: list[Gate]
    overrides: dict[str, Any]

    @property
    def needs_attention(self) -> bool:
        """Whether the person who signs must see this rule, even if page one has no room for all."""
        is_doubtful = any(gate.is_skipped_over_limit for gate in self.gates)
        return self.gates[0].status != "pass" or bool(self.overrides) or is_doubtful


def rule_results(run: RunResults) -> list[RuleResult]:
    """The blocking rules come first. Among those, the rules that are not met come first."""
    by_rule = defaultdict(list)
    for gate in run.gates:
        by_rule[gate.rule, gate.side].append(gate)
    before = run.audit.before_overrides
    found = [
        RuleResult(sorted(gates, key=_badness), dict(_overrides(path, before)))
        for (path, _), gates in by_rule.items()
    ]
    return sorted(found, key=lambda r: (not r.gates[0].blocking, _badness(r.gates[0])[0]))


def _badness(gate: Gate) -> tuple[int, float]:
    is_judged_by_bound = gate.confidence and gate.status != "fail"
    judged = (gate.shown_bound if is_judged_by_bound else gate.measured.value) or 0
    return _WORST_FIRST.index(gate.status), -judged if gate.side == "max" else judged


def _overrides(path: Sequence[str], before: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """A `--set` may name one key of a rule, the rule, or anything that holds it."""
    own = ".".join(["gates", *path])
    for key, was in before.items():
        if key.startswith(f"{own}."):
            yield key.removeprefix(f"{own}."), was
        for depth in range(len(path) + 1):
            if key == ".".join(["gates", *path[:depth]]):
                for step in path[depth:]:
                    was = was.get(step) if isinstance(was, dict) else None
                yield path[-1], was


def rule_table(say: Words, run: RunResults, found: Sequence[RuleResult]) -> Table:
    """A row for each rule, which shows the rule's worst gate."""

    def row(rule: RuleResult) -> Row:
        worst = rule.gates[0]
        status, named, *numbers = _row(say, run, worst)
        said = [*named.remarks, *_rule_remarks(say, rule)]
        named = named._replace(note=".".join(worst.rule), remarks=said)
        return [status, named, *numbers, Cell("", gauge=_gauge(worst))]

    rows = list(map(row, found[:_MOST_RULES]))
    return Table([*_head(say), Cell(say("gates.picture"))], rows, brief=_MOST_RULES, labels=2)


def left_out(say: Words, found: Sequence[RuleResult]) -> Iterator[Said]:
    """A note on the rules that `rule_table` has no room for."""
    if rest := [gate for rule in found[_MOST_RULES:] for gate in rule.gates]:
        yield say("gates.more", statuses=status_counts(say, rest))


def _rule_remarks(say: Words, rule: RuleResult) -> Iterator[Said]:
    if len(rule.gates) > 1:
        has_skipped = any(gate.status == "skipped" for gate in rule.gates)
        key = (
            "gates.worst_judged"
            if has_skipped and rule.gates[0].status != "skipped"
            else "gates.worst_of"
        )
        yield say(key, count=len(rule.gates), statuses=status_counts(say, rule.gates))
    others = rule.gates[1:]
    if unmet := [gate for gate in others if gate.blocks]:
        yield say("gates.also", members=_some_names(say, unmet))
    if over := [gate for gate in others if gate.is_skipped_over_limit]:
        yield say("gates.skipped_over", names=_some_names(say, over))
    for key, was in rule.overrides.items():
        yield say("gates.overridden", key=key, was=config_text(say, was))


def _some_names(say: Words, gates: Sequence[Gate]) -> Said:
    """What each gate has in place of its rule's "*"."""
    names = [
        " · ".join(step for step, own in zip(gate.path, gate.rule, strict=True) if own == "*")
        for gate in gates
    ]
    # Long names would fill page one, and "More gates" has them all.
    return say.some(names, _MOST_NAMED if len("".join(names[:_MOST_NAMED])) <= _NAMES_ROOM else 1)


def other_gates(say: Words, run: RunResults, found: Sequence[RuleResult]) -> Section | None:
    """The gates that page one lacks. Each status has a table, so that no status is cut off whole."""
    rest = [gate for rule in found[:_MOST_RULES] for gate in rule.gates[1:]]
    rest += [gate for rule in found[_MOST_RULES:] for gate in rule.gates]
    rest = sorted(in_turn(rest, lambda g: (g.rule, g.side, g.status)), key=lambda g: not g.blocking)
    tables = []
    for status, most in _MOST_LISTED.items():
        if gates := [gate for gate in rest if gate.status == status]:
            rows = [_row(say, run, gate) for gate in gates[:most]]
            title = say("counted", what=say(f"status.{status}"), count=len(gates))
            brief = 100 if status == "fail" else 30
            tables.append(Table(_head(say), rows, title, len(gates), brief, labels=2))
    return Section("gates", tables) if tables else None


def status_counts(say: Words, gates: Iterable[Gate]) -> Said:
    counts: Counter[str] = Counter(gate.status for gate in gates)
    return say.join(say(f"gates.{s}", count=counts[s]) for s in STATUSES if counts[s])


def _head(say: Words) -> Row:
    return cells(
        *map(say, ("gates.status", "gates.gate", "gates.value", "gates.limit", "metric.bound"))
    )


def _row(say: Words, run: RunResults, gate: Gate) -> Row:
    return [
        Cell(say(f"status.{gate.status}"), mark=gate.status),
        Cell(name(say, run, gate), remarks=list(remarks(say, gate))),
        Cell(shown_value(gate), evidence(say, gate)),
        Cell(signed_limit(gate)),
        Cell("–")
        if gate.shown_bound is None
        else Cell(shown_bound(say, gate), shown_confidence(say, gate)),
    ]


def _gauge(gate: Gate) -> Gauge | None:
    value, kind = gate.measured.value, gate.measured.kind
    if value is None:
        return None
    bound = value if kind == "count" or gate.shown_bound is None else gate.shown_bound
    marks, is_max = [value, bound, float(gate.limit)], gate.side == "max"
    perfect = 0 if is_max or kind not in {"rate", "share"} else 1
    low, high = min(*marks, perfect), max(*marks, perfect)
    if low == high:
        low, high = (low - 1, high) if is_max else (low, high + 1)
    # Room is left past the limit, so that its far side always shows.
    left = 6 if is_max else 22
    at, end, line = (round(left + 72 * (m - low) / (high - low), 1) for m in marks)
    return Gauge(at, end, line, *((line, 100) if is_max else (0, line)))
