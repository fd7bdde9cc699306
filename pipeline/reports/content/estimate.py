"""A running line, of which only some parts were re-inspected."""

from collections.abc import Iterator

from ..numbers import figure_text, percent
from ..words import Said, Words
from .parts import Cell, Document, Fact, Row, Table, cells, count_cell

_SECTIONS = {"matrix", "classes", "slices", "figures", "one_vs_rest"}


def inspected(say: Words, run: Document) -> Table | None:
    """For each verdict, how many parts got it, and what re-inspecting some of them found."""
    if "estimate" not in run:
        return None

    def row(verdict: str, counts: Document) -> Row:
        share = percent(counts["labelled"] / counts["samples"])
        return [
            Cell(say(f"estimate.{verdict}")),
            count_cell(counts["samples"]),
            Cell(f"{counts['labelled']:,}", share),
            count_cell(counts["defective"]),
        ]

    found = {verdict: run["estimate"][verdict] for verdict in ("passed", "reviewed", "rejected")}
    head = cells(
        *(say(f"estimate.{key}") for key in ("verdict", "samples", "labelled", "defective"))
    )
    return Table(head, [row(*pair) for pair in found.items() if pair[1]["samples"]])


def cautions(say: Words, run: Document, strata: list[str]) -> Iterator[Fact]:
    if line := run.get("estimate"):
        named = " × ".join(strata)
        claim = say("estimate.random_within", strata=named) if strata else say("estimate.random")
        yield Fact(say("estimate.rates"), claim)
        escapes = figure_text("count", None if line["missed"] is None else round(line["missed"]))
        ppm = figure_text("ppm", line["outgoing_ppm"])
        if ends := line["intervals"]["outgoing_ppm"]:
            ppm += f" ({ends[0]:,.0f} – {ends[1]:,.0f})"
        yield Fact(
            say("estimate.whole_run"),
            say("estimate.escapes", count=escapes, ppm=ppm, rate=percent(line["defect_rate"])),
        )


def notes(say: Words, run: Document, section: str) -> list[Said]:
    """For the sections whose counts could be taken for the whole line's."""
    if "estimate" not in run or section not in _SECTIONS:
        return []
    return [say("note.estimate_counts" if section == "matrix" else "note.estimate")]
