"""From a reader's table to the one shape that the tally reads, with the checks on each row."""

from dataclasses import dataclass, field

from ..common.errors import quoted
from ..common.names import fold, spelling, trimmed
from ..config import FILE_COLUMN, Column, Config, Input, Labels, Predictions
from ..engine import sql
from .cleaning import ANY_HAZARD, Hazards, as_id, as_number, not_a_number, tidy
from .table import Cells

# Joins the parts of a composite id. Unlike "/", it keeps (a/b, c) apart from (a, b/c).
# With `inspected`, whose ids are paths, "/" joins them.
ID_JOINT = "\x1f"
CORNERS = ("x1", "y1", "x2", "y2")
_PATTERN_FIX = "correct the value or the pattern. A backslash in the value is matched as /."


@dataclass(frozen=True)
class Check:
    """A condition that no row may meet. `shown` is the cell to print."""

    what: str
    column: str
    shown: str
    condition: str
    fix: str


@dataclass
class Shape:
    """The canonical columns of one input: `id`, `kept`, and those that it has of `class`,
    `good_index`, `score`, `unit`, `slice_N` and the corners of a box.

    `parts`, `cells` and `derived` each build on those before. `stored` names a table
    that holds the result already. `uncleaned` are the keys as written.
    """

    role: str
    table: Cells
    parts: dict[str, str] = field(default_factory=dict)
    cells: dict[str, str] = field(default_factory=dict)
    derived: dict[str, str] = field(default_factory=dict)
    checks: list[Check] = field(default_factory=list)
    headings: dict[str, str] = field(default_factory=dict)
    uncleaned: dict[str, str] = field(default_factory=dict)
    stored: str = ""

    def has(self, name: str) -> bool:
        return name in self.cells or name in self.derived

    def offers(self, column: Column) -> bool:
        return column.column == FILE_COLUMN or self.table.has(column.column)

    def query(self, *, numbered: bool = False) -> str:
        if self.stored:
            return f"SELECT * FROM {self.stored}"
        query = self.table.numbered if numbered else self.table.sql
        faulty = sql.any_of(check.condition for check in self.checks)
        for layer in (
            self.parts,
            self.cells,
            self.derived,
            {"faulty": f"coalesce({faulty}, FALSE)"},
        ):
            added = "".join(f", {value} AS {name}" for name, value in layer.items())
            query = f"SELECT *{added} FROM ({query}) AS layer"
        return query

    def raw(self, column: Column) -> str:
        return "file" if column.column == FILE_COLUMN else self.table.column(column.column)

    def add_cell(self, name: str, column: Column) -> str:
        """Gives the cell that holds the column's text, cut by its pattern."""
        self.headings[name] = column.column
        cell, hazards = self.raw(column), self.hazards(column)
        if not column.pattern:
            return cell
        # A pattern that itself looks for a backslash sees the value as written.
        whole = tidy(cell, hazards) if "\\\\" in column.pattern else as_id(cell, hazards)
        part = f"{name}_part"
        self.parts[part] = f"nullif(regexp_extract({whole}, {sql.text(column.pattern)}, 1), '')"
        what = f"a value that doesn't match the pattern {quoted(column.pattern)}"
        self.add_check(what, column, f"{part} IS NULL", _PATTERN_FIX)
        return part

    def hazards(self, column: Column) -> Hazards:
        return ANY_HAZARD if column.column == FILE_COLUMN else self.table.hazards

    def add_check(self, what: str, column: Column, condition: str, fix: str) -> None:
        self.checks.append(Check(what, column.column, self.raw(column), condition, fix))

    def add_key(self, name: str, column: Column, noun: str) -> None:
        cell = self.add_cell(name, column)
        self.cells[name] = as_id(cell, self.hazards(column))
        if self.cells[name] != cell:
            self.uncleaned[name] = cell
        blank = f"{name} = ''" if column.pattern else f"{name} IS NULL OR {name} = ''"
        self.add_check(f"a blank {noun}", column, blank, "fill it in, or remove the row.")
        if "\n" in self.hazards(column):
            broken = f"contains({name}, chr(10)) OR contains({name}, chr(13))"
            self.add_check(f"a line break in the {noun}", column, broken, "look for a stray quote.")
        if "\0" in self.hazards(column):
            # Normalising cuts a text there, which could make two ids one.
            cut = f"contains({self.raw(column)}, chr(0))"
            self.add_check(
                f"a null byte in the {noun}", column, cut, "the file is damaged: write it again."
            )

    def add_number(self, name: str, column: Column, noun: str) -> str:
        cell = self.add_cell(name, column)
        is_text = cell not in self.table.numeric
        self.cells[name] = as_number(cell) if is_text else cell
        what = f"a {noun} that isn't a finite number"
        self.add_check(
            what,
            column,
            not_a_number(name, cell if is_text else "''"),
            "write a number, such as 0.93 or 0,93.",
        )
        return cell


