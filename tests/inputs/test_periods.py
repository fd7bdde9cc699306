"""Slices that cut a time into days, weeks or months."""

from collections import Counter
from datetime import date, timedelta

import pytest

from ..support import ONE_TABLE

DAILY = "slices: {day: {column: time, every: day}}\n"
EACH_WAY = (
    "slices: {day: {column: time, every: day}, week: {column: time, every: week}, "
    "month: {column: time, every: month}}\n"
)
# The first of January falls on each day of the week in these years.
AROUND_NEW_YEAR = [date(y, 1, 1) + timedelta(n) for y in range(2018, 2030) for n in range(-5, 6)]


def at_times(project, *times):
    project.write("run.csv", "time,label,prediction\n" + "".join(f"{t},OK,OK\n" for t in times))
    return project


def sizes(results, name):
    return [(value, block["samples"]) for value, block in results["slices"][name].items()]


def test_periods_are_named_as_the_calendar_names_them_in_order_of_time(project):
    times = [f"{day.year}/{day.month}/{day.day} 23:59" for day in reversed(AROUND_NEW_YEAR)]
    results = at_times(project, *times).evaluate(ONE_TABLE + EACH_WAY)
    for name, code in {"day": "%Y-%m-%d", "week": "%G-W%V", "month": "%Y-%m"}.items():
        assert sizes(results, name) == list(Counter(f"{d:{code}}" for d in AROUND_NEW_YEAR).items())


def test_a_time_in_utc_needs_the_plants_zone(project):
    at_times(project, "2026-11-04T23:00:00Z")
    assert "timezone: Asia/Taipei" in project.error(ONE_TABLE + DAILY)
    results = project.evaluate(f"{ONE_TABLE}{DAILY}timezone: Asia/Taipei")
    assert sizes(results, "day") == [("2026-11-05", 1)]


def test_a_time_may_have_a_format_or_be_part_of_a_name(project):
    at_times(project, "cam1_04.11.2026.png")
    keys = r"column: time, every: day, pattern: '_(.*)\.png'"
    assert "time_format" in project.error(f"{ONE_TABLE}slices: {{day: {{{keys}}}}}")
    results = project.evaluate(f"{ONE_TABLE}slices: {{day: {{{keys}, time_format: '%d.%m.%Y'}}}}")
    assert sizes(results, "day") == [("2026-11-04", 1)]


def test_samples_with_no_time_come_last(project):
    results = at_times(project, "", "2026-11-04", "NULL").evaluate(ONE_TABLE + EACH_WAY)
    assert sizes(results, "week") == [("2026-W45", 1), ("(blank)", 2)]


@pytest.mark.parametrize(
    "config",
    [
        f"{ONE_TABLE}unit: board\n",
        "labels: &both {path: run.csv, id: board, repeated: worst}\npredictions: *both\n",
    ],
)
def test_a_part_belongs_to_the_period_of_its_first_sample(project, config):
    rows = ["a,2026-11-05 00:01,NG", "a,2026-11-04 23:59,OK", "b,,OK", "b,2026-11-05 08:00,OK"]
    project.write("run.csv", "board,time,prediction,label\n" + ",OK\n".join([*rows, ""]))
    results = project.evaluate(config + DAILY + "classes: {good: OK, defects: NG}")
    assert sizes(results, "day") == [("2026-11-04", 1), ("2026-11-05", 1)]
    assert results["slices"]["day"]["2026-11-04"]["overkilled"] == 1


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ("every: hour", "week"),
        ("every: day, bins: [1]", "only one of them"),
        ("reference_until: '2026-11-15'", "Add every"),
        ("time_format: '%d/%m/%Y'", "Add every"),
        ("every: day, reference_until: 2026-11", "not a date"),
    ],
)
def test_keys_that_make_no_sense_are_refused(project, keys, said):
    assert said in project.files().error(f"slices: {{day: {{column: time, {keys}}}}}")
