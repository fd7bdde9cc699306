"""Turns each rule of the config into its gates."""

from collections.abc import Sequence
from dataclasses import replace

from ..common.errors import Problems
from ..common.names import BLANK
from ..config import Config, Rule
from ..config.values import BadKey
from ..evidence.can_fail.contrast import doubt_about_a_part, doubt_about_the_run
from ..evidence.nothing_left_out.slices import refuse_mistakes_under_a_like_value
from ..metrics.measurement import Measurement, Tree
from ..metrics.record import record_of
from ..results.gate import Gate, GrantedWaiver
from ..results.run_results import RunResults
from ..results.verdict import UNMET
from . import limits, lookup
from .status import is_small, with_shown_bound, with_status


def check_gates(config: Config, run: RunResults) -> list[Gate]:
    """`run` has no gates yet."""
    gates: list[Gate] = []
    problems = Problems()
    for rule in config.gates:
        try:
            judged = _judged(_open_gates(config, run, rule))
        except BadKey as error:
            problems.append(config.document.problem(("gates", *error.path), str(error)))
        else:
            gates += map(with_shown_bound, judged) if run.kind.is_independent(rule.path) else judged
    problems.stop_if_any()
    return gates


def would_still_pass(gates: Sequence[Gate], weighted: Tree) -> bool:
    """Whether each blocking gate that is met would also be met by the weighted metrics.

    A metric that takes no weights, such as AUROC, is not checked.
    """
    for gate in gates:
        measured = lookup.at(weighted, gate.path)
        if not measured or (measured.exact is None and measured.n is None):
            continue
        if gate.blocking and gate.status in {"pass", "waived"}:
            limit = gate.waiver.limit if gate.waiver and gate.status == "waived" else gate.limit
            confidence = gate.confidence if measured.has_bound else None
            again = replace(gate, measured=measured, limit=limit, confidence=confidence)
            if with_status(again).status in UNMET:
                return False
    return True


def _open_gates(config: Config, run: RunResults, rule: Rule) -> list[Gate]:
    """The rule's gates, still to be judged. Raises `BadKey` if the rule makes no sense in this run."""
    found = lookup.find(run, rule.path)
    path, first = found[0]
    record = record_of(run.design.records, path)
    if rule.confidence and not run.kind.is_independent(rule.path):
        raise BadKey(run.kind.why_no_confidence(rule.path), *rule.path, "confidence")
    for analysis in run.design.analyses:
        analysis.check_gate(run, rule, first)
    refuse_mistakes_under_a_like_value(run, config, rule, path, record)
    limits.check_sense(rule, first)
    blank = Gate(
        path=rule.path,
        rule=rule.path,
        record=record,
        measured=first,
        side=rule.side,
        limit=limits.exact_limit(rule, first),
        limit_unit=rule.limit.unit,
        confidence=rule.confidence,
        skip_below=rule.skip_below,
        blocking=rule.blocking,
        waiver=_waiver(rule, first),
        status="inconclusive",
    )
    doubt, gates = doubt_about_the_run(run, record), []
    for path, measured in found:
        if measured.n != 0 or not _is_the_blank_of_bins(config, rule, path):
            gate = replace(blank, path=path, measured=measured)
            own = doubt or doubt_about_a_part(run, path, record, is_small=is_small(gate))
            gates.append(replace(gate, doubt=own))
    return gates


def _waiver(rule: Rule, measured: Measurement) -> GrantedWaiver | None:
    if not (rule.waiver and (limit := rule.waiver.limit(rule.side))):
        return None
    waived = replace(rule, limit=limit, waiver=None)
    limits.check_waiver(rule, waived, measured)
    by, reason, until = rule.waiver.by, rule.waiver.reason, rule.waiver.until.isoformat()
    return GrantedWaiver(limits.exact_limit(waived, measured), by, reason, until)


def _is_the_blank_of_bins(config: Config, rule: Rule, path: tuple[str, ...]) -> bool:
    """Whether "*" found the blank value of a slice with bins. No defect may have that value."""
    is_blank = path[0] == "slices" and (rule.path[2], path[2]) == ("*", BLANK)
    return is_blank and bool(config.slices[path[1]].bins)


def _judged(open_gates: list[Gate]) -> list[Gate]:
    """The gates of one rule with their statuses. One more gate may stand for all the skipped ones."""
    first, small = open_gates[0], sum(map(is_small, open_gates))
    gates = [with_status(gate, small) for gate in open_gates]
    if first.waiver and gates[0].status in UNMET:
        waived = replace(first, limit=first.waiver.limit, skip_below=0)
        if with_status(waived).status == "pass":
            return [replace(gates[0], status="waived")]
    skipped = [gate.measured for gate in gates if gate.status == "skipped"]
    together = replace(first, path=first.rule, doubt=None)
    # The evidence may be spread thin: 200 lots, each with one defect that was missed.
    k, n = sum(each.k or 0 for each in skipped), sum(each.n or 0 for each in skipped)
    can_be_pooled = first.measured.kind == "rate" and not first.measured.is_estimate
    if can_be_pooled and n >= max(first.skip_below or 0, 1):
        pooled = with_status(replace(together, measured=Measurement.rate(k, n), skip_below=n + 1))
        if pooled.status == "fail":
            return [*gates, replace(pooled, skip_below=first.skip_below)]
    if len(skipped) == len(gates):
        gates.append(replace(together, measured=Measurement(first.measured.kind, None)))
    return gates
