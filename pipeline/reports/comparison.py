"""The kill rates over the releases: in a terminal, and in one page that needs no network."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from markupsafe import Markup
from rich.console import Console

from ..common.language import for_the_console
from ..metrics.measurement import Measurement
from ..release.comparison import Step
from ..results.blocks import KILLS, Block, Metrics
from ..results.gate import Gate
from ..results.kind import Judge
from ..results.run_results import RunResults
from ..wording.numbers import NOTHING, exact, number_text, percent, short_percent
from ..wording.parts import Cell, Table, cells, interval_cell, rate_cell
from ..wording.words import Said, Text, Words
from .content.gate import name, shown_confidence, shown_value, shown_waiver, signed_limit
from .content.gates import rule_results
from .templating import html_templates, resource
from .terminal import grid, plain

_MOST_DEFECTS = 24
_MOST_IDS = 500
_IDS_IN_A_TERMINAL = 10
_MOST_GATES = 6
_SAME = {True: "compare.same", False: "compare.changed", None: "compare.unknown"}
_SCALE_ENDS = [step / 10**power for power in range(7, 0, -1) for step in (1, 2, 3, 5)] + [1]


class RateInRun(NamedTuple):
    """One rate in one run. `places` are its value and its interval's ends, from 0 to 100."""

    cell: Cell
    interval: Cell
    places: list[float]
    limit: float | None


class RateSeries(NamedTuple):
    """One rate in each run, on a scale from 0 to `end`."""

    end: str
    rates: list[RateInRun]


class JudgeInRun(NamedTuple):
    """One row of the comparison. A study has a row for each appraiser, and any other run has one."""

    step: Step
    judge: Judge
    is_first_of_its_run: bool


class Break(NamedTuple):
    """Why a run can't be compared with the one before, or may not be."""

    text: Said
    details: list[Said]
    certain: bool = True


def render_comparison(
    steps: Sequence[Step], always_missed: dict[str, str] | None, languages: Sequence[str]
) -> str:
    say = _words(steps, languages)
    rows = _rows(steps, say)
    defects = _defects([row.judge.block for row in rows])
    ids = Table(
        cells(say("mistakes.id"), say("mistakes.label")),
        [cells(*row) for row in list((always_missed or {}).items())[:_MOST_IDS]],
        total=len(always_missed or {}),
        labels=2,
        whole_in="killgate compare --json",
    )
    template = html_templates().get_template("compare.html")
    return template.render(
        say=say,
        style=Markup(resource("page.css") + resource("compare.css")),
        rows=rows,
        breaks=lambda step: _breaks(step, say),
        remarks=lambda step: _remarks(step.run.results, say),
        kills={rate: _series(rows, [], rate) for rate in KILLS},
        defects=[
            (*path, _series(rows, path, "miss_kill_rate")) for path in defects[:_MOST_DEFECTS]
        ],
        counts_each_defect=any(step.run.results.counts_each_defect for step in steps),
        more_defects=len(defects[_MOST_DEFECTS:]),
        ids=ids,
        about_ids=_about_ids(steps, always_missed, say),
    )


def show_comparison(
    console: Console,
    steps: Sequence[Step],
    always_missed: dict[str, str] | None,
    languages: Sequence[str],
) -> None:
    say, rows, notes = _words(steps, [for_the_console(languages, console.file)]), [], []
    for step, judge, is_first in _rows(steps, say):
        named = say.join([step.run.name, judge.name.inline() if judge.name else ""], " / ")
        row: list[Text] = [named, say(f"verdict.{step.run.results.verdict}") if is_first else ""]
        row += [_rate_cell(judge.block[rate]).inline() for rate in KILLS]
        sameness = (step.same_labels, step.same_counting, step.same_limits)
        rows.append(
            row + [say(_SAME[same]) if is_first and step.before else "" for same in sameness]
        )
    for step in steps:
        results, breaks = step.run.results, list(_breaks(step, say))
        said = [part for found in breaks for part in (found.text, *found.details)]
        worse = [
            say("labelled", what=say.metric(rate), text=say("compare.worse"))
            for rate in step.clearly_worse
        ]
        if lines := [*said, *worse, *_remarks(results, say)]:
            notes.append([step.run.name, "\n".join(map(str, lines))])
    same = map(say, ("metric.labels", "compare.counting", "compare.limits"))
    console.print(
        grid(
            [say("compare.release"), say("gates.status"), *map(say.metric, KILLS), *same],
            rows,
            [2, 3],
        )
    )
    if notes:
        console.print(grid(["", ""], notes))
    about = say("labelled", what=say("compare.always"), text=_about_ids(steps, always_missed, say))
    console.print(plain(str(about)))
    if always_missed:
        console.print(grid([""], [[say.some(list(always_missed), _IDS_IN_A_TERMINAL)]]))


def _words(steps: Sequence[Step], languages: Sequence[str]) -> Words:
    """Uses a special wording, such as that of a study, only if all the runs have it."""
    each = [step.run.results.wordings for step in steps]
    return Words(languages, [name for name in each[0] if all(name in own for own in each)])


def _rows(steps: Sequence[Step], say: Words) -> list[JudgeInRun]:
    return [
        JudgeInRun(step, judge, place == 0)
        for step in steps
        for place, judge in enumerate(step.run.results.kind.judges(say, step.run.results))
    ]


def _about_ids(steps: Sequence[Step], always_missed: dict[str, str] | None, say: Words) -> Said:
    if unlisted := [step for step in steps if not step.run.results.kind.lists_mistakes]:
        names = say.some([step.run.name for step in unlisted], 5)
        return _words(unlisted, say.languages)("compare.always_unlisted", runs=names)
    if always_missed is None:
        lost = [step.run.name for step in steps if step.run.missed is None]
        return say("compare.always_lost", runs=say.some(lost, 5))
    key = "compare.always_note" if always_missed else "compare.always_none"
    return say(key, count=len(always_missed))


