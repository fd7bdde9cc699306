"""The words for one gate."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from ...results.gate import Gate
from ...results.run_results import RunResults
from ...wording.numbers import estimate_sign, limit_text, number_text, out_of, short, short_percent
from ...wording.parts import scope
from ...wording.words import Said, Text, Words, tidy

_LONGEST_REASON = 2000
SIGNS = {"max": "≤", "min": "≥"}


def labels(say: Words, run: RunResults, gate: Gate) -> list[Text]:
    """What the gate is about, such as a class, and last the name of its metric."""
    own = (analysis.gate_labels(say, gate.path) for analysis in run.design.analyses)
    return next(filter(None, own), None) or [
        *scope(say, gate.path),
        say.metric(metric_key(run, gate.path)),
    ]


def metric_key(run: RunResults, path: Sequence[str]) -> str:
    """The key of a metric's name. The results have three meanings for `miss_kill_rate`.

    It may count accepted parts, boxes that were not found, or the defects of one class.
    """
    if path[-1] != "miss_kill_rate":
        return path[-1]
    if path[0] == "boxes":
        return "box_miss_rate"
    return "defect_miss_rate" if is_of_a_class(path) and run.counts_each_defect else path[-1]


def is_of_a_class(path: Sequence[str]) -> bool:
    """Whether a metric is that of one class, or of one group of classes."""
    return tuple(path[-3:-2]) in {("classes",), ("groups",)}


def name(say: Words, run: RunResults, gate: Gate) -> Said:
    return say.join(labels(say, run, gate))


def as_in_config(gate: Gate) -> str:
    """The gate in the config's own terms, which are in no language."""
    level = f" at {short_percent(gate.confidence)}" if gate.confidence else ""
    return f"{'.'.join(gate.path)} {gate.side} {shown_limit(gate)}{level}"


def shown_value(gate: Gate) -> str:
    return estimate_sign(gate.measured) + like_the_limit(gate, gate.measured.value)


def like_the_limit(gate: Gate, value: float | None) -> str:
    """A value of the gate's metric, with enough digits to tell it from the limit."""
    notation, factor = _notation(gate)
    scaled = None if value is None else Fraction(str(value)) * factor
    return number_text(notation, scaled, [gate.limit * factor])


def shown_limit(gate: Gate, limit: Fraction | None = None) -> str:
    notation, factor = _notation(gate)
    return limit_text(notation, (gate.limit if limit is None else limit) * factor)


def _notation(gate: Gate) -> tuple[str, int]:
    """How the gate's numbers are written, and the factor that this takes."""
    if gate.record.written_as:
        return gate.record.written_as, 1
    is_in_ppm = gate.limit_unit == "ppm" and gate.measured.kind != "ppm"
    return ("ppm", 10**6) if is_in_ppm else (gate.measured.kind, 1)


def evidence(say: Words, gate: Gate) -> Text:
    """The counts behind the value."""
    measured = gate.measured
    if measured.kind == "rate" and (counts := out_of(measured.k, measured.n)):
        return say("estimate.found", counts=counts) if measured.is_estimate else counts
    return "" if measured.n is None else f"n = {measured.n:,}"


def signed_limit(gate: Gate, limit: Fraction | None = None) -> str:
    return f"{SIGNS[gate.side]} {shown_limit(gate, limit)}"


def shown_bound(say: Words, gate: Gate) -> Text:
    """The one-sided bound. The bound of a count is on its rate."""
    if gate.shown_bound is None:
        return ""
    if gate.measured.kind == "count":
        bound = f"{SIGNS[gate.side]} {number_text('rate', gate.shown_bound)}"
        return say("gates.its_rate", bound=bound)
    return f"{SIGNS[gate.side]} {like_the_limit(gate, gate.shown_bound)}"


def shown_confidence(say: Words, gate: Gate) -> Said:
    """The confidence of the bound, and whether the verdict rests on it."""
    if gate.confidence:
        return say("gates.required", level=short_percent(gate.confidence))
    return say("gates.informative")


def stated_reason(say: Words, reason: str) -> Said:
    """A reason from the config. It may be much longer than other text that users write."""
    return Said(dict.fromkeys(say.languages, tidy(reason, _LONGEST_REASON)))


def shown_waiver(say: Words, gate: Gate) -> Said:
    assert gate.waiver
    limit, by, reason, until = gate.waiver
    allowed = signed_limit(gate, limit)
    return say("gates.waiver", limit=allowed, by=by, until=until, reason=stated_reason(say, reason))


def remarks(say: Words, gate: Gate) -> Iterator[Said]:
    """Why the gate has its status, where its value and its limit don't show that."""
    measured = gate.measured
    if not gate.blocking:
        yield say("gates.not_blocking")
    if "*" in gate.path and measured.exact is not None:
        yield say("gates.pooled")
    if gate.status == "skipped":
        yield say("gates.too_few")
    if gate.status == "waived":
        yield shown_waiver(say, gate)
    elif gate.is_unsure_failure:
        yield say("gates.estimate_breaks_limit")
    elif gate.doubt:
        yield say(f"doubt.{gate.doubt}")
    elif gate.to_audit and gate.longer_run:
        yield say("gates.longer_run", count=gate.to_audit, times=short(gate.longer_run))
    elif gate.to_audit:
        yield say("gates.to_audit", count=gate.to_audit)
    elif gate.more_needed and measured.n is not None:
        yield say("gates.fresh_test", count=measured.n + gate.more_needed, more=gate.more_needed)
    elif gate.status == "inconclusive" and gate.shown_bound is None:
        yield say("gates.no_evidence")


def message(gate: Gate) -> str:
    """The gate's outcome in one line of English."""
    say = Words(["en"])
    counts = evidence(say, gate)
    value = say.join([shown_value(gate), counts and f"({counts})"], " ")
    parts: list[Text] = [say("labelled", what=say(f"status.{gate.status}"), text=value)]
    if gate.confidence and gate.shown_bound is not None:
        bound = [say("metric.bound"), shown_bound(say, gate), shown_confidence(say, gate)]
        parts.append(say.join(bound, " "))
    return str(say.join([*parts, *remarks(say, gate)], "; "))
