"""Asks what one row of a table stands for: a part, several parts, a box, or decisions in a study."""

import re
from collections import defaultdict
from dataclasses import dataclass

from ..common.column_names import APPRAISER_NAMES, COUNT_NAMES, is_named_like
from ..common.language import tr
from ..common.verdict_words import reads_like_reject
from ..config.values import as_list
from . import obvious
from .conversion import MustBeConverted
from .count_sheet import ask_count_sheet, is_obviously_count_sheet, may_be_count_sheet
from .interview import Interview, needed, only
from .question import Choice
from .reading import OpenInput
from .tables import InputTable, TableColumn, column_choices, likely_ids
from .truth import holds_good

_TRIAL = re.compile(r"(.*?)[\W_]*(?:(?<![a-z])(?:t|trial|rep|repeat|run)|第)?[\W_]*\d+次?", re.I)


@dataclass(frozen=True)
class Layout:
    """`taken` are the columns that the layout gives a role. In a wide study, `decisions` are some of them."""

    taken: tuple[TableColumn, ...] = ()
    decisions: tuple[TableColumn, ...] = ()


def ask_box(interview: Interview, source: OpenInput, table: InputTable) -> None:
    """Asks for the four corners, in a table with a row for each box."""
    key, numbers = f"{source.role}.box", [c for c in table.columns if c.number_range]
    if len(numbers) < 4 or interview.has(key):
        return
    found = [only(c.name for c in numbers if is_named(c.name)) for is_named in obvious.CORNERS]
    left = interview.ask(
        key,
        "one",
        tr("If each row of {file} is a box, which column has its left edge?", file=source.name),
        column_choices(numbers),
        default=found[0] if all(found) else "",
        importance="normal" if all(found) else "extra",
        is_optional=True,
    )
    if needed(left):
        texts = {
            "top": tr("Which column has the top edge of the box?"),
            "right": tr("Which column has the right edge of the box?"),
            "bottom": tr("Which column has the bottom edge of the box?"),
        }
        others = [
            interview.ask(
                f"{key}.{edge}", "one", text, column_choices(numbers), keys=[key], default=default
            )
            for (edge, text), default in zip(texts.items(), found[1:], strict=True)
        ]
        interview.put(key, [left, *map(needed, others)])


