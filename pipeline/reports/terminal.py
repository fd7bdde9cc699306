"""The summary in a terminal, in the reports' words. `gate` shows its end from stored results."""

import io
from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from ..common.names import printable
from ..metrics.record import Shown
from ..metrics.records import scores_to_show
from .content import gates
from .content.cautions import cautions
from .content.front import kills, overview, sample_sizes
from .content.parts import KILLS, Cell, Document, judged_name, kill_cell, slice_value, worst_first
from .content.verdict import verdict
from .evaluation import Evaluation
from .numbers import figure_text, metric_text, percent, share
from .words import Said, Words

_COLOURS = {
    "fail": "red",
    "inconclusive": "yellow",
    "waived": "magenta",
    "skipped": "dim",
    "pass": "green",
    "ungated": "blue",
}
_MOST_CLASSES = 12
_MOST_VALUES = 4
_INDENTED = (0, 0, 1, 2)
# Windows writes a log in a code page that lacks these.
_ASCII = str.maketrans({"≤": "<=", "≥": ">=", "·": "/", "–": "-", "…": "...", "×": "x", "≈": "~"})


def plain(text: str, style: str = "") -> Text:
    """Users' text is never markup, nor a control sequence."""
    return Text(printable(text), style)


def _worded(text: str | Said, style: str = "") -> Text:
    return plain(str(text).translate(_ASCII), style)


def grid(
    header: Sequence[str | Said],
    rows: Sequence[Sequence[str | Said | Text]],
    right: Sequence[int] = (),
) -> Padding:
    table = Table(box=None, pad_edge=False, header_style="dim", show_header=any(header))
    for index, title in enumerate(header):
        table.add_column(
            _worded(title), justify="right" if index in right else "left", overflow="fold"
        )
    for row in rows:
        table.add_row(*(cell if isinstance(cell, Text) else _worded(cell) for cell in row))
    return Padding(table, _INDENTED, expand=False)


def show_summary(console: Console, results: Evaluation) -> None:
    run, languages = results.document, results.config.language
    say, rules = _words(console, languages), gates.rules(run)
    console.print(*_figures(say, run), sep="\n")
    if facts := cautions(say, results, rules):
        rows = [[_worded(fact.label, "yellow"), _worded(fact.text)] for fact in facts]
        console.print(grid([say("front.exceptions"), ""], rows))
    _show_verdict(console, say, run, rules)


def summary_text(run: Document) -> str:
    text = io.StringIO()
    console = Console(file=text, width=100, color_system=None, force_jupyter=False)
    console.print(*_figures(Words(["en"]), run), sep="\n")
    show_verdict(console, run)
    return text.getvalue()


def show_verdict(console: Console, run: Document, languages: Sequence[str] = ("en",)) -> None:
    _show_verdict(console, _words(console, languages), run, gates.rules(run))


def _show_verdict(console: Console, say: Words, run: Document, rules: Sequence[gates.Rule]) -> None:
    if rules:
        console.print(_rule_lines(say, rules))
    for note in gates.left_out(say, rules):
        console.print(Padding(_worded(note, "dim"), _INDENTED, expand=False))
    found = verdict(say, run, rules)
    badge = Text(f" {found.key.upper()} ", f"bold reverse {_COLOURS[found.key]}")
    console.print(badge, _worded(found.reason))
    console.print(_worded(found.next_step))
    console.print(
        _worded(say("labelled", what=say("front.fingerprint"), text=found.fingerprint), "dim")
    )


def _words(console: Console, languages: Sequence[str]) -> Words:
    """English, unless the reports have none and the console can show any language."""
    in_english = "en" in languages or not console.encoding.startswith("utf")
    return Words(["en"] if in_english else languages[:1])