def _breaks(step: Step, say: Words) -> Iterator[Break]:
    if step.same_labels is False:
        yield Break(say("compare.labels_changed"), [])
    elif step.same_labels is None and not step.is_first:
        yield Break(say("compare.labels_unknown"), [], certain=False)
    if step.same_counting is False:
        unset = say("not_set")
        changes = [
            say("compare.key_changed", key=key, before=old or unset, now=new or unset)
            for key, (old, new) in step.counting_changes.items()
        ]
        yield Break(say("compare.counting_changed"), changes)
    if step.before and step.same_limits is False:
        sides = {
            "compare.before": (step.before.results, step.gates_dropped),
            "compare.now": (step.run.results, step.gates_added),
        }
        details = [
            say(key, gates=_some(say, [_terms(say, run, gate) for gate in gates]))
            for key, (run, gates) in sides.items()
            if gates
        ]
        yield Break(say("compare.limits_changed"), details)


def _unmet(say: Words, run: RunResults, gate: Gate) -> Said:
    """A value that is inside its limit would look like a pass, so its bound is shown too."""
    parts: list[Text] = [name(say, run, gate), shown_value(gate)]
    if gate.is_within_limit and gate.bound is not None:
        parts += [
            "·",
            say("metric.bound"),
            number_text(gate.record.notation, gate.bound, [gate.limit]),
        ]
    return say.join([*parts, f"({signed_limit(gate)})"], " ")


def _remarks(run: RunResults, say: Words) -> Iterator[Said]:
    """Why a run has its verdict, and what else its rates rest on."""
    worst = [rule.gates[0] for rule in rule_results(run) if rule.gates[0].blocks]
    if worst:
        yield say("compare.not_met", gates=_some(say, [_unmet(say, run, gate) for gate in worst]))
    if remark := run.kind.remark(say, run):
        yield remark
    for key, ends in run.settings.thresholds.items() if run.settings else ():
        yield say("labelled", what=say(f"compare.{key}"), text=" – ".join(map(exact, ends)))
    for key, value in run.audit.overrides.items():
        yield say.join([f"--set {key}={value}"])
    if "kills" not in run.kind.left_out(run) and (reviewed := run.whole.value("review_rate")):
        yield say("counted", what=say("metric.review_rate"), count=percent(reviewed))
    for gate in run.gates:
        if gate.status == "waived":
            yield say.join([name(say, run, gate), shown_waiver(say, gate)])


def _terms(say: Words, run: RunResults, gate: Gate) -> Said:
    """A gate's name, its limit, and its other terms."""
    terms = [
        shown_confidence(say, gate) if gate.confidence else "",
        say("compare.skip_below", count=gate.skip_below) if gate.skip_below else "",
        "" if gate.blocking else say("gates.not_blocking"),
    ]
    limit = say.join([name(say, run, gate), signed_limit(gate)], " ")
    return say("bracketed", text=limit, detail=say.join(terms, ", ")) if any(terms) else limit


def _some(say: Words, gates: Sequence[Said]) -> Said:
    return say.some(gates, _MOST_GATES, joint="; ")


def _rate_cell(rate: Measurement) -> Cell:
    """An estimate comes without the counts that were found, since they don't divide to it."""
    cell = rate_cell(rate)
    return cell._replace(note="") if rate.is_estimate else cell


def _defects(blocks: Sequence[Block]) -> list[list[str]]:
    """The paths of the groups, and then of the defects. Those most missed in any run come first."""
    rates: dict[tuple[str, str], float] = {}
    for block in blocks:
        for key in ("groups", "classes"):
            for defect, metrics in block.by_name(key).items():
                if (rate := metrics.value("miss_kill_rate")) is not None:
                    rates[key, defect] = max(rate, rates.get((key, defect), 0))
    return [list(path) for path in sorted(rates, key=lambda p: (p[0] != "groups", -rates[p]))]


def _series(rows: Sequence[JudgeInRun], path: list[str], rate: str) -> RateSeries:
    """`path` leads to a class or a group. If it is empty, it means the whole run."""
    blocks = [row.judge.block for row in rows]
    found = [block.by_name(path[0]).get(path[1]) if path else block for block in blocks]
    values = [_with_interval(metrics, rate) for metrics in found]
    limits = [_limit(row, (*path, rate)) for row in rows]
    highest = max(filter(None, [*limits, *chain(*values)]), default=0.01)
    end = next(end for end in _SCALE_ENDS if end >= highest)
    rates = [
        RateInRun(
            _rate_cell(metrics[rate]) if metrics and numbers else Cell(NOTHING),
            interval_cell(numbers[1:]),
            [round(100 * number / end, 1) for number in numbers],
            None if limit is None else round(100 * limit / end, 1),
        )
        for metrics, numbers, limit in zip(found, values, limits, strict=True)
    ]
    return RateSeries(short_percent(end), rates)


def _with_interval(metrics: Metrics | None, rate: str) -> list[float]:
    if not metrics or (value := metrics.value(rate)) is None:
        return []
    return [value, *(metrics.interval(rate) or [])]


def _limit(row: JudgeInRun, path: tuple[str, ...]) -> float | None:
    places = {path, (*row.judge.path, *path)}
    gates = [gate for gate in row.step.run.results.gates if gate.path in places and gate.blocking]
    return min((float(gate.limit) for gate in gates if gate.side == "max"), default=None)
