"""The summary in a terminal. It reads `results.json`'s content, so `gate` can show it too."""

import io
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from ..common.errors import counted
from ..common.names import printable
from ..gates.verdict import urgency
from . import gate_text
from .numbers import figure_text, percent, share

if TYPE_CHECKING:
    from .evaluation import Evaluation

Document = Mapping[str, Any]
_COLOURS = {
    "fail": "red",
    "inconclusive": "yellow",
    "skipped": "dim",
    "pass": "green",
    "ungated": "blue",
}
_MEANINGS = {
    "pass": "The release meets its limits",
    "fail": "The release is blocked",
    "inconclusive": "The release is blocked until its limits are proved",
    "ungated": "No blocking gate is set, so nothing is approved",
}
_KILLS = {
    "Overkill": ("overkill_rate", "overkilled", "good"),
    "Miss-kill": ("miss_kill_rate", "missed", "defective"),
}
_MOST_ROWS = 12
_MOST_GATES = 40
_BESIDE_A_NAME = 52
_INDENTED = (0, 0, 1, 2)


def plain(text: str, style: str = "") -> Text:
    """Users' text is never markup, nor a control sequence."""
    return Text(printable(text), style)


def grid(
    header: Sequence[str], rows: Sequence[Sequence[str | Text]], right: Sequence[int] = ()
) -> Padding:
    table = Table(box=None, pad_edge=False, header_style="dim", show_header=any(header))
    for index, title in enumerate(header):
        table.add_column(
            plain(title), justify="right" if index in right else "left", overflow="fold"
        )
    for row in rows:
        table.add_row(*(plain(cell) if isinstance(cell, str) else cell for cell in row))
    return Padding(table, _INDENTED, expand=False)


def show_summary(console: Console, results: Document) -> None:
    for part in (*_figures(results), *_notes(results)):
        console.print(part)
    show_verdict(console, results)


def summary_text(results: "Evaluation") -> str:
    text = io.StringIO()
    show_summary(
        Console(file=text, width=100, color_system=None, force_jupyter=False), results.document
    )
    return text.getvalue()


def show_verdict(console: Console, results: Document) -> None:
    gates = sorted(results["gates"], key=lambda gate: urgency(gate["status"], gate["blocking"]))
    if gates:
        console.print(_gate_lines(gates[:_MOST_GATES], console.width))
    notes = [f"{len(gates) - _MOST_GATES:,} more gates are in results.json."] * (
        len(gates) > _MOST_GATES
    )
    if any(gate["more_needed"] for gate in gates):
        notes.append(
            "Fix the sample size before testing: adding samples until a gate passes inflates its error."
        )
    for note in notes:
        console.print(Padding(plain(note, "dim"), _INDENTED, expand=False))
    verdict = results["verdict"]
    statuses = Counter(gate["status"] for gate in gates if gate["blocking"])
    tally = ", ".join(f"{count:,} {status}" for status, count in statuses.items())
    badge = Text(f" {verdict.upper()} ", f"bold reverse {_COLOURS[verdict]}")
    console.print(badge, plain(_MEANINGS[verdict] + (f" (gates: {tally})." if tally else ".")))


def _gate_lines(gates: list[Document], width: int) -> Padding:
    """A remark goes under its gate, where it has room on a narrow console."""
    table = Table(box=None, pad_edge=False, header_style="dim")
    for title in ("Gate", "", "Value", "Limit"):
        table.add_column(title, overflow="fold", no_wrap=title != "")
    for gate in gates:
        name, (*owner, figure) = gate_text.name(gate), gate["figure"]
        if owner and len(name) > width - _BESIDE_A_NAME:
            name = f"{'.'.join(owner)}.\n{figure}"
        remarks = [plain(part, "dim") for part in gate_text.remark(gate).split("; ") if part]
        table.add_row(
            plain(gate["status"], _COLOURS[gate["status"]]),
            Text("\n").join([plain(name), *remarks]),
            plain(gate_text.value(gate)),
            plain(gate_text.limit(gate)),
        )
    return Padding(table, _INDENTED, expand=False)


def kill_rate(block: Document, kill: str) -> str:
    _, k, n = _KILLS[kill]
    return share(block[k], block.get(n, block["samples"]))


def _figures(results: Document) -> Iterator[RenderableType]:
    if results["title"]:
        yield plain(results["title"], "bold")
    noun = "unit" if "per_sample" in results else "sample"
    yield plain(
        f"{counted(results['samples'], noun)}: {results['good']:,} good, {results['defective']:,} defective\n"
    )
    yield _headline(results)
    yield _classes(results)
    for name, members in results.get("slices", {}).items():
        worst = sorted(
            members.items(),
            key=lambda m: [-(m[1][k] or 0) for k in ("miss_kill_rate", "overkill_rate")],
        )
        rows = [[value, *(kill_rate(block, kill) for kill in _KILLS)] for value, block in worst[:4]]
        title = (
            f"{name} (worst {len(rows)} of {len(members):,})" if len(members) > len(rows) else name
        )
        yield grid([title, *_KILLS], rows, right=[1, 2])
    if extras := list(_extras(results)):
        yield grid(["", ""], extras)


