"""Parquet on Spark. Typed cells become the same text as on DuckDB."""

from collections import defaultdict

from pyspark.sql.types import StructField

from ..engine import UnreadableRows, sql
from ..errors import KillgateError, fault, quoted
from . import table
from .spark_shards import Shard, Shards
from .table import Request, Table

_FRACTIONS = {"float", "double", "decimal"}
_PLAIN = {
    "boolean",
    "byte",
    "short",
    "integer",
    "long",
    "date",
    "timestamp",
    "timestamp_ntz",
    "void",
}


def read(shards: Shards, request: Request, files: list[Shard]) -> Table:
    queries = []
    for alike in _by_schema(shards, files):
        frame = shards.scan("parquet", alike)
        found = request.find(frame.columns, alike[0].name)
        request = request.settled(found)
        cells = [
            f"{_as_text(frame.schema[place], alike[0].name)} AS c{index}"
            for index, place in enumerate(found.values())
        ]
        places = [f"{shards.file(alike)} AS file", "_metadata.row_index + 1 AS position"]
        queries.append(f"SELECT * FROM {shards.engine.named(frame.selectExpr(*places, *cells))}")
    query = sql.union(queries)
    return Table(frame.columns, table.column_names(request.needed), query, query)


def _by_schema(shards: Shards, files: list[Shard]) -> list[list[Shard]]:
    """Spark reads all files by the schema of one, and a column that another lacks as blank."""
    groups = defaultdict(list)
    for file in files:
        try:
            groups[shards.hadoop.parquet_schema(file.uri)].append(file)
        except UnreadableRows as error:
            if "not a Parquet file" not in str(error):
                raise
            raise KillgateError(f"{file.name} is damaged, or is not a Parquet file.") from None
    return list(groups.values())


def _as_text(field: StructField, file: str) -> str:
    column, kind = "`" + field.name.replace("`", "``") + "`", field.dataType.typeName()
    digits = f"CAST({column} AS STRING)"
    if kind in {"string", "binary"}:
        return f"validate_utf8({digits} COLLATE UTF8_BINARY)"
    if kind in _PLAIN:
        return digits
    if kind not in _FRACTIONS:
        summary = f"{file}: engine: spark doesn't read the {kind} column {quoted(field.name)}."
        raise KillgateError(fault(summary, [], "write it as text, or set engine: duckdb."))
    whole = f"coalesce(TRY_CAST({column} AS BIGINT), TRY_CAST({column} AS DECIMAL(38, 0)))"
    if kind == "decimal":
        return f"CASE WHEN {column} % 1 = 0 THEN CAST({whole} AS STRING) ELSE {digits} END"
    return f"""CASE WHEN isnan({column}) THEN NULL
        WHEN {column} = rint({column}) AND abs({column}) < 1e38 THEN CAST({whole} AS STRING)
        WHEN contains({digits}, 'E') OR contains({digits}, 'I') THEN {_respelt(digits)}
        ELSE {digits} END"""


def _respelt(digits: str) -> str:
    """Java's 1.0E-4, 1.0E-5 and Infinity are 0.0001, 1e-05 and inf."""
    plain = f"TRIM(TRAILING '0' FROM CAST(CAST({digits} AS DECIMAL(38, 21)) AS STRING))"
    mantissa = f"replace(replace({digits}, '.0E', 'E'), 'Infinity', 'inf')"
    signed = f"regexp_replace({mantissa}, 'E(?=[0-9])', 'e+')"
    short = f"replace(regexp_replace({signed}, 'E-(?=.$)', 'e-0'), 'E', 'e')"
    in_full = f"abs(CAST({digits} AS DOUBLE)) BETWEEN 1e-4 AND 1e16"
    return f"CASE WHEN {in_full} THEN {plain} ELSE {short} END"
