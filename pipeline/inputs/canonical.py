"""From a reader's cells to the columns that the tally reads, whatever the format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..common.footer_words import PLAIN_TOTALS
from ..common.language import tr
from ..common.names import fold
from ..common.placeholders import stands_for_blank
from ..config import Column, Input, Slice
from ..engine import Engine, Relation, sql
from .class_columns import define_class, define_several_classes
from .cleaning import THOUSANDS, is_blank
from .counts import define_weight
from .defect_columns import define_defect_columns
from .defect_types import define_typed_class
from .needs import Extra, Needs
from .order_of_tests import order_of_tests
from .periods import define_period
from .selection import TOP_LAYER, RowCheck, Selection
from .table import Cells

CORNERS = ("x1", "y1", "x2", "y2")
# The column `flaw` is FAULTY if the row fails a check. Otherwise it says how the score is written.
DECIMAL_POINT, MAYBE_THOUSANDS, FAULTY = 1, 2, 3
_SUM_TOLERANCE = 0.05
# no message
_HEADINGS = "id ids image images image_id image_path file filename file_name path name serial"


@dataclass(frozen=True)
class Canonical:
    """An input's rows, as a query. `numbered` adds the cells as written and their positions.

    `columns` are `id` and `flaw`, and those that it has of `class`, `score`, `good_index`, `weight`, the
    corners of a box and the extras. `where_N` is the place of the row's value in the Nth list of
    `where`, and `where_N_is_blank` says that the row has no value there, or a word like NULL.
    A row with several answers has the columns `answer_N`. Then `spread` has the SQL for the class,
    and for any other column, of each answer. Under `defect_type`, `rejecting_verdicts` are words like NG.
    """

    query: str
    numbered: str
    columns: tuple[str, ...]
    checks: Sequence[RowCheck]
    headings: Mapping[str, str]
    spread: Sequence[Mapping[str, str]]
    rejecting_verdicts: Sequence[str]

    def has(self, name: str) -> bool:
        return name in self.columns or any(name in answer for answer in self.spread[:1])

    @property
    def answer_columns(self) -> list[str]:
        """The columns that together are a row's answer."""
        return [
            name
            for name in self.columns
            if name in {"class", "score", "good_index"} or name.startswith("answer_")
        ]

    def answers(self, rows: Relation) -> Relation:
        """A row for each answer."""
        if not self.spread:
            return rows
        places = ", ".join(f"({place})" for place in range(len(self.spread)))
        columns = ", ".join(
            sql.case("place", dict(enumerate(answer[name] for answer in self.spread)))
            + f" AS {name}"
            for name in self.spread[0]
        )
        each = f"SELECT a.*, {columns} FROM {rows} AS a CROSS JOIN (VALUES {places}) AS b (place)"
        return f"(SELECT * FROM ({each}) AS c WHERE class IS NOT NULL)"


def canonical(engine: Engine, needs: Needs, cells: Cells, extras: Sequence[Extra]) -> Canonical:
    select = Selection(engine, cells)
    columns = [_id(select, needs), *_where(select, needs)]
    columns += [_extra(select, extra) for extra in [*extras, *needs.extras]]
    columns += [
        select.define(extra.is_over_0, f"{extra.name}_number > 0", 3)
        for extra in extras
        if extra.is_over_0
    ]
    for extra in needs.extras:
        fix = tr("Fill in this column on every row. A merged cell is saved only on its first row.")
        select.check(tr("a blank {name}", name=extra.name), extra.column, is_blank(extra.name), fix)
    if needs.retests:
        columns += order_of_tests(select, needs.retests.by, needs)
    style, spread, rejecting_verdicts = "0", [], []
    if needs.class_[1:]:
        spread = define_several_classes(select, needs)
        columns += [f"answer_{index}" for index in range(len(spread))]
    elif needs.class_:
        if needs.defect_type:
            rejecting_verdicts = define_typed_class(select, needs)
        else:
            define_class(select, needs)
        columns.append("class")
    if needs.class_:
        _refuse_second_header(select, needs, needs.class_[0])
    if needs.count:
        columns.append(define_weight(select, needs.count, reports_faults=needs.role == "labels"))
    if needs.box:
        columns += _box(select, needs)
    if needs.score:
        style = _decimal_mark(select.number("score", needs.score, "score"))
        columns.append("score")
    if needs.probabilities:
        columns += _probabilities(select, needs)
    if needs.defect_columns or needs.trials:
        spread = _trials(select, needs) if needs.trials else define_defect_columns(select, needs)
        columns += [f"answer_{index}" for index in range(len(needs.answers))]
    select.headings.setdefault("class", _answer_headings(needs))
    faulty = sql.any_of(check.condition for check in select.checks)
    flaw = f"CAST(CASE WHEN {faulty} THEN {FAULTY} ELSE {style} END AS TINYINT)"
    select.define("flaw", flaw, TOP_LAYER)
    query, numbered = select.over(cells.sql), select.over(cells.numbered)
    return Canonical(
        query,
        numbered,
        (*columns, "flaw"),
        select.checks,
        select.headings,
        spread,
        rejecting_verdicts,
    )


