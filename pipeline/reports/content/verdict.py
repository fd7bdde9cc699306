"""The verdict, its reason, and what to do next."""

from collections.abc import Sequence
from typing import NamedTuple

from ...results.gate import Gate
from ...results.run_results import RunResults
from ...wording.numbers import short_percent
from ...wording.words import Said, Text, Words
from .gate import is_of_a_class, labels, like_the_limit, name, shown_bound, shown_limit, shown_value
from .gates import RuleResult
from .next_steps import explanation, next_steps, samples_behind, steps_to_sign

# The metrics whose mistakes a sentence can describe, with the key of that sentence.
_SENTENCES = {
    "missed": "passed",
    "miss_kill_rate": "passed",
    "overkilled": "rejected",
    "overkill_rate": "rejected",
    "newly_missed": "newly_missed",
}
# The sentence itself says what these parts of the results are about.
_IN_THE_SENTENCE = {"boxes", "per_sample", "change"}


class VerdictText(NamedTuple):
    key: str
    reason: Said
    next_step: Said
    fingerprint: str


def verdict_text(say: Words, run: RunResults, rules: Sequence[RuleResult]) -> VerdictText:
    key, fingerprint = run.verdict, run.fingerprint.short
    if key in {"pass", "ungated"}:
        usual = say(f"next.{key}")
        step = steps_to_sign(say, run, usual) if key == "pass" else say("next", step=usual)
        return VerdictText(key, say(f"reason.{key}"), step, fingerprint)
    gates = [gate for rule in rules for gate in rule.gates if gate.blocking]
    worst = gates[0]
    own = explanation(say, run, worst)
    if key == "waived":
        until = min(gate.waiver.until for gate in gates if gate.waiver and gate.status == key)
        step = steps_to_sign(say, run, say("next.waived", until=until))
    else:
        step = next_steps(say, run, [gate for gate in gates if gate.blocks])
    reason = say(f"reason.{key}", why=own.why if own else _why_not_met(say, run, worst))
    if others := sum(gate.blocks for gate in gates[1:]):
        reason = say("reason.others", sentence=reason, count=others)
    return VerdictText(key, reason, step, fingerprint)


def _why_not_met(say: Words, run: RunResults, gate: Gate) -> Said:
    named, value = name(say, run, gate), shown_value(gate)
    if gate.doubt:
        return say("reason.doubt", name=named, doubt=say(f"doubt.{gate.doubt}"))
    if gate.measured.n == 0:
        return say("reason.no_samples", name=named, what=samples_behind(say, run, gate))
    if gate.measured.exact is None:
        return say("reason.all_skipped" if "*" in gate.path else "reason.undefined", name=named)
    if gate.is_unsure_failure:
        fact = say("reason.unsure_estimate", name=named, value=value)
    elif gate.is_within_limit and gate.confidence:
        bound, level = shown_bound(say, gate), short_percent(gate.confidence)
        fact = say("reason.unproved", name=named, value=value, bound=bound, level=level)
    else:
        fact = _describe_mistakes(say, run, gate) or say("reason.is", name=named, value=value)
    return say(f"reason.{gate.side}", fact=fact, limit=shown_limit(gate))


def _describe_mistakes(say: Words, run: RunResults, gate: Gate) -> Said | None:
    """As in "the model accepted 3 of 160 defective units". None if the metric is no such count."""
    path, measured = gate.path, gate.measured
    sentence, noun = _SENTENCES.get(path[-1]), run.kind.noun_at(path)
    is_a_kill = path[0] not in run.other_models and "one_vs_rest" not in path
    if not (sentence and noun and is_a_kill) or measured.k is None or measured.n is None:
        return None
    details = labels(say, run, gate)[1 if path[0] in _IN_THE_SENTENCE else 0 : -1]
    defect: Text = ""
    if path[0] == "boxes":
        sentence = "missed_boxes"
    elif sentence == "passed" and is_of_a_class(path):
        # Its part may have been rejected all the same, for another defect or by luck.
        sentence, defect = "missed_defect", details.pop()
    if measured.kind == "rate":
        details.append(like_the_limit(gate, measured.value))
    fact = say(f"reason.{sentence}", k=measured.k, n=measured.n, noun=say(noun), defect=defect)
    return say("bracketed", text=fact, detail=say.join(details)) if details else fact
