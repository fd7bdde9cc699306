"""The first page: all that someone needs in order to sign."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..evaluation import Evaluation
from ..numbers import interval
from ..words import Said, Text, Words
from . import audit, estimate, gates, study
from .cautions import all_clear, cautions
from .gates import Rule
from .parts import KILLS, SHORT_HASH, Document, Fact, Table, judged_name, kill_cell, noun_of
from .verdict import Verdict, verdict

_MOST_METADATA = 10
_MOST_FILES = 6


class Reading(NamedTuple):
    """One model's kill rate. `places` are the interval's ends and the rate, from 0 to 100."""

    who: Text
    rate: Text
    counts: Text
    interval: Text
    places: list[float]


class Kill(NamedTuple):
    """The candidate's reading, then the baseline's."""

    name: Text
    meaning: Said
    readings: list[Reading]
    change: Text


@dataclass(frozen=True)
class Front:
    title: Text
    verdict: Verdict
    kills: list[Kill]
    # What was re-inspected of a running line, or a study's appraisers.
    overview: Table | None
    gates: Table
    gate_counts: Said
    gate_notes: list[Said]
    cautions: list[Fact]
    all_clear: Said
    judged: list[Fact]


def front(say: Words, results: Evaluation, rules: Sequence[Rule]) -> Front:
    run = results.document
    return Front(
        title=run["title"] or say("untitled"),
        verdict=verdict(say, run, rules),
        kills=kills(say, run),
        overview=overview(say, run),
        gates=gates.rule_table(say, rules),
        gate_counts=gates.status_counts(say, (gate for rule in rules for gate in rule.gates)),
        gate_notes=list(_gate_notes(say, rules)),
        cautions=cautions(say, results, rules),
        all_clear=all_clear(say, run),
        judged=list(_judged(say, results)),
    )


def overview(say: Words, run: Document) -> Table | None:
    return estimate.inspected(say, run) or study.by_appraiser(say, run)


def sample_sizes(say: Words, run: Document) -> Said:
    noun = say("noun.labelled") if "estimate" in run else noun_of(say, run)
    return say("front.sizes", noun=noun, **{k: run[k] for k in ("samples", "good", "defective")})


def kills(say: Words, run: Document) -> list[Kill]:
    return [_kill(say, run, rate) for rate in KILLS]


def _kill(say: Words, run: Document, rate: str) -> Kill:
    blocks = [(judged_name(say, run), run)]
    blocks += [(say.figure("baseline"), run["baseline"])] if "baseline" in run else []
    top = max((block["intervals"].get(rate) or [0, 1])[1] for _, block in blocks)

    def reading(who: Text, block: Document) -> Reading:
        ends, cell = block["intervals"].get(rate), kill_cell(block, rate)
        marks = [ends[0], block[rate], ends[1]] if ends else []
        places = [round(3 + 94 * mark / top, 1) for mark in marks]
        counts = say("estimate.found", counts=cell.note) if "estimate" in run else cell.note
        return Reading(who, cell.text, counts, interval(ends), places)

    change: Text = ""
    if "change" in run:
        count = KILLS[rate][0]
        fixed = run["change"]["misses_fixed" if count == "missed" else "overkills_fixed"]
        change = say("front.change", new=run["change"][f"newly_{count}"], fixed=fixed)
    readings = [reading(who, block) for who, block in blocks]
    meaning = say(f"front.{rate}", noun=noun_of(say, run))
    if "study" in run:
        meaning = say("bracketed", text=say(f"study.{rate}"), detail=judged_name(say, run))
    name = say("estimate.of", what=say.figure(rate)) if "estimate" in run else say.figure(rate)
    return Kill(name, meaning, readings, change)


def _gate_notes(say: Words, rules: Sequence[Rule]) -> Iterator[Said]:
    yield from gates.left_out(say, rules)
    if any(rule.gates[0].proof is not None for rule in rules):
        yield say("gates.bound_note")


def _judged(say: Words, results: Evaluation) -> Iterator[Fact]:
    run, model, made_from = results.document, results.config.predictions, results["fingerprint"]
    for path, digest in made_from.get("artifacts", {}).items():
        yield Fact(say("front.artifact"), path, digest[:SHORT_HASH])
    metadata = audit.flattened(run["metadata"])
    yield from (Fact(key, text) for key, text in metadata[:_MOST_METADATA])
    yield Fact(say("front.test_set"), sample_sizes(say, run))
    if results.scores or model.threshold:
        yield Fact(say("threshold"), audit.decision(say, model))
    files = list(made_from["files"].items())
    for path, digest in files[:_MOST_FILES]:
        yield Fact(say("front.input"), path, digest[:SHORT_HASH])
    version = f"killgate {made_from['killgate']}"
    yield Fact(say("front.config"), version, made_from["config"][:SHORT_HASH])
    if more := len(metadata[_MOST_METADATA:]) + len(files[_MOST_FILES:]):
        yield Fact("…", say("front.more", count=more))
