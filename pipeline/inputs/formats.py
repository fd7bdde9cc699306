"""Which reader reads a source. A new format is one function, and one line here."""

from collections.abc import Callable
from pathlib import Path

from ..config import Config
from ..engine import DuckDB, Engine
from . import files
from .readers import delimited, excel, folder, json_rows, typed
from .sources import Frames, Source
from .table import Cells, Request

READERS: dict[str, Callable[[DuckDB, Request], Cells]] = {
    "csv": delimited.read,
    "parquet": typed.read_parquet,
    "json": json_rows.read,
    "jsonl": json_rows.read,
    "excel": excel.read,
    "folder": folder.read,
}


def read(engine: Engine, source: Source, frames: Frames) -> Cells:
    if not isinstance(engine, DuckDB):
        from ..spark import reading as spark

        return spark.read(engine, source)
    if source.format == "frame":
        return typed.read_frame(engine, source.request, frames[source.request.role])
    return READERS[source.format](engine, source.request)


def read_inspected(engine: Engine, config: Config) -> Cells:
    path = files.inspected(config)
    if not isinstance(engine, DuckDB):
        from ..spark import reading as spark

        return spark.read_inspected(engine, path)
    assert isinstance(path, Path)
    return folder.read_inspected(engine, path)
