"""One gate of `results.json`, and the words for it."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, Self

from ...gates.verdict import Status, blocks
from ...metrics.records import record_of
from ..numbers import figure_text, limit_text, out_of, short_percent
from ..words import Said, Text, Words, tidy
from .parts import Document, is_estimate, slice_value

_LONGEST_REASON = 2000
SIGNS = {"max": "≤", "min": "≥"}


class Gate(NamedTuple):
    """`rule` is the config's path, with its "*". `unit` is how the config wrote the limit."""

    path: tuple[str, ...]
    rule: tuple[str, ...]
    side: str
    limit: float
    status: Status
    blocking: bool
    confidence: float | None
    kind: str
    value: float | None
    k: int | None
    n: int | None
    more_needed: int | None
    # Results of killgate 0.1 lack the rest.
    proof: float | None = None
    unit: str = ""
    doubt: str | None = None
    waiver: dict[str, Any] | None = None
    to_audit: int | None = None

    @classmethod
    def of(cls, entry: Document) -> Self:
        side, path = "max" if "max" in entry else "min", tuple(entry["figure"])
        fields = {"proof": entry["bound"]} | {k: entry[k] for k in cls._fields if k in entry}
        fields |= {"path": path, "rule": tuple(entry.get("rule", path)), "side": side}
        return cls(**fields, limit=entry[side])

    @property
    def blocks(self) -> bool:
        return blocks(self.status, self.blocking)

    @property
    def is_within_limit(self) -> bool:
        """Whether the value itself meets the limit, whatever its bound does."""
        if self.value is None:
            return False
        return self.value <= self.limit if self.side == "max" else self.value >= self.limit

    @property
    def is_unsure_failure(self) -> bool:
        """Whether an estimate breaks the limit, but its audit is too small to be sure of that."""
        is_open = self.status == "inconclusive" and not self.doubt
        return is_open and self.value is not None and not self.is_within_limit

    @property
    def key(self) -> str:
        """In the config's terms, in no language."""
        level = f" at {short_percent(self.confidence)}" if self.confidence else ""
        return f"{'.'.join(self.path)} {self.side} {self.shown_limit()}{level}"

    @property
    def counted(self) -> str:
        """The samples that the figure is out of: `defective`, `good` or `samples`."""
        denominator = record_of(self.path).out_of
        if denominator in {"defective", "defective_parts", "labelled_defects"}:
            return "defective"
        return "good" if denominator == "good" else "samples"

    @property
    def is_weighted(self) -> bool:
        """Whether the value is a running line's estimate, and not what was counted."""
        if self.k is None or self.n is None or self.value is None:
            return False
        is_rate = self.kind == "rate"
        return is_estimate(self.value, self.k, self.n) if is_rate else self.path[0] == "estimate"

    def shown_value(self) -> str:
        return "≈ " * self.is_weighted + self.shown(self.value)

    def shown(self, value: float | None) -> str:
        """A value of this figure, written like the limit, with the digits to tell it from that."""
        kind, scale = self._notation()
        scaled = None if value is None else Fraction(str(value)) * scale
        return figure_text(kind, scaled, [Fraction(str(self.limit)) * scale])

    def shown_limit(self, limit: float | None = None) -> str:
        kind, scale = self._notation()
        return limit_text(kind, Fraction(str(self.limit if limit is None else limit)) * scale)

    def _notation(self) -> tuple[str, int]:
        if written_as := record_of(self.path).written_as:
            return written_as, 1
        return ("ppm", 10**6) if self.unit == "ppm" and self.kind != "ppm" else (self.kind, 1)


def scope(say: Words, path: Sequence[str]) -> Iterator[Text]:
    """What a figure is of: a class, a slice's value, the baseline."""
    steps = iter(path[:-1])
    for step in steps:
        if step == "slices":
            yield say.join([next(steps), slice_value(say, next(steps))], " = ")
        elif step in {"classes", "appraisers"}:
            yield next(steps)
        elif step == "groups":
            yield say("scope.group", name=next(steps))
        elif step != "study":
            yield say.figure(step)


def name(say: Words, gate: Gate) -> Said:
    if gate.path[:2] == ("study", "kappa"):
        return say.join([" – ".join(gate.path[2:]), say.figure("kappa")])
    return say.join([*scope(say, gate.path), say.figure(gate.path[-1])])


def evidence(say: Words, gate: Gate) -> Text:
    """The counts behind the value."""
    if gate.kind == "rate" and gate.k is not None and gate.n is not None:
        counts = out_of(gate.k, gate.n)
        return say("estimate.found", counts=counts) if gate.is_weighted else counts
    return "" if gate.n is None else f"n = {gate.n:,}"


def limit(gate: Gate) -> str:
    return f"{SIGNS[gate.side]} {gate.shown_limit()}"


def proof(say: Words, gate: Gate) -> Text:
    """The one-sided bound. A count's is on its rate: 0 of 63 proves only 4.6%."""
    if gate.proof is None:
        return ""
    if gate.kind == "count":
        return say("gates.its_rate", bound=f"{SIGNS[gate.side]} {figure_text('rate', gate.proof)}")
    return f"{SIGNS[gate.side]} {gate.shown(gate.proof)}"


def level(say: Words, gate: Gate) -> Said:
    """The confidence of the bound, and whether the verdict rests on it."""
    if gate.confidence:
        return say("gates.required", level=short_percent(gate.confidence))
    return say("gates.informative")


def stated_reason(say: Words, reason: str) -> Said:
    """A reason from the config. It may be much longer than other text that users write."""
    return Said(dict.fromkeys(say.languages, tidy(reason, _LONGEST_REASON)))


def waiver(say: Words, gate: Gate) -> Said:
    assert gate.waiver
    allowed = f"{SIGNS[gate.side]} {gate.shown_limit(gate.waiver[gate.side])}"
    reason = stated_reason(say, gate.waiver["reason"])
    by, until = gate.waiver["by"], gate.waiver["until"]
    return say("gates.waiver", limit=allowed, by=by, until=until, reason=reason)


def remarks(say: Words, gate: Gate) -> Iterator[Said]:
    """Why the status is what it is, where the value and the limit don't show it."""
    if not gate.blocking:
        yield say("gates.not_blocking")
    if "*" in gate.path and gate.value is not None:
        yield say("gates.pooled")
    if gate.status == "skipped":
        yield say("gates.too_few")
    if gate.status == "waived":
        yield waiver(say, gate)
    elif gate.is_unsure_failure:
        yield say("gates.estimate_breaks_limit")
    elif gate.doubt:
        yield say(f"doubt.{gate.doubt}")
    elif gate.to_audit:
        yield say("gates.to_audit", count=gate.to_audit)
    elif gate.more_needed and gate.n is not None:
        yield say("gates.fresh_test", count=gate.n + gate.more_needed, more=gate.more_needed)
    elif gate.status == "inconclusive" and gate.proof is None:
        yield say("gates.no_evidence")


def message(gate: Gate) -> str:
    """The gate's outcome in one line of English."""
    say = Words(["en"])
    counts = evidence(say, gate)
    value = say.join([gate.shown_value(), counts and f"({counts})"], " ")
    parts: list[Text] = [say("labelled", what=say(f"status.{gate.status}"), text=value)]
    if gate.confidence and gate.proof is not None:
        parts.append(say.join([say("gates.bound"), proof(say, gate), level(say, gate)], " "))
    return str(say.join([*parts, *remarks(say, gate)], "; "))