@dataclass(frozen=True)
class LayoutQuestions:
    """`table` has the decisions. `is_shared` says that it has the true results too."""

    interview: Interview
    table: InputTable
    is_shared: bool

    def ask(self) -> Layout:
        if not self.interview.has("study", "labels.count"):
            self._ask_layout()
        keys = map(self.interview.get, ("labels.count", "study.appraiser", "study.trial"))
        taken = [self.table.column(key) for key in keys if key]
        wide = self.interview.get("study.columns") or []
        groups = wide.values() if isinstance(wide, dict) else [wide]
        decisions = [self.table.column(key) for group in groups for key in as_list(group)]
        return Layout((*taken, *decisions), tuple(decisions))

    @property
    def _classes(self) -> list[TableColumn]:
        return [column for column in self.table.columns if column.may_hold_classes]

    @property
    def _counts(self) -> list[TableColumn]:
        return [
            column
            for column in self.table.columns
            if self.is_shared
            and column.number_range
            and min(column.number_range) >= 0
            and not column.has_fractions
        ]

    @property
    def _verdicts(self) -> list[TableColumn]:
        """Gives the columns that obviously hold somebody's decisions."""
        return [
            column
            for column in self._classes
            if not (obvious.is_truth(column.name) or obvious.is_id(column.name))
            and (column.is_flag or not column.is_coded)
            and (holds_good(self.interview, column) or any(map(reads_like_reject, column.counts)))
        ]

    def _ask_layout(self) -> None:
        labels = {"parts": tr("One part or image")}
        if self._counts:
            labels["counts"] = tr("Several parts. A column says how many.")
        if self.is_shared and may_be_count_sheet(self.table):
            labels["totals"] = tr(
                "One day or lot, with columns that count the parts, the misses and the overkills"
            )
        if any(1 < column.distinct < self.table.rows for column in self._classes):
            labels["decisions"] = tr(
                "One decision in a gauge study, in which each part is judged several times"
            )
        if len(self._classes) > 1:
            labels["trials"] = tr(
                "One part and one appraiser in a gauge study, with a column for each trial"
            )
            labels["appraisers"] = tr("One part in a gauge study, with columns for each appraiser")
            labels["days"] = tr("One golden sample, with a column for each day or trial")
        layout = self.interview.ask(
            "layout",
            "one",
            tr("What does one row of the table stand for?"),
            [Choice(*item) for item in labels.items()],
            keys=("study", "labels.count", "study.appraiser", "study.columns"),
            default=self._obvious_layout(),
        )
        if needed(layout) == "counts":
            self._ask_count()
        if layout == "totals":
            raise MustBeConverted(ask_count_sheet(self.interview, self.table))
        if layout in {"decisions", "trials"}:
            self._ask_appraiser(is_optional=layout == "decisions")
        if layout == "decisions":
            self._ask_trial()
        if layout in {"trials", "days"}:
            self.interview.put("study.columns", self._ask_decision_columns())
        if layout == "appraisers":
            self._ask_whose_columns(self._ask_decision_columns())

    def _obvious_layout(self) -> str | None:
        if self.is_shared and is_obviously_count_sheet(self.table):
            return "totals"
        ids = likely_ids(self.table)
        if not ids and any(is_named_like(column.name, COUNT_NAMES) for column in self._counts):
            return None
        verdicts = [] if self.interview.has("predictions.class") else self._verdicts
        names = [column.name for column in verdicts]
        is_numbered = len(names) > 1 and all(map(_TRIAL.fullmatch, names))
        if any(self._crosses(ids, column) for column in self._appraisers):
            return "trials" if is_numbered else None if len(names) > 1 else "decisions"
        sizes = [len(columns) for columns in _by_appraiser(names).values()]
        if is_numbered and len(sizes) > 1 and min(sizes) == max(sizes) > 1:
            return "appraisers"
        may_be_wide = is_numbered or sum(not column.is_flag for column in verdicts) > 2
        return None if may_be_wide and not any(map(obvious.is_model, names)) else "parts"

    @property
    def _appraisers(self) -> list[TableColumn]:
        return [column for column in self._classes if is_named_like(column.name, APPRAISER_NAMES)]

    def _crosses(self, ids: list[TableColumn], column: TableColumn) -> bool:
        """Tells whether every part has every value of the column."""
        return column.distinct > 1 and any(
            self.table.combinations(part, column) == part.distinct * column.distinct for part in ids
        )

    def _ask_count(self) -> None:
        named = (c.name for c in self._counts if is_named_like(c.name, COUNT_NAMES))
        text = tr("Which column says how many parts the row stands for?")
        default = only(named) or only(column.name for column in self._counts)
        needed(
            self.interview.fill(
                "labels.count", "one", text, column_choices(self._counts), default=default
            )
        )

    def _ask_appraiser(self, *, is_optional: bool) -> None:
        name = self.interview.fill(
            "study.appraiser",
            "one",
            tr("Which column says who made the decision?"),
            column_choices(self._classes),
            default=only(column.name for column in self._appraisers),
            is_optional=is_optional,
        )
        needed(name)

    def _ask_trial(self) -> None:
        appraiser = self.interview.get("study.appraiser")
        columns = [column for column in self._classes if column.name != appraiser]
        named = only(column.name for column in columns if obvious.is_trial(column.name))
        name = self.interview.fill(
            "study.trial",
            "one",
            tr("Which column says which trial or day it was?"),
            column_choices(columns),
            default=named or ("" if appraiser else None),
            hint=tr("With no such column, an appraiser's rows for a part count in their order."),
            is_optional=bool(appraiser),
        )
        needed(name)

    def _ask_decision_columns(self) -> list[str]:
        appraiser = self.interview.get("study.appraiser")
        names: list[str] = self.interview.ask(
            "study.columns",
            "many",
            tr("Which columns have the decisions?"),
            column_choices(column for column in self._classes if column.name != appraiser),
            default=self._obvious_decision_columns(),
            hint=tr("Don't choose the column of the true result."),
        )
        return list(needed(names))

    def _obvious_decision_columns(self) -> list[str] | None:
        """Unless the truth is known by its name, it may be one of the columns of verdicts."""
        names = [column.name for column in self._verdicts]
        has_truth = not self.is_shared or any(obvious.is_truth(c.name) for c in self._classes)
        return names if names and (has_truth or all(map(_TRIAL.fullmatch, names))) else None

    def _ask_whose_columns(self, names: list[str]) -> None:
        groups = _by_appraiser(names)
        if len(groups) == 1 or len({len(columns) for columns in groups.values()}) > 1:
            groups = {name: [name] for name in names}
        usual = {name: appraiser for appraiser, columns in groups.items() for name in columns}
        chosen = defaultdict(list)
        for name in names:
            text = tr("Whose decisions are in the column {column}?", column=name)
            who = self.interview.ask(
                f"appraiser.{name}", "text", text, keys=["study.columns"], default=usual[name]
            )
            chosen[who].append(name)
        self.interview.put("study.columns", {needed(who): c for who, c in chosen.items()})


def _by_appraiser(names: list[str]) -> dict[str, list[str]]:
    """Groups names such as A1, A2, B1 and B2 by what stands before the trial's number."""
    groups = defaultdict(list)
    for name in names:
        numbered = _TRIAL.fullmatch(name)
        has_a_name = numbered and re.search(r"[^\W\d]", numbered[1])
        groups[numbered[1] if numbered and has_a_name else name].append(name)
    return groups