def _rule_lines(say: Words, rules: Sequence[gates.Rule]) -> Padding:
    """Small print goes under its cell, where it has room on a narrow console."""
    table = gates.rule_table(say, rules)
    rows = []
    for rule, (status, name, value, limit, bound, _) in zip(rules, table.rows, strict=False):
        rows.append(
            [
                _worded(status.text, _COLOURS[status.mark]),
                Text("\n").join(
                    [_worded(name.text), *(_worded(each, "dim") for each in name.remarks)]
                ),
                _worded(value.inline()),
                _worded(limit.text),
                _worded(
                    say.join([bound.text, bound.note], " ") if rule.gates[0].confidence else ""
                ),
            ]
        )
    head = [cell.text for cell in table.head[:5]]
    proved = any(rule.gates[0].confidence for rule in rules)
    return grid(head[: 4 + proved], [row[: 4 + proved] for row in rows])


def _figures(say: Words, run: Document) -> Iterator[Text | Padding]:
    if run["title"]:
        yield _worded(run["title"], "bold")
    yield _worded(f"{sample_sizes(say, run)}\n")
    yield _headline(say, run)
    if table := overview(say, run):
        rows = [[cell.inline() for cell in row] for row in table.rows]
        yield grid([cell.text for cell in table.head], rows, right=range(1, len(table.head)))
    groups = [(say("scope.group", name=name), block) for name, block in run["groups"].items()]
    yield _kill_rates(say, say("class"), run["classes"], _MOST_CLASSES, groups)
    for name, members in run.get("slices", {}).items():
        yield _kill_rates(say, name, members, _MOST_VALUES)
    if extras := list(_extras(say, run)):
        yield grid(["", ""], extras)


def _headline(say: Words, run: Document) -> Padding:
    blocks = [run, *([run["baseline"]] if "baseline" in run else [])]
    rows: list[list[str | Said | Text]] = []
    for kill in kills(say, run):
        own, *others = (Cell(each.rate, each.counts).inline() for each in kill.readings)
        rows.append(
            [_worded(kill.name, "bold"), _worded(own, "bold"), kill.readings[0].interval, *others]
        )
    reviews = ["review_rate"] if run["reviewed"] else []
    for key in [*reviews, *scores_to_show(Shown.TERMINAL, has_reviews=bool(reviews))]:
        if run[key] is not None:
            own, *others = (percent(block[key]) for block in blocks)
            rows.append([say.figure(key), own, "", *others])
    head = [judged_name(say, run), *map(say.figure, ("interval", "baseline")[: len(blocks)])]
    return grid(["", *head], rows, right=[1, 2, 3])


def _kill_rates(
    say: Words,
    title: str | Said,
    members: Document,
    most: int,
    more: Sequence[tuple[Said, Document]] = (),
) -> Padding:
    """Of all the members in their order, or if they are too many, of the worst."""
    listed = list(members.items())
    if len(listed) > most:
        title = say("bracketed", text=title, detail=say("worst", count=most, total=len(listed)))
        listed = sorted(listed, key=lambda pair: worst_first(pair[1]))[:most]
    named = [*((slice_value(say, name), block) for name, block in listed), *more]
    rows = [[name, *(kill_cell(block, rate).inline() for rate in KILLS)] for name, block in named]
    return grid([title, *map(say.figure, KILLS)], rows, right=[1, 2])


def _extras(say: Words, run: Document) -> Iterator[list[str | Said]]:
    def line(key: str, values: dict[str, str]) -> list[str | Said]:
        said = (say("labelled", what=say.figure(k), text=text) for k, text in values.items())
        return [say.figure(key), say.join(said, ", ")]

    if samples := run.get("per_sample"):
        yield line("per_sample", {rate: kill_cell(samples, rate).inline() for rate in KILLS})
    if change := run.get("change"):
        counts = ("newly_missed", "misses_fixed", "newly_overkilled", "overkills_fixed")
        yield line("change", {key: f"{change[key]:,}" for key in counts})
    if boxes := run.get("boxes"):
        missed = share(boxes["missed"], boxes["labelled"])
        yield line(
            "boxes", {"missed": missed, "false_alarms": figure_text("count", boxes["false_alarms"])}
        )
    if projected := run.get("production"):
        shown = {
            key: metric_text(["production", key], v)
            for key, v in projected.items()
            if v is not None
        }
        yield line("production", shown)
