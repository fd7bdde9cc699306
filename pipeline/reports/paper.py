"""How page one is printed if it has more than one sheet can hold.

The verdict, the gates that are not met, the cautions and the signatures then come first. Only a
browser knows the real heights, and the page must print without its script. So the heights are
estimated here, in lines of text, and a little too high.
"""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple
from unicodedata import east_asian_width

from ..wording.parts import Fact, Row, Table
from ..wording.words import Said, Text, Words
from .content.front import Front

# Letter paper is shorter than A4. These are its lines, without those of the headings and signatures.
_LINES = 44
# The characters in a line of the title, the verdict, a gate's name, and a list of facts.
_TITLE, _VERDICT, _GATE, _FACT = 75, 85, 52, 56


class CrowdedPage(NamedTuple):
    """The gates `before` the signatures, and those `after` them."""

    before: Table
    after: Table
    note: Said


def crowded_page(say: Words, front: Front) -> CrowdedPage | None:
    """None if all of page one fits on a sheet."""
    room = _LINES - _top_lines(front)
    cautions, judged = _fact_lines(front.cautions), _fact_lines(front.judged)
    rows = list(front.gates.rows)
    notes = sum(_lines(note, 2 * _FACT) for note in front.gate_notes)
    if sum(map(_row_lines, rows)) + notes + max(cautions, judged) <= room:
        return None
    # On a crowded page, the cautions take both columns.
    room -= cautions / 2 + 2 * len(say.languages)
    before: list[Row] = []
    after, waiting = [], 0
    for row, needs_attention in zip(rows, front.needs_attention, strict=False):
        if needs_attention and not waiting and (not before or _row_lines(row) <= room):
            before.append(row)
            room -= _row_lines(row)
        else:
            after.append(row)
            waiting += needs_attention
    note = say("gates.more_unmet_after", count=waiting) if waiting else say("gates.rest_after")
    return CrowdedPage(replace(front.gates, rows=before), replace(front.gates, rows=after), note)


def _top_lines(front: Front) -> float:
    verdict = _lines(front.verdict.reason, _VERDICT) + _lines(front.verdict.next_step, _VERDICT)
    cards = (
        _lines(card.name, _FACT)
        + _lines(card.meaning, _FACT)
        + sum(_lines(note, _FACT) for note in card.notes)
        + sum(_lines(reading.range_name, _FACT) for reading in card.readings)
        for card in front.kills
    )
    overview = 1.6 * (len(front.overview.rows) + 2) if front.overview else 0
    return 1.5 * _lines(front.title, _TITLE) + 1.1 * verdict + max(cards, default=0) + overview


def _row_lines(row: Row) -> float:
    name = row[1]
    lines = sum(_lines(text, _GATE) for text in (name.text, name.note, *name.remarks))
    # The other cells have a line of small print in each language.
    return 0.5 + max(lines, 1 + _lines(row[4].note, _GATE))


def _fact_lines(facts: Iterable[Fact]) -> float:
    def lines(fact: Fact) -> float:
        together = _width(f"{fact.label}  {fact.text} {fact.digest}")
        if together <= _FACT:
            return max(_lines(fact.label, _FACT), _lines(fact.text, _FACT))
        return _lines(fact.label, _FACT) + _lines(fact.text, _FACT)

    return sum(0.3 + lines(fact) for fact in facts)


def _lines(text: Text, width: int) -> int:
    """Each language starts on a line of its own."""
    versions = text.distinct().values() if isinstance(text, Said) else [text]
    return sum(math.ceil(_width(version) / width) for version in versions)


def _width(text: str) -> int:
    """A Chinese character is as wide as two letters."""
    return sum(2 if east_asian_width(sign) in "WF" else 1 for sign in text)
