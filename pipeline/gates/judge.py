"""Each gate's status."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, NamedTuple

from ..common.errors import Problems
from ..common.names import BLANK
from ..config import Config, Rule
from ..config.values import BadKey
from ..evidence.can_fail.contrast import (
    Doubt,
    doubt_about,
    doubt_about_member,
    is_in_doubt,
    require_a_working_baseline,
)
from ..evidence.confidence.bounds import check_figure, is_independent
from ..evidence.nothing_left_out.slices import refuse_mistakes_under_a_like_value
from ..metrics import statistics
from ..metrics.estimate import EstimatedRate
from ..metrics.measurement import Measurement, Tree
from ..metrics.records import record_of
from . import lookup
from .verdict import UNMET, Status

USUAL_CONFIDENCE = Fraction(95, 100)
# The chance, over all of a rule's small members, that one of them is failed wrongly.
_SMALL_MEMBERS_ERROR = 0.001


@dataclass(frozen=True)
class Gate:
    """One figure against one limit. `bound` is one-sided, at the rule's confidence.

    For an estimate, `to_audit` takes the place of `more_needed`: the passed samples to inspect in all.
    `doubt` says why a gate that meets its limit is inconclusive all the same.
    """

    path: tuple[str, ...]
    rule: Rule
    figure: Measurement
    limit: Fraction
    status: Status
    bound: float | None = None
    more_needed: int | None = None
    to_audit: int | None = None
    doubt: Doubt | None = None
    independent: bool = True

    @property
    def proof(self) -> float | None:
        """The one-sided bound to show: the rule's own, else one at the usual confidence.

        For a count of kills it bounds their rate, since 0 of 63 proves only 4.6%.
        """
        figure = self.figure
        if record_of(self.path).counts_kills:
            figure = replace(figure, kind="rate")
        if (
            self.doubt
            or not (self.independent and figure.has_bound and figure.n)
            or figure.exact is None
        ):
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
            "to_audit": self.to_audit,
            "rule": list(rule.path),
            "unit": rule.limit.unit,
            "skip_below": rule.skip_below,
            "proof": self.proof,
            "doubt": self.doubt,
            "waiver": waiver,
        }


def check_gates(config: Config, figures: Tree) -> list[Gate]:
    gates: list[Gate] = []
    problems, doubt = Problems(), doubt_about(figures) if config.gates else None
    for rule in config.gates:
        try:
            found = lookup.find(figures, rule)
            path, first = found[0]
            check_figure(figures, rule, first)
            refuse_mistakes_under_a_like_value(figures, config, rule, path)
            require_a_working_baseline(figures, rule)
            lookup.check_sense(rule, first)
            own = doubt if doubt and is_in_doubt(rule.path, doubt) else None
            members = [
                _Member(
                    path,
                    figure,
                    own or doubt_about_member(figures, path, is_small=_is_small(rule, figure)),
                )
                for path, figure in found
                if figure.n != 0 or not _is_unsized(config, rule, path)
            ]
            independent = is_independent(figures, rule.path)
            gates += (replace(gate, independent=independent) for gate in _apply(rule, members))
        except BadKey as error:
            problems.append(config.document.problem(("gates", *error.path), str(error)))
    problems.stop_if_any()
    return gates


def would_still_pass(gates: Sequence[Gate], weighted: Tree) -> bool:
    """Whether each blocking gate that is met would also be met by the weighted metrics.

    A metric that weights don't apply to, such as AUROC, is not asked again.
    """
    for gate in gates:
        figure = lookup.at(weighted, gate.path)
        if not figure or (figure.exact is None and figure.n is None):
            continue
        if gate.rule.blocking and gate.status in {"pass", "waived"}:
            rule = (_conceded(gate.rule) if gate.status == "waived" else None) or gate.rule
            rule = replace(rule, confidence=rule.confidence if figure.has_bound else None)
            if _judge(rule, _Member(gate.path, figure), 1).status in UNMET:
                return False
    return True


def _is_unsized(config: Config, rule: Rule, path: tuple[str, ...]) -> bool:
    """Whether "*" found the blank of a slice with bins, where no defect may be."""
    is_blank = path[0] == "slices" and (rule.path[2], path[2]) == ("*", BLANK)
    return is_blank and bool(config.slices[path[1]].bins)


class _Member(NamedTuple):
    path: tuple[str, ...]
    figure: Measurement
    doubt: Doubt | None = None


def _conceded(rule: Rule) -> Rule | None:
    """The rule with its waiver's limit."""
    limit = rule.waiver.limit(rule.side) if rule.waiver else None
    return replace(rule, limit=limit, waiver=None) if limit else None


def _apply(rule: Rule, members: list[_Member]) -> list[Gate]:
    first, conceded = members[0].figure, _conceded(rule)
    if conceded:
        lookup.check_waiver(rule, conceded, first)
    small = sum(_is_small(rule, member.figure) for member in members)
    gates = [_judge(rule, member, small) for member in members]
    if (
        conceded
        and gates[0].status in UNMET
        and _judge(replace(conceded, skip_below=0), members[0], small).status == "pass"
    ):
        return [replace(gates[0], status="waived")]
    skipped = [gate.figure for gate in gates if gate.status == "skipped"]
    # Proof may be spread thin: 200 lots, each with one defect that was missed.
    k, n = sum(figure.k or 0 for figure in skipped), sum(figure.n or 0 for figure in skipped)
    if type(first) is Measurement and first.kind == "rate" and n >= max(rule.skip_below, 1):
        pooled = _Member(rule.path, Measurement("rate", Fraction(k, n), k, n))
        if (gate := _judge(replace(rule, skip_below=n + 1), pooled, 1)).status == "fail":
            return [*gates, replace(gate, rule=rule)]
    if len(skipped) == len(gates):
        gates.append(
            Gate(rule.path, rule, Measurement(first.kind, None), gates[0].limit, "inconclusive")
        )
    return gates


def _is_small(rule: Rule, figure: Measurement) -> bool:
    return figure.n is not None and figure.n < rule.skip_below


def _judge(rule: Rule, member: _Member, small: int) -> Gate:
    """`small` is the number of the rule's members that are below `skip_below`."""
    path, figure, doubt = member
    limit, side = lookup.exact_limit(rule, figure), rule.side

    def meets(value: Fraction | float) -> bool:
        return value <= limit if side == "max" else value >= limit

    confidence = float(rule.confidence or 0)
    bound = (
        figure.bound(side, confidence)
        if confidence and figure.n and figure.exact is not None
        else None
    )
    gate = Gate(path, rule, figure, limit, "pass", bound)
    broken = figure.exact is not None and not meets(figure.exact)
    if _is_small(rule, figure):
        # Too little evidence is excused, but proof is not.
        proved = broken and figure.kind == "count" and side == "max"
        if broken and figure.has_bound:
            level = 1 - _SMALL_MEMBERS_ERROR / small
            proved = not meets(figure.bound("min" if side == "max" else "max", level))
        if doubt and not proved:
            return replace(gate, status="inconclusive", bound=None, doubt=doubt)
        return replace(gate, status="fail" if proved else "skipped")
    if broken and confidence and isinstance(figure, EstimatedRate):
        # One defect in a small audit stands for many, and may be bad luck.
        is_sure = not meets(figure.bound("min" if side == "max" else "max", confidence))
        return replace(gate, status="fail" if is_sure else "inconclusive")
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
    if isinstance(figure, EstimatedRate):
        return replace(gate, status="inconclusive", to_audit=more)
    return replace(gate, status="inconclusive", more_needed=more)
