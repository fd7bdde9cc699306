"""The kill rates over the releases: in a terminal, and in one page that needs no network."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from markupsafe import Markup
from rich.console import Console

from ..release.comparison import Step
from ..release.stored import Document
from .content.gate import Gate, name, waiver
from .content.parts import KILLS, Cell, Table, cells, interval_cell, judged_name, kill_cell
from .numbers import NOTHING, percent, short_percent
from .templating import html_templates, resource
from .terminal import grid, plain
from .words import Said, Text, Words

_MOST_DEFECTS = 24
_MOST_IDS = 500
_IDS_IN_A_TERMINAL = 10
_MOST_GATES = 6
_SAME = {True: "same", False: "CHANGED", None: "unknown"}
_SCALE_ENDS = [step / 10**power for power in range(7, 0, -1) for step in (1, 2, 3, 5)] + [1]


class Estimate(NamedTuple):
    """One rate in one run. `places` are its value and its interval's ends, from 0 to 100."""

    cell: Cell
    interval: Cell
    places: list[float]
    limit: float | None


class Series(NamedTuple):
    """One rate in each run, on a scale from 0 to `end`."""

    end: str
    estimates: list[Estimate]


class Break(NamedTuple):
    """Why a run can't be compared with the one before, or may not be."""

    text: Said
    details: list[Said]
    certain: bool = True


def render_comparison(
    steps: Sequence[Step], always_missed: dict[str, str] | None, languages: Sequence[str]
) -> str:
    say, runs = Words(languages), [step.run.results for step in steps]
    defects = _defects(runs)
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
        steps=steps,
        breaks=[list(_breaks(step, say)) for step in steps],
        remarks=[list(_remarks(results, say)) for results in runs],
        kills={rate: _series(runs, [], rate) for rate in KILLS},
        defects=[
            (*path, _series(runs, path, "miss_kill_rate")) for path in defects[:_MOST_DEFECTS]
        ],
        more_defects=len(defects[_MOST_DEFECTS:]),
        ids=ids,
        about_ids=_about_ids(steps, always_missed, say),
    )


def show_comparison(
    console: Console, steps: Sequence[Step], always_missed: dict[str, str] | None
) -> None:
    say, rows, notes = Words(["en"]), [], []
    for step in steps:
        results, breaks = step.run.results, list(_breaks(step, say))
        rows.append(
            [
                step.run.name,
                results["verdict"].upper(),
                *(kill_cell(results, rate).inline() for rate in KILLS),
                *(
                    "" if step.is_first else _SAME[same]
                    for same in (step.same_labels, step.same_limits)
                ),
            ]
        )
        said = [part for found in breaks for part in (found.text, *found.details)]
        if lines := [*said, *_remarks(results, say)]:
            notes.append([step.run.name, "\n".join(map(str, lines))])
    console.print(
        grid(["Run", "Verdict", "Miss-kill", "Overkill", "Labels", "Limits"], rows, [2, 3])
    )
    if notes:
        console.print(grid(["", ""], notes))
    console.print(plain(f"{say('compare.always')}. {_about_ids(steps, always_missed, say)}"))
    if always_missed:
        more = len(always_missed) - _IDS_IN_A_TERMINAL
        rows = [[part] for part in list(always_missed)[:_IDS_IN_A_TERMINAL]]
        console.print(grid([""], rows + [[f"and {more:,} more"]] * (more > 0)))


def _about_ids(steps: Sequence[Step], always_missed: dict[str, str] | None, say: Words) -> Said:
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
    if step.same_limits is False:
        changes = {"compare.before": step.gates_dropped, "compare.now": step.gates_added}
        details = [
            say(key, gates=say.some([str(_gate(gate, say)) for gate in gates], _MOST_GATES))
            for key, gates in changes.items()
            if gates
        ]
        yield Break(say("compare.limits_changed"), details)


def _remarks(results: Document, say: Words) -> Iterator[Said]:
    """What else a run's rates rest on."""
    if "per_sample" in results:
        yield say("figure.per_unit")
    if "estimate" in results:
        yield say("estimate.rates")
    if "study" in results:
        yield say.join([say("section.study"), judged_name(say, results)])
    if results["review_rate"]:
        yield say("counted", what=say("figure.review_rate"), count=percent(results["review_rate"]))
    for gate in (Gate.of(entry) for entry in results["gates"] if entry["status"] == "waived"):
        yield say.join([name(say, gate), waiver(say, gate)])


def _gate(gate: Document, say: Words) -> Text:
    key = Gate.of(gate).key
    return key if gate["blocking"] else say("bracketed", text=key, detail=say("gates.not_blocking"))


def _defects(runs: Sequence[Document]) -> list[list[str]]:
    """The paths of the groups, then of the defects: the most missed in any run first."""
    rates: dict[tuple[str, str], float] = {}
    for results in runs:
        for kind in ("groups", "classes"):
            for member, block in results[kind].items():
                if block.get("miss_kill_rate") is not None:
                    rates[kind, member] = max(block["miss_kill_rate"], rates.get((kind, member), 0))
    return [list(path) for path in sorted(rates, key=lambda p: (p[0] != "groups", -rates[p]))]


def _series(runs: Sequence[Document], path: list[str], rate: str) -> Series:
    """`path` leads to a class or a group; if empty, to the whole run."""
    blocks = [results[path[0]].get(path[1], {}) if path else results for results in runs]
    values = [_with_interval(block, rate) for block in blocks]
    limits = [_limit(results, [*path, rate]) for results in runs]
    highest = max(filter(None, [*limits, *chain(*values)]), default=0.01)
    end = next(end for end in _SCALE_ENDS if end >= highest)
    estimates = [
        Estimate(
            kill_cell(block, rate) if numbers else Cell(NOTHING),
            interval_cell(block, rate) if numbers else Cell(""),
            [round(100 * number / end, 1) for number in numbers],
            None if limit is None else round(100 * limit / end, 1),
        )
        for block, numbers, limit in zip(blocks, values, limits, strict=True)
    ]
    return Series(short_percent(end), estimates)


def _with_interval(block: Document, rate: str) -> list[float]:
    if block.get(rate) is None:
        return []
    return [block[rate], *(block["intervals"].get(rate) or [])]


def _limit(results: Document, figure: list[str]) -> float | None:
    gates = [gate for gate in results["gates"] if gate["figure"] == figure and gate["blocking"]]
    return min((gate["max"] for gate in gates if "max" in gate), default=None)
