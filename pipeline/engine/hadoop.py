"""Files as Spark sees them: through Hadoop's file systems, with Spark's own configuration."""

import io
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from ..files import HIDDEN, Remote
from .base import UnreadableRows
from .spark_session import explained_spark_errors, private_session


class Hadoop:
    def __init__(self) -> None:
        session = private_session()
        java: Any = session._jvm
        with explained_spark_errors():
            self._settings = session._jsparkSession.sessionState().newHadoopConf()
            self._path = java.org.apache.hadoop.fs.Path
            self._parquet = java.org.apache.parquet

    def matches(self, pattern: str) -> list[Remote]:
        """An existing file's name is never taken as a glob."""
        with self._at(pattern) as (system, path):
            if system.exists(path):
                return [_remote(system.getFileStatus(path))]
            found = map(_remote, system.globStatus(path) or [])
            return sorted(entry for entry in found if not entry.name.startswith(HIDDEN))

    def walk(self, folder: Remote) -> Iterator[Remote]:
        with self._at(folder.uri) as (system, path):
            entries = sorted(map(_remote, system.listStatus(path)))
        for entry in entries:
            if not entry.name.startswith(HIDDEN):
                yield from self.walk(entry) if entry.is_folder else [entry]

    def status(self, uri: str) -> Remote:
        with self._at(uri) as (system, path):
            return _remote(system.getFileStatus(path))

    @contextmanager
    def open(self, uri: str) -> Iterator[io.BufferedReader]:
        with self._at(uri) as (system, path), closing(system.open(path)) as stream:
            yield io.BufferedReader(_Stream(stream))

    def parquet_schema(self, uri: str) -> str:
        """From the footer, which spares the job that Spark would run for each file."""
        with self._at(uri) as (_, path):
            only_schema = self._parquet.format.converter.ParquetMetadataConverter.SKIP_ROW_GROUPS
            reader = self._parquet.hadoop.ParquetFileReader
            footer = reader.readFooter(self._settings, path, only_schema)
            return str(footer.getFileMetaData().getSchema().toString())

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
            raise UnreadableRows(f"{uri} can't be read. {error}") from None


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
