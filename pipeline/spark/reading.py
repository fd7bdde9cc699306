"""Which sources Spark reads, and how it says so of the others."""

from pathlib import Path

from ..common.errors import KillgateError, fault
from ..config import Input
from ..engine import Engine
from ..inputs.files import Remote
from ..inputs.sources import Source
from ..inputs.table import Cells
from . import delimited, parquet
from .engine import Spark
from .hadoop import Hadoop
from .session import explained_spark_errors
from .shards import Shard, Shards


def read(engine: Engine, source: Source) -> Cells:
    assert isinstance(engine, Spark)
    request = source.request
    found: list[Path | Remote] = [*request.files, *source.remote]
    _refuse_others(request.role, request.source, source.format, found)
    reader = delimited.read if source.format == "csv" else parquet.read
    with explained_spark_errors():
        return reader(Shards(engine, Hadoop()), request, list(map(Shard.of, found)))


def read_inspected(engine: Engine, file: Path | Remote) -> Cells:
    assert isinstance(engine, Spark)
    if file.is_dir():
        raise _refusal("inspected", "a folder of images", "list the ids in a text file")
    with explained_spark_errors():
        return delimited.read_inspected(Shards(engine, Hadoop()), Shard.of(file))


def _refuse_others(role: str, spec: Input, format_name: str, found: list[Path | Remote]) -> None:
    if format_name == "frame":
        raise _refusal(role, "a pandas DataFrame", "write it to Parquet")
    if format_name == "folder":
        fix = f"if it holds part files, set {role}.format to parquet or csv"
        raise _refusal(role, "a folder of images", fix)
    if format_name == "parquet":
        return
    if format_name != "csv":
        raise _refusal(role, f"the format {format_name}", "convert it to Parquet or CSV")
    if spec.encoding != "utf-8":
        raise _refusal(role, f"the encoding {spec.encoding}", "save it as UTF-8")
    if spec.separator == "whitespace":
        raise _refusal(role, "separator: whitespace", "separate the columns by one character")
    for file in found:
        if file.name.lower().endswith(".gz"):
            raise _refusal(role, f"the compressed file {file.as_posix()}", "unpack it")


def _refusal(role: str, what: str, fix: str) -> KillgateError:
    summary = f"{role}: engine: spark reads Parquet and plain UTF-8 CSV, and not {what}."
    return KillgateError(fault(summary, [], f"{fix}, or set engine: duckdb."))
