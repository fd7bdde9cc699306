"""The verdict, why it is what it is, and what to do next."""

import hashlib
import json
from collections.abc import Sequence
from typing import NamedTuple

from ..numbers import short_percent
from ..words import Said, Text, Words
from .gate import Gate, name, proof, scope
from .gates import Rule
from .parts import SHORT_HASH, Document, noun_of

_DEEDS = {
    "missed": "passed",
    "miss_kill_rate": "passed",
    "overkilled": "rejected",
    "overkill_rate": "rejected",
    "newly_missed": "newly_missed",
}


class Verdict(NamedTuple):
    """`fingerprint` is short for the whole one, so that paper can be matched to an approval."""

    key: str
    reason: Said
    next_step: Said
    fingerprint: str


def verdict(say: Words, run: Document, rules: Sequence[Rule]) -> Verdict:
    key = run["verdict"]
    digest = hashlib.sha256(json.dumps(run["fingerprint"], sort_keys=True).encode()).hexdigest()
    if key in {"pass", "ungated"}:
        return Verdict(key, say(f"reason.{key}"), say(f"next.{key}"), digest[:SHORT_HASH])
    gates = [gate for rule in rules for gate in rule.gates if gate.blocking]
    worst = gates[0]
    if key == "waived":
        until = min(gate.waiver["until"] for gate in gates if gate.waiver and gate.status == key)
        step = say("next.waived", until=until)
    elif key == "fail":
        step = say("study.next" if "study" in run else "next.fail")
    else:
        step = _next_test(say, run, worst)
    reason = say(f"reason.{key}", why=_why(say, run, worst))
    if others := sum(gate.blocks for gate in gates[1:]):
        reason = say("reason.others", sentence=reason, count=others)
    return Verdict(key, reason, step, digest[:SHORT_HASH])


def _why(say: Words, run: Document, gate: Gate) -> Said:
    """What keeps a gate from passing."""
    if gate.doubt:
        return say("reason.doubt", name=name(say, gate), doubt=say(f"doubt.{gate.doubt}"))
    if gate.value is None or gate.n == 0:
        return _no_evidence(say, run, gate)
    value = gate.shown_value()
    if gate.is_unsure_failure:
        fact = say("reason.unsure_estimate", name=name(say, gate), value=value)
    elif gate.is_within_limit and gate.confidence:
        bound, level = proof(say, gate), short_percent(gate.confidence)
        fact = say("reason.unproved", name=name(say, gate), value=value, bound=bound, level=level)
    else:
        fact = _deed(say, run, gate) or say("reason.is", name=name(say, gate), value=value)
    return say(f"reason.{gate.side}", fact=fact, limit=gate.shown_limit())


def _deed(say: Words, run: Document, gate: Gate) -> Said | None:
    """What the model did, for the figures that can be told so."""
    path, deed = gate.path, _DEEDS.get(gate.path[-1])
    if not deed or gate.k is None or gate.n is None or "estimate" in run:
        return None
    if {"baseline", "one_vs_rest", "study"} & {*path}:
        return None
    noun = say("noun.samples") if path[0] == "per_sample" else noun_of(say, run)
    details: list[Text] = list(scope(say, path[path[0] in {"boxes", "per_sample", "change"} :]))
    defect: Text = ""
    if path[0] == "boxes":
        deed = "missed_boxes"
    elif deed == "passed" and path[-3:-2] in {("classes",), ("groups",)}:
        # Its part may have been stopped all the same, for another defect or by luck.
        deed, defect = "missed_defect", details.pop()
    details += [gate.shown(gate.value)] if gate.kind == "rate" else []
    fact = say(f"reason.{deed}", k=gate.k, n=gate.n, noun=noun, defect=defect)
    return say("bracketed", text=fact, detail=say.join(details)) if details else fact


def _no_evidence(say: Words, run: Document, gate: Gate) -> Said:
    if gate.n == 0:
        return say("reason.no_samples", name=name(say, gate), what=_needed(say, run, gate))
    if "*" in gate.path:
        return say("reason.all_skipped", name=name(say, gate))
    return say("reason.undefined", name=name(say, gate))


def _needed(say: Words, run: Document, gate: Gate) -> Said:
    """The samples that are evidence for a gate, as in "defective units (crack)"."""
    noun = say("noun.parts") if "study" in run else noun_of(say, run)
    what = say(f"needed.{gate.counted}", noun=noun)
    of = list(scope(say, gate.path[gate.path[0] in {"change", "baseline"} :]))
    return say("bracketed", text=what, detail=say.join(of)) if of else what


def _next_test(say: Words, run: Document, gate: Gate) -> Said:
    if gate.doubt:
        return say(f"next.{gate.doubt}")
    if "estimate" in run:
        if not gate.to_audit:
            return say("next.wider_audit")
        is_enough = gate.to_audit <= run["estimate"]["passed"]["samples"]
        return say("next.audit" if is_enough else "next.longer_run", count=gate.to_audit)
    what = _needed(say, run, gate)
    if gate.more_needed and gate.n is not None:
        return say("next.fresh_test", count=gate.n + gate.more_needed, what=what)
    if gate.n is None and "*" not in gate.path:
        return say("next.undefined")
    return say("next.larger_test", what=what)
