"""The first page: all that someone needs in order to sign."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...results.blocks import KILLS, Block
from ...results.evaluation import Evaluation
from ...results.run_results import SHORT_HASH, RunResults
from ...wording.numbers import interval
from ...wording.parts import Fact, Table, rate_cell
from ...wording.words import Said, Text, Words
from . import audit, gates, tuning
from .cautions import all_clear, cautions
from .gates import RuleResult
from .verdict import VerdictText, verdict_text

_MOST_METADATA = 10
_MOST_FILES = 6


class RateReading(NamedTuple):
    """One model's kill rate. `places` are the interval's ends and the rate, from 0 to 100."""

    who: Text
    rate: Text
    counts: Text
    interval: Text
    places: list[float]


class KillCard(NamedTuple):
    """One kill rate on page one. The candidate's reading comes first, and then the baseline's."""

    name: Text
    meaning: Said
    readings: list[RateReading]
    notes: list[Said]


@dataclass(frozen=True)
class Front:
    title: Text
    verdict: VerdictText
    kills: list[KillCard]
    # What was re-inspected of a running line, or a study's appraisers.
    overview: Table | None
    gates: Table
    gate_counts: Said
    gate_notes: list[Said]
    cautions: list[Fact]
    all_clear: Said
    judged: list[Fact]


def front(say: Words, evaluation: Evaluation, rules: Sequence[RuleResult]) -> Front:
    run = evaluation.run
    return Front(
        title=run.title or say("untitled"),
        verdict=verdict_text(say, run, rules),
        kills=kill_cards(say, run),
        overview=run.kind.overview(say, run),
        gates=gates.rule_table(say, run, rules),
        gate_counts=gates.status_counts(say, (gate for rule in rules for gate in rule.gates)),
        gate_notes=list(_gate_notes(say, rules)),
        cautions=cautions(say, evaluation, rules),
        all_clear=all_clear(say, run),
        judged=list(_judged(say, evaluation)),
    )


def sample_sizes(say: Words, run: RunResults) -> Said:
    noun, whole = say(run.kind.labelled_noun or run.kind.noun), run.whole
    return say(
        "front.sizes", noun=noun, samples=whole.samples, good=whole.good, defective=whole.defective
    )


def kill_cards(say: Words, run: RunResults) -> list[KillCard]:
    if "kills" in run.kind.left_out(run):
        return []
    return [_kill_card(say, run, rate) for rate in KILLS]


def _kill_card(say: Words, run: RunResults, rate: str) -> KillCard:
    blocks = [(run.kind.judged_name(say, run), run.whole)]
    blocks += [(say.metric(key), block) for key, block in run.other_models.items()]
    top = max((block.interval(rate) or [0, 1])[1] for _, block in blocks)

    def reading(who: Text, block: Block) -> RateReading:
        ends, cell = block.interval(rate), rate_cell(block[rate])
        marks = [ends[0], block.value(rate) or 0, ends[1]] if ends else []
        places = [round(3 + 94 * mark / top, 1) for mark in marks]
        counts = say("estimate.found", counts=cell.note) if block[rate].is_estimate else cell.note
        return RateReading(who, cell.text, counts, interval(ends), places)

    notes = [note for each in run.design.analyses if (note := each.kill_note(say, run, rate))]
    readings = [reading(who, block) for who, block in blocks]
    return KillCard(
        run.kind.kill_name(say, rate), run.kind.kill_meaning(say, run, rate), readings, notes
    )


def _gate_notes(say: Words, rules: Sequence[RuleResult]) -> Iterator[Said]:
    yield from gates.left_out(say, rules)
    if any(rule.gates[0].shown_bound is not None for rule in rules):
        yield say("gates.bound_note")


def _judged(say: Words, evaluation: Evaluation) -> Iterator[Fact]:
    run, model, made_from = (
        evaluation.run,
        evaluation.config.predictions,
        evaluation.run.fingerprint,
    )
    for path, digest in (made_from.artifacts or {}).items():
        yield Fact(say("front.artifact"), path, digest[:SHORT_HASH])
    metadata = audit.flattened(run.metadata)
    yield from (Fact(key, text) for key, text in metadata[:_MOST_METADATA])
    yield Fact(say("front.test_set"), sample_sizes(say, run))
    if evaluation.scores or model.threshold:
        yield Fact(say("threshold"), audit.decision(say, model))
    yield from tuning.origin(say, evaluation)
    files = list(made_from.files.items())
    for path, digest in files[:_MOST_FILES]:
        yield Fact(say("front.input"), path, digest[:SHORT_HASH])
    version = f"killgate {made_from.killgate}"
    yield Fact(say("front.config"), version, made_from.config[:SHORT_HASH])
    if more := len(metadata[_MOST_METADATA:]) + len(files[_MOST_FILES:]):
        yield Fact("…", say("front.more", count=more))
