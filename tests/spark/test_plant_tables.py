"""Times, retests and `defect_type` on Spark."""

from contextlib import closing

from ..evidence.test_retests import SUSPICION, one_table
from ..inputs.test_defect_types import both, run, write_random_rows
from ..inputs.test_retests import config_of_random_tests, keep, write_random_tests, write_two_tests
from ..inputs.test_times import (
    FORMATTED,
    IN_TAIPEI,
    NO_TIMES,
    UNREADABLE,
    YEAR_FIRST,
    read_on,
    times,
)
from .support import ON_SPARK, same_error, same_outputs

pytestmark = ON_SPARK


def engine_in(timezone):
    from killgate.spark.engine import Spark

    return closing(Spark(timezone))


def test_times_are_read_as_on_duckdb():
    with engine_in(None) as engine:
        for first in ("2026-11-04", "2026/11/4 下午 03:04"):
            found = read_on(engine, [first, *YEAR_FIRST, *NO_TIMES])
            assert found[1:] == times(YEAR_FIRST.values()) + [UNREADABLE] * len(NO_TIMES)
    with engine_in("Asia/Taipei") as engine:
        assert read_on(engine, IN_TAIPEI, "Asia/Taipei") == times(IN_TAIPEI.values())
        for time_format, text, time in FORMATTED:
            assert read_on(engine, [text], "Asia/Taipei", time_format) == times([time])
        wrong = ["11/13/2026", "3/11/26", "3/11/2026 08:03", "2026-03-11"]
        assert set(read_on(engine, wrong, None, "%d/%m/%Y")) == {
            "a time that doesn't match '%d/%m/%Y'"
        }


def test_a_format_keeps_an_hour_that_the_zone_skips():
    with engine_in("Europe/Berlin") as engine:
        found = read_on(engine, ["29.3.2026 2:30"], "Europe/Berlin", "%d.%m.%Y %H:%M")
    assert found == times(["2026-03-29 02:30"])


def test_retests_give_the_same_outputs(project):
    write_random_tests(project, "last")
    config = config_of_random_tests("run.csv", "{keep: last, by: time}", "score: crack")
    assert same_outputs(project, config + "timezone: Asia/Taipei")["audit"]["retests"]["labels"]


def test_an_escape_and_a_tie_give_the_same_errors(project):
    config = one_table(project, "a,1,NG,NG\na,1,NG,NG\na,2,NG,OK\nd,1,OK,OK\nd,2,NG,OK\n", "first")
    assert same_error(project, config).count(SUSPICION) == 2
    write_two_tests(project, "2026-11-04", "2026-11-04")
    assert "different answers" in same_error(project, keep())


def test_defect_types_give_the_same_outputs_and_errors(project):
    write_random_rows(project)
    assert same_outputs(project, both())["mistyped"]
    config = "labels: {path: run.csv, class: defect}\npredictions: {path: run.csv}"
    assert "labels.class: label and labels.defect_type: defect" in same_error(run(project), config)
