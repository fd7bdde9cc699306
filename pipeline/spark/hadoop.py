"""Files as Spark sees them: through Hadoop's file systems, with Spark's own configuration."""

import hashlib
import io
import json
import re
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pyspark.sql.types import StructField, StructType

from ..common.errors import KillgateError
from ..common.formats import Format
from ..common.language import tr
from ..config import Reading
from ..engine.base import UnreadableRows
from ..inputs.backend import File, Listing
from ..inputs.files import HIDDEN, format_of, no_shards, refuse_managed
from .session import explained_spark_errors, private_session


@dataclass(frozen=True, order=True)
class Remote:
    """A file or a folder at a URI, as it was when listed."""

    name: str
    is_folder: bool
    size: int
    modified: int

    @property
    def is_hidden(self) -> bool:
        return self.name.rpartition("/")[2].startswith(HIDDEN)

    def identity(self) -> object:
        local = self.name.removeprefix("file:")
        return self.name if local == self.name else Path(local).resolve()

    def stamp(self, formats: Collection[Format]) -> object:
        return self.size, self.modified

    def digest(self, formats: Collection[Format]) -> str:
        # Hashing its content would pull the whole data lake through this machine.
        return hashlib.sha256(f"{self.size} {self.modified}".encode()).hexdigest()


@dataclass(frozen=True)
class ParquetSchema:
    text: str
    java: Any = field(compare=False)

    @property
    def names(self) -> list[str]:
        return [column.getName() for column in self.java.getFields()]


class Hadoop:
    def __init__(self) -> None:
        session = private_session()
        java: Any = session._jvm
        with explained_spark_errors():
            state = session._jsparkSession.sessionState()
            self._settings = state.newHadoopConf()
            self._path = java.org.apache.hadoop.fs.Path
            self._parquet = java.org.apache.parquet
            reading = java.org.apache.spark.sql.execution.datasources.parquet
            self._converter = reading.ParquetToSparkSchemaConverter(state.conf())

    def listing(self, role: str, source: Reading) -> Listing:
        named = []
        for uri in source.path:
            if not (found := self.matches(uri)):
                raise KillgateError(f"{role}.path: " + tr("There is no file at {path}.", path=uri))
            named += found
        kind = format_of(role, source.format, ((entry.name, entry.is_folder) for entry in named))
        files: list[File] = []
        for entry in named:
            inside = [entry]
            if entry.is_folder and not kind.is_folder:
                refuse_managed(role, entry.name, self.matches)
                inside = [f for f in self.walk(entry) if f.name.lower().endswith(kind.extensions)]
            if not inside:
                raise no_shards(role, entry.name, kind)
            files += inside
        for folder in {file.name.rpartition("/")[0] for file in files}:
            refuse_managed(role, folder, self.matches)
        return Listing(kind, list(dict.fromkeys(files)))

    def matches(self, pattern: str) -> list[Remote]:
        """An existing file's name is never taken as a glob."""
        with self._at(pattern) as (system, path):
            if system.exists(path):
                return [_remote(system.getFileStatus(path))]
            found = map(_remote, system.globStatus(path) or [])
            return sorted(entry for entry in found if not entry.is_hidden)

    def walk(self, folder: Remote) -> Iterator[Remote]:
        with self._at(folder.name) as (system, path):
            entries = sorted(map(_remote, system.listStatus(path)))
        for entry in entries:
            if not entry.is_hidden:
                yield from self.walk(entry) if entry.is_folder else [entry]

    def status(self, uri: str) -> Remote:
        with self._at(uri) as (system, path):
            return _remote(system.getFileStatus(path))

    @contextmanager
    def open(self, uri: str, offset: int = 0) -> Iterator[io.BufferedReader]:
        with self._at(uri) as (system, path), closing(system.open(path)) as stream:
            stream.seek(offset)
            yield io.BufferedReader(_Stream(stream))

    def parquet_schema(self, uri: str) -> ParquetSchema:
        with self._at(uri) as (_, path):
            only_schema = self._parquet.format.converter.ParquetMetadataConverter.SKIP_ROW_GROUPS
            reader = self._parquet.hadoop.ParquetFileReader
            schema = (
                reader.readFooter(self._settings, path, only_schema).getFileMetaData().getSchema()
            )
            return ParquetSchema(schema.toString(), schema)

    def spark_field(self, schema: ParquetSchema, place: int) -> StructField | None:
        """None if Spark has no type for this column."""
        alone = self._parquet.schema.MessageType("row", [schema.java.getType(place)])
        try:
            with explained_spark_errors():
                return StructType.fromJson(json.loads(self._converter.convert(alone).json()))[0]
        except UnreadableRows:
            return None

    def encoded(self, uri: str) -> str:
        """As Spark's `_metadata.file_path` spells it."""
        with self._at(uri) as (_, path):
            return str(self._path(path.toString()).toUri().toString())

    @contextmanager
    def _at(self, uri: str) -> Iterator[tuple[Any, Any]]:
        try:
            with explained_spark_errors():
                path = self._path(uri)
                yield path.getFileSystem(self._settings), path
        except UnreadableRows as error:
            raise UnreadableRows(tr("{uri} can't be read. {error}", uri=uri, error=error)) from None


def escaped(uri: str) -> str:
    """Spark takes any path as a glob."""
    return re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", uri)


def _remote(status: Any) -> Remote:
    return Remote(
        status.getPath().toString(),
        status.isDirectory(),
        status.getLen(),
        status.getModificationTime(),
    )


class _Stream(io.RawIOBase):
    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        piece = self._stream.readNBytes(len(buffer))
        buffer[: len(piece)] = piece
        return len(piece)
