"""The pieces that both reports are made of. They hold text, never markup."""

import json
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from ..common.names import BLANK
from ..metrics.measurement import Measurement
from .numbers import estimate_sign, interval, number_text, out_of, percent
from .words import Text, Words

Item = TypeVar("Item")
MARKS = {
    "missed": "▲",
    "overkilled": "●",
    "mistyped": "◆",
    "reviewed": "◐",
    "swapped": "○",
    "outside": "■",
}


class Fact(NamedTuple):
    """A line of page one. `mark` is as on a `Cell`."""

    label: Text
    text: Text
    digest: str = ""
    mark: str = ""


class Gauge(NamedTuple):
    """Places across a small picture, from 0 to 100. From `start` to `end` breaks the limit."""

    value: float
    bound: float
    limit: float
    start: float
    end: float


class Tick(NamedTuple):
    """A place on an axis of a chart, and its label."""

    at: float
    text: str


class Cell(NamedTuple):
    """`note` is small print, and `remarks` go below it. `mark` is a gate's status or a kind of mistake."""

    text: Text
    note: Text = ""
    mark: str = ""
    gauge: Gauge | None = None
    remarks: Sequence[Text] = ()
    # The parts of a text or a heading's note, each with its mark, for the page to line up.
    slots: Sequence[tuple[str, str]] = ()

    def inline(self) -> str:
        return f"{self.text} ({self.note})" if self.note else str(self.text)


Row = Sequence[Cell]


@dataclass(frozen=True)
class Table:
    """Rows come in order of importance, since a report may cut them short.

    `total` counts the rows that there would be with no cap, and `brief` is how many of them a
    pull-request comment needs. The first `labels` columns are text, and the rest numbers.
    """

    head: Row
    rows: Sequence[Row]
    title: Text = ""
    total: int = 0
    brief: int = 30
    labels: int = 1
    sortable: bool = False
    whole_in: Text = "results.json"
    # The slice whose values the rows are, so that a click on one finds its mistakes.
    slice: str = ""

    def left_out(self, shown: int) -> int:
        return max(self.total, len(self.rows)) - min(shown, len(self.rows))


class Drawing(NamedTuple):
    """What only `report.html` shows of a section, such as a chart.

    `name` is that of two files in `templates/`. `<name>.html` gets the `content` as `drawing`, and
    `say`. `<name>.css` is its style.
    """

    name: str
    content: Any


@dataclass(frozen=True)
class Section:
    """The catalogue has its title under `section.<key>`. It shows its notes, drawing and tables."""

    key: str
    tables: Sequence[Table]
    notes: Sequence[Text] = ()
    drawing: Drawing | None = None
    # Whether it comes right after page one, as the sections of the kind of test always do.
    comes_first: bool = False


def slice_value(say: Words, value: str) -> Text:
    return say("blank") if value == BLANK else value


def config_text(say: Words, value: Any) -> Text:
    """A value of the config, much as YAML has it on one line."""
    if value is None:
        return say("not_set")
    return json.dumps(value, ensure_ascii=False).replace('"', "")


def cells(*texts: Text) -> list[Cell]:
    return [Cell(text) for text in texts]


def count_cell(count: int | None) -> Cell:
    return Cell(number_text("count", count))


def rate_cell(rate: Measurement) -> Cell:
    """A rate, with its k/n in small print."""
    return Cell(estimate_sign(rate) + percent(rate.value), out_of(rate.k, rate.n))


def interval_cell(ends: Sequence[float] | None) -> Cell:
    return Cell(interval(ends))


def scope(say: Words, path: Sequence[str]) -> Iterator[Text]:
    """What the metric at a path is about, such as a class, a slice's value or the baseline."""
    steps = iter(path[:-1])
    for step in steps:
        if step == "slices":
            yield say.join([say.slice_name(next(steps)), slice_value(say, next(steps))], " = ")
        elif step == "classes":
            yield next(steps)
        elif step == "groups":
            yield say("scope.group", name=next(steps))
        else:
            yield say.metric(step)


def in_turn(items: Iterable[Item], group: Callable[[Item], Hashable]) -> list[Item]:
    """The first item of each group, then the second of each. A shortened list then has all the groups."""
    seen: Counter[Hashable] = Counter()

    def turn(item: Item) -> int:
        seen[key := group(item)] += 1
        return seen[key]

    return sorted(items, key=turn)
