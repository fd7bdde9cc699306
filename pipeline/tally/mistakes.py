"""Every mistake, written by the engine, and a bounded choice of them for the reports."""

import re
from pathlib import Path

from ..engine import Engine, Relation, sql
from ..inputs.needs import ID_JOINT
from .classes import Axes
from .codes import is_defect, is_missed, is_overkilled
from .model import Mistake, MistakeKind, Mistakes
from .rollup import Grouping
from .samples import Samples

SHOWN_OF_EACH_KIND = 150
# By the table's column `kind`, which is also their order. A new miss is 0.
_KINDS: dict[int, MistakeKind] = {
    0: "missed",
    1: "missed",
    2: "missed_box",
    3: "overkilled",
    4: "mistyped",
}
_FINITE_RISK = f"CASE WHEN abs(risk) < {sql.number(float('inf'))} THEN risk END"


def find_mistakes(
    engine: Engine, samples: Samples, missed_boxes: Relation | None, file: Path
) -> Mistakes:
    """`missed_boxes` has the `id` and `label` of each labelled box that wasn't matched."""
    mistakes = engine.keep(_query(samples, missed_boxes))
    header = _export(engine, samples, mistakes, file)
    totals: dict[MistakeKind, int] = {}
    for kind, count in engine.rows(f"SELECT kind, count(*) FROM {mistakes} GROUP BY 1 ORDER BY 1"):
        totals[_KINDS[kind]] = totals.get(_KINDS[kind], 0) + count
    return Mistakes(header, file, totals, _shown(engine, samples, mistakes))


def _query(samples: Samples, missed_boxes: Relation | None) -> str:
    model, has_unit = samples.models["predictions"], samples.unit_key == "unit"
    kept = [column.name for column in samples.slices.values()] + ["unit"] * has_unit
    kept += ["baseline"] * ("baseline" in samples.models)
    rows = Grouping(samples.judged, samples.key).rolled(
        "id", "label", "prediction", *kept, *["risk"] * model.is_scored
    )
    new = "FALSE"
    if "baseline" in kept and has_unit:
        units = Grouping(samples.judged, "unit").rolled("unit", "label", "prediction", "baseline")
        new = f"unit IN (SELECT unit FROM {units} AS u WHERE {is_missed('prediction')} AND NOT {is_missed('baseline')})"
    elif "baseline" in kept:
        new = f"NOT {is_missed('baseline')}"
    mistyped = f"{is_defect('label')} AND {is_defect('prediction')} AND label <> prediction"
    missed_box = f"id IN (SELECT id FROM {missed_boxes} AS m)" if missed_boxes else "FALSE"
    return f"""
        SELECT * FROM (
            SELECT replace(id, chr({ord(ID_JOINT)}), '/') AS id, label, prediction,
                {model.keys.sign} * {_FINITE_RISK if model.is_scored else "CAST(NULL AS DOUBLE)"} + 0 AS score,
                {"".join(f"{name}, " for name in kept)}
                CASE WHEN {is_missed("prediction")} THEN CASE WHEN {new} THEN 0 ELSE 1 END
                    WHEN {is_overkilled("prediction")} THEN 3
                    WHEN {samples.axes["predictions"].typed} AND {mistyped} THEN 4
                    WHEN {missed_box} THEN 2 END AS kind
            FROM {rows} AS a WHERE id IS NOT NULL
        ) AS b WHERE kind IS NOT NULL"""


def _export(engine: Engine, samples: Samples, mistakes: Relation, file: Path) -> list[str]:
    axes, joins = samples.axes, []

    def named(column: str, names: dict[int, str]) -> str:
        value, join = sql.lookup(
            f"{column}_names", column, {c: sql.text(as_text(n)) for c, n in names.items()}
        )
        joins.append(join)
        return value

    columns = [("id", spreadsheet_text("id")), ("kind", named("kind", dict(_KINDS)))]
    columns += [("label", named("label", samples.classes.names))]
    columns += [("prediction", named("prediction", _predicted(axes["predictions"])))]
    columns += [("score", "score")] * samples.models["predictions"].is_scored
    columns += [
        (name, named(s.name, dict(enumerate(s.members.names))))
        for name, s in samples.slices.items()
    ]
    columns += [("unit", spreadsheet_text("unit"))] * (samples.unit_key == "unit")
    if "baseline" in axes:
        columns += [("baseline", named("baseline", _predicted(axes["baseline"])))]
        columns += [("newly_missed", "CASE kind WHEN 0 THEN 'yes' ELSE 'no' END")]
    cells = ", ".join(f"{value} AS c{index}" for index, (_, value) in enumerate(columns))
    order = "kind, id, label, prediction"
    engine.export(
        f"SELECT {cells} FROM {mistakes}{''.join(joins)} WHERE kind <> 2 ORDER BY {order}", file
    )
    return [as_text(name) for name, _ in columns]


def _predicted(axes: Axes) -> dict[int, str]:
    return {
        code: axes.columns[index]
        for code, index in axes.column_of.items()
        if index < len(axes.columns)
    }


def as_text(value: str) -> str:
    """What `spreadsheet_text` gives, for a value at hand."""
    return (
        f"'{value}"
        if value.startswith(tuple("=+-@")) and not re.fullmatch("-[0-9]+", value)
        else value
    )


def spreadsheet_text(value: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, but not one behind an apostrophe."""
    formula = sql.any_of(f"starts_with({value}, '{sign}')" for sign in "=+-@")
    return f"""CASE WHEN {formula} AND NOT regexp_matches({value}, '^-[0-9]+$')
        THEN chr(39) || {value} ELSE {value} END"""


def _shown(engine: Engine, samples: Samples, mistakes: Relation) -> list[Mistake]:
    """The surest mistakes first, taking the matrix's cells in turn so that each has some."""
    axes, sign = samples.axes["predictions"], samples.models["predictions"].keys.sign
    sureness = f"CASE WHEN kind < 3 THEN 1 ELSE -1 END * {sign} * score"
    slices = "".join(f", {column.name}" for column in samples.slices.values())
    found = engine.rows(f"""
        SELECT id, kind, label, prediction, score, {"unit" if samples.unit_key == "unit" else "NULL"}{slices} FROM (
            SELECT *, row_number() OVER (PARTITION BY kind ORDER BY turn, label, prediction) AS place
            FROM (
                SELECT *, row_number() OVER (
                    PARTITION BY kind, label, prediction ORDER BY coalesce({sureness}, 0), id) AS turn
                FROM {mistakes}
            ) AS a WHERE turn <= {SHOWN_OF_EACH_KIND}
        ) AS b WHERE place <= {SHOWN_OF_EACH_KIND} ORDER BY kind, label, turn, prediction""")
    row_of = {code: index for index, code in enumerate(axes.classes.names)}
    return [
        Mistake(
            id=name,
            kind=_KINDS[kind],
            row=row_of[label],
            column=axes.column_of[prediction],
            label=axes.classes.names[label],
            prediction=axes.columns[axes.column_of[prediction]],
            score=score,
            newly_missed=kind == 0,
            unit=unit,
            slices={
                n: s.members.names[v]
                for (n, s), v in zip(samples.slices.items(), values, strict=True)
            },
        )
        for name, kind, label, prediction, score, unit, *values in found
    ]
