"""The pieces that both reports are made of. They hold text, never markup."""

import json
import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from ...common.names import BLANK
from ..numbers import NOTHING, interval, out_of, percent
from ..words import Said, Text, Words

Document = Mapping[str, Any]
Item = TypeVar("Item")
# Each kill rate's count, and what that is counted out of.
KILLS = {"miss_kill_rate": ("missed", "defective"), "overkill_rate": ("overkilled", "good")}
MARKS = {"missed": "▲", "overkilled": "●", "mistyped": "◆", "reviewed": "◐", "swapped": "○"}
SHORT_HASH = 10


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


@dataclass(frozen=True)
class Section:
    """The catalogue has its title under `section.<key>`."""

    key: str
    tables: Sequence[Table]
    notes: Sequence[Text] = field(default=())


def noun_of(say: Words, run: Document) -> Said:
    """What the run's figures count."""
    if "study" in run:
        return say("noun.decisions")
    return say("noun.units" if "per_sample" in run else "noun.samples")


def size_name(say: Words, run: Document) -> Text:
    """The heading of a count of what the run's figures count."""
    return say.figure(
        "decisions" if "study" in run else "units" if "per_sample" in run else "samples"
    )


def judged_name(say: Words, run: Document) -> Text:
    """Whose the run's figures are."""
    if "study" not in run:
        return say.figure("candidate")
    first, *others = run["study"]["appraisers"]
    return say("study.all") if others else say("labelled", what=say("study.appraiser"), text=first)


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
    return Cell(NOTHING if count is None else f"{count:,}")


def kill_cell(block: Document, rate: str) -> Cell:
    """A kill rate with its k/n. A class has only one of the two, out of its own samples."""
    if rate not in block:
        return Cell("")
    count, total = KILLS[rate]
    value, k, n = block[rate], block[count], block.get(total, block["samples"])
    return Cell("≈ " * is_estimate(value, k, n) + percent(value), out_of(k, n))


def is_estimate(rate: float | None, k: int, n: int) -> bool:
    """Whether a rate was weighted, and so is not the k in n that were found."""
    return rate is not None and not math.isclose(rate * n, k)


def interval_cell(block: Document, rate: str) -> Cell:
    return Cell(interval(block["intervals"].get(rate)))


def usual_rate(run: Document, members: Document, rate: str) -> float:
    """What a slice's values are held against; 1 where there is no such rate.

    A slice that cuts through units, as cameras do, judges each on part of its samples. All its
    values may then miss more than whole units do, so they are held against their pooled rate too.
    """
    if run[rate] is None:
        return 1
    k, n = (sum(block[key] for block in members.values()) for key in KILLS[rate])
    return float(max(run[rate], k / n if n and "per_sample" in run else 0))


def worst_first(block: Document) -> list[float]:
    """A sort key: misses weigh more than overkills."""
    return [-(block.get(rate) or 0) for rate in KILLS]


def in_turn(items: Iterable[Item], group: Callable[[Item], Hashable]) -> list[Item]:
    """The first of each group, then the second of each, so that a cap leaves some of all."""
    seen: Counter[Hashable] = Counter()

    def turn(item: Item) -> int:
        seen[key := group(item)] += 1
        return seen[key]

    return sorted(items, key=turn)
