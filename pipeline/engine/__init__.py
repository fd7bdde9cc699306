"""The engines that do the row work for `inputs` and `tally`."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ..config import Config
from .base import Engine, UnreadableRows
from .duck import DuckDB

__all__ = ["DuckDB", "Engine", "UnreadableRows", "start"]


@contextmanager
def start(config: Config) -> Iterator[Engine]:
    with (
        TemporaryDirectory(prefix="killgate-") as folder,
        closing(DuckDB(Path(folder), config.memory_limit)) as engine,
    ):
        yield engine
