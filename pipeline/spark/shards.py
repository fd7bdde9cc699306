"""Spark's scan of exactly the files that the config names, with each row's file."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from pyspark.sql import DataFrame
from pyspark.sql.types import StructType

from ..common.errors import KillgateError, fault
from ..common.language import tr
from ..engine import Engine
from ..inputs.backend import File
from ..inputs.files import is_uri
from .dialect import texts
from .engine import Spark
from .hadoop import Hadoop, escaped

_OPTIONS = {
    # Otherwise a folder named label=OK would be a column.
    "recursiveFileLookup": "true",
    # A cluster may set this, and Hadoop then skips longer lines.
    "mapreduce.input.linerecordreader.line.maxlength": str(2**31 - 1),
}


class SparkFile(NamedTuple):
    """`name` is for people and for `$file`."""

    name: str
    uri: str

    @classmethod
    def of(cls, file: File) -> Self:
        if is_uri(file.name):
            return cls(file.name, file.name)
        # With no scheme, Spark would look in the cluster's default file system.
        return cls(file.name, f"file:/{Path(file.name).absolute().as_posix().lstrip('/')}")


@dataclass(frozen=True)
class Shards:
    engine: Spark
    hadoop: Hadoop

    @classmethod
    def on(cls, engine: Engine) -> Self:
        assert isinstance(engine, Spark)
        return cls(engine, Hadoop())

    def scan(
        self, format_name: str, shards: list[SparkFile], schema: StructType | str
    ) -> DataFrame:
        for shard in shards:
            _refuse_hidden(shard)
        reader = self.engine.session.read.format(format_name).schema(schema).options(**_OPTIONS)
        frame = reader.load([escaped(shard.uri) for shard in shards])
        if (taken := len(frame.inputFiles())) != len(shards):
            raise KillgateError(
                tr(
                    "Spark reads only {taken:,} of the {count:,} files, so some rows would be "
                    "missing. The first file is {file}. Remove special characters from the files' "
                    "names, or set engine: duckdb.",
                    taken=taken,
                    count=len(shards),
                    file=shards[0].name,
                )
            )
        return frame

    def file(self, shards: list[SparkFile]) -> str:
        """Spark SQL for the name of a scanned row's file."""
        pairs = [part for name, uri in shards for part in (self.hadoop.encoded(uri), name)]
        return f"coalesce(map({texts(pairs)})[_metadata.file_path], _metadata.file_path)"


def _refuse_hidden(shard: SparkFile) -> None:
    if shard.uri.rpartition("/")[2].startswith(("_", ".")):
        summary = tr(
            "{file}: Spark skips a file whose name starts with _ or a dot.", file=shard.name
        )
        raise KillgateError(
            fault(summary, [], tr("Rename the file, leave it out, or set engine: duckdb."))
        )
