"""Parquet files and DataFrames, whose typed cells become text."""

import shutil
from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...common.errors import KillgateError
from ...common.names import frame_name
from ...engine import DuckDB, UnreadableRows, sql
from ...engine.duck import file_name, paths
from .. import table
from ..table import Cells, Request
from . import half_floats, parquet_schema
from .cell_text import as_text
from .parquet_schema import HALF_FLOAT, OLD_INSTANT, Field
from .text import is_packed, open_bytes

if TYPE_CHECKING:
    import pandas as pd


# The name in SQL and the kind of each wanted column.
Schema = tuple[Field, ...]


def read_parquet(engine: DuckDB, request: Request) -> Cells:
    # Only files with the same columns share a scan, since it names them by their place.
    shards: dict[tuple[Schema, Schema], dict[Path, Path]] = defaultdict(dict)
    for path in request.files:
        plain = _unpacked(engine, path)
        try:
            fields = parquet_schema.fields(engine, plain)
            if request.careful:
                engine.rows(f"SELECT max(COLUMNS(*)) FROM {_parquet([plain], len(fields))}")
        except UnreadableRows:
            raise KillgateError(
                f"{path.as_posix()} is damaged, or is not a Parquet file."
            ) from None
        header = [field.name for field in fields]
        found = request.find(header, path.as_posix())
        request = request.settled(found)
        wanted = tuple(Field(f"f{index}", fields[index].kind) for index in found.values())
        shards[fields, wanted][path] = plain
    columns = table.column_names(request.needed)
    numeric = _kept_as_doubles(request, columns, [wanted for _, wanted in shards])
    query = sql.union(
        f"""SELECT {file_name(files)} AS file, file_row_number + 1 AS position
                {_cells(engine, wanted, numeric)}
            FROM {_parquet(files.values(), len(fields))}"""
        for (fields, wanted), files in shards.items()
    )
    headings = table.all_headings([field.name for field in fields] for fields, _ in shards)
    return Cells(headings, columns, query, query, numeric=numeric)


def _unpacked(engine: DuckDB, path: Path) -> Path:
    if not is_packed(path):
        return path
    with open_bytes(path) as file, (copy := engine.new_file()).open("wb") as target:
        shutil.copyfileobj(file, target)
    return copy


def _parquet(files: Iterable[Path], width: int) -> str:
    """The columns become f0, f1 and so on. So none hides the engine's own, such as file_index."""
    names = ", ".join(f"f{index}" for index in range(width))
    options = "hive_partitioning = false, binary_as_string = true"
    return f"read_parquet({paths(files)}, {options}) AS shard ({names})"


def read_frame(engine: DuckDB, request: Request, frame: "pd.DataFrame") -> Cells:
    import pandas as pd

    file = frame_name(request.role)
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    header = [str(name) for name in frame.columns]
    found = request.find(header, file)
    columns = table.column_names(found)
    wanted = {
        column: _plain(frame.iloc[:, index].array)
        for column, index in zip(columns.values(), found.values(), strict=True)
    }
    name, numbered = engine.new_name(), wanted | {"position": range(1, len(frame) + 1)}
    engine.connection.register(name, pd.DataFrame(numbered, copy=False))
    schema = tuple(Field(column, _engine_type(values.dtype)) for column, values in wanted.items())
    numeric = _kept_as_doubles(request, columns, [schema])
    query = (
        f"SELECT {sql.text(file)} AS file, position{_cells(engine, schema, numeric)} FROM {name}"
    )
    return Cells(header, columns, query, query, numeric=numeric)


def _engine_type(dtype: Any) -> str:
    """The engine's name for a float type, or "" for any other: `_cells` needs no more."""
    return "" if dtype.kind != "f" else "DOUBLE" if dtype.itemsize == 8 else "FLOAT"


def _plain(values: Any) -> Any:
    """A pandas array as numbers, instants or text.

    The engine would judge mixed objects by a sample of them.
    """
    import pandas as pd

    if isinstance(values.dtype, pd.SparseDtype):
        values = pd.Series(values.to_dense()).array
    elif isinstance(values.dtype, pd.CategoricalDtype) and values.categories.dtype.kind == "f":
        values = pd.Series(values).astype(values.categories.dtype).array
    if values.dtype.kind == "f" and values.dtype.itemsize == 2:
        return half_floats.as_doubles(values.to_numpy("float16", na_value=float("nan")))
    if isinstance(values, pd.arrays.NumpyExtensionArray) and values.dtype.kind in "iuf":
        # The engine takes only this machine's byte order, and no float wider than a double.
        numbers = values.to_numpy()
        return numbers.astype(f"{numbers.dtype.kind}{min(numbers.itemsize, 8)}", copy=False)
    if values.dtype.kind in "iufb" or isinstance(values.dtype, pd.StringDtype):
        return values
    column = pd.Series(values, dtype=object)
    if pd.api.types.infer_dtype(column) == "string":
        return column.astype("string").array
    if all(isinstance(cell, datetime) and cell.tzinfo for cell in column.dropna()):
        return pd.to_datetime(column, utc=True).array
    return column.map(as_text, na_action="ignore").astype("string").array


def _kept_as_doubles(
    request: Request, columns: dict[str, str], schemas: Collection[Schema]
) -> frozenset[str]:
    """The columns that needn't go through text, since a double's digits give the same double."""
    return frozenset(
        column
        for index, (name, column) in enumerate(columns.items())
        if name in request.numbers and all(schema[index].kind == "DOUBLE" for schema in schemas)
    )


def _cells(engine: DuckDB, schema: Schema, numeric: frozenset[str]) -> str:
    """SQL for the wanted columns. As through text, NaN is blank and -0.0 is 0."""
    return "".join(
        f", nullif({column} + 0, 'NaN') AS c{n}"
        if f"c{n}" in numeric
        else f", {_as_text(engine, column, kind)} AS c{n}"
        for n, (column, kind) in enumerate(schema)
    )


def _as_text(engine: DuckDB, column: str, kind: str) -> str:
    """SQL for a cell's text. A number has its shortest digits: a 32-bit 0.7 is 0.7, 1001.0 is 1001.

    An instant is shown in the engine's time zone, with its offset.
    """
    if kind == HALF_FLOAT:
        fractions = half_floats.table_of_fractions(engine)
        shown = f"(SELECT CAST(shown AS VARCHAR) FROM {fractions} WHERE exact = {column})"
        return f"coalesce({shown}, {_as_text(engine, column, 'FLOAT')})"
    if kind == OLD_INSTANT:
        return f"CAST(timezone('UTC', {column}) AS VARCHAR)"
    digits = f"CAST({column} AS VARCHAR)"
    if not kind.startswith(("FLOAT", "DOUBLE", "DECIMAL")) or kind.endswith("]"):
        return digits
    whole = f"CAST(TRY_CAST({column} AS HUGEINT) AS VARCHAR)"
    return f"""CASE WHEN isnan({column}) THEN NULL
        WHEN {column} = floor({column}) THEN coalesce({whole}, {digits}) ELSE {digits} END"""