def _answer_headings(needs: Needs) -> str:
    return ", ".join(column.column for column in needs.answers[:8])


def _id(select: Selection, needs: Needs) -> str:
    parts = [select.key(f"id_{index}", column, "id") for index, column in enumerate(needs.ids)]
    if needs.role == "inspected":
        # If both inputs list only defects, a heading would count as one more good sample.
        heading = f"lower(id_0) IN ({sql.texts(_HEADINGS.split())})"
        select.check(
            tr("a heading in place of an id"),
            needs.ids[0],
            heading,
            tr(
                "Remove the heading. The list must have only ids, since a heading would count as a sample."
            ),
        )
    elif needs.role != "attributes":
        # The readers find a total in the last rows. A subtotal may stand anywhere.
        is_a_total = sql.any_of(f"{part} IN ({sql.texts(PLAIN_TOTALS)})" for part in parts)
        fix = tr(
            "A total is not a sample. Remove the row, or set {role}.where so that it leaves the row out.",
            role=needs.role,
        )
        select.check(tr("a total in place of an id"), needs.ids[0], is_a_total, fix)
    select.headings["id"] = ", ".join(column.column for column in needs.ids)
    return select.define("id", f" || chr({ord(needs.joint)}) || ".join(parts), 3)


def _where(select: Selection, needs: Needs) -> list[str]:
    columns = []
    for index, (heading, values) in enumerate(needs.source.where.items()):
        name, column = f"where_{index}", Column(column=heading)
        cell = select.define(f"{name}_text", f"coalesce({select.text(name, column)}, '')")
        blank = is_blank(cell)
        named = {place: value for place, value in enumerate(values) if value != "*"}
        found = select.distinct_values(cell) if named else []
        tests = {place: _is_one_of(cell, found, [value]) for place, value in named.items()}
        # "*" comes last, so that a value that is also named is seen to match.
        if "*" in values:
            tests[values.index("*")] = f"NOT {blank}"
        branches = " ".join(f"WHEN {test} THEN {place}" for place, test in tests.items())
        columns.append(select.define(name, f"CASE WHEN FALSE THEN 0 {branches} END", 3))
        has_no_value = f"{blank} OR {sql.is_among(cell, list(filter(stands_for_blank, found)))}"
        columns.append(select.define(f"{name}_is_blank", f"({has_no_value})", 3))
    return columns


def _is_one_of(cell: str, found: Sequence[str], names: Sequence[str]) -> str:
    """SQL that is true of each value in `found` that is a spelling of one of the `names`."""
    wanted = set(map(fold, names))
    return sql.is_among(cell, [value for value in found if fold(value) in wanted])


def _extra(select: Selection, extra: Extra) -> str:
    name, column = extra.name, extra.column
    if extra.is_key:
        return select.key(name, column, "unit" if extra.key == "unit" else "key")
    if isinstance(column, Slice) and column.every:
        return define_period(select, name, column, extra.key, extra.timezone)
    if not (isinstance(column, Slice) and column.bins):
        return select.value(name, column, may_be_blank=extra.is_measured)
    number = f"{name}_number"
    text = select.number(number, column, "value", may_be_blank=True)
    # With only small edges, 1,200 can't be meant as thousands.
    if column.bins[-1] >= 10:
        doubtful = (
            f"regexp_matches({text}, {THOUSANDS}) AND {number} < {sql.number(column.bins[-1])}"
        )
        select.refuse_thousands(column, doubtful)
    select.headings[name] = column.column
    *lower, highest = map(sql.text, column.bin_names)
    pairs = zip(map(sql.number, column.bins), lower, strict=True)
    branches = " ".join(f"WHEN {number} < {edge} THEN {value}" for edge, value in pairs)
    return select.define(
        name, f"CASE WHEN {number} IS NULL THEN '' {branches} ELSE {highest} END", 3
    )


