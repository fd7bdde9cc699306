"""The engines that do the row work for `inputs` and `tally`."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ..common.errors import KillgateError
from ..config import Config
from .base import Engine, UnreadableRows
from .duck import DuckDB

__all__ = ["DuckDB", "Engine", "UnreadableRows", "start"]


def start(config: Config) -> AbstractContextManager[Engine]:
    return _spark(config) if config.engine == "spark" else _duckdb(config)


@contextmanager
def _duckdb(config: Config) -> Iterator[Engine]:
    with (
        TemporaryDirectory(prefix="killgate-") as folder,
        closing(DuckDB(Path(folder), config.memory_limit)) as engine,
    ):
        yield engine


def _spark(config: Config) -> AbstractContextManager[Engine]:
    from ..spark.session import check_installed

    if config.reads_boxes:
        raise KillgateError("engine: spark doesn't read boxes. Set engine: duckdb.")
    if config.memory_limit:
        raise KillgateError(
            "memory_limit is for engine: duckdb. With engine: spark, leave it out, and set "
            "spark.driver.memory and spark.executor.memory in Spark's configuration."
        )
    check_installed()
    from ..spark.engine import Spark

    return closing(Spark())
