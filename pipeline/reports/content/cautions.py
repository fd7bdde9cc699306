"""What someone must know before signing: all that shaped the verdict besides the gates."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ...metrics.record import Harm
from ...results.blocks import KILLS
from ...results.evaluation import Evaluation
from ...results.gate import Gate
from ...results.run_results import RunResults
from ...results.standing_out import far_worse, usual_rates
from ...results.verdict import UNMET
from ...wording.numbers import share
from ...wording.parts import Fact, config_text, rate_cell, slice_value
from ...wording.words import Said, Text, Words
from . import audit, boxes, tuning
from .gate import name, stated_reason
from .gates import RuleResult

_MOST_RENAMED = 30
_MOST_SHEETS = 5


def cautions(say: Words, evaluation: Evaluation, rules: Sequence[RuleResult]) -> list[Fact]:
    run = evaluation.run
    gates = [gate for rule in rules for gate in rule.gates]
    unmet = [gate for gate in gates if gate.status in UNMET]
    counts: list[tuple[Text, int]] = [
        (say("front.skipped"), sum(gate.status == "skipped" for gate in gates)),
        (say("front.advisory"), sum(not gate.blocking for gate in unmet)),
        (say("front.lucky_units"), run.whole.count("lucky_catches")),
        (say("front.lucky_images"), run.boxes.count("lucky_catches") if run.boxes else 0),
        *audit.let_through(say, evaluation),
        (say.metric("merged_spellings"), len(run.audit.merged_spellings)),
    ]
    kind, *others = run.design.analyses
    return [
        *(_waiver(say, run, gate) for gate in gates if gate.status == "waived"),
        *_no_limit_on_mistakes(say, run),
        *_assumptions(say, evaluation),
        *kind.cautions(say, evaluation),
        *_overrides(say, run),
        *tuning.doubt(say, run),
        *_taken_on_trust(say, evaluation),
        *_retests(say, evaluation),
        *_unread_sheets(say, run),
        *boxes.size_limits(say, evaluation),
        *(fact for analysis in others for fact in analysis.cautions(say, evaluation)),
        *_worst_values(say, run),
        *_reviewed(say, run),
        *(Fact(label, f"{count:,}") for label, count in counts if count),
    ]


def all_clear(say: Words, run: RunResults) -> Said:
    """For a run with no cautions. Luck is only measured with units or boxes."""
    return say(
        "front.clear_of_luck" if "lucky_catches" in run.whole or run.boxes else "front.clear"
    )


def _waiver(say: Words, run: RunResults, gate: Gate) -> Fact:
    assert gate.waiver
    text = say(
        "front.waiver", gate=name(say, run, gate), by=gate.waiver.by, until=gate.waiver.until
    )
    return Fact(say("status.waived"), text, mark="waived")


def _no_limit_on_mistakes(say: Words, run: RunResults) -> Iterator[Fact]:
    """Gates on the size of the test, or on the baseline, would pass any model."""
    blocking = [gate for gate in run.gates if gate.blocking]
    if blocking and not any(Harm.KILLS & gate.record.harmed_by for gate in blocking):
        yield Fact(say("front.no_kill_limit"), say("front.no_kill_limit_text"))


def _assumptions(say: Words, evaluation: Evaluation) -> Iterator[Fact]:
    for suspicion, reason in evaluation.config.assume.items():
        claim = say(f"assume.{suspicion}")
        yield Fact(say("front.assumed", claim=claim), stated_reason(say, reason))


def _overrides(say: Words, run: RunResults) -> Iterator[Fact]:
    """Lists every `--set`, since any of them may have changed the verdict."""
    before = run.audit.before_overrides
    for key, value in run.audit.overrides.items():
        yield Fact(f"--set {key}={value}", say("front.was", was=config_text(say, before.get(key))))


def _taken_on_trust(say: Words, evaluation: Evaluation) -> Iterator[Fact]:
    """The config's statements about the data. No metric can show whether they are true."""
    config, counted = evaluation.config, evaluation.run.audit
    if config.labels.independent:
        yield Fact(say("front.independent"), say("front.independent_claim"))
    for role, keys in config.inputs.items():
        if keys.blank == "good":
            yield Fact(audit.of_role(say, "front.blanks", role), say("front.blanks_claim"))
    if renamed := [f"{word}: {rows:,}" for word, rows in counted.counts("renamed_to_good").items()]:
        yield Fact(say.metric("renamed_to_good"), say.some(renamed, _MOST_RENAMED))
    for role, source in config.tables.items():
        if source.where:
            kept = [f"{key} = {', '.join(values)}" for key, values in source.where.items()]
            left_out = counted.counts("left_out_by_where")[role]
            text = say("front.filter", kept=say.join(kept, "; "), count=left_out)
            yield Fact(audit.of_role(say, "front.filtered", role), text)


def _unread_sheets(say: Words, run: RunResults) -> Iterator[Fact]:
    """Inputs that leave out the same sheets share one line."""
    roles_by_sheets = defaultdict(list)
    for role, names in run.audit.unread_sheets.items():
        roles_by_sheets[tuple(names)].append(say.metric(role))
    for sheets, roles in roles_by_sheets.items():
        label = say("bracketed", text=say("sheets.unread"), detail=say.join(roles, ", "))
        yield Fact(label, say("sheets.same_columns", names=say.some(sheets, _MOST_SHEETS)))


def _retests(say: Words, evaluation: Evaluation) -> Iterator[Fact]:
    left_out = evaluation.run.audit.counts("retests")
    for role, source in evaluation.config.inputs.items():
        if (choice := source.retests) and left_out[role]:
            text = say(f"retests.{choice.keep}", by=choice.by.column, count=left_out[role])
            yield Fact(audit.of_role(say, "retests.title", role), text)


def _worst_values(say: Words, run: RunResults) -> Iterator[Fact]:
    """For each slice and kill rate, the value that is most surely far worse than the whole run."""
    for slice_name, blocks in run.slices.items():
        for rate, usual in usual_rates(run, slice_name).items():
            whole = run.whole.value(rate)
            if not (whole and (worse := far_worse(blocks, rate, usual))):
                continue
            measured = blocks[worse[0]][rate]
            times = f"{(measured.value or 0) / whole:,.1f}"
            text = say("front.stands_out", rate=rate_cell(measured).inline(), times=times)
            more = say("front.more_values", count=len(worse) - 1) if worse[1:] else ""
            of = say.join([say.slice_name(slice_name), slice_value(say, worse[0])], " = ")
            yield Fact(
                say.join([of, say.metric(rate)]), say.join([text, more]), mark=KILLS[rate].mistakes
            )


def _reviewed(say: Words, run: RunResults) -> Iterator[Fact]:
    for label, block in run.kind.reviews(run).items():
        if block.has_reviews:
            text = say(
                "front.reviewed",
                share=share(block.count("reviewed"), block.samples),
                defects=share(block.reviewed_defects, block.defective),
            )
            yield Fact(say(label), text)
