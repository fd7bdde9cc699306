"""The rows of `mistakes.csv`, which the engine writes, since they may be millions."""

from collections.abc import Mapping
from pathlib import Path

from ..common.formulas import FORMULA_SIGNS, HARMLESS, guarded
from ..engine import Engine, Relation, sql
from .classes import Axes
from .decision import SliceColumn
from .mistake_kinds import bit_of, gravest
from .samples import Samples

# A wrong box on an image with the right verdict and class is in `box_mistakes.csv` alone.
_KIND_IN_THE_FILE = {
    "newly_missed": "missed",
    "escaped": "missed",
    "missed": "missed",
    "overkilled": "overkilled",
    "mistyped": "mistyped",
    "unit_mistyped": "unit_mistyped",
}


def filters(samples: Samples) -> dict[str, SliceColumn]:
    """The columns that say where a mistake was made: the slices, and a study's appraiser and trial."""
    return {**samples.slices, **samples.trial_columns}


def write_mistakes(engine: Engine, samples: Samples, mistakes: Relation, file: Path) -> list[str]:
    """Writes the rows, the gravest first, and gives their header."""
    axes, units, joins = samples.axes, samples.join.units, []
    kinds = {bit_of(kind): name for kind, name in _KIND_IN_THE_FILE.items()}

    def named(column: str, names: Mapping[int, str]) -> str:
        texts = {code: sql.text(guarded(name)) for code, name in names.items()}
        value, join = sql.lookup(f"{column}_names", column, texts)
        joins.append(join)
        return value

    columns = [("id", spreadsheet_text("id")), ("kind", named("kind", kinds))]
    columns += [("label", named("label", samples.classes.names))]
    columns += [("prediction", named("prediction", _predicted(axes["predictions"])))]
    if samples.models["predictions"].is_scored:
        columns += [("score", "score")]
    columns += [
        (name, named(s.name, dict(enumerate(s.slice_values.names))))
        for name, s in filters(samples).items()
    ]
    columns += [(name, spreadsheet_text(name)) for name in units.name_columns]
    if "baseline" in axes:
        is_new = f"CASE kind WHEN {bit_of('newly_missed')} THEN 'yes' ELSE 'no' END"
        columns += [("baseline", named("baseline", _predicted(axes["baseline"])))]
        columns += [("newly_missed", is_new)]
    columns += [(name, name) for name in units.outcome_columns]
    cells = ", ".join(f"{value} AS c{index}" for index, (_, value) in enumerate(columns))
    order = [*units.name_columns, "id", *(s.name for s in samples.trial_columns.values())]
    kind = gravest(f"kinds & {sum(kinds)}")
    engine.export(
        f"""SELECT {cells} FROM (SELECT *, {kind} AS kind FROM {mistakes}) AS a{"".join(joins)}
        WHERE kind > 0 ORDER BY kind, {", ".join(order)}""",
        file,
    )
    return [guarded(name) for name, _ in columns]


def _predicted(axes: Axes) -> dict[int, str]:
    return {
        code: axes.columns[index]
        for code, index in axes.column_of.items()
        if index < len(axes.columns)
    }


def spreadsheet_text(value: str) -> str:
    """Does in SQL what `guarded` does in Python."""
    formula = sql.any_of(f"starts_with({value}, '{sign}')" for sign in FORMULA_SIGNS)
    return f"""CASE WHEN {formula} AND NOT regexp_matches({value}, {sql.text(HARMLESS)})
        THEN chr(39) || {value} ELSE {value} END"""
