"""An input as the tally gets it, and the way back from a faulty row to its file and line."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from ..common.errors import EXAMPLES, counted, fault, quoted
from ..engine import Engine
from .canonical import ID_JOINT, Check, Shape
from .renaming import Renaming
from .survey import Survey


@dataclass
class Loaded:
    """Its rows are in the view named `role`. `named` are classes that its files declare."""

    engine: Engine
    name: str
    shape: Shape
    survey: Survey
    renaming: Renaming = field(default_factory=Renaming)
    named: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.survey.keys_are_clean:
            # Cleaning long ids is slow, and it has been seen to change none.
            self.shape.cells |= self.shape.uncleaned
        self.engine.view(self.role, f"SELECT * FROM ({self.shape.query()}) AS a WHERE kept")

    @property
    def role(self) -> str:
        return self.shape.role

    @cached_property
    def numbered(self) -> str:
        """A table of its rows with their positions. Clean files never pay for it."""
        name = f"{self.role}_numbered"
        self.engine.table(
            name, f"SELECT * FROM ({self.shape.query(numbered=True)}) AS a WHERE kept"
        )
        return name

    def examples(self, condition: str, shown: str, column: str, order: str = "") -> list[str]:
        found = self.engine.rows(f"""
            SELECT file, position, {shown} FROM {self.numbered} AS faulty_row WHERE {condition}
            ORDER BY {order or "file"}, file, position LIMIT {EXAMPLES}""")
        positions = defaultdict(list)
        for file, position, _ in found:
            positions[file].append(position)
        places = {file: self.shape.table.places(file, wanted) for file, wanted in positions.items()}
        return [
            ", ".join(filter(None, [file, places[file][position], f"column {column}"]))
            + f": {quoted(str(value or '').replace(ID_JOINT, '/'))}"
            for file, position, value in found
        ]

    def problem(self, check: Check, order: str = "") -> Iterator[str]:
        [(count,)] = self.engine.rows(
            f"SELECT count(*) FROM {self.numbered} AS faulty_row WHERE {check.condition}"
        )
        if count:
            examples = self.examples(check.condition, check.shown, check.column, order)
            yield fault(
                f"{self.role}: {counted(count, 'row')} with {check.what}.", examples, check.fix
            )

    def cell_problem(self, cell: str, what: str, condition: str, fix: str) -> Iterator[str]:
        return self.problem(Check(what, self.shape.headings[cell], cell, condition, fix))

    def row_problems(self) -> Iterator[str]:
        if self.survey.faulty:
            for check in self.shape.checks:
                yield from self.problem(check)
        if self.survey.mixes_decimal_marks:
            column = self.shape.headings["score"]
            what = "a comma that may mark thousands, since other scores have a decimal point"
            fix = "write all scores with one decimal mark and no thousands separator."
            yield from self.problem(
                Check(what, column, self.shape.table.column(column), "score_style = 2", fix)
            )
