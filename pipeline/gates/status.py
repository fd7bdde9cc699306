"""The status of one gate."""

from dataclasses import replace
from fractions import Fraction
from functools import partial

from ..config.rules import LimitSide
from ..metrics.measurement import Needed
from ..results.gate import Gate

USUAL_CONFIDENCE = 0.95
# The chance that any of a rule's small slice values is failed wrongly.
_SMALL_VALUES_ERROR = 0.001
_OTHER_SIDE: dict[LimitSide, LimitSide] = {"max": "min", "min": "max"}


def is_small(gate: Gate) -> bool:
    """Whether the gate has fewer samples than its `skip_below`."""
    return gate.measured.n is not None and gate.measured.n < (gate.skip_below or 0)


def with_status(gate: Gate, small_gates: int = 1) -> Gate:
    """`small_gates` is the number of its rule's gates that are small.

    The gate comes with any `doubt` about its run. It keeps that only if the doubt decides its status.
    """
    measured, confidence = gate.measured, float(gate.confidence or 0)
    is_defined = measured.exact is not None
    bound = (
        measured.bound(gate.side, confidence) if confidence and measured.n and is_defined else None
    )
    decided = partial(replace, gate, bound=bound, doubt=None)
    is_broken = measured.exact is not None and not _meets(gate, measured.exact)
    if is_small(gate):
        if is_broken and _fails_clearly(gate, small_gates):
            return decided(status="fail")
        return _in_doubt(gate) if gate.doubt else decided(status="skipped")
    if is_broken and confidence and measured.is_estimate:
        # One defect in a small audit stands for many, and may be bad luck.
        is_sure = not _meets(gate, measured.bound(_OTHER_SIDE[gate.side], confidence))
        return decided(status="fail" if is_sure else "inconclusive")
    if is_broken:
        return decided(status="fail")
    if gate.doubt and is_defined:
        return _in_doubt(gate)
    if is_defined and measured.n != 0 and (bound is None or _meets(gate, bound)):
        return decided(status="pass")
    return decided(status="inconclusive", **_what_would_settle(gate)._asdict())


def with_shown_bound(gate: Gate) -> Gate:
    """For a gate on things that are independent."""
    measured = replace(gate.measured, kind="rate") if gate.record.counts_kills else gate.measured
    if gate.doubt or measured.exact is None or not (measured.has_bound and measured.n):
        return gate
    confidence = float(gate.confidence or USUAL_CONFIDENCE)
    return replace(gate, shown_bound=measured.bound(gate.side, confidence))


def _in_doubt(gate: Gate) -> Gate:
    return replace(gate, status="inconclusive", bound=None)


def _meets(gate: Gate, value: Fraction | float) -> bool:
    return value <= gate.limit if gate.side == "max" else value >= gate.limit


def _fails_clearly(gate: Gate, small_gates: int) -> bool:
    """Whether even its few samples show that a small gate, whose value breaks the limit, fails."""
    if gate.measured.has_bound:
        confidence = 1 - _SMALL_VALUES_ERROR / small_gates
        return not _meets(gate, gate.measured.bound(_OTHER_SIDE[gate.side], confidence))
    return gate.measured.kind == "count" and gate.side == "max"


def _what_would_settle(gate: Gate) -> Needed:
    measured, confidence = gate.measured, float(gate.confidence or 0)
    # More samples on which both models agree can't show a gain.
    asks_for_a_gain = measured.changed and not (gate.limit and _meets(gate, 0))
    if not confidence or measured.n is None or asks_for_a_gain:
        return Needed()
    return measured.needed(gate.side, confidence, partial(_meets, gate))
