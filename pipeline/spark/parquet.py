"""Parquet on Spark. Typed cells become the same text as on DuckDB."""

from collections import defaultdict

from pyspark.sql import DataFrame
from pyspark.sql.types import StructField, StructType

from ..common.errors import KillgateError, fault, quoted
from ..common.language import tr
from ..engine import UnreadableRows, sql
from ..inputs import table
from ..inputs.readers import parquet_schema
from ..inputs.table import Cells, Request
from .hadoop import ParquetSchema
from .shards import Shards, SparkFile

_TEXTS = {"string", "binary"}
_FRACTIONS = {"float", "double", "decimal"}
_WHOLE = {"byte", "short", "integer", "long"}
_READ = {*_TEXTS, *_FRACTIONS, *_WHOLE, "boolean", "date", "timestamp", "timestamp_ntz", "void"}
_ROW_NUMBERS = "_tmp_metadata_row_index"


def read(shards: Shards, request: Request, files: list[SparkFile]) -> Cells:
    queries = []
    by_schema = _by_schema(shards, files)
    for schema, alike in by_schema.items():
        _refuse_sparks_own_name(schema, alike[0].name)
        found = request.find(schema.names, alike[0].name)
        request = request.settled(found)
        # Only these, since Spark would stop on an unused column of a type that it lacks.
        fields = [_field(shards, schema, place, alike[0].name) for place in found.values()]
        rows = _by_place(shards.scan("parquet", alike, StructType(fields))).selectExpr(
            f"{shards.file(alike)} AS file",
            "_metadata.row_index + 1 AS position",
            *(f"{_as_text(f'f{n}', field)} AS c{n}" for n, field in enumerate(fields)),
        )
        queries.append(shards.engine.query_of(rows))
    query = sql.union(queries)
    headings = table.all_headings(schema.names for schema in by_schema)
    return Cells(headings, table.column_names(request.needed), query, query)


def _by_place(scan: DataFrame) -> DataFrame:
    """The columns become f0, f1 and so on. So none hides Spark's own `_metadata`."""
    names = [f"f{index}" for index in range(len(scan.columns))]
    return scan.select("*", scan.metadataColumn("_metadata")).toDF(*names, "_metadata")


def _by_schema(shards: Shards, files: list[SparkFile]) -> dict[ParquetSchema, list[SparkFile]]:
    """Spark reads all files by the schema of one, and a column that another lacks as blank."""
    groups = defaultdict(list)
    for file in files:
        try:
            groups[shards.hadoop.parquet_schema(file.uri)].append(file)
        except UnreadableRows as error:
            if "not a Parquet file" not in str(error):  # no message
                raise
            raise parquet_schema.damaged(file.name) from None
    return groups


def _refuse_sparks_own_name(schema: ParquetSchema, file: str) -> None:
    """Spark would take this column for the rows' numbers, whether the run needs it or not."""
    if _ROW_NUMBERS in map(str.lower, schema.names):
        summary = tr(
            "{file} has the column {name}. Spark uses that name for its own data, so it can't read the column.",
            file=file,
            name=quoted(_ROW_NUMBERS),
        )
        raise KillgateError(fault(summary, [], tr("Rename the column, or set engine: duckdb.")))


def _field(shards: Shards, schema: ParquetSchema, place: int, file: str) -> StructField:
    field = shards.hadoop.spark_field(schema, place)
    if not field or field.dataType.typeName() not in _READ:
        name = quoted(schema.names[place])
        summary = tr(
            "{file}: engine: spark doesn't read the type of the column {name}.",
            file=file,
            name=name,
        )
        raise KillgateError(
            fault(summary, [], tr("Write the column as text, or set engine: duckdb."))
        )
    return field


def _as_text(column: str, field: StructField) -> str:
    kind = field.dataType.typeName()
    digits = f"CAST({column} AS STRING)"
    if kind in _TEXTS:
        return f"validate_utf8({digits})"
    if kind == "timestamp":
        # The offset is +08 or +05:30.
        return f"{digits} || regexp_replace(date_format({column}, 'xxx'), ':00$', '')"
    if kind not in _FRACTIONS:
        return digits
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
