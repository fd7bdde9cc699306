"""What a run needs from the place where its data is: to find files, and to read them on an engine."""

import math
from collections.abc import Collection, Mapping
from contextlib import AbstractContextManager
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, Protocol

from ..common.formats import FORMATS, Format
from ..config import Config, Reading
from ..config.tuning import naming_the_tuning_data

if TYPE_CHECKING:
    import pandas as pd

    from ..engine import Engine
    from .table import Cells, Request

Frames = Mapping[str, "pd.DataFrame"]
_SMALL_BYTES = 2**22
_BACKENDS = {"duckdb": "killgate.inputs.local", "spark": "killgate.spark.backend"}


class File(Protocol):
    """A file or a folder. `formats` are the ways in which a folder is read."""

    @property
    def name(self) -> str:
        """The path as the config writes it."""

    @property
    def is_folder(self) -> bool: ...

    @property
    def size(self) -> int:
        """In bytes, if it is a file."""

    def identity(self) -> object:
        """Equal for two names of one file."""

    def stamp(self, formats: Collection[Format]) -> object:
        """A value that is quick to get, and that changes when the content does."""

    def digest(self, formats: Collection[Format]) -> str: ...


class Listing(NamedTuple):
    format: Format
    files: list[File]

    @property
    def size(self) -> float:
        """In bytes. A folder's is not known."""
        return sum(math.inf if file.is_folder else file.size for file in self.files)


class RunFiles(NamedTuple):
    """Where the inputs of one config are, by role: in files, or in DataFrames."""

    listings: Mapping[str, Listing]
    frames: Frames


class Backend(Protocol):
    def find(self, role: str, source: Reading) -> Listing: ...

    def find_one(self, key: str, path: str) -> File: ...

    def start(self, config: Config, *, is_small: bool) -> AbstractContextManager["Engine"]: ...

    def read(self, engine: "Engine", listing: Listing, request: "Request") -> "Cells": ...

    def read_frame(
        self, engine: "Engine", frame: "pd.DataFrame", request: "Request"
    ) -> "Cells": ...

    def read_inspected(self, engine: "Engine", file: File) -> "Cells": ...


def backend(engine: str) -> Backend:
    found: Backend = import_module(_BACKENDS[engine]).BACKEND
    return found


def start_engine(
    config: Config, listings: Mapping[str, Listing], frames: Frames
) -> AbstractContextManager["Engine"]:
    size = sum(own.size for own in listings.values()) + sum(
        50 * len(own) for own in frames.values()
    )
    return backend(config.engine).start(config, is_small=size < _SMALL_BYTES)


def find_tuning_files(config: Config, frames: Frames) -> RunFiles:
    """What a run reads to choose its threshold. That is nothing, if the config has no `tune`.

    A DataFrame holds the tuning data too, unless `tune.data` gives its input another path.
    """
    if not (data := config.tuning_data):
        return RunFiles({}, {})
    shared = {
        role: frames[role]
        for role, source in data.tables.items()
        if role in frames and source.path == config.tables[role].path
    }
    with naming_the_tuning_data():
        return RunFiles(find_files(data, shared), shared)


def find_files(config: Config, given: Collection[str] = ()) -> dict[str, Listing]:
    """All the files that a run reads, by the config's key. The roles `given` as DataFrames have none."""
    place, found = backend(config.engine), {}
    for role, source in config.tables.items():
        if role not in given:
            found[role] = place.find(role, source)
        if isinstance(names := getattr(source, "names", None), str):
            file = backend("duckdb").find_one(f"{role}.names", names)
            found[f"{role}.names"] = Listing(FORMATS["csv"], [file])
    if config.inspected:
        found["inspected"] = Listing(
            FORMATS["folder"], [place.find_one("inspected", config.inspected)]
        )
    return found
