"""Each gate's status."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from ..common.errors import Problems
from ..config import Config, Rule
from ..config.values import BadKey
from ..evidence.contrast import Doubt, doubt_about, is_in_doubt
from ..figures import statistics
from ..figures.figure import Figure
from . import lookup
from .verdict import Status

USUAL_CONFIDENCE = Fraction(95, 100)
# The chance, over all of a rule's small members, that one of them is failed wrongly.
_SMALL_MEMBERS_ERROR = 0.001
_KILL_COUNTS = {"missed", "overkilled", "newly_missed", "newly_overkilled"}


@dataclass(frozen=True)
class Gate:
    """One figure against one limit. `bound` is one-sided, at the rule's confidence.

    `doubt` says why a gate that meets its limit is inconclusive all the same.
    """

    path: tuple[str, ...]
    rule: Rule
    figure: Figure
    limit: Fraction
    status: Status
    bound: float | None = None
    more_needed: int | None = None
    doubt: Doubt | None = None

    @property
    def proof(self) -> float | None:
        """The one-sided bound to show: the rule's own, else one at the usual confidence.

        For a count of kills it bounds their rate, since 0 of 63 proves only 4.6%.
        """
        figure = self.figure
        if figure.kind == "count" and self.path[-1] in _KILL_COUNTS:
            figure = replace(figure, kind="rate")
        if self.doubt or not (figure.has_bound and figure.n and lookup.is_independent(self.path)):
            return None
        return figure.bound(self.rule.side, float(self.rule.confidence or USUAL_CONFIDENCE))

    @property
    def waived_limit(self) -> Fraction | None:
        conceded = _conceded(self.rule)
        return lookup.exact_limit(conceded, self.figure) if conceded else None

    def document(self) -> dict[str, Any]:
        rule, number = self.rule, int if self.figure.kind == "count" else float
        waiver = None
        if rule.waiver and self.waived_limit is not None:
            granted = rule.waiver.model_dump(mode="json", include={"by", "reason", "until"})
            waiver = {rule.side: number(self.waived_limit), **granted}
        return {
            "figure": list(self.path),
            rule.side: number(self.limit),
            "confidence": float(rule.confidence) if rule.confidence else None,
            "blocking": rule.blocking,
            "kind": self.figure.kind,
            "value": self.figure.value,
            "k": self.figure.k,
            "n": self.figure.n,
            "bound": self.bound,
            "status": self.status,
            "more_needed": self.more_needed,
            "rule": list(rule.path),
            "unit": rule.limit.unit,
            "skip_below": rule.skip_below,
            "proof": self.proof,
            "doubt": self.doubt,
            "waiver": waiver,
        }


def check_gates(config: Config, figures: Mapping[str, Any]) -> list[Gate]:
    gates: list[Gate] = []
    problems, doubt = Problems(), doubt_about(figures)
    for rule in config.gates:
        try:
            own_doubt = doubt if doubt and is_in_doubt(rule.path, doubt) else None
            gates += _apply(rule, lookup.find(figures, rule), own_doubt)
        except BadKey as error:
            problems.append(config.document.problem(("gates", *error.path), str(error)))
    problems.stop_if_any()
    return gates


def _conceded(rule: Rule) -> Rule | None:
    """The rule with its waiver's limit."""
    limit = rule.waiver.limit(rule.side) if rule.waiver else None
    return replace(rule, limit=limit, waiver=None) if limit else None


def _apply(
    rule: Rule, found: list[tuple[tuple[str, ...], Figure]], doubt: Doubt | None
) -> Iterator[Gate]:
    first, conceded = found[0][1], _conceded(rule)
    lookup.check_sense(rule, first)
    if conceded:
        lookup.check_waiver(rule, conceded, first)
    small = sum(_is_small(rule, figure) for _, figure in found)
    gates = [_judge(rule, path, figure, small, doubt) for path, figure in found]
    for gate in gates:
        met = conceded and _judge(conceded, gate.path, gate.figure, small, doubt).status == "pass"
        waived = met and gate.status != "pass"
        yield replace(gate, status="waived") if waived else gate
    if all(gate.status == "skipped" for gate in gates):
        yield Gate(rule.path, rule, Figure(first.kind, None), gates[0].limit, "inconclusive")


def _is_small(rule: Rule, figure: Figure) -> bool:
    return figure.n is not None and figure.n < rule.skip_below


def _judge(
    rule: Rule, path: tuple[str, ...], figure: Figure, small: int, doubt: Doubt | None
) -> Gate:
    """`small` is the number of the rule's members that are below `skip_below`."""
    limit, side = lookup.exact_limit(rule, figure), rule.side

    def meets(value: Fraction | float) -> bool:
        return value <= limit if side == "max" else value >= limit

    confidence = float(rule.confidence or 0)
    bound = figure.bound(side, confidence) if confidence and figure.n else None
    gate = Gate(path, rule, figure, limit, "pass", bound)
    broken = figure.exact is not None and not meets(figure.exact)
    if _is_small(rule, figure):
        # Too little evidence is excused, but proof is not.
        proved = broken and figure.kind == "count" and side == "max"
        if broken and figure.has_bound:
            level = 1 - _SMALL_MEMBERS_ERROR / small
            proved = not meets(figure.bound("min" if side == "max" else "max", level))
        return replace(gate, status="fail" if proved else "skipped")
    if broken:
        return replace(gate, status="fail")
    if doubt and figure.exact is not None:
        return replace(gate, status="inconclusive", bound=None, doubt=doubt)
    if figure.exact is not None and figure.n != 0 and (bound is None or meets(bound)):
        return gate
    # More samples on which both models agree can't prove a gain.
    provable = confidence and figure.n is not None and (not figure.changed or (meets(0) and limit))
    more = (
        statistics.least(lambda n: meets(figure.bound(side, confidence, n))) if provable else None
    )
    return replace(gate, status="inconclusive", more_needed=more)
