"""Why the verdict is what it is, in one sentence."""

from collections.abc import Sequence

from ...gates.judge import Gate
from ...gates.verdict import blocks
from ..numbers import short_percent
from ..words import Said, Text, Words
from . import gates

_DEEDS = {
    "missed": "passed",
    "miss_kill_rate": "passed",
    "overkilled": "rejected",
    "overkill_rate": "rejected",
    "newly_missed": "newly_missed",
}


def reason(say: Words, verdict: str, ranked: Sequence[Gate], noun: Said) -> Said:
    """`noun` is what the run counts: samples or units."""
    if verdict in {"pass", "ungated"}:
        return say(f"reason.{verdict}")
    worst = ranked[0]
    why = _broken(say, worst, noun) if verdict == "fail" else _unproved(say, worst)
    sentence = say(f"reason.{verdict}", why=why)
    others = sum(blocks(g.status, g.rule.blocking) for g in ranked[1:])
    return say("reason.others", sentence=sentence, count=others) if others else sentence


def _broken(say: Words, gate: Gate, noun: Said) -> Said:
    fact = _deed(say, gate, noun) or say(
        "reason.is", name=gates.name(say, gate), value=gates.value(gate)
    )
    return say(f"reason.{gate.rule.side}", fact=fact, limit=gates.limit(gate))


def _deed(say: Words, gate: Gate, noun: Said) -> Said | None:
    """What the model did, for the figures that can be told so."""
    path, figure = gate.path, gate.figure
    deed = _DEEDS.get(path[-1])
    if not deed or figure.k is None or figure.n is None or {"baseline", "one_vs_rest"} & {*path}:
        return None
    if path[0] == "boxes":
        deed = "missed_boxes"
    if path[0] == "per_sample":
        noun = say("noun.samples")
    inner = path[1:] if path[0] in {"boxes", "per_sample", "change"} else path
    details: list[Text] = list(gates.scope(say, inner))
    details += [gates.value(gate)] if figure.kind == "rate" else []
    fact = say(f"reason.{deed}", k=figure.k, n=figure.n, noun=noun)
    return say("bracketed", text=fact, detail=say.join(details)) if details else fact


def _unproved(say: Words, gate: Gate) -> Said:
    if gate.bound is None or not gate.rule.confidence:
        return say("reason.no_evidence", name=gates.name(say, gate))
    fact = say(
        "reason.unproved",
        name=gates.name(say, gate),
        value=gates.value(gate),
        bound=gates.proved(gate, gate.bound),
        level=short_percent(gate.rule.confidence),
    )
    return say(f"reason.{gate.rule.side}", fact=fact, limit=gates.limit(gate))
