"""A session of killgate's own inside the Spark application, and Spark's errors in plain words."""

import atexit
import logging
import os
import shutil
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from ..common.errors import KillgateError, disk_full
from ..common.language import tr, tr_later
from ..engine.base import UnreadableRows

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

# What a query means must not depend on the cluster's settings.
_SETTINGS = {
    "spark.sql.ansi.enabled": "true",
    "spark.sql.ansi.enforceReservedKeywords": "false",
    "spark.sql.caseSensitive": "false",
    "spark.sql.decimalOperations.allowPrecisionLoss": "false",
    "spark.sql.files.ignoreCorruptFiles": "false",
    "spark.sql.files.ignoreMissingFiles": "false",
    "spark.sql.groupByOrdinal": "true",
    "spark.sql.legacy.timeParserPolicy": "CORRECTED",
    "spark.sql.orderByOrdinal": "true",
    "spark.sql.parquet.binaryAsString": "true",
    "spark.sql.parser.escapedStringLiterals": "false",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.timestampType": "TIMESTAMP_LTZ",
    "spark.sql.variable.substitute": "false",
}
_NEEDS = tr_later(
    "engine: spark needs the extra killgate[spark] installed, and Java 17 or later on the PATH or at JAVA_HOME."
)


def check_installed() -> None:
    missing = [name for name in ("pyspark", "sqlglot") if not find_spec(name)]
    home = os.environ.get("JAVA_HOME")
    if not shutil.which("java", path=f"{home}{os.sep}bin" if home else None):
        missing.append("Java")
    if missing:
        raise KillgateError(
            tr("{needs} Not found: {names}.", needs=tr(_NEEDS), names=", ".join(missing))
        )


def private_session() -> "SparkSession":
    """Has the settings of the application's session, and shares no setting or view with it."""
    with explained_spark_errors():
        shared = _shared_session()
        session = shared.newSession()
        inherited = shared.conf.getAll.items() - session.conf.getAll.items()
        for key, value in (dict(inherited) | _SETTINGS).items():
            session.conf.set(key, value)
        return session


def _shared_session() -> "SparkSession":
    from pyspark import SparkContext
    from pyspark.errors import PySparkRuntimeError
    from pyspark.sql import SparkSession, is_remote

    if is_remote() or "SPARK_REMOTE" in os.environ:
        raise KillgateError(
            tr(
                "engine: spark can't run over Spark Connect. Run killgate where the driver runs, or set engine: duckdb."
            )
        )
    if SparkContext._active_spark_context:
        return SparkSession.builder.getOrCreate()
    try:
        with warnings.catch_warnings():
            # About pyspark's use of pandas, which killgate does without.
            warnings.simplefilter("ignore", FutureWarning)
            builder = SparkSession.builder.config("spark.ui.showConsoleProgress", "false")
            session = builder.getOrCreate()
    except PySparkRuntimeError as error:
        raise KillgateError(
            tr("Spark did not start: {reason} {needs}", reason=error.getMessage(), needs=tr(_NEEDS))
        ) from None
    if not session.sparkContext.getConf().contains("spark.log.level"):
        session.sparkContext.setLogLevel("OFF")
    # Starting takes seconds, so later runs in this process find it running.
    atexit.register(_stop, session)
    return session


def _stop(session: "SparkSession") -> None:
    # Java may have died already, and the run has said so.
    with suppress(Exception):
        session.stop()


@contextmanager
def explained_spark_errors() -> Iterator[None]:
    from py4j.protocol import Py4JError
    from pyspark.errors import PySparkException
    from pyspark.logger import PySparkLogger

    def from_elsewhere(record: logging.LogRecord) -> bool:
        return not {"py4j", "pyspark"} & set(Path(record.pathname).parts)

    # These would print a stack trace for Ctrl-C, and for an error that is reported anyway.
    loggers = [
        PySparkLogger.getLogger("SQLQueryContextLogger"),
        *map(logging.getLogger, ["", "py4j.clientserver"]),
    ]
    for logger in loggers:
        logger.addFilter(from_elsewhere)
    try:
        yield
    except (PySparkException, Py4JError, ConnectionError) as error:
        raise _explained(error) from None
    finally:
        for logger in loggers:
            logger.removeFilter(from_elsewhere)


def _explained(error: Exception) -> KillgateError:
    try:
        whole = str(error)
    except Exception:  # The text is fetched from Java, which may have died.
        whole = ""
    if "No space left" in whole:  # no message
        return KillgateError(
            tr("{disk_full} Spark's temporary folder is spark.local.dir.", disk_full=disk_full())
        )
    if "OutOfMemory" in whole or isinstance(error, ConnectionError) or not whole:
        return KillgateError(
            tr(
                "Spark ran out of memory, or was stopped. Raise spark.driver.memory or spark.executor.memory."
            )
        )
    lines = whole.splitlines()
    # no message: these are Java's words.
    first = next((line for line in lines if not line.startswith("An error occurred")), lines[0])
    causes = [line.removeprefix("Caused by") for line in lines if line.startswith("Caused by")]
    said = " ".join(line.strip(": ")[:400] for line in [first, *causes[-1:]])
    return UnreadableRows(tr("Spark stopped: {reason}", reason=said))
