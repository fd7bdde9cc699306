"""The backend for files on this machine, which DuckDB reads. It imports the engine only to start it."""

import hashlib
import io
import os
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, cast

from ..common.errors import KillgateError, fault
from ..common.formats import Format
from ..common.language import tr
from ..common.paths import relative_path
from ..config import Config, Reading
from . import files
from .backend import Backend, File, Listing
from .readers.text import existing

if TYPE_CHECKING:
    import pandas as pd

    from ..engine import DuckDB, Engine
    from .table import Cells, Request


def file_digest(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb", buffering=0) as file:
        # Large pieces, so that a thread that hashes seldom waits for the interpreter.
        piece = memoryview(bytearray(min(2**23, os.fstat(file.fileno()).st_size + 1)))
        while size := file.readinto(piece):
            digest.update(piece[:size])
    return digest.hexdigest()


@dataclass(frozen=True)
class LocalFile:
    """The digest of a folder of images covers only their names. That of annotations covers their content."""

    path: Path

    @property
    def name(self) -> str:
        return self.path.as_posix()

    @property
    def is_folder(self) -> bool:
        return self.path.is_dir()

    @property
    def size(self) -> int:
        return self.path.stat().st_size

    def identity(self) -> object:
        return self.path.resolve()

    def stamp(self, formats: Collection[Format]) -> object:
        if not self.is_folder:
            return _stamp(self.name)
        folder = self.name
        return [
            (name, link if kind.holds == "images" else _stamp(f"{folder}/{name}"))
            for kind, name, link in self._files(formats)
        ]

    def digest(self, formats: Collection[Format]) -> str:
        if not self.is_folder:
            return file_digest(self.path)
        digest, folder = hashlib.sha256(), self.name
        for kind, name, link in self._files(formats):
            content = link if kind.holds == "images" else _content(f"{folder}/{name}")
            digest.update(f"{name}\0{len(content)}\0".encode(errors="replace") + content)
        return digest.hexdigest()

    def _files(self, formats: Collection[Format]) -> Iterator[tuple[Format, str, bytes]]:
        """Each file, and the target of its folder if that is a link. The folder's name is the class."""
        root, links = self.path.resolve(), {}
        for kind in sorted(set(formats), key=lambda kind: kind.name):
            for name in files.members(self.path, kind.name):
                if (parent := name.rpartition("/")[0]) not in links:
                    written = Path(self.path.absolute().name, parent)
                    real = relative_path((root / parent).resolve(), root.parent)
                    links[parent] = b"" if real == written else os.fsencode(real.as_posix())
                yield kind, name, links[parent]


# These two take text, since a folder may have 100,000 files and Path is slow.
def _content(path: str) -> bytes:
    with io.FileIO(path) as file:
        return file.readall()


def _stamp(path: str) -> tuple[int, int]:
    status = os.stat(path)  # noqa: PTH116
    return status.st_size, status.st_mtime_ns


@contextmanager
def start_duckdb(
    memory_limit: str | None = None, timezone: str | None = None, *, is_small: bool = False
) -> Iterator["Engine"]:
    """Starts the engine in a temporary folder of its own, and removes both at the end."""
    from ..engine import DuckDB

    with TemporaryDirectory(prefix="killgate-") as folder:
        engine = DuckDB(Path(folder), memory_limit, is_small=is_small, timezone=timezone)
        with closing(engine):
            yield engine


class Local:
    def find(self, role: str, source: Reading) -> Listing:
        _refuse_uris(f"{role}.path", source.path)
        kind, paths = files.local_files(role, source.path, source.format)
        return Listing(kind, [LocalFile(path) for path in paths])

    def find_one(self, key: str, path: str) -> File:
        _refuse_uris(key, [path])
        return LocalFile(existing(Path(path), key))

    def start(self, config: Config, *, is_small: bool) -> AbstractContextManager["Engine"]:
        return start_duckdb(config.memory_limit, config.timezone, is_small=is_small)

    def read(self, engine: "Engine", listing: Listing, request: "Request") -> "Cells":
        from .readers.partitions import with_folder_columns

        read: Callable[[Request], Cells] = partial(listing.format.function("reader"), engine)
        if listing.format.is_folder:
            return read(request)
        return with_folder_columns(request, [file.name for file in listing.files], read)

    def read_frame(self, engine: "Engine", frame: "pd.DataFrame", request: "Request") -> "Cells":
        from .readers.typed import read_frame

        return read_frame(cast("DuckDB", engine), request, frame)

    def read_inspected(self, engine: "Engine", file: File) -> "Cells":
        from .readers.folder import read_inspected

        return read_inspected(cast("DuckDB", engine), Path(file.name))


def _refuse_uris(key: str, paths: list[str]) -> None:
    for uri in filter(files.is_uri, paths):
        summary = tr("{key}: {uri} is a URI, and only Spark can read from a URI.", key=key, uri=uri)
        fixes = [
            tr("If you can copy the file to this computer, give the path of the copy."),
            tr("If you have Spark, set engine: spark."),
        ]
        raise KillgateError(fault(summary, [], fixes))


BACKEND: Backend = Local()
