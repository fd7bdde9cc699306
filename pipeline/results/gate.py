"""One metric that was held against one limit, and its entry in `results.json`."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal, NamedTuple, Self

from ..config.rules import LimitSide
from ..metrics.measurement import Measurement
from ..metrics.record import Metric
from .verdict import UNMET, Status

# Why a run could not have shown a mistake: its model accepted no sample, or rejected none.
# In a study with no labels, `one_verdict` says that either is true of an appraiser.
Doubt = Literal["nothing_passed", "nothing_stopped", "one_verdict"]


class GrantedWaiver(NamedTuple):
    """A looser limit, who granted it and why, and its last day."""

    limit: Fraction
    by: str
    reason: str
    until: str


@dataclass(frozen=True)
class Gate:
    """`rule` is the path as the config wrote it, and `path` has a name in place of each "*".

    `limit_unit` is how the config wrote the limit: `%`, `ppm` or nothing.

    `bound` is the one-sided bound that the gate was judged by, if it has a `confidence`.
    `shown_bound` is that bound too, or else one at 95%, which is only for information. For a count
    of kills it bounds their rate, since 0 misses in 63 show only that the rate is under 4.6%.

    An inconclusive gate may say what would settle it, in the fields of `Needed`.
    """

    path: tuple[str, ...]
    rule: tuple[str, ...]
    record: Metric
    measured: Measurement
    side: LimitSide
    limit: Fraction
    limit_unit: str
    confidence: Fraction | None
    skip_below: int | None
    blocking: bool
    waiver: GrantedWaiver | None
    status: Status
    bound: float | None = None
    shown_bound: float | None = None
    more_needed: int | None = None
    to_audit: int | None = None
    longer_run: float | None = None
    doubt: Doubt | None = None

    @property
    def blocks(self) -> bool:
        return self.blocking and self.status in UNMET

    @property
    def is_within_limit(self) -> bool:
        """Whether the value itself meets the limit, whatever its bound does."""
        if (value := self.measured.value) is None:
            return False
        return value <= float(self.limit) if self.side == "max" else value >= float(self.limit)

    @property
    def is_unsure_failure(self) -> bool:
        """Whether an estimate breaks the limit, but its audit is too small to be sure of that."""
        is_open = self.status == "inconclusive" and not self.doubt
        return is_open and self.measured.exact is not None and not self.is_within_limit

    @property
    def is_skipped_over_limit(self) -> bool:
        """Whether its value breaks the limit, but it has too few samples to be judged."""
        is_defined = self.measured.exact is not None
        return self.status == "skipped" and is_defined and not self.is_within_limit

    def document(self) -> dict[str, Any]:
        number, waiver = int if self.measured.kind == "count" else float, None
        if self.waiver:
            limit, by, reason, until = self.waiver
            waiver = {self.side: number(limit), "by": by, "reason": reason, "until": until}
        return {
            "figure": list(self.path),
            self.side: number(self.limit),
            "confidence": float(self.confidence) if self.confidence else None,
            "blocking": self.blocking,
            "kind": self.measured.kind,
            "value": self.measured.value,
            "k": self.measured.k,
            "n": self.measured.n,
            "bound": self.bound,
            "status": self.status,
            "more_needed": self.more_needed,
            "to_audit": self.to_audit,
            **({"longer_run": self.longer_run} if self.longer_run else {}),
            "rule": list(self.rule),
            "unit": self.limit_unit,
            "skip_below": self.skip_below,
            "proof": self.shown_bound,
            "doubt": self.doubt,
            "waiver": waiver,
        }

    @classmethod
    def from_document(cls, entry: Mapping[str, Any], record: Metric, *, is_estimate: bool) -> Self:
        """The reverse of `document`. killgate 0.1.0 stored no key after `more_needed`."""
        side: LimitSide = "max" if "max" in entry else "min"
        exact = None if entry["value"] is None else Fraction(entry["value"])
        waiver = entry.get("waiver")
        return cls(
            path=tuple(entry["figure"]),
            rule=tuple(entry.get("rule", entry["figure"])),
            record=record,
            measured=Measurement(
                entry["kind"], exact, entry["k"], entry["n"], is_estimate=is_estimate
            ),
            side=side,
            limit=_as_written(entry[side]),
            limit_unit=entry.get("unit", ""),
            confidence=entry["confidence"] and _as_written(entry["confidence"]),
            skip_below=entry.get("skip_below"),
            blocking=entry["blocking"],
            waiver=waiver
            and GrantedWaiver(
                _as_written(waiver[side]), waiver["by"], waiver["reason"], waiver["until"]
            ),
            status=entry["status"],
            bound=entry["bound"],
            shown_bound=entry.get("proof", entry["bound"]),
            more_needed=entry["more_needed"],
            to_audit=entry.get("to_audit"),
            longer_run=entry.get("longer_run"),
            doubt=entry.get("doubt"),
        )


def _as_written(number: float) -> Fraction:
    """By its digits, since the float 0.05 is a little over the limit that it stands for."""
    return Fraction(str(number))
