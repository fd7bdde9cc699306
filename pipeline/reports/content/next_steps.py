"""What to do next: one step for each cause that blocks the run."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from ...analyses.trend.front import MOST_PERIODS, periods_outside
from ...analyses.trend.results import charts_of
from ...metrics.record import Harm
from ...results.analysis import Explanation
from ...results.gate import Gate
from ...results.run_results import RunResults
from ...wording.words import Said, Words
from .gate import labels, name

_MOST_STEPS = 4
_DEFECTIVE = {"defective", "defective_parts", "labelled_defects"}


class _NextStep(NamedTuple):
    """If several steps have the same `cause`, only the one with the largest `size` is shown."""

    cause: object
    text: Said
    size: int = 0


def next_steps(say: Words, run: RunResults, blocking: Sequence[Gate]) -> Said:
    """`blocking` are the gates that block the run, the worst first."""
    steps: dict[object, _NextStep] = {}
    for gate in blocking:
        step = _step(say, run, gate)
        if step.cause not in steps or step.size > steps[step.cause].size:
            steps[step.cause] = step
    first, *others = (step.text for step in list(steps.values())[:_MOST_STEPS])
    said = say("next", step=first)
    for other in others:
        said = say("next.also", before=said, step=other)
    return (
        say("next.more", before=said, count=len(steps) - _MOST_STEPS)
        if len(steps) > _MOST_STEPS
        else said
    )


def steps_to_sign(say: Words, run: RunResults, signing: Said) -> Said:
    """For a run that nothing blocks. A period that is outside its control limits comes first."""
    charts = chain(*charts_of(run).values()) if "trend" in run.tree else ()
    if outside := periods_outside(charts):
        periods = say.some(outside, MOST_PERIODS)
        signing = say("trend.next.before_signing", periods=periods, step=signing)
    return say("next", step=signing)


def explanation(say: Words, run: RunResults, gate: Gate) -> Explanation | None:
    """An analysis's own words for one of its gates."""
    return next(filter(None, (each.explain(say, run, gate) for each in run.design.analyses)), None)


def _step(say: Words, run: RunResults, gate: Gate) -> _NextStep:
    record, tested = gate.record, gate.measured.n
    if own := explanation(say, run, gate):
        return _plain(own.next_step)
    if gate.status == "fail":
        if record.kind == "count" and record.better == "neither" and gate.side == "min":
            text = say("next.too_small", name=name(say, run, gate), count=int(gate.limit))
            return _NextStep(gate.rule, text)
        if record.harmed_by == Harm.NONE and record.kind == "count":
            return _NextStep(gate.rule, say("next.check_inputs", name=name(say, run, gate)))
        return _plain(say(run.kind.after_a_failure))
    if gate.doubt:
        return _plain(say(f"next.{gate.doubt}"))
    if own_test := run.kind.next_test(say, run, gate):
        return _NextStep(run.kind, own_test, gate.to_audit or 0)
    what = samples_behind(say, run, gate)
    # The values of one slice share a step, which names the value that needs the most.
    cause = gate.rule if "*" in gate.rule else str(what)
    if gate.more_needed and tested is not None:
        size = tested + gate.more_needed
        return _NextStep(cause, say("next.fresh_test", count=size, what=what), size)
    if tested is None and "*" not in gate.path:
        return _plain(say("next.undefined"))
    return _NextStep(cause, say("next.larger_test", what=what))


def _plain(text: Said) -> _NextStep:
    return _NextStep(str(text), text)


def samples_behind(say: Words, run: RunResults, gate: Gate) -> Said:
    """The samples that are evidence for a gate, as in "defective units (crack)"."""
    out_of = gate.record.out_of
    side = "defective" if out_of in _DEFECTIVE else "good" if out_of == "good" else "samples"
    what = say(f"needed.{side}", noun=say(run.kind.evidence_noun or run.kind.noun))
    about = labels(say, run, gate)[1 if gate.path[0] in {"change", "baseline"} else 0 : -1]
    return say("bracketed", text=what, detail=say.join(about)) if about else what
