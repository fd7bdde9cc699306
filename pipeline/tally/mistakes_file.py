"""The rows of `mistakes.csv`, which the engine writes, since they may be millions."""

import re
from collections.abc import Mapping
from pathlib import Path

from ..engine import Engine, Relation, sql
from .classes import Axes
from .decision import SliceColumn
from .model import KINDS
from .samples import Samples

# A wrong box on an image with the right verdict and class is in `box_mistakes.csv` alone.
_KIND_IN_THE_FILE = {
    "newly_missed": "missed",
    "escaped": "missed",
    "missed": "missed",
    "overkilled": "overkilled",
    "mistyped": "mistyped",
}


def filters(samples: Samples) -> dict[str, SliceColumn]:
    """What tells where a mistake is from: the slices, and a study's appraiser and trial."""
    return {**samples.slices, **samples.trial_columns}


def write_mistakes(engine: Engine, samples: Samples, mistakes: Relation, file: Path) -> list[str]:
    """Writes the rows, the gravest first, and gives their header."""
    axes, joins, has_unit = samples.axes, [], samples.unit_key == "unit"
    kinds = {2 ** KINDS.index(kind): name for kind, name in _KIND_IN_THE_FILE.items()}

    def named(column: str, names: Mapping[int, str]) -> str:
        texts = {code: sql.text(guarded(name)) for code, name in names.items()}
        value, join = sql.lookup(f"{column}_names", column, texts)
        joins.append(join)
        return value

    columns = [("id", spreadsheet_text("id")), ("kind", named("kind", kinds))]
    columns += [("label", named("label", samples.classes.names))]
    columns += [("prediction", named("prediction", _predicted(axes["predictions"])))]
    columns += [("score", "score")] * samples.models["predictions"].is_scored
    columns += [
        (name, named(s.name, dict(enumerate(s.slice_values.names))))
        for name, s in filters(samples).items()
    ]
    columns += [("unit", spreadsheet_text("unit"))] * has_unit
    if "baseline" in axes:
        columns += [("baseline", named("baseline", _predicted(axes["baseline"])))]
        columns += [("newly_missed", f"CASE kind WHEN {min(kinds)} THEN 'yes' ELSE 'no' END")]
    columns += [("unit_outcome", "unit_outcome")] * has_unit
    cells = ", ".join(f"{value} AS c{index}" for index, (_, value) in enumerate(columns))
    order = [*["unit"] * has_unit, "id", *(s.name for s in samples.trial_columns.values())]
    own = f"(kinds & {sum(kinds)})"
    engine.export(
        f"""SELECT {cells} FROM (SELECT *, {own} & -{own} AS kind FROM {mistakes}) AS a{"".join(joins)}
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


def guarded(value: str) -> str:
    """What `spreadsheet_text` gives, for a value at hand."""
    is_formula = value.startswith(tuple("=+-@")) and not re.fullmatch("-[0-9]+", value)
    return f"'{value}" if is_formula else value


def spreadsheet_text(value: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, but not one behind an apostrophe."""
    formula = sql.any_of(f"starts_with({value}, '{sign}')" for sign in "=+-@")
    return f"""CASE WHEN {formula} AND NOT regexp_matches({value}, '^-[0-9]+$')
        THEN chr(39) || {value} ELSE {value} END"""