def _refuse_second_header(select: Selection, needs: Needs, classes: Column) -> None:
    """If two files were pasted together, the second header would count as a defective sample."""
    written = {fold(name): name for name in select.cells.header}
    columns = [needs.ids[0], classes]
    if needs.source.header and all(fold(column.column) in written for column in columns):
        again = " AND ".join(
            f"{select.written(c)} = {sql.text(written[fold(c.column)])}" for c in columns
        )
        fix = tr(
            "Remove the second header, since it would count as a sample. If you pasted several "
            "files together, you can list those files in {role}.path instead.",
            role=needs.role,
        )
        select.check(tr("a second copy of the header"), classes, again, fix)


def _decimal_mark(score: str) -> str:
    """SQL for how a score is written. 1,234 is mostly a decimal, but not surely in a file that has 0.5."""
    return f"""CASE WHEN contains({score}, '.') THEN {DECIMAL_POINT} WHEN NOT contains({score}, ',') THEN 0
        WHEN regexp_matches({score}, {THOUSANDS}) THEN {MAYBE_THOUSANDS} ELSE 0 END"""


def _box(select: Selection, needs: Needs) -> Sequence[str]:
    """In a table, a row of a good class needs no box. In a box format, every row is a box."""
    columns, is_good = needs.box, "FALSE"
    is_table = not (isinstance(needs.source, Input) and needs.source.is_annotation)
    if is_table and needs.class_ and needs.good:
        is_good = _is_one_of("class", select.distinct_values("class"), needs.good)
    for corner, column in zip(CORNERS, columns, strict=True):
        select.number(f"{corner}_number", column, "coordinate", may_be_blank=True)
        select.define(corner, f"coalesce({corner}_number, 0)", 3)
        blank = f"{corner}_number IS NULL AND NOT {is_good}"
        select.check(
            tr("a missing coordinate"),
            column,
            blank,
            tr(
                "Fill in all four coordinates of the box. In a table, the box may be blank only on a good sample."
            ),
        )
    fix = tr(
        "Check that `box` lists the corners in the order x1, y1, x2, y2. In a COCO file, "
        "check that no width or height is negative."
    )
    select.check(tr("a box of negative width or height"), columns[2], "x2 < x1 OR y2 < y1", fix)
    return CORNERS


def _probabilities(select: Selection, needs: Needs) -> list[str]:
    cells = {name: f"p{index}" for index, name in enumerate(needs.probabilities)}
    for name, column in needs.probabilities.items():
        select.number(cells[name], column, "probability")
        fix = tr("Write probabilities between 0 and 1, not logits or percentages.")
        select.check(
            tr("a probability outside 0 to 1"),
            column,
            f"{cells[name]} NOT BETWEEN 0 AND 1.000001",
            fix,
        )
    good = list(map(fold, needs.good))
    passing = {
        cell: str(good.index(fold(name))) for name, cell in cells.items() if fold(name) in good
    }
    if len(passing) < len(cells):
        total = select.define("total", sql.total(list(cells.values())), 3)
        columns = _answer_headings(needs)
        fixes = [
            tr(
                "If the key probabilities doesn't list every class, add the columns of the missing classes to it."
            ),
            tr(
                "If each column is a separate score for one defect, list the columns in "
                "defect_columns, and not in probabilities."
            ),
        ]
        off = f"abs({total} - 1) > {_SUM_TOLERANCE + 1e-9}"
        select.checks.append(
            RowCheck(
                tr("probabilities that don't sum to 1 (their sum is shown)"),
                columns,
                f"round({total}, 3)",
                off,
                fixes,
            )
        )
    # With a threshold the score decides, and the classes only name the answer on each side.
    named = {c: sql.text(n) for n, c in cells.items() if not (needs.has_threshold and c in passing)}
    defined = [_likeliest(select, "class", named)] if named else []
    if passing:
        # The engines agree on rounding to a whole number, but not on round(x, 12).
        score = f"round((1 - {sql.total(list(passing))}) * 1e12) / 1e12 + 0"
        defined += [select.define("score", score, 3), _likeliest(select, "good_index", passing)]
    return defined


def _likeliest(select: Selection, name: str, answers: dict[str, str]) -> str:
    """Defines the answer whose probability is highest; on a tie, the first."""
    best = select.define(f"{name}_best", f"greatest({', '.join([*answers, '0'])})", 3)
    return select.define(name, sql.case(best, answers), 4)


def _trials(select: Selection, needs: Needs) -> list[dict[str, str]]:
    return [
        {"class": select.value(f"answer_{index}", column), "column_number": str(index)}
        for index, column in enumerate(needs.trials)
    ]
