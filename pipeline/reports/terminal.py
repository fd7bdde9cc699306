"""The summary in a terminal, in the reports' words. `gate` shows its end from stored results."""

import io
from collections.abc import Iterator, Mapping, Sequence

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from ..common.language import for_the_console
from ..common.names import printable
from ..metrics.record import Shown
from ..metrics.records import scores_to_show
from ..results.blocks import KILLS, Metrics
from ..results.evaluation import Evaluation
from ..results.run_results import RunResults
from ..results.standing_out import worst_first
from ..wording.numbers import number_text, percent
from ..wording.parts import Cell, rate_cell, slice_value
from ..wording.words import Said, Words
from .content import gates, tuning
from .content.cautions import cautions
from .content.classes import class_notes, kill_cell, tested_classes
from .content.front import kill_cards, range_heading, sample_sizes
from .content.gate import metric_key
from .content.verdict import verdict_text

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


def _small_print(note: Said) -> Padding:
    return Padding(_worded(note, "dim"), _INDENTED, expand=False)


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


def show_summary(console: Console, evaluation: Evaluation) -> None:
    run, languages = evaluation.run, evaluation.config.language
    say, rules = _words(console, run, languages), gates.rule_results(run)
    console.print(*_metrics(say, run), sep="\n")
    if facts := cautions(say, evaluation, rules):
        rows = [[_worded(fact.label, "yellow"), _worded(fact.text)] for fact in facts]
        console.print(grid([say("front.exceptions"), ""], rows))
    _show_verdict(console, say, run, rules)


def summary_text(run: RunResults) -> str:
    text = io.StringIO()
    console = Console(file=text, width=100, color_system=None, force_jupyter=False)
    console.print(*_metrics(Words(["en"], run.wordings), run), sep="\n")
    show_verdict(console, run)
    return text.getvalue()


def show_verdict(console: Console, run: RunResults, languages: Sequence[str] = ("en",)) -> None:
    _show_verdict(console, _words(console, run, languages), run, gates.rule_results(run))


def _show_verdict(
    console: Console, say: Words, run: RunResults, rules: Sequence[gates.RuleResult]
) -> None:
    if rules:
        console.print(_rule_lines(say, run, rules))
    for note in gates.left_out(say, rules):
        console.print(_small_print(note))
    found = verdict_text(say, run, rules)
    badge = _worded(f" {say(f'verdict.{found.key}')} ", f"bold reverse {_COLOURS[found.key]}")
    console.print(badge, _worded(found.reason))
    console.print(_worded(found.next_step))
    console.print(
        _worded(say("labelled", what=say("front.fingerprint"), text=found.fingerprint), "dim")
    )


def _words(console: Console, run: RunResults, languages: Sequence[str]) -> Words:
    return Words([for_the_console(languages, console.file)], run.wordings)


def _rule_lines(say: Words, run: RunResults, rules: Sequence[gates.RuleResult]) -> Padding:
    """Small print goes under its cell, where it has room on a narrow console."""
    table = gates.rule_table(say, run, rules)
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
    # The last column has the bounds.
    width = 5 if any(rule.gates[0].confidence for rule in rules) else 4
    return grid(head[:width], [row[:width] for row in rows])


def _metrics(say: Words, run: RunResults) -> Iterator[Text | Padding]:
    if run.title:
        yield _worded(run.title, "bold")
    yield from map(_worded, tuning.summary(say, run))
    yield _worded(f"{sample_sizes(say, run)}\n")
    left_out = run.kind.left_out(run)
    if "kills" not in left_out:
        yield _headline(say, run)
    if table := run.kind.overview(say, run):
        rows = [[cell.inline() for cell in row] for row in table.rows]
        yield grid([cell.text for cell in table.head], rows, right=range(1, len(table.head)))
    groups = [(say("scope.group", name=name), block) for name, block in run.whole.groups.items()]
    if "classes" not in left_out:
        names = [metric_key(run, ("classes", "*", rate)) for rate in KILLS]
        yield _kill_rates(say, say("class"), tested_classes(run), _MOST_CLASSES, groups, names)
        yield from (_small_print(note) for note in class_notes(say, run))
    if "slices" not in left_out:
        for name, blocks in run.slices.items():
            yield _kill_rates(say, say.slice_name(name), blocks, _MOST_VALUES)
    if extras := list(_extras(say, run)):
        yield grid(["", ""], extras)


def _headline(say: Words, run: RunResults) -> Padding:
    blocks = [run.whole, *run.other_models.values()]
    rows: list[list[str | Said | Text]] = []
    cards = kill_cards(say, run)
    for kill in cards:
        own, *others = (Cell(each.rate, each.counts).inline() for each in kill.readings)
        rows.append(
            [_worded(kill.name, "bold"), _worded(own, "bold"), kill.readings[0].range, *others]
        )
    reviews = ["review_rate"] if run.whole.has_reviews else []
    for key in [*reviews, *scores_to_show(Shown.TERMINAL, has_reviews=bool(reviews))]:
        if run.whole.value(key) is not None:
            own, *others = (percent(block.value(key)) for block in blocks)
            rows.append([say.metric(key), own, "", *others])
    head = [
        run.kind.judged_name(say, run),
        range_heading(say, cards),
        *map(say.metric, run.other_models),
    ]
    return grid(["", *head], rows, right=[1, 2, 3])


def _kill_rates(
    say: Words,
    title: str | Said,
    by_name: Mapping[str, Metrics],
    most: int,
    more: Sequence[tuple[Said, Metrics]] = (),
    headings: Sequence[str] = tuple(KILLS),
) -> Padding:
    """The kill rates of each class or slice value, in their order. If they are many, of the worst."""
    listed = list(by_name.items())
    if len(listed) > most:
        title = say("bracketed", text=title, detail=say("worst", count=most, total=len(listed)))
        listed = sorted(listed, key=lambda pair: worst_first(pair[1]))[:most]
    named = [*((slice_value(say, name), block) for name, block in listed), *more]
    rows = [[name, *(kill_cell(block, rate).inline() for rate in KILLS)] for name, block in named]
    return grid([title, *map(say.metric, headings)], rows, right=[1, 2])


def _extras(say: Words, run: RunResults) -> Iterator[list[str | Said]]:
    lines: dict[str, Mapping[str, str]] = {}
    for analysis in run.design.analyses:
        lines |= analysis.summary_lines(say, run)
    if run.boxes:
        lines["boxes"] = {
            "box_miss_rate": rate_cell(run.boxes["miss_kill_rate"]).inline(),
            "false_alarms": number_text("count", run.boxes.value("false_alarms")),
        }
    for key, values in lines.items():
        said = (say("labelled", what=say.metric(name), text=text) for name, text in values.items())
        yield [say.metric(key), say.join(said, ", ")]
