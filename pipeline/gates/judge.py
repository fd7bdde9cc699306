"""Each gate's status."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from ..common.errors import Problems
from ..config import Config, Rule
from ..config.values import BadKey
from ..figures import statistics
from ..figures.figure import Figure
from . import lookup
from .verdict import Status


@dataclass(frozen=True)
class Gate:
    """One figure against one limit. `bound` is one-sided, at the rule's confidence."""

    path: tuple[str, ...]
    rule: Rule
    figure: Figure
    limit: Fraction
    status: Status
    bound: float | None = None
    more_needed: int | None = None

    def bound_at(self, confidence: float) -> float | None:
        """What the sample proves, whether or not the rule asks for proof."""
        if not (self.figure.has_bound and self.figure.n and lookup.is_independent(self.path)):
            return None
        return _bound(self.figure, self.rule, confidence)

    def document(self) -> dict[str, Any]:
        confidence = self.rule.confidence
        return {
            "figure": list(self.path),
            self.rule.side: int(self.limit) if self.figure.kind == "count" else float(self.limit),
            "confidence": float(confidence) if confidence else None,
            "blocking": self.rule.blocking,
            "kind": self.figure.kind,
            "value": self.figure.value,
            "k": self.figure.k,
            "n": self.figure.n,
            "bound": self.bound,
            "status": self.status,
            "more_needed": self.more_needed,
        }


def check_gates(config: Config, figures: Mapping[str, Any]) -> list[Gate]:
    gates: list[Gate] = []
    problems = Problems()
    for rule in config.gates:
        try:
            gates += _apply(rule, lookup.find(figures, rule))
        except BadKey as error:
            problems.append(config.document.problem(("gates", *error.path), str(error)))
    problems.stop_if_any()
    return gates


def _apply(rule: Rule, found: list[tuple[tuple[str, ...], Figure]]) -> Iterator[Gate]:
    lookup.check_sense(rule, found[0][1])
    gates = [_judge(rule, path, figure) for path, figure in found]
    yield from gates
    if all(gate.status == "skipped" for gate in gates):
        nothing = Figure(gates[0].figure.kind, None)
        yield Gate(rule.path, rule, nothing, gates[0].limit, "inconclusive")


def _judge(rule: Rule, path: tuple[str, ...], figure: Figure) -> Gate:
    limit = lookup.exact_limit(rule, figure)

    def meets(value: Fraction | float) -> bool:
        return value <= limit if rule.side == "max" else value >= limit

    confidence = float(rule.confidence or 0)
    bound = _bound(figure, rule, confidence) if confidence and figure.n else None
    gate = Gate(path, rule, figure, limit, "pass", bound)
    if figure.n is not None and figure.n < rule.skip_below:
        return replace(gate, status="skipped")
    if figure.exact is not None and not meets(figure.exact):
        return replace(gate, status="fail")
    if figure.exact is not None and figure.n != 0 and (bound is None or meets(bound)):
        return gate
    # More samples on which both models agree can't prove a gain.
    provable = (
        confidence and figure.n is not None and (figure.kind == "rate" or (meets(0) and limit != 0))
    )
    more = (
        statistics.least(lambda n: meets(_bound(figure, rule, confidence, n))) if provable else None
    )
    return replace(gate, status="inconclusive", more_needed=more)


def _bound(figure: Figure, rule: Rule, confidence: float, more: int = 0) -> float:
    """On the limit's side, if `more` further samples were all right."""
    n, k = figure.n or 0, figure.k or 0
    if figure.changed:
        worse, better = figure.changed
        if rule.side == "max":
            return statistics.paired_upper_bound(worse, better, n + more, confidence)
        return -statistics.paired_upper_bound(better, worse, n + more, confidence)
    if rule.side == "max":
        return statistics.upper_bound(k, n + more, confidence)
    return 1 - statistics.upper_bound(n - k, n + more, confidence)