def class_column(source: Input) -> Column | None:
    if isinstance(source, Labels):
        return source.class_ or Column(column="label")
    assert isinstance(source, Predictions)
    if source.probabilities or not source.names_defects:
        return None
    return source.class_ or Column(column="prediction")


def id_columns(source: Input) -> list[Column]:
    return source.id or [Column(column="id")]


def columns_by_key(role: str, source: Input) -> list[tuple[str, Column]]:
    """The columns that an input must have, each with the key that names it."""
    found = [("id", column) for column in id_columns(source)]
    found += [("class", column) for column in [class_column(source)] if column]
    found += [("box", column) for column in source.box or []]
    found += [("where", Column(column=name)) for name in source.where]
    if isinstance(source, Predictions):
        found += [("score", column) for column in [source.score] if column]
        found += [("probabilities", column) for column in source.probabilities.values()]
    return [(f"{role}.{key}", column) for key, column in found]


def attributes(config: Config) -> dict[str, tuple[str, Column]]:
    """The canonical columns that may come from any input, each with its key."""
    found = {
        f"slice_{index}": (f"slices.{name}", column)
        for index, (name, column) in enumerate(config.slices.items())
    }
    return found | ({"unit": ("unit", config.unit)} if config.unit else {})


def add_attribute(shape: Shape, name: str, column: Column) -> None:
    if name == "unit":
        shape.add_key(name, column, "unit")
    else:
        value = tidy(shape.add_cell(name, column), shape.hazards(column))
        shape.cells[name] = f"coalesce(nullif({value}, ''), '(blank)')"


def listing_shape(table: Cells) -> Shape:
    shape = Shape("inspected", table, {"kept": "TRUE"})
    shape.add_key("id", Column(column="id"), "id")
    return shape


def input_shape(config: Config, role: str, source: Input, table: Cells) -> Shape:
    shape = Shape(role, table, {"kept": _where(source, table)})
    _add_id(shape, id_columns(source), "/" if config.inspected else ID_JOINT)
    if column := class_column(source):
        # Classes are few, so their spelling is settled in Python, once for each.
        cell = shape.add_cell("class", column)
        shape.cells["class"] = cell if column.pattern else f"coalesce({cell}, '')"
        _refuse_second_header(shape, source, column)
    if source.box:
        _add_box(shape, source.box)
    if isinstance(source, Predictions) and source.score:
        _add_score(shape, source.score)
    if isinstance(source, Predictions) and source.probabilities:
        _add_probabilities(shape, config, source)
    return shape


def _refuse_second_header(shape: Shape, source: Input, classes: Column) -> None:
    """Files that were pasted together would bring a sample called id, with the defect label."""
    written = {fold(name): name for name in shape.table.header}
    columns = [id_columns(source)[0], classes]
    if source.header and all(fold(column.column) in written for column in columns):
        again = " AND ".join(
            f"{shape.raw(c)} = {sql.text(written[fold(c.column)])}" for c in columns
        )
        fix = f"remove it, or list the files that were joined in {shape.role}.path."
        shape.add_check("the header again", classes, again, fix)