def _headline(results: Document) -> Padding:
    baseline = results.get("baseline")
    rows: list[list[str | Text]] = []
    for kill, (rate, *_) in _KILLS.items():
        interval = " to ".join(map(percent, results["intervals"][rate] or []))
        row: list[str | Text] = [
            plain(kill, "bold"),
            plain(kill_rate(results, kill), "bold"),
            interval,
        ]
        rows.append(row + ([kill_rate(baseline, kill)] if baseline else []))
    for title, key in {
        "Accuracy": "accuracy",
        "Defect F1": "defect_f1",
        "Macro F1": "macro_f1",
        "AUROC": "auroc",
    }.items():
        if results[key] is not None:
            rows.append(
                [title, percent(results[key]), "", *([percent(baseline[key])] if baseline else [])]
            )
    return grid(
        ["", "Rate", "95% interval", *(["Baseline"] if baseline else [])], rows, right=[1, 2, 3]
    )


def _classes(results: Document) -> Padding:
    def row(name: str, figures: Document) -> list[str]:
        kills = [
            kill_rate(figures, kill) if keys[0] in figures else "" for kill, keys in _KILLS.items()
        ]
        return [name, *kills, percent(figures["f1"]) if figures.get("f1") is not None else ""]

    classes = list(results["classes"].items())
    title = "Class"
    if len(classes) > _MOST_ROWS:
        title = f"Class (worst {_MOST_ROWS} of {len(classes):,})"
        classes.sort(key=lambda c: -(c[1].get("miss_kill_rate") or c[1].get("overkill_rate") or 0))
    groups = [(f"{name} (group)", figures) for name, figures in results["groups"].items()]
    return grid(
        [title, *_KILLS, "F1"],
        [row(*item) for item in classes[:_MOST_ROWS] + groups],
        right=[1, 2, 3],
    )


def _extras(results: Document) -> Iterator[list[str]]:
    if results["reviewed"]:
        yield ["Review", share(results["reviewed"], results["samples"])]
    if samples := results.get("per_sample"):
        yield [
            "Per sample",
            f"overkill {kill_rate(samples, 'Overkill')}, miss-kill {kill_rate(samples, 'Miss-kill')}",
        ]
        yield ["Caught by luck", counted(results["lucky_catches"], "unit")]
    if change := results.get("change"):
        yield [
            "Misses",
            f"{change['newly_missed']:,} new, {change['misses_fixed']:,} fixed, against the baseline",
        ]
        yield [
            "Overkills",
            f"{change['newly_overkilled']:,} new, {change['overkills_fixed']:,} fixed",
        ]
    if boxes := results.get("boxes"):
        missed = f"{share(boxes['missed'], boxes['labelled'])} missed"
        yield ["Boxes", f"{missed}, {counted(boxes['false_alarms'], 'false alarm')}"]
        yield ["Caught by luck", counted(boxes["lucky_catches"], "image")]
    if line := results.get("production"):
        parts = [
            f"{figure_text('ppm', line['outgoing_ppm'])} outgoing",
            f"{percent(line['yield_loss'])} yield loss",
        ]
        parts += [f"{percent(line['review_load'])} to review"] if line["review_load"] else []
        if line["cost_per_1000"] is not None:
            parts.append(f"cost {figure_text('amount', line['cost_per_1000'])} per 1,000")
        yield ["On the line", ", ".join(parts)]


def _notes(results: Document) -> Iterator[RenderableType]:
    """What the config let through."""
    audit = results["audit"]
    counts = {
        "with no label": audit["missing_labels"],
        "with no prediction": audit["missing_predictions"],
        "with no baseline prediction": audit.get("missing_baseline"),
        "borderline, left out": audit["borderline"],
    }
    notes = [f"{counted(count, 'sample')} {what}" for what, count in counts.items() if count]
    for key, what in {
        "left_out_by_where": "left out by where",
        "multiline_records": "of several lines",
    }.items():
        notes += [
            f"{role}: {counted(count, 'row')} {what}" for role, count in audit[key].items() if count
        ]
    notes += [
        f"{', '.join(others)} read as {name}"
        for name, others in list(audit["merged_spellings"].items())[:5]
    ]
    notes += [f"--set {key}={value}" for key, value in audit["overrides"].items()]
    if notes:
        yield grid(["", ""], [[plain("Note", "yellow"), note] for note in notes])
