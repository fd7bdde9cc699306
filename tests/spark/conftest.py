import warnings

import pytest

from .support import ON_THIS_MACHINE

QUICK_ON_FEW_ROWS = {
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
    "spark.log.level": "OFF",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.shuffle.partitions": "2",
}
# Each of these would change a result if killgate's queries ran under it.
USERS_SETTINGS = {
    "spark.sql.ansi.enabled": "false",
    "spark.sql.files.ignoreCorruptFiles": "true",
    "spark.sql.groupByOrdinal": "false",
    "spark.sql.parser.escapedStringLiterals": "true",
}


@pytest.fixture(scope="module")
def spark():
    """A user's own session, running before killgate is called."""
    from pyspark.sql import SparkSession

    with pytest.MonkeyPatch.context() as patch, warnings.catch_warnings():
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        warnings.simplefilter("ignore", FutureWarning)
        settings = ON_THIS_MACHINE | QUICK_ON_FEW_ROWS | USERS_SETTINGS
        session = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
    yield session
    session.stop()
