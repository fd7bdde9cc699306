"""Every mistake, written by the engine, and a bounded choice of them for the reports."""

from pathlib import Path

from ..config import Config
from ..engine import Engine, sql
from ..inputs.canonical import ID_JOINT, attributes
from ..inputs.loading import Inputs
from .classes import REJECT, Axes
from .model import Mistake, MistakeKind, Mistakes
from .rollup import View, missed, overkilled, worst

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
    engine: Engine, config: Config, inputs: Inputs, axes: dict[str, Axes], file: Path
) -> Mistakes:
    scored = inputs.roles["predictions"].shape.has("score")
    engine.table("mistakes", _query(config, axes["predictions"], scored))
    header = _export(engine, config, axes, scored, file)
    totals: dict[MistakeKind, int] = {}
    for kind, count in engine.rows("SELECT kind, count(*) FROM mistakes GROUP BY 1 ORDER BY 1"):
        totals[_KINDS[kind]] = totals.get(_KINDS[kind], 0) + count
    return Mistakes(header, file, totals, _shown(engine, config, axes["predictions"]))


def _query(config: Config, axes: Axes, scored: bool) -> str:
    kept = [*attributes(config), *(["baseline"] if config.baseline else [])]
    samples = View.of_samples(config).rolled(
        worst("id", "label", "prediction", *kept, *(["risk"] if scored else []))
    )
    new = "FALSE"
    if config.baseline and config.unit:
        units = View("unit").rolled(worst("unit", "label", "prediction", "baseline"))
        new = f"unit IN (SELECT unit FROM ({units}) AS u WHERE {missed('prediction')} AND NOT {missed('baseline')})"
    elif config.baseline:
        new = f"NOT {missed('baseline')}"
    mistyped = (
        f"label < {REJECT} AND prediction < {REJECT} AND label <> prediction"
        if axes.typed
        else "FALSE"
    )
    missed_box = "id IN (SELECT id FROM missed_box_images)" if config.has_boxes else "FALSE"
    return f"""
        SELECT * FROM (
            SELECT replace(id, chr({ord(ID_JOINT)}), '/') AS id, label, prediction,
                {config.predictions.sign} * {_FINITE_RISK if scored else "CAST(NULL AS DOUBLE)"} + 0 AS score,
                {"".join(f"{name}, " for name in kept)}
                CASE WHEN {missed("prediction")} THEN CASE WHEN {new} THEN 0 ELSE 1 END
                    WHEN {overkilled("prediction")} THEN 3 WHEN {mistyped} THEN 4
                    WHEN {missed_box} THEN 2 END AS kind
            FROM ({samples}) AS a WHERE id IS NOT NULL
        ) AS b WHERE kind IS NOT NULL"""


def _export(
    engine: Engine, config: Config, axes: dict[str, Axes], scored: bool, file: Path
) -> list[str]:
    kinds = " ".join(f"WHEN {number} THEN '{kind}'" for number, kind in _KINDS.items())
    columns = [("id", _as_text("id")), ("kind", f"CASE kind {kinds} END")]
    names = {
        "label": axes["predictions"].classes.names,
        "prediction": _predicted(axes["predictions"]),
    }
    columns += [(column, _as_text(f"{column}_name")) for column in names]
    columns += [("score", "score")] if scored else []
    columns += [(name, _as_text(f"slice_{index}")) for index, name in enumerate(config.slices)]
    columns += [("unit", _as_text("unit"))] if config.unit else []
    if config.baseline:
        names["baseline"] = _predicted(axes["baseline"])
        columns += [("baseline", _as_text("baseline_name"))]
        columns += [("newly_missed", "CASE kind WHEN 0 THEN 'yes' ELSE 'no' END")]
    lookups = "".join(
        f" JOIN (VALUES {', '.join(f'({code}, {sql.text(name)})' for code, name in by_code.items())})"
        f" AS {column}_names ({column}_code, {column}_name) ON {column} = {column}_code"
        for column, by_code in names.items()
    )
    cells = ", ".join(f"{value} AS c{index}" for index, (_, value) in enumerate(columns))
    engine.export(
        f"SELECT {cells} FROM mistakes{lookups} WHERE kind <> 2 ORDER BY kind, id, label, prediction",
        file,
    )
    return list(
        engine.rows(f"SELECT {', '.join(_as_text(sql.text(name)) for name, _ in columns)}")[0]
    )


def _predicted(axes: Axes) -> dict[int, str]:
    return {
        code: axes.columns[index]
        for code, index in axes.column_of.items()
        if index < len(axes.columns)
    }


def _as_text(value: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, but not one behind an apostrophe."""
    formula = sql.any_of(f"starts_with({value}, '{sign}')" for sign in "=+-@")
    return f"""CASE WHEN {formula} AND NOT regexp_matches({value}, '^-[0-9]+$')
        THEN chr(39) || {value} ELSE {value} END"""


def _shown(engine: Engine, config: Config, axes: Axes) -> list[Mistake]:
    """The surest mistakes first, taking the matrix's cells in turn so that each has some."""
    sureness = f"CASE WHEN kind < 3 THEN 1 ELSE -1 END * {config.predictions.sign} * score"
    slices = "".join(f", slice_{index}" for index in range(len(config.slices)))
    found = engine.rows(f"""
        SELECT id, kind, label, prediction, score, {"unit" if config.unit else "NULL"}{slices} FROM (
            SELECT *, row_number() OVER (PARTITION BY kind ORDER BY turn, label, prediction) AS place
            FROM (
                SELECT *, row_number() OVER (
                    PARTITION BY kind, label, prediction ORDER BY coalesce({sureness}, 0), id) AS turn
                FROM mistakes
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
            slices=dict(zip(config.slices, values, strict=True)),
        )
        for name, kind, label, prediction, score, unit, *values in found
    ]
