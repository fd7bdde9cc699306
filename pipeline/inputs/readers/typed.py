"""Parquet files and DataFrames, whose typed cells become text."""

import shutil
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...common.errors import KillgateError
from ...common.names import frame_name
from ...engine import DuckDB, UnreadableRows, sql
from ...engine.duck import file_name, paths
from .. import table
from ..table import Cells, Request
from .cell_text import as_text
from .text import is_packed, open_bytes

if TYPE_CHECKING:
    import pandas as pd


# The name and the engine's type of each wanted column.
Schema = tuple[tuple[str, str], ...]


def read_parquet(engine: DuckDB, request: Request) -> Cells:
    shards: dict[Schema, dict[Path, Path]] = defaultdict(dict)
    for path in request.files:
        plain = _unpacked(engine, path)
        try:
            described = engine.rows(f"DESCRIBE SELECT * FROM {_parquet([plain])}")
            if request.careful:
                engine.rows(f"SELECT max(COLUMNS(*)) FROM {_parquet([plain])}")
        except UnreadableRows:
            raise KillgateError(
                f"{path.as_posix()} is damaged, or is not a Parquet file."
            ) from None
        header = [name for name, *_ in described]
        found = request.find(header, path.as_posix())
        request = request.settled(found)
        shards[tuple(described[index][:2] for index in found.values())][path] = plain
    columns = table.column_names(request.needed)
    numeric = _kept_as_doubles(request, columns, shards)
    query = sql.union(
        f"""SELECT {file_name(files)} AS file, file_row_number + 1 AS position{_cells(schema, numeric)}
            FROM {_parquet(files.values())}"""
        for schema, files in shards.items()
    )
    return Cells(header, columns, query, query, numeric=numeric)


def _unpacked(engine: DuckDB, path: Path) -> Path:
    if not is_packed(path):
        return path
    with open_bytes(path) as file, (copy := engine.new_file()).open("wb") as target:
        shutil.copyfileobj(file, target)
    return copy


def _parquet(files: Iterable[Path]) -> str:
    return f"read_parquet({paths(files)}, hive_partitioning = false, binary_as_string = true)"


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
    schema = tuple((column, _engine_type(values.dtype)) for column, values in wanted.items())
    numeric = _kept_as_doubles(request, columns, [schema])
    query = f"SELECT {sql.text(file)} AS file, position{_cells(schema, numeric)} FROM {name}"
    texts = (values.dropna() for values in wanted.values() if values.dtype.kind not in "iufb")
    hazards = table.hazards_of("".join("".join(values.tolist()) for values in texts))
    return Cells(header, columns, query, query, hazards=hazards, numeric=numeric)


def _engine_type(dtype: Any) -> str:
    """The engine's name for a float type, or "" for any other: `_cells` needs no more."""
    return "" if dtype.kind != "f" else "DOUBLE" if dtype.itemsize == 8 else "FLOAT"


def _plain(values: Any) -> Any:
    """A pandas array as numbers or text: the engine judges mixed objects by a sample of them."""
    import pandas as pd

    is_numeric = values.dtype.kind in "iufb" and not isinstance(values.dtype, pd.SparseDtype)
    if is_numeric or isinstance(values.dtype, pd.StringDtype):
        return values
    column = pd.Series(values, dtype=object)
    if pd.api.types.infer_dtype(column) != "string":
        column = column.map(as_text, na_action="ignore")
    return column.astype("string").array


def _kept_as_doubles(
    request: Request, columns: dict[str, str], schemas: Collection[Schema]
) -> frozenset[str]:
    """The columns that needn't go through text, since a double's digits give the same double."""
    return frozenset(
        column
        for index, (name, column) in enumerate(columns.items())
        if name in request.numbers and all(schema[index][1] == "DOUBLE" for schema in schemas)
    )


def _cells(schema: Schema, numeric: frozenset[str]) -> str:
    """SQL for the wanted columns. As through text, NaN is blank and -0.0 is 0."""
    return "".join(
        f", nullif({sql.identifier(name)} + 0, 'NaN') AS c{n}"
        if f"c{n}" in numeric
        else f", {_as_text(name, kind)} AS c{n}"
        for n, (name, kind) in enumerate(schema)
    )


def _as_text(name: str, kind: str) -> str:
    """SQL for a cell's text. A number has its shortest digits: a 32-bit 0.7 is 0.7, 1001.0 is 1001."""
    column = sql.identifier(name)
    digits = f"CAST({column} AS VARCHAR)"
    if not kind.startswith(("FLOAT", "DOUBLE", "DECIMAL")) or kind.endswith("]"):
        return digits
    whole = f"CAST(TRY_CAST({column} AS HUGEINT) AS VARCHAR)"
    return f"""CASE WHEN isnan({column}) THEN NULL
        WHEN {column} = floor({column}) THEN coalesce({whole}, {digits}) ELSE {digits} END"""
