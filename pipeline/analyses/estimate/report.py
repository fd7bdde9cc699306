"""What page one says about an audit."""

from collections.abc import Iterator, Sequence

from ...results.blocks import Metrics
from ...results.gate import Gate
from ...wording.numbers import number_text, percent
from ...wording.parts import Cell, Fact, Row, Table, cells, count_cell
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
    escapes = number_text("count", None if missed is None else round(missed))
    ppm = number_text("ppm", estimate.value("outgoing_ppm"))
    if ends := estimate.interval("outgoing_ppm"):
        ppm += f" ({ends[0]:,.0f} – {ends[1]:,.0f})"
    defect_rate = percent(estimate.value("defect_rate"))
    yield Fact(
        say("estimate.whole_run"), say("estimate.escapes", count=escapes, ppm=ppm, rate=defect_rate)
    )


def next_audit(say: Words, estimate: Metrics, gate: Gate) -> Said:
    if not gate.to_audit:
        return say("next.wider_audit")
    is_enough = gate.to_audit <= estimate.part("passed").count("samples")
    return say("next.audit" if is_enough else "next.longer_run", count=gate.to_audit)
