"""What someone must know before signing: all that shaped the verdict besides the gates."""

from collections.abc import Iterator, Sequence
from itertools import product

from ...gates.verdict import UNMET
from ..evaluation import Evaluation
from ..numbers import share
from ..words import Said, Text, Words
from . import audit, boxes, estimate, study
from .gate import Gate, name, stated_reason
from .gates import Rule
from .parts import KILLS, Document, Fact, config_text, kill_cell, slice_value, usual_rate

_MOST_NAMED = 3
_MOST_RENAMED = 30
# A slice's value is named if even the low end of its interval is this many times the run's rate.
_FAR_WORSE = 1.5


def cautions(say: Words, results: Evaluation, rules: Sequence[Rule]) -> list[Fact]:
    run = results.document
    gates = [gate for rule in rules for gate in rule.gates]
    unmet = [gate for gate in gates if gate.status in UNMET]
    counts: list[tuple[Text, int]] = [
        (say("front.skipped"), sum(gate.status == "skipped" for gate in gates)),
        (say("front.advisory"), sum(not gate.blocking for gate in unmet)),
        (say("front.lucky_units"), run.get("lucky_catches", 0)),
        (say("front.lucky_images"), run.get("boxes", {}).get("lucky_catches", 0)),
        *audit.let_through(say, results),
        (say.figure("merged_spellings"), len(run["audit"]["merged_spellings"])),
    ]
    return [
        *(_waiver(say, gate) for gate in gates if gate.status == "waived"),
        *_assumptions(say, results),
        *estimate.cautions(say, run, results.config.labels.strata),
        *study.cautions(say, run),
        *_overrides(say, run),
        *_taken_on_trust(say, results),
        *boxes.size_limits(say, run),
        *_newly_missed(say, results),
        *_worst_values(say, run),
        *_reviewed(say, run),
        *(Fact(label, f"{count:,}") for label, count in counts if count),
    ]


def all_clear(say: Words, run: Document) -> Said:
    """For a run with no cautions. Luck is only measured with units or boxes."""
    return say("front.clear_of_luck" if {"lucky_catches", "boxes"} & {*run} else "front.clear")


def _waiver(say: Words, gate: Gate) -> Fact:
    assert gate.waiver
    text = say(
        "front.waiver", gate=name(say, gate), by=gate.waiver["by"], until=gate.waiver["until"]
    )
    return Fact(say("status.waived"), text, mark="waived")


def _assumptions(say: Words, results: Evaluation) -> Iterator[Fact]:
    for suspicion, reason in results.config.assume.items():
        claim = say(f"assume.{suspicion}")
        yield Fact(say("front.assumed", claim=claim), stated_reason(say, reason))


def _overrides(say: Words, run: Document) -> Iterator[Fact]:
    """Every one, since any may have turned the verdict."""
    before = run["audit"].get("before_overrides", {})
    for key, value in run["audit"]["overrides"].items():
        yield Fact(f"--set {key}={value}", say("front.was", was=config_text(say, before.get(key))))


def _taken_on_trust(say: Words, results: Evaluation) -> Iterator[Fact]:
    """What the config says of the data, and no figure shows."""
    counted = results["audit"]
    if results.config.labels.independent:
        yield Fact(say("front.independent"), say("front.independent_claim"))
    if renamed := [f"{word}: {rows:,}" for word, rows in counted["renamed_to_good"].items()]:
        yield Fact(say.figure("renamed_to_good"), say.some(renamed, _MOST_RENAMED))
    for role, source in results.config.tables.items():
        if source.where:
            kept = [f"{key} = {', '.join(values)}" for key, values in source.where.items()]
            text = say(
                "front.filter", kept=say.join(kept, "; "), count=counted["left_out_by_where"][role]
            )
            yield Fact(say("bracketed", text=say("front.filtered"), detail=say.figure(role)), text)


def _newly_missed(say: Words, results: Evaluation) -> Iterator[Fact]:
    new = [mistake for mistake in results.found.shown if mistake.kind == "newly_missed"]
    if names := list(dict.fromkeys(mistake.unit or mistake.id for mistake in new)):
        listed = say.some(names, _MOST_NAMED, results["change"]["newly_missed"])
        yield Fact(say("kind.newly_missed"), listed, mark="missed")


def _worst_values(say: Words, run: Document) -> Iterator[Fact]:
    """For each slice and kill rate, the value that is most surely far worse than the whole run."""
    for (slice_name, members), rate in product(run.get("slices", {}).items(), KILLS):
        lows = {v: ends[0] for v, b in members.items() if (ends := b["intervals"].get(rate))}
        usual = usual_rate(run, members, rate) if run[rate] else 1
        worse = [value for value, low in lows.items() if low > _FAR_WORSE * usual]
        if worse:
            value = max(worse, key=lows.__getitem__)
            cell, times = kill_cell(members[value], rate), members[value][rate] / run[rate]
            text = say("front.stands_out", rate=cell.inline(), times=f"{times:,.1f}")
            more = say("front.more_values", count=len(worse) - 1) if worse[1:] else ""
            of = say.join([slice_name, slice_value(say, value)], " = ")
            yield Fact(
                say.join([of, say.figure(rate)]), say.join([text, more]), mark=KILLS[rate][0]
            )


def _reviewed(say: Words, run: Document) -> Iterator[Fact]:
    """With the defects among them, which no kill rate counts."""
    for key, block in {
        "front.reviewed_units" if "per_sample" in run else "figure.reviewed": run,
        "front.reviewed_samples": run.get("per_sample"),
    }.items():
        if block and block["reviewed"] and "estimate" not in run:
            matrix = block["matrix"]
            rows = zip(matrix["rows"], matrix["counts"], strict=True)
            defects = sum(counts[-1] for row, counts in rows if "missed" in block["classes"][row])
            text = say(
                "front.reviewed",
                share=share(block["reviewed"], block["samples"]),
                defects=share(defects, block["defective"]),
            )
            yield Fact(say(key), text)
