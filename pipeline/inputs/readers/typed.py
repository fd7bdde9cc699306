"""Reads Parquet files and DataFrames. Their cells have types, and are turned into text."""

import shutil
from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...common.names import frame_name
from ...engine import DuckDB, UnreadableRows, sql
from ...engine.duck import file_name, paths
from .. import table
from ..table import Cells, Request
from . import half_floats, parquet_schema
from .cell_text import as_text
from .parquet_schema import HALF_FLOAT, OLD_INSTANT, ParquetColumn
from .text import is_packed, open_bytes

if TYPE_CHECKING:
    import pandas as pd


# Some columns, each with its name and its kind.
Schema = tuple[ParquetColumn, ...]


def read_parquet(engine: DuckDB, request: Request) -> Cells:
    # Only files with the same columns share a scan, since it names them by their place.
    shards: dict[tuple[Schema, Schema], dict[Path, Path]] = defaultdict(dict)
    for path in request.files:
        plain = _unpacked_file(engine, path)
        try:
            fields = parquet_schema.fields(engine, plain)
            if request.careful:
                engine.rows(f"SELECT max(COLUMNS(*)) FROM {_scan_parquet([plain], len(fields))}")
        except UnreadableRows:
            raise parquet_schema.damaged(path.as_posix()) from None
        header = [field.name for field in fields]
        found = request.find(header, path.as_posix())
        request = request.settled(found)
        wanted = tuple(ParquetColumn(f"f{index}", fields[index].kind) for index in found.values())
        shards[fields, wanted][path] = plain
    columns = table.column_names(request.needed)
    numeric = _kept_as_doubles(request, columns, [wanted for _, wanted in shards])
    query = sql.union(
        f"""SELECT {file_name(files)} AS file, file_row_number + 1 AS position
                {_cells_sql(engine, wanted, numeric)}
            FROM {_scan_parquet(files.values(), len(fields))}"""
        for (fields, wanted), files in shards.items()
    )
    headings = table.all_headings([field.name for field in fields] for fields, _ in shards)
    return Cells(headings, columns, query, query, numeric=numeric)


def _unpacked_file(engine: DuckDB, path: Path) -> Path:
    """Gives the file itself, or an unpacked copy of a .gz or a .zip."""
    if not is_packed(path):
        return path
    with open_bytes(path) as file, (copy := engine.new_file()).open("wb") as target:
        shutil.copyfileobj(file, target)
    return copy


def _scan_parquet(files: Iterable[Path], width: int) -> str:
    """Gives SQL that reads these files, with the columns named f0, f1 and so on.

    Under its own name, a column such as `file_index` would hide the engine's column of that name.
    """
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
        column: _engine_ready_array(frame.iloc[:, index].array)
        for column, index in zip(columns.values(), found.values(), strict=True)
    }
    name, numbered = engine.new_name(), wanted | {"position": range(1, len(frame) + 1)}
    engine.connection.register(name, pd.DataFrame(numbered, copy=False))
    schema = tuple(
        ParquetColumn(column, _engine_type(values.dtype)) for column, values in wanted.items()
    )
    numeric = _kept_as_doubles(request, columns, [schema])
    query = f"SELECT {sql.text(file)} AS file, position{_cells_sql(engine, schema, numeric)} FROM {name}"
    return Cells(header, columns, query, query, numeric=numeric)


def _engine_type(dtype: Any) -> str:
    """Gives the engine's name for a float type, and "" for any other. Only floats need special care."""
    return "" if dtype.kind != "f" else "DOUBLE" if dtype.itemsize == 8 else "FLOAT"


def _engine_ready_array(values: Any) -> Any:
    """Turns a pandas array into one that has only numbers, only instants or only text.

    Given mixed objects, the engine would guess one type from a few of them.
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
    """Gives the columns of doubles that are used only as numbers, and so needn't become text."""
    return frozenset(
        column
        for index, (name, column) in enumerate(columns.items())
        if name in request.numbers and all(schema[index].kind == "DOUBLE" for schema in schemas)
    )


def _cells_sql(engine: DuckDB, schema: Schema, numeric: frozenset[str]) -> str:
    """Gives SQL for the wanted columns. In a double, NaN becomes blank and -0.0 becomes 0, as in text."""
    return "".join(
        f", nullif({column} + 0, 'NaN') AS c{n}"
        if f"c{n}" in numeric
        else f", {_text_sql(engine, column, kind)} AS c{n}"
        for n, (column, kind) in enumerate(schema)
    )


def _text_sql(engine: DuckDB, column: str, kind: str) -> str:
    """Gives SQL for a cell's text.

    A number has its shortest digits: a 32-bit 0.7 gives 0.7, and 1001.0 gives 1001. An instant is
    shown in the engine's time zone, with its offset.
    """
    if kind == HALF_FLOAT:
        fractions = half_floats.table_of_fractions(engine)
        shown = f"(SELECT CAST(shown AS VARCHAR) FROM {fractions} WHERE exact = {column})"
        return f"coalesce({shown}, {_text_sql(engine, column, 'FLOAT')})"
    if kind == OLD_INSTANT:
        return f"CAST(timezone('UTC', {column}) AS VARCHAR)"
    digits = f"CAST({column} AS VARCHAR)"
    if not kind.startswith(("FLOAT", "DOUBLE", "DECIMAL")) or kind.endswith("]"):
        return digits
    whole = f"CAST(TRY_CAST({column} AS HUGEINT) AS VARCHAR)"
    return f"""CASE WHEN isnan({column}) THEN NULL
        WHEN {column} = floor({column}) THEN coalesce({whole}, {digits}) ELSE {digits} END"""
