"""The first page: all that someone needs in order to sign."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...results.blocks import KILLS, Block
from ...results.evaluation import Evaluation
from ...results.gate import Gate
from ...results.run_results import SHORT_HASH, RunResults
from ...wording.numbers import interval, short_percent
from ...wording.parts import Fact, Table, rate_cell
from ...wording.words import Said, Text, Words
from . import audit, gates, tuning
from .cautions import all_clear, cautions
from .gate import metric_key, shown_bound
from .gates import RuleResult
from .verdict import VerdictText, verdict_text

_MOST_METADATA = 10
_MOST_FILES = 6


class RateReading(NamedTuple):
    """One model's kill rate, with the `range` in which its true rate lies.

    The range is the two-sided interval. But where a gate has a confidence, it `is_a_bound`: the
    one-sided bound that decided the gate. `places` are its ends and the rate, from 0 to 100.
    """

    who: Text
    rate: Text
    counts: Text
    range_name: Text
    range: Text
    is_a_bound: bool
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
    range_heading: Said
    # What was re-inspected of a running line, or a study's appraisers.
    overview: Table | None
    gates: Table
    # For each row of `gates`, whether the person who signs must see it.
    needs_attention: list[bool]
    gate_counts: Said
    gate_notes: list[Said]
    cautions: list[Fact]
    all_clear: Said
    judged: list[Fact]


def front(say: Words, evaluation: Evaluation, rules: Sequence[RuleResult]) -> Front:
    run = evaluation.run
    kills = kill_cards(say, run)
    return Front(
        title=run.title or say("untitled"),
        verdict=verdict_text(say, run, rules),
        kills=kills,
        range_heading=range_heading(say, kills),
        overview=run.kind.overview(say, run),
        gates=gates.rule_table(say, run, rules),
        needs_attention=[rule.needs_attention for rule in rules],
        gate_counts=gates.status_counts(say, (gate for rule in rules for gate in rule.gates)),
        gate_notes=list(_gate_notes(say, run, rules)),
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


def range_heading(say: Words, kills: Sequence[KillCard]) -> Said:
    """The heading of the ranges, where the kill rates are shown in a table."""
    has_bounds = any(kill.readings[0].is_a_bound for kill in kills)
    return say("front.range" if has_bounds else "metric.interval")


def _kill_card(say: Words, run: RunResults, rate: str) -> KillCard:
    blocks = [(run.kind.judged_name(say, run), run.whole)]
    blocks += [(say.metric(key), block) for key, block in run.other_models.items()]
    gate = _gate_with_a_bound(run, rate)
    top = max(
        [(gate and gate.bound) or 0, *((block.interval(rate) or [0, 1])[1] for _, block in blocks)]
    )

    def reading(who: Text, block: Block) -> RateReading:
        ends, cell = block.interval(rate), rate_cell(block[rate])
        named: Text = say.metric("interval")
        shown: Text = interval(ends)
        is_a_bound = gate is not None and block is run.whole
        if gate and is_a_bound:
            ends, shown = [0, gate.bound or 0], shown_bound(say, gate)
            named = say("front.bound", level=short_percent(gate.confidence or 0))
        marks = [ends[0], block.value(rate) or 0, ends[1]] if ends else []
        places = [round(3 + 94 * mark / top, 1) for mark in marks]
        counts = say("estimate.found", counts=cell.note) if block[rate].is_estimate else cell.note
        return RateReading(who, cell.text, counts, named, shown, is_a_bound, places)

    notes = [note for each in run.design.analyses if (note := each.kill_note(say, run, rate))]
    readings = [reading(who, block) for who, block in blocks]
    return KillCard(
        run.kind.kill_name(say, rate), run.kind.kill_meaning(say, run, rate), readings, notes
    )


def _gate_with_a_bound(run: RunResults, rate: str) -> Gate | None:
    """The gate on a kill rate that was decided by its upper bound. A blocking one comes first."""
    found = [g for g in run.gates if g.path == (rate,) and g.side == "max" and g.bound is not None]
    return min(found, key=lambda gate: not gate.blocking, default=None)


def _gate_notes(say: Words, run: RunResults, rules: Sequence[RuleResult]) -> Iterator[Said]:
    yield from gates.left_out(say, rules)
    names = {metric_key(run, rule.gates[0].path) for rule in rules}
    yield from (
        say(f"note.{name}") for name in ("defect_miss_rate", "box_miss_rate") if name in names
    )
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
