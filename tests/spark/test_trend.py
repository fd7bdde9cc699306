"""Slices of time and their control charts on Spark."""

from ..analyses.trend.lines import COUNTS, DAILY, STEADY, day, line
from ..inputs.test_periods import AROUND_NEW_YEAR, EACH_WAY
from ..support import ONE_TABLE
from .support import ON_SPARK, same_outputs

pytestmark = ON_SPARK


def test_periods_and_units_are_as_on_duckdb(project):
    rows = [f"{d}T23:00:00Z,b{n // 2},OK,OK\n" for n, d in enumerate(AROUND_NEW_YEAR)]
    project.write("run.csv", "time,board,label,prediction\n" + "".join(rows) + ",x,OK,OK\n")
    results = same_outputs(project, f"{ONE_TABLE}{EACH_WAY}unit: board\ntimezone: Asia/Taipei")
    assert {"2020-W53", "2019-W01", "(blank)"} <= results["slices"]["week"].keys()


def test_a_bad_day_in_a_table_of_counts_is_as_on_duckdb(project):
    results = same_outputs(line(project, [*STEADY, 22]), COUNTS + DAILY)
    assert results["trend"]["day"]["reject_rate"]["moved"][0]["period"] == day(8)
