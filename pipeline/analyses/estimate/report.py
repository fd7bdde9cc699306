"""What page one says about an audit."""

import math
from collections.abc import Iterator, Sequence

from ...results.blocks import Metrics
from ...results.gate import Gate
from ...wording.numbers import NOTHING, number_text, percent, short
from ...wording.parts import Cell, Fact, Row, Table, cells, count_cell, rate_cell
from ...wording.words import Said, Words


def inspected(say: Words, estimate: Metrics) -> Table:
    """For each verdict: how many parts got it, and what the inspection of some of them found."""

    def row(verdict: str, counts: Metrics) -> Row:
        parts, labelled = counts.count("samples"), counts.count("labelled")
        return [
            Cell(say(f"estimate.{verdict}")),
            count_cell(parts),
            Cell(f"{labelled:,}", percent(labelled / parts)),
            count_cell(counts.count("defective")),
        ]

    found = {verdict: estimate.part(verdict) for verdict in ("passed", "reviewed", "rejected")}
    head = cells(
        *(say(f"estimate.{key}") for key in ("verdict", "samples", "labelled", "defective"))
    )
    return Table(
        head, [row(name, counts) for name, counts in found.items() if counts.count("samples")]
    )


def cautions(say: Words, estimate: Metrics, strata: Sequence[str]) -> Iterator[Fact]:
    within = " × ".join(strata)
    claim = say("estimate.random_within", strata=within) if strata else say("estimate.random")
    yield Fact(say("estimate.rates"), claim)
    missed = estimate.value("missed")
    escapes = NOTHING if missed is None else f"≈ {missed:,.0f}"
    ppm = number_text("ppm", estimate.value("outgoing_ppm"))
    if ends := estimate.interval("outgoing_ppm"):
        low, high = (end * estimate.part("passed").count("samples") / 10**6 for end in ends)
        escapes += f" ({math.floor(low):,} – {math.ceil(high):,})"
        ppm = f"≈ {ppm} ({ends[0]:,.0f} – {ends[1]:,.0f})"
    defect_rate = rate_cell(estimate["defect_rate"]).text
    yield Fact(
        say("estimate.whole_run"), say("estimate.escapes", count=escapes, ppm=ppm, rate=defect_rate)
    )


def next_audit(say: Words, estimate: Metrics, gate: Gate) -> Said:
    if not gate.to_audit:
        return say("next.wider_audit")
    if gate.longer_run:
        return say("next.longer_by", count=gate.to_audit, times=short(gate.longer_run))
    is_enough = gate.to_audit <= estimate.part("passed").count("samples")
    return say("next.audit" if is_enough else "next.longer_run", count=gate.to_audit)
