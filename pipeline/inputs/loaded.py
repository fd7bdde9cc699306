"""An input as the tally gets it, and the way back from a faulty row to its file and line."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from ..common.errors import EXAMPLES, counted, fault, quoted
from ..common.language import tr
from ..common.placeholders import is_placeholder
from ..engine import Engine, Relation
from .canonical import MAYBE_THOUSANDS, Canonical
from .needs import Needs, shown_id
from .renaming import Renaming
from .selection import RowCheck
from .survey import Survey
from .table import Cells

if TYPE_CHECKING:
    from .boxes.detections import Detections

# What a box has beside its corners. The last three order the boxes that have the same score.
BOX_COLUMNS = ("outline", "tie_order", "file", "position")
_MOST_PROBLEMS = 12


class RowChoice(NamedTuple):
    """What the inputs that were read earlier say about the rows of a later input.

    `left_out_ids` are the samples that the labels' `where` leaves out. `wanted_ids` is a query for
    the only ids that are read at all. In a run with boxes, `detections` has the images and their sizes.
    `samples` is a query for the ids so far, for an input that names its samples without an extension.
    """

    left_out_ids: Relation | None = None
    wanted_ids: str | None = None
    detections: "Detections | None" = None
    samples: str | None = None


class ImageRows(NamedTuple):
    """An input's rows in a run with boxes, where each `id` is that of an image.

    `query` lacks the boxes under the minimum size. `below_size` counts those, and `small` is a
    table with the `id` of each.
    """

    query: str
    below_size: int = 0
    small: Relation | None = None


class Retests(NamedTuple):
    """What `repeated: keep` made of an input's rows.

    `tests` has all the rows of the ids that have several. Its column `is_counted` marks the row
    that counts. `counted` has one row for each id of the input, and lacks `left_out` rows.
    """

    tests: Relation
    counted: Relation
    left_out: int
    problems: list[str]


@dataclass(frozen=True)
class Loaded:
    """One input in the engine. `table` gives all its rows, with the column `kept`.

    `with_positions` is a slower query for the same rows, with the place of each in its file.
    `name` is the input's path, for messages. Only a run with boxes has `image_rows`.
    """

    engine: Engine
    needs: Needs
    name: str
    cells: Cells
    canonical: Canonical
    choice: RowChoice
    table: Relation
    with_positions: str
    survey: Survey
    renaming: Renaming = field(default_factory=Renaming)
    image_rows: ImageRows | None = None
    retests: Retests | None = None

    @property
    def role(self) -> str:
        return self.needs.role

    def has(self, column: str) -> bool:
        return self.canonical.has(column)

    @property
    def rows_with_retests(self) -> Relation:
        """The rows that `where` keeps. The survey is of these."""
        return f"(SELECT * FROM {self.table} AS a WHERE kept)"

    @property
    def rows(self) -> Relation:
        """The rows that count."""
        return self.retests.counted if self.retests else self.rows_with_retests

    @property
    def rows_that_may_share_an_id(self) -> Relation:
        return self.retests.tests if self.retests else self.rows

    @property
    def retests_left_out(self) -> int:
        return self.retests.left_out if self.retests else 0

    @property
    def row_count(self) -> int:
        return self.survey.rows - self.retests_left_out

    @property
    def answers(self) -> Relation:
        return self.canonical.answers(self.rows)

    @cached_property
    def numbered(self) -> Relation:
        """Its rows with their positions. Clean files never pay for it."""
        return self.engine.keep(f"SELECT * FROM ({self.with_positions}) AS a WHERE kept")

    def placeholders(self, column: str, rows: Relation | None = None) -> list[str]:
        """The values of a column of ids or units that name no part, such as NOREAD.

        It looks in `rows`, or else in all the rows.
        """
        # No placeholder is long or has a digit, which leaves few of millions of serial numbers.
        may_be_one = f"length({column}) <= 20 AND NOT regexp_matches({column}, '[0-9]')"
        found = self.engine.rows(
            f"SELECT DISTINCT {column} FROM {rows or self.rows_with_retests} AS a WHERE {may_be_one}"
        )
        return sorted(value for (value,) in found if is_placeholder(value))

    def problem(
        self, column: str, what: str, condition: str, fix: str | Sequence[str], order: str = ""
    ) -> list[str]:
        """The message, if any row meets the condition. It shows the row's `column`."""
        check = RowCheck(what, self.canonical.headings[column], column, condition, fix)
        rows = self.canonical.answers(self.numbered) if column == "class" else self.numbered
        [(count,)] = self.engine.rows(f"SELECT count(*) FROM {rows} AS a WHERE {condition}")
        return [self._message(rows, check, count, order)] if count else []

    def examples(self, column: str, condition: str) -> list[str]:
        """The places of the first rows that meet the condition, each with the row's `column`."""
        check = RowCheck("", self.canonical.headings[column], column, condition, "")
        return self._examples(self.numbered, check, "")

    def row_problems(self) -> Iterator[str]:
        yield from self.retests.problems if self.retests else ()
        checks = list(self.canonical.checks) if self.survey.faulty else []
        if self.survey.mixes_decimal_marks:
            column = self.canonical.headings["score"]
            what = tr(
                "a comma in the score. Other scores have a decimal point, so this comma may be a thousands separator"
            )
            fix = tr(
                "Write all the scores with the same decimal mark, and with no thousands separator."
            )
            checks.append(
                RowCheck(what, column, self.cells.column(column), f"flaw = {MAYBE_THOUSANDS}", fix)
            )
        if not checks:
            return
        counts = ", ".join(f"count_if({check.condition})" for check in checks)
        [found] = self.engine.rows(
            f"SELECT {counts} FROM {self.numbered} WHERE flaw >= {MAYBE_THOUSANDS}"
        )
        failed = [(check, count) for check, count in zip(checks, found, strict=True) if count]
        for check, count in failed[:_MOST_PROBLEMS]:
            yield self._message(self.numbered, check, count)

    def _message(self, rows: Relation, check: RowCheck, count: int, order: str = "") -> str:
        noun = "cell" if self.cells.rows_are_cells else "row"
        summary = tr(
            "{role}: killgate found {rows} with {what}.",
            role=self.role,
            rows=counted(count, noun),
            what=check.what,
        )
        fixes = [check.fix] if isinstance(check.fix, str) else list(check.fix)
        if offer := self.cells.footer_offer.strip():
            fixes.append(offer)
        return fault(summary, self._examples(rows, check, order), fixes)

    def _examples(self, rows: Relation, check: RowCheck, order: str) -> list[str]:
        found = self.engine.rows(f"""
            SELECT file, position, {check.shown} FROM {rows} AS a WHERE {check.condition}
            ORDER BY {order or "file"}, file, position LIMIT {EXAMPLES}""")
        positions = defaultdict(list)
        for file, position, _ in found:
            positions[file].append(position)
        places = {file: self.cells.places(file, wanted) for file, wanted in positions.items()}
        column = "" if self.cells.rows_are_cells else tr("column {column}", column=check.column)
        return [
            ", ".join(filter(None, [file, places[file][position], column]))
            + f": {quoted(shown_id(str('' if value is None else value)))}"
            for file, position, value in found
        ]
