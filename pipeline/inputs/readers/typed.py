"""Parquet files and DataFrames, whose typed cells become text."""

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...common.errors import KillgateError
from ...common.names import frame_name
from ...engine import DuckDB, UnreadableRows, sql
from ...engine.duck import file_name, paths
from .. import table
from ..table import Cells, Request
from .excel import as_text

if TYPE_CHECKING:
    import pandas as pd


def read_parquet(engine: DuckDB, request: Request) -> Cells:
    shards: dict[str, list[Path]] = defaultdict(list)
    for path in request.files:
        try:
            schema = engine.rows(f"DESCRIBE SELECT * FROM {_parquet([path])}")
            if request.careful:
                engine.rows(f"SELECT max(COLUMNS(*)) FROM {_parquet([path])}")
        except UnreadableRows:
            raise KillgateError(
                f"{path.as_posix()} is damaged, or is not a Parquet file."
            ) from None
        header = [name for name, *_ in schema]
        found = request.find(header, path.as_posix())
        request = request.settled(found)
        shards[_cells([schema[index][:2] for index in found.values()])].append(path)
    query = sql.union(
        f"""SELECT {file_name(files)} AS file, file_row_number + 1 AS position{cells}
            FROM {_parquet(files)}"""
        for cells, files in shards.items()
    )
    return Cells(header, table.column_names(request.needed), query, query)


def _parquet(files: list[Path]) -> str:
    return f"read_parquet({paths(files)}, hive_partitioning = false, binary_as_string = true)"


def read_frame(engine: DuckDB, request: Request, frame: "pd.DataFrame") -> Cells:
    file = frame_name(request.role)
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    header = [str(name) for name in frame.columns]
    found = request.find(header, file)
    wanted = frame.iloc[:, list(found.values())].set_axis(
        list(table.column_names(found).values()), axis=1
    )
    wanted = wanted.assign(
        **{str(name): _plain(wanted[name]) for name in wanted}, position=range(1, len(frame) + 1)
    )
    name = engine.new_name()
    engine.connection.register(name, wanted)
    cells = _cells([column[:2] for column in engine.rows(f"DESCRIBE {name}")[:-1]])
    # Python's strings are slow to scan, so they are copied into the engine once.
    kept = engine.keep(f"SELECT position{cells} FROM {name}")
    query = f"SELECT {sql.text(file)} AS file, * FROM {kept}"
    return Cells(header, table.column_names(found), query, query)


def _plain(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """The engine judges mixed objects by a sample, and knows no intervals or periods."""
    import pandas as pd

    if column.dtype.kind in "iufb" and not isinstance(column.dtype, pd.SparseDtype):
        return column
    if pd.api.types.infer_dtype(column) == "string":
        return column.astype("string") if column.dtype == object else column
    return column.astype(object).map(as_text, na_action="ignore").astype("string")


def _cells(columns: list[tuple[str, ...]]) -> str:
    return "".join(f", {_as_text(*column)} AS c{index}" for index, column in enumerate(columns))


def _as_text(name: str, kind: str) -> str:
    """The shortest digits, so a 32-bit 0.7 is 0.7, and the id 1001.0 is 1001."""
    column = sql.identifier(name)
    digits = f"CAST({column} AS VARCHAR)"
    if kind not in {"FLOAT", "DOUBLE"} and not kind.startswith("DECIMAL"):
        return digits
    whole = f"CAST(TRY_CAST({column} AS HUGEINT) AS VARCHAR)"
    return f"""CASE WHEN isnan({column}) THEN NULL
        WHEN {column} = floor({column}) THEN coalesce({whole}, {digits}) ELSE {digits} END"""