def _where(source: Input, table: Cells) -> str:
    tests = ["TRUE"]
    for name, values in source.where.items():
        cell = "file" if name == FILE_COLUMN else table.column(name)
        # A spreadsheet's 1.0 is 1.
        whole = [spelling(value) for value in values if spelling(value).lstrip("-").isdigit()]
        accepted = [*map(trimmed, values), *whole, *(f"{value}.0" for value in whole)]
        lowered = ", ".join(f"lower({sql.text(value)})" for value in accepted)
        tests.append(f"lower(coalesce({tidy(cell, ANY_HAZARD)}, '')) IN ({lowered or 'NULL'})")
    return f"coalesce({' AND '.join(tests)}, FALSE)"


def _add_id(shape: Shape, columns: list[Column], joint: str) -> None:
    parts = [f"id_{index}" for index in range(len(columns))]
    for part, column in zip(parts, columns, strict=True):
        shape.add_key(part, column, "id")
    shape.derived["id"] = f" || chr({ord(joint)}) || ".join(parts)
    shape.headings["id"] = ", ".join(column.column for column in columns)


def _add_score(shape: Shape, column: Column) -> None:
    cell = shape.add_number("score", column, "score")
    # 1,234 is a decimal in most files, but may be a thousand in one that also has 0.5.
    thousand = sql.text("^ *-?[1-9][0-9]{0,2},[0-9]{3} *$")
    shape.derived["score_style"] = f"""CASE WHEN contains({cell}, '.') THEN 1
        WHEN NOT contains({cell}, ',') THEN 0 WHEN regexp_matches({cell}, {thousand}) THEN 2 ELSE 0 END"""


def _add_box(shape: Shape, columns: list[Column]) -> None:
    for corner, column in zip(CORNERS, columns, strict=True):
        shape.add_number(corner, column, "coordinate")
    fix = "`box` takes the corners x1, y1, x2, y2, and COCO's width and height can't be negative."
    shape.add_check("a box that ends before it starts", columns[2], "x2 < x1 OR y2 < y1", fix)


def _add_probabilities(shape: Shape, config: Config, source: Predictions) -> None:
    cells = {name: f"p{index}" for index, name in enumerate(source.probabilities)}
    for name, column in source.probabilities.items():
        shape.add_number(cells[name], column, "probability")
        outside = f"{cells[name]} NOT BETWEEN 0 AND 1.000001"
        fix = "write probabilities, not logits or percentages."
        shape.add_check("a probability outside 0 to 1", column, outside, fix)

    lists = config.classes
    good = [fold(name) for name in lists.good]
    after_defects = [*map(fold, lists.reject), *map(fold, lists.review), *good]
    defects = lists.defects or sorted(name for name in cells if fold(name) not in after_defects)
    severity = {name: rank for rank, name in enumerate([*map(fold, defects), *after_defects])}
    by_severity = sorted(cells, key=lambda name: severity.get(fold(name), -1))
    passing = {
        cells[name]: str(good.index(fold(name))) for name in by_severity if fold(name) in good
    }
    # With a threshold the score decides, and the classes only name the answer on each side.
    named = [name for name in by_severity if not (source.threshold and fold(name) in good)]
    shape.derived["class"] = _likeliest({cells[name]: sql.text(name) for name in named})
    shape.headings["class"] = ", ".join(column.column for column in source.probabilities.values())
    if passing:
        # The engines agree on rounding to a whole number, but not on round(x, 12).
        shape.derived["score"] = f"round((1 - ({' + '.join(passing)})) * 1e12) / 1e12 + 0"
        shape.derived["good_index"] = _likeliest(passing)


def _likeliest(answers: dict[str, str]) -> str:
    """On a tie, the first."""
    branches = " ".join(f"WHEN {cell} THEN {answer}" for cell, answer in answers.items())
    return f"CASE greatest({', '.join([*answers, '0'])}) {branches} END"
