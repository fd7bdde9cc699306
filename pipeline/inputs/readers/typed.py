"""Parquet files and DataFrames, whose typed cells become text."""

import shutil
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...common.errors import KillgateError
from ...common.names import frame_name
from ...engine import DuckDB, UnreadableRows, sql
from ...engine.duck import file_name, paths
from .. import table
from ..table import Cells, Request
from .text import as_text, is_packed, open_bytes

if TYPE_CHECKING:
    import pandas as pd


def read_parquet(engine: DuckDB, request: Request) -> Cells:
    plain = {path: _unpacked(engine, path) for path in request.files}
    shards: dict[str, list[Path]] = defaultdict(list)
    for path in request.files:
        try:
            schema = engine.rows(f"DESCRIBE SELECT * FROM {_parquet([plain[path]])}")
            if request.careful:
                engine.rows(f"SELECT max(COLUMNS(*)) FROM {_parquet([plain[path]])}")
        except UnreadableRows:
            raise KillgateError(
                f"{path.as_posix()} is damaged, or is not a Parquet file."
            ) from None
        header = [name for name, *_ in schema]
        found = request.find(header, path.as_posix())
        request = request.settled(found)
        shards[_cells([(schema[i][0], _is_fraction(schema[i][1])) for i in found.values()])].append(
            path
        )
    query = sql.union(
        f"""SELECT {file_name(files)} AS file, file_row_number + 1 AS position{cells}
            FROM {_parquet([plain[path] for path in files])}"""
        for cells, files in shards.items()
    )
    return Cells(header, table.column_names(request.needed), query, query)


def _unpacked(engine: DuckDB, path: Path) -> Path:
    if not is_packed(path):
        return path
    with open_bytes(path) as file, (copy := engine.new_file()).open("wb") as target:
        shutil.copyfileobj(file, target)
    return copy


def _is_fraction(kind: str) -> bool:
    return kind in {"FLOAT", "DOUBLE"} or kind.startswith("DECIMAL")


def _parquet(files: list[Path]) -> str:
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
    name = engine.new_name()
    engine.connection.register(
        name, pd.DataFrame(wanted | {"position": range(1, len(frame) + 1)}, copy=False)
    )
    cells = _cells([(column, values.dtype.kind == "f") for column, values in wanted.items()])
    query = f"SELECT {sql.text(file)} AS file, position{cells} FROM {name}"
    texts = (
        values.dropna().tolist() for values in wanted.values() if values.dtype.kind not in "iufb"
    )
    return Cells(
        header, columns, query, query, hazards=table.hazards_of("".join(map("".join, texts)))
    )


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


def _cells(columns: list[tuple[str, bool]]) -> str:
    """SQL for columns as text. Each is paired with whether its type holds fractions."""
    return "".join(f", {_as_text(*column)} AS c{index}" for index, column in enumerate(columns))


def _as_text(name: str, is_fraction: bool) -> str:
    """SQL for a cell's text. A number has its shortest digits: a 32-bit 0.7 is 0.7, 1001.0 is 1001."""
    column = sql.identifier(name)
    digits = f"CAST({column} AS VARCHAR)"
    if not is_fraction:
        return digits
    whole = f"CAST(TRY_CAST({column} AS HUGEINT) AS VARCHAR)"
    return f"""CASE WHEN isnan({column}) THEN NULL
        WHEN {column} = floor({column}) THEN coalesce({whole}, {digits}) ELSE {digits} END"""
