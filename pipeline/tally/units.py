"""All that `unit` adds to the joined rows, to their faults and to the mistakes.

A unit is a part that has several samples, such as a board with six images.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from ..common.errors import EXAMPLES, fault, listed
from ..common.language import tr
from ..engine import Engine, Relation, sql
from ..inputs.loading import Inputs
from ..inputs.needs import ID_JOINT
from .classes import Axes
from .codes import REVIEW, is_defect, is_missed, is_overkilled, is_rejected
from .mistake_kinds import as_bits, bit_of, is_mistyped, is_newly_missed
from .rollup import Grouping

_JOINT = f"chr({ord(ID_JOINT)})"


def with_slashes(column: str) -> str:
    """SQL that shows an id or a unit of several columns, as in L1/B7."""
    return f"replace({column}, {_JOINT}, '/')"


class Units:
    """The usual case, with no `unit`: each sample is a part of its own, so nothing is added."""

    # The column of the joined rows that names the unit.
    key: ClassVar[str | None] = None
    # SQL that is true of a faulty joined row, by the config's key.
    row_faults: ClassVar[Mapping[str, str]] = {}
    # SQL that is true of the rows of one id, taken together, if they are faulty.
    id_faults: ClassVar[Sequence[str]] = ()
    # The columns that each mistake gains: its unit's name, and what became of that unit.
    name_columns: ClassVar[Sequence[str]] = ()
    outcome_columns: ClassVar[Sequence[str]] = ()
    # The label's and the prediction's columns, for each further matrix that a mistake is in.
    matrix_columns: ClassVar[Mapping[str, tuple[str, str]]] = {}
    # SQL that is true of a sample with no mistake of its own, if its unit can still make it one.
    may_become_a_mistake: ClassVar[str] = "FALSE"

    def joined_columns(self) -> dict[str, str]:
        return {}

    def problems_of_repeated_ids(self, rows: Relation) -> list[str]:
        """The messages for `id_faults`."""
        return []

    def add_to_mistakes(
        self, mistakes: Relation, columns: Sequence[str], judged: Relation, axes: Axes
    ) -> Relation:
        """`mistakes` has `kinds`, the `name_columns`, and these other `columns`."""
        return mistakes

    def audit(self, judged: Relation, count_of_samples: str) -> dict[str, int]:
        return {}


@dataclass(frozen=True)
class NamedUnits(Units):
    """`parts` are the columns that together name a unit."""

    engine: Engine
    inputs: Inputs
    parts: Sequence[str]

    key = "unit"
    row_faults: ClassVar = {"unit": "unit IS NULL"}
    id_faults = ("min(unit) <> max(unit)",)
    name_columns = ("unit",)
    outcome_columns = ("unit_outcome",)
    matrix_columns: ClassVar = {"units": ("unit_label", "unit_prediction")}
    may_become_a_mistake = f"({is_defect('label')} AND prediction = {REVIEW})"

    def joined_columns(self) -> dict[str, str]:
        """A sample whose unit is a placeholder, such as NOREAD, is a unit of its own."""
        is_placeholder = sql.any_of(
            f"{part} IN ({sql.texts(placeholders)})"
            for part in self.parts
            for role in self.inputs.column_sources[part]
            if (placeholders := self.inputs.roles[role].placeholders(part))
        )
        unit = f" || {_JOINT} || ".join(self.parts)
        return {
            "unit": f"CASE WHEN {is_placeholder} THEN {unit} || {_JOINT} || any_id ELSE {unit} END",
            "is_without_unit": is_placeholder,
        }

    def problems_of_repeated_ids(self, rows: Relation) -> list[str]:
        found = self.engine.rows(f"""
            SELECT id FROM {rows} AS a GROUP BY id HAVING {sql.any_of(self.id_faults)}
            ORDER BY id LIMIT {EXAMPLES}""")
        if not found:
            return []
        summary = tr(
            "unit: A sample can be in only one unit, but these ids are in two units: {ids}.",
            ids=listed(name for (name,) in found),
        )
        return [
            fault(
                summary,
                [],
                tr(
                    "If different units use the same ids, add the unit's column to the id of each "
                    "input, as in id: [board, id]."
                ),
            )
        ]

    def add_to_mistakes(
        self, mistakes: Relation, columns: Sequence[str], judged: Relation, axes: Axes
    ) -> Relation:
        """It is the whole unit that escapes, and that a baseline may have caught.

        A unit also gets the wrong type if its worst defect went to review, and a lesser one was
        rejected. No sample is wrong then, so the one in review is listed.
        """
        has_baseline = "baseline" in self.inputs.roles
        verdicts = ["prediction", "baseline"] if has_baseline else ["prediction"]
        samples = f"(SELECT * FROM {judged} AS j WHERE unit IN (SELECT unit FROM {mistakes}))"
        missed = is_missed("prediction")
        kinds = {"newly_missed": is_newly_missed(has_baseline=has_baseline), "escaped": missed}
        units = f"""
            SELECT unit, label AS unit_label, prediction AS unit_prediction,
                {as_bits(kinds)} AS unit_kinds, {is_mistyped(axes)} AS is_mistyped,
                CASE WHEN {missed} THEN 'missed' WHEN {is_overkilled("prediction")} THEN 'overkilled'
                    WHEN {is_rejected("prediction")} THEN 'caught' ELSE 'reviewed' END AS unit_outcome
            FROM {Grouping(samples, "unit").rolled("unit", "label", *verdicts)} AS u"""
        hides_the_type = f"is_mistyped AND label = unit_label AND {self.may_become_a_mistake}"
        own_kinds = f"kinds - (kinds & {bit_of('newly_missed')}) + {as_bits({'unit_mistyped': hides_the_type})}"
        return self.engine.keep(f"""
            SELECT {", ".join(columns)}, {with_slashes("unit")} AS unit, unit_label,
                unit_prediction, unit_outcome, {own_kinds} + unit_kinds AS kinds
            FROM {mistakes} JOIN ({units}) AS v USING (unit) WHERE {own_kinds} > 0""")

    def audit(self, judged: Relation, count_of_samples: str) -> dict[str, int]:
        query = f"SELECT {count_of_samples} FROM {judged} AS a WHERE is_without_unit"
        return {"without_unit": self.engine.rows(query)[0][0]}


def units_of(engine: Engine, inputs: Inputs) -> Units:
    parts = [extra.name for extra in inputs.extras if extra.key == "unit"]
    return NamedUnits(engine, inputs, parts) if parts else Units()
