"""The run's classes with their codes, and the axes of a model's matrix."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from ..common import limits
from ..common.errors import KillgateError, choices, fault, quoted
from ..common.language import tr
from ..common.names import fold, spelling
from ..config.model import ClassLists
from .codes import BORDERLINE, GOOD, REJECT, REVIEW


@dataclass(frozen=True)
class Classes:
    lists: ClassLists
    defects: dict[int, str]

    @property
    def good(self) -> list[str]:
        return self.lists.good

    @cached_property
    def names(self) -> dict[int, str]:
        """The name of each code, in the order of the matrix's rows."""
        good = {GOOD - index: name for index, name in enumerate(self.good)}
        return good | self.defects

    @cached_property
    def place(self) -> dict[int, int]:
        """Each defect's place among the defects, by code."""
        return {code: index for index, code in enumerate(self.defects)}

    @cached_property
    def label_codes(self) -> dict[str, int]:
        codes = {fold(name): code for code, name in self.names.items()}
        return codes | dict.fromkeys(map(fold, self.lists.borderline), BORDERLINE)

    @cached_property
    def prediction_codes(self) -> dict[str, int]:
        codes = self.label_codes | dict.fromkeys(map(fold, self.lists.reject), REJECT)
        return codes | dict.fromkeys(map(fold, self.lists.review), REVIEW)

    @cached_property
    def groups(self) -> dict[str, list[int]]:
        codes = {fold(name): code for code, name in self.defects.items()}
        for group, names in self.lists.groups.items():
            for name in names:
                if fold(name) not in codes:
                    raise KillgateError(
                        fault(
                            tr(
                                "classes.groups.{group}: {name} is not a defect of this run.",
                                group=group,
                                name=quoted(name),
                            ),
                            [choices(name, self.defects.values())],
                            [
                                tr("If the name is misspelt, correct it."),
                                tr(
                                    "If the defect is real but has no samples, list all the defects in classes.defects."
                                ),
                            ],
                        )
                    )
        return {
            group: sorted({codes[fold(name)] for name in names})
            for group, names in self.lists.groups.items()
        }

    @property
    def pools(self) -> str:
        """SQL for a table of each `defect` in a group, with the group's index as `pool`. "" if no groups."""
        pairs = [
            f"({code}, {place})"
            for place, codes in enumerate(self.groups.values())
            for code in codes
        ]
        return f"(VALUES {', '.join(pairs)}) AS pools (defect, pool)" if pairs else ""


@dataclass(frozen=True)
class Axes:
    """The rows and columns of one model's confusion matrix.

    It is `typed` if the model names the defect of each reject, and then has a column for each defect.
    """

    classes: Classes
    typed: bool
    has_review: bool
    partly_typed: bool = False

    @classmethod
    def of(
        cls, classes: Classes, *, untyped: bool, has_review: bool, names_some: bool = False
    ) -> "Axes":
        # With one good class and one defect, a reject can only mean that defect.
        typed = not untyped or len(classes.good) == len(classes.defects) == 1
        return cls(classes, typed, has_review, names_some and not typed)

    @cached_property
    def rows(self) -> list[str]:
        return list(self.classes.names.values())

    @cached_property
    def columns(self) -> list[str]:
        lists = self.classes.lists
        reject = lists.reject[0] if lists.reject else self._default_heading("reject")
        review = lists.review[0] if lists.review else self._default_heading("review")
        decided = self.rows if self.typed else [*lists.good, reject]
        return [*decided, review] if self.has_review else list(decided)

    @cached_property
    def column_of(self) -> dict[int, int]:
        first_reject = len(self.classes.good)
        columns = {
            code: index if self.typed else min(index, first_reject)
            for index, code in enumerate(self.classes.names)
        }
        return columns | {REJECT: first_reject, REVIEW: len(self.columns) - 1}

    def _default_heading(self, word: str) -> str:
        """The word is put in brackets if a class has the same name."""
        return f"({word})" if word in self.rows else word


def commonest(counts: Mapping[str, int]) -> dict[str, str]:
    """Each name's commonest spelling, by the name as it is compared."""
    by_use: Counter[str] = Counter()
    for name, count in counts.items():
        by_use[spelling(name)] += count
    shown: dict[str, str] = {}
    for name in sorted(by_use, key=lambda name: (-by_use[name], name)):
        shown.setdefault(fold(name), name)
    return shown


def find_classes(lists: ClassLists, labels: Mapping[str, int], named: Iterable[str]) -> Classes:
    """`labels` counts the labels' spellings. `named` are predicted classes that the config names."""
    if lists.defects is not None:
        defects = lists.defects
    else:
        grouped = {fold(name): name for names in lists.groups.values() for name in names}
        not_defects = set(map(fold, [*lists.good, *lists.borderline, *lists.review]))
        shown = {key: grouped.get(key, name) for key, name in commonest(labels).items()}
        for name in named:
            if fold(name) not in map(fold, lists.reject):
                shown.setdefault(fold(name), grouped.get(fold(name), name))
        defects = sorted(name for key, name in shown.items() if key not in not_defects)
    if len(lists.good) + len(defects) > limits.CLASSES:
        summary = tr("This run is over the limit of {limit:,} classes.", limit=limits.CLASSES)
        fixes = [
            tr("If the column of classes holds ids, name another column."),
            tr("To merge similar classes, use labels.names and predictions.names."),
        ]
        raise KillgateError(fault(summary, [], fixes))
    return Classes(lists, dict(enumerate(defects)))
