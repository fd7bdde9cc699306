"""The first page: all that someone needs in order to sign."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...gates.judge import Gate
from ..evaluation import Evaluation
from ..numbers import interval, out_of, percent
from ..words import Said, Text, Words
from . import audit, gates, mistakes
from .parts import KILLS, Document, Table, kill_cell
from .reason import reason

# By the number of languages: what one A4 page has room for.
_MOST_GATES = {1: 10, 2: 7}
_MOST_METADATA = 6
_MOST_FILES = 4
_MOST_NAMED = 3
_SHORT_HASH = 10


class Fact(NamedTuple):
    label: Text
    text: Text
    digest: str = ""


class Estimate(NamedTuple):
    """`places` are the interval's low end, the rate and the high end, from 0 to 100."""

    who: Said
    rate: Text
    counts: Text
    interval: str
    places: list[float]


class Kill(NamedTuple):
    """The candidate's estimate, then the baseline's."""

    name: Text
    meaning: Said
    estimates: list[Estimate]
    change: Text


@dataclass(frozen=True)
class Front:
    title: Text
    verdict: str
    reason: Said
    kills: list[Kill]
    gates: Table
    gate_counts: Said
    gate_notes: list[Said]
    judged: list[Fact]
    newly_missed: Text
    exceptions: list[Fact]


def gates_in_front(say: Words) -> int:
    return _MOST_GATES[len(say.languages)]


def front(say: Words, results: Evaluation, ranked: Sequence[Gate]) -> Front:
    noun = say("noun.units" if results.config.unit else "noun.samples")
    return Front(
        title=results.config.title or say("untitled"),
        verdict=results.verdict,
        reason=reason(say, results.verdict, ranked, noun),
        kills=[_kill(say, results.document, rate, noun) for rate in KILLS],
        gates=gates.first_gates(say, ranked, gates_in_front(say)),
        gate_counts=gates.status_counts(say, ranked),
        gate_notes=list(_gate_notes(say, ranked)),
        judged=list(_judged(say, results, noun)),
        newly_missed=_newly_missed(say, results),
        exceptions=list(_exceptions(say, results)),
    )


def _kill(say: Words, run: Document, rate: str, noun: Said) -> Kill:
    blocks = {"candidate": run, **({"baseline": run["baseline"]} if "baseline" in run else {})}
    top = max((block["intervals"][rate] or [0, 1])[1] for block in blocks.values())

    def estimate(who: str, block: Document) -> Estimate:
        ends, cell = block["intervals"][rate], kill_cell(block, rate)
        marks = [ends[0], block[rate], ends[1]] if ends else []
        places = [round(3 + 94 * mark / top, 1) for mark in marks]
        return Estimate(say(f"figure.{who}"), cell.text, cell.note, interval(ends), places)

    change: Text = ""
    if "change" in run:
        count = KILLS[rate][0]
        fixed = run["change"]["misses_fixed" if count == "missed" else "overkills_fixed"]
        change = say("front.change", new=run["change"][f"newly_{count}"], fixed=fixed)
    estimates = [estimate(who, block) for who, block in blocks.items()]
    return Kill(say.figure(rate), say(f"front.{rate}", noun=noun), estimates, change)


def _gate_notes(say: Words, ranked: Sequence[Gate]) -> Iterator[Said]:
    if rest := ranked[gates_in_front(say) :]:
        yield say("gates.more", statuses=gates.status_counts(say, rest))
    if any(gate.more_needed for gate in ranked):
        yield say("gates.needed_note")
    if any(map(gates.has_bound, ranked)):
        yield say("gates.bound_note")


def _judged(say: Words, results: Evaluation, noun: Said) -> Iterator[Fact]:
    config, made_from = results.config, results.fingerprint
    metadata = audit.flattened(config.metadata)
    yield from (Fact(key, text) for key, text in metadata[:_MOST_METADATA])
    sizes = {key: results[key] for key in ("samples", "good", "defective")}
    yield Fact(say("front.test_set"), say("front.sizes", noun=noun, **sizes))
    if results.tally.scores or config.predictions.threshold:
        yield Fact(say("threshold"), audit.decision(say, config.predictions, _MOST_NAMED))
    files = list(made_from["files"].items())
    for path, digest in files[:_MOST_FILES]:
        yield Fact(say("front.input"), path, digest[:_SHORT_HASH])
    version = f"killgate {made_from['killgate']}"
    yield Fact(say("front.config"), version, made_from["config"][:_SHORT_HASH])
    if more := len(metadata[_MOST_METADATA:]) + len(files[_MOST_FILES:]):
        yield Fact("…", say("front.more", count=more))


def _newly_missed(say: Words, results: Evaluation) -> Text:
    new, total = mistakes.newly_missed(results)
    return say.some([mistake.id for mistake in new], _MOST_NAMED, total) if new else ""


def _exceptions(say: Words, results: Evaluation) -> Iterator[Fact]:
    run, checked = results.document, results.checked
    if run["reviewed"]:
        share = f"{out_of(run['reviewed'], run['samples'])} ({percent(run['review_rate'])})"
        yield Fact(say.figure("reviewed"), share)
    unmet = [gate for gate in checked if gate.status in {"fail", "inconclusive"}]
    counts: list[tuple[Text, int]] = [
        (say("front.reviewed_samples"), run.get("per_sample", {}).get("reviewed", 0)),
        (say("front.skipped"), sum(gate.status == "skipped" for gate in checked)),
        (say("front.waived"), sum(not gate.rule.blocking for gate in unmet)),
        (say("front.lucky_units"), run.get("lucky_catches", 0)),
        (say("front.lucky_images"), run.get("boxes", {}).get("lucky_catches", 0)),
        *audit.let_through(say, results),
        (say.figure("merged_spellings"), len(run["audit"]["merged_spellings"])),
    ]
    yield from (Fact(label, f"{count:,}") for label, count in counts if count)
    if overrides := [f"{key}={value}" for key, value in run["audit"]["overrides"].items()]:
        yield Fact(say.figure("overrides"), say.some(overrides, _MOST_NAMED))
