"""The distributed engine."""

import itertools
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from pyspark.sql import DataFrame

from ..common.errors import KillgateError
from .dialect import translate
from .session import explained_spark_errors, private_session

_NEEDS_QUOTES = re.compile('[,"#\r\n]|^$')


class Spark:
    def __init__(self) -> None:
        self.session = private_session()
        self._tables: dict[str, DataFrame] = {}
        self._serial = itertools.count()

    def close(self) -> None:
        # If Spark has died, the error that says so is already on its way.
        with suppress(KillgateError), explained_spark_errors():
            for table in self._tables.values():
                _release(table)

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        with explained_spark_errors():
            return [tuple(row) for row in self.session.sql(translate(sql)).collect()]

    def keep(self, sql: str) -> str:
        self.table(name := f"kept_{next(self._serial)}", sql)
        return name

    def view(self, name: str, sql: str) -> None:
        with explained_spark_errors():
            self.session.sql(f"CREATE OR REPLACE TEMP VIEW {name} AS {translate(sql)}")

    def table(self, name: str, sql: str) -> None:
        with explained_spark_errors():
            # Unlike a cache, a checkpoint is never computed again from files that may have changed.
            table = self.session.sql(translate(sql)).localCheckpoint()
            table.createOrReplaceTempView(name)
            if name in self._tables:
                _release(self._tables[name])
            self._tables[name] = table

    def export(self, sql: str, path: Path) -> None:
        """The executors may not see the driver's disk, so partitions pass through it one by one."""
        with explained_spark_errors(), path.open("w", encoding="utf-8", newline="") as file:
            for row in self.session.sql(translate(sql)).toLocalIterator():
                file.write(",".join(map(_cell, row)) + "\n")

    def query_of(self, frame: DataFrame) -> str:
        """SQL that selects these rows."""
        name = f"staged_{next(self._serial)}"
        frame.createTempView(name)
        return f"SELECT * FROM {name}"


def _release(table: DataFrame) -> None:
    # DataFrame.unpersist knows only of caches.
    table._jdf.logicalPlan().rdd().unpersist(False)


def _cell(value: object) -> str:
    """As DuckDB writes it."""
    if isinstance(value, str) and _NEEDS_QUOTES.search(value):
        return '"' + value.replace('"', '""') + '"'
    return "" if value is None else str(value)
