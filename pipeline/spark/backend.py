"""Reads files on Spark, and refuses the configs and formats that Spark can't take.

Spark is imported only when it is used.
"""

from contextlib import AbstractContextManager, closing
from typing import TYPE_CHECKING

from ..common.errors import KillgateError, fault
from ..common.language import tr
from ..config import Config, Reading
from ..inputs import files, local
from ..inputs.backend import Backend, File, Listing
from ..inputs.readers.text import ENCODING_NAMES, PACKED

if TYPE_CHECKING:
    import pandas as pd

    from ..engine import Engine
    from ..inputs.table import Cells, Request
    from .hadoop import Hadoop


class OnSpark:
    def find(self, role: str, source: Reading) -> Listing:
        if not any(map(files.is_uri, source.path)):
            return local.BACKEND.find(role, source)
        return _hadoop(f"{role}.path", source.path).listing(role, source)

    def find_one(self, key: str, path: str) -> File:
        if not files.is_uri(path):
            return local.BACKEND.find_one(key, path)
        return _hadoop(key, [path]).status(path)

    def start(self, config: Config, *, is_small: bool) -> AbstractContextManager["Engine"]:
        from .session import check_installed

        if config.reads_boxes or (config.tuning_data and config.tuning_data.reads_boxes):
            raise KillgateError(
                tr("engine: spark doesn't read boxes or masks. Set engine: duckdb.")
            )
        if config.study:
            raise KillgateError(tr("engine: spark doesn't run a study. Set engine: duckdb."))
        if config.memory_limit:
            raise KillgateError(
                tr(
                    "memory_limit is for engine: duckdb. With engine: spark, leave it out, and "
                    "set spark.driver.memory and spark.executor.memory in Spark's configuration."
                )
            )
        check_installed()
        from .engine import Spark

        return closing(Spark(config.timezone))

    def read(self, engine: "Engine", listing: Listing, request: "Request") -> "Cells":
        from ..inputs.readers.partitions import with_folder_columns
        from . import delimited, parquet
        from .session import explained_spark_errors
        from .shards import Shards, SparkFile

        _refuse_others(request.role, request.source, listing)
        reader = delimited.read if listing.format.name == "csv" else parquet.read
        with explained_spark_errors():
            shards, found = Shards.on(engine), list(map(SparkFile.of, listing.files))
            names = [shard.name for shard in found]
            return with_folder_columns(request, names, lambda own: reader(shards, own, found))

    def read_frame(self, engine: "Engine", frame: "pd.DataFrame", request: "Request") -> "Cells":
        raise _refusal(
            request.role, tr("a pandas DataFrame"), tr("To stay on Spark, write it to Parquet.")
        )

    def read_inspected(self, engine: "Engine", file: File) -> "Cells":
        from . import delimited
        from .session import explained_spark_errors
        from .shards import Shards, SparkFile

        if file.is_folder:
            raise _refusal(
                "inspected",
                tr("a folder of images"),
                tr("To stay on Spark, list the ids in a text file."),
            )
        with explained_spark_errors():
            return delimited.read_inspected(Shards.on(engine), SparkFile.of(file))


def _hadoop(key: str, uris: list[str]) -> "Hadoop":
    """Starts Spark, whose configuration says how to reach a URI."""
    from .session import check_installed

    if not all(map(files.is_uri, uris)):
        raise KillgateError(
            tr("{key} mixes URIs and paths. Write each path as a file:// URI.", key=key)
        )
    if any("**" in uri for uri in uris):
        raise KillgateError(
            tr(
                "{key}: In a URI, ** searches only one level of folders, so some files could be "
                "left out. Give the URI of the folder, without **. Then name the files' format, "
                "as in format: parquet.",
                key=key,
            )
        )
    check_installed()
    from .hadoop import Hadoop

    return Hadoop()


def _refuse_others(role: str, source: Reading, listing: Listing) -> None:
    name = listing.format.name
    if name == "folder":
        fix = tr(
            "If the folder holds one table that is split into several files, set {role}.format to parquet or csv.",
            role=role,
        )
        raise _refusal(role, tr("a folder of images"), fix)
    if name not in {"csv", "parquet"}:
        fix = tr("To stay on Spark, convert it to Parquet or CSV.")
        if name == "matrix":
            fix = tr("To stay on Spark, write it as a table with labels.count.")
        raise _refusal(role, tr("the format {name}", name=name), fix)
    if name == "csv" and source.encoding != "utf-8":
        encoding = ENCODING_NAMES.get(source.encoding, source.encoding)
        raise _refusal(
            role,
            tr("the encoding {encoding}", encoding=encoding),
            tr("To stay on Spark, save it as UTF-8."),
        )
    if name == "csv" and source.separator == "whitespace":
        raise _refusal(
            role,
            "separator: whitespace",
            tr("To stay on Spark, separate the columns by one character."),
        )
    if source.skip_last:
        raise _refusal(
            role,
            tr("a file with skip_last"),
            tr("To stay on Spark, remove the rows under the table."),
        )
    for file in listing.files:
        if file.name.lower().endswith(PACKED):
            raise _refusal(
                role,
                tr("the compressed file {file}", file=file.name),
                tr("To stay on Spark, unpack it."),
            )


def _refusal(role: str, what: str, fix: str) -> KillgateError:
    summary = tr(
        "{role}: With engine: spark, killgate can't read {what}. It reads only Parquet and plain "
        "UTF-8 CSV there.",
        role=role,
        what=what,
    )
    return KillgateError(
        fault(summary, [], [fix, tr("If one machine can hold the data, set engine: duckdb.")])
    )


BACKEND: Backend = OnSpark()
