"""The distributed engine."""

import itertools
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pyspark.sql import DataFrame
from pyspark.sql.functions import expr

from ..common.errors import KillgateError
from ..engine import Engine, Relation
from .dialect import translate
from .session import explained_spark_errors, private_session

_BATCH = 2**19
_NEEDS_QUOTES = re.compile('[,"#\r\n]|^$')


class Spark(Engine):
    limits_cheaply = False

    def __init__(self, timezone: str | None = None) -> None:
        """Instants are shown in `timezone`, or in UTC."""
        self.session = private_session()
        if timezone:
            with explained_spark_errors():
                self.session.conf.set("spark.sql.session.timeZone", timezone)
        self._tables: list[DataFrame] = []
        self._serial = itertools.count()

    def close(self) -> None:
        # If Spark has died, the error that says so is already on its way.
        with suppress(KillgateError), explained_spark_errors():
            for table in self._tables:
                _release(table)

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        with explained_spark_errors():
            return [tuple(row) for row in self.session.sql(translate(sql)).collect()]

    def batches(self, sql: str) -> Iterator[list[NDArray[Any]]]:
        """A row of lists passes to the driver far quicker than as many rows would."""
        with explained_spark_errors():
            rows = self.session.sql(translate(sql))
            lists = [f"collect_list({name}) AS {name}" for name in rows.columns]
            numbered = rows.selectExpr("*", f"monotonically_increasing_id() DIV {_BATCH} AS batch")
            packed = numbered.groupBy("batch").agg(*map(expr, lists)).drop("batch")
            for batch in packed.toLocalIterator():
                yield [np.array(column) for column in batch]

    def keep(self, sql: str) -> Relation:
        with explained_spark_errors():
            # Unlike a cache, a checkpoint is never computed again from files that may have changed.
            table = self.session.sql(translate(sql)).localCheckpoint()
            self._tables.append(table)
            return self._named(table)

    def export(self, sql: str, path: Path) -> None:
        """The executors may not see the driver's disk, so partitions pass through it one by one."""
        with explained_spark_errors(), path.open("w", encoding="utf-8", newline="") as file:
            for row in self.session.sql(translate(sql)).toLocalIterator():
                file.write(",".join(map(_cell, row)) + "\n")

    def query_of(self, frame: DataFrame) -> str:
        """SQL that selects these rows."""
        return f"SELECT * FROM {self._named(frame)}"

    def _named(self, frame: DataFrame) -> Relation:
        name = f"staged_{next(self._serial)}"
        frame.createTempView(name)
        return name


def _release(table: DataFrame) -> None:
    # DataFrame.unpersist knows only of caches.
    table._jdf.logicalPlan().rdd().unpersist(False)


def _cell(value: object) -> str:
    """As DuckDB writes it."""
    if isinstance(value, str) and _NEEDS_QUOTES.search(value):
        return '"' + value.replace('"', '""') + '"'
    return "" if value is None else str(value)
