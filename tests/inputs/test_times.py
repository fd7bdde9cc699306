"""A column of times, in each way that people and programs write one."""

import random
from contextlib import closing
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pydantic
import pytest

from killgate import KillgateError
from killgate.config.times import TimeColumn
from killgate.engine import DuckDB, sql
from killgate.inputs.selection import Selection
from killgate.inputs.table import Cells
from killgate.inputs.times import plant_clock

UNREADABLE = "a time that killgate can't read"
YEAR_FIRST = {
    "2026-11-04T08:03": "2026-11-04 08:03",
    "2026-11-04 08:03:09": "2026-11-04 08:03:09",
    "2026-11-04T08:03:09.1234567": "2026-11-04 08:03:09.123456",
    "2026-11-04": "2026-11-04",
    " 2026/11/4  8:03\u3000": "2026-11-04 08:03",
    "2026.1.4 8:03": "2026-01-04 08:03",
    "2026/11/4 下午 03:04": "2026-11-04 15:04",
    "2026/11/4 下午 12:04:01": "2026-11-04 12:04:01",
    "2026/11/4 上午 12:04": "2026-11-04 00:04",
    "2026/11/4 3:04\u202fpm": "2026-11-04 15:04",
    "2026-11-04 12:04:00 AM": "2026-11-04 00:04",
    "2026年11月4日": "2026-11-04",
    "2026年11月4日下午3時04分": "2026-11-04 15:04",
    "2026年11月4日 8时03分09秒": "2026-11-04 08:03:09",
    "２０２６／１１／４　８：０３": "2026-11-04 08:03",
    "20261104": "2026-11-04",
    "202611040803": "2026-11-04 08:03",
    "20261104-0803": "2026-11-04 08:03",
    "20261104_080309": "2026-11-04 08:03:09",
    "20261104080309120": "2026-11-04 08:03:09.12",
    "20261104 08:03:09": "2026-11-04 08:03:09",
    "2026-11-04 08:03:00+08": "2026-11-04 08:03",
    "2026-11-04T08:03:00-05:30": "2026-11-04 08:03",
}
NO_TIMES = [
    *("03/11/2026", "03-11-26", "26/11/04", "115/11/04", "03112026", "11-04 08:03", "08:03:00"),
    *("2026-02-30", "2026-13-01 08:03:00", "2026-11-04 25:00", "2026-11", "2026", "46330.5"),
    *("0001-01-01 00:00:00", "1970-01-01", "9999-12-31", "epoch", "infinity", "2026-11-04 soon"),
    *("2026-11-04 08:03 CST", "2026-11-04 晚上 8:03"),
]
IN_TAIPEI = {
    "2026-09-30T23:00:00Z": "2026-10-01 07:00",
    "2026-09-30 23:00 UTC": "2026-10-01 07:00",
    "20260930T230000Z": "2026-10-01 07:00",
    "2026-09-30 23:00:00.5 -0530": "2026-10-01 12:30:00.5",
    "2026/9/30 下午 11:00 +09:00": "2026-09-30 22:00",
    "2026-10-01 07:00:00+08": "2026-10-01 07:00",
    "2026-09-30 23:00:00": "2026-09-30 23:00",
    "2026-09-04": "2026-09-04",
}
FORMATTED = [
    ("%d/%m/%Y", "3/11/2026", "2026-11-03"),
    ("%m/%d/%Y %I:%M:%S %p", "03/11/2026  12:04:09 am", "2026-03-11 00:04:09"),
    ("%d/%m/%Y %p %I:%M", "3/11/2026 下午 1:04", "2026-11-03 13:04"),
    ("%d%m%y_%H%M", "031126_0804", "2026-11-03 08:04"),
    ("%d-%b-%Y %H:%M:%S.%f", "03-NOV-2026 08:04:09.25", "2026-11-03 08:04:09.25"),
    ("%B %d, %Y at %H o'clock", "November 3, 2026 at 8 o'clock", "2026-11-03 08:00"),
    ("%d.%m.%Y %H:%M %z", "03.11.2026 23:00 +0100", "2026-11-04 06:00"),
    ("%Y-%d-%m", "2026-03-11", "2026-11-03"),
    ("%d/%m/%Y", "2026-03-11 08:04:00", "2026-03-11 08:04"),
]


def read_on(engine, texts, timezone=None, time_format=None):
    """For each text, its clock time, or else what is wrong with it."""
    rows = ", ".join(f"({n}, {sql.text(text)})" for n, text in enumerate(texts))
    query = f"SELECT * FROM (VALUES {rows}) AS t (position, c0)"
    select = Selection(engine, Cells(["time"], {"time": "c0"}, query, query))
    column = TimeColumn(column="time", time_format=time_format)
    clock = plant_clock(select, "t", column, "slices.day", timezone)
    faults = " ".join(f"WHEN {c.condition} THEN {sql.text(c.what)}" for c in select.checks)
    found = engine.rows(f"""SELECT CASE {faults} END, CAST({clock} AS VARCHAR)
        FROM ({select.over(query)}) AS a ORDER BY position""")
    return [fault or (time and datetime.fromisoformat(time)) for fault, time in found]


def times(texts):
    return list(map(datetime.fromisoformat, texts))


@pytest.fixture
def read(tmp_path):
    def read(texts, timezone=None, time_format=None):
        with closing(DuckDB(tmp_path, None, is_small=True, timezone=timezone)) as engine:
            return read_on(engine, texts, timezone, time_format)

    return read


def test_text_that_starts_with_the_year_is_the_time_that_it_shows(read):
    assert read(YEAR_FIRST) == times(YEAR_FIRST.values())


def test_the_first_row_never_changes_how_another_is_read(read):
    for first in [*list(YEAR_FIRST)[4:12], "2026/11/4", "20261104"]:
        found = read([first, *YEAR_FIRST, *NO_TIMES])
        assert found[1:] == times(YEAR_FIRST.values()) + [UNREADABLE] * len(NO_TIMES)


def test_nothing_else_is_guessed(read):
    assert read(NO_TIMES) == [UNREADABLE] * len(NO_TIMES)


def test_a_cell_may_have_no_time(read):
    assert read(["", " ", "NULL", "#N/A", "-"]) == [None] * 5


def test_a_zone_is_moved_to_the_plants(read):
    assert read(IN_TAIPEI, "Asia/Taipei") == times(IN_TAIPEI.values())


def test_a_time_in_utc_needs_the_plants_zone(read):
    in_utc = ["2026-09-30T23:00Z", "2026-09-30 23:00:00+00", "2026-09-30 23:00 GMT"]
    assert read(in_utc) == ["a time in UTC"] * 3
    assert read(in_utc, "UTC") == times(["2026-09-30 23:00"] * 3)


def test_random_instants_agree_with_zoneinfo(read):
    draw, plant = random.Random(1), ZoneInfo("Europe/Berlin")
    start, zones = datetime(2026, 1, 1, tzinfo=UTC), ["UTC", "Asia/Kolkata", "America/St_Johns"]
    instants = [start + timedelta(seconds=draw.randrange(4 * 10**7)) for _ in range(300)]
    texts = [at.astimezone(ZoneInfo(draw.choice(zones))).isoformat() for at in instants]
    assert read(texts, plant.key) == [at.astimezone(plant).replace(tzinfo=None) for at in instants]


def test_each_hour_of_a_12_hour_clock(read):
    day = [datetime(2026, 11, 4, hour, 5) for hour in range(24)]
    texts = [f"2026/11/4 {'上下'[at.hour // 12]}午 {at:%I:%M}" for at in day]
    assert read(texts) == day
    assert read([f"{at:%Y-%m-%d %I:%M:%S %p}" for at in day]) == day


@pytest.mark.parametrize(("time_format", "text", "time"), FORMATTED)
def test_a_format_gives_any_other_order(read, time_format, text, time):
    assert read([text], "Asia/Taipei", time_format) == times([time])


def test_a_value_must_fit_its_format(read):
    wrong = ["11/13/2026", "3/11/26", "3/11/2026 08:03", "infinity", "2026-03-11"]
    assert set(read(wrong, time_format="%d/%m/%Y")) == {"a time that doesn't match '%d/%m/%Y'"}


def test_text_among_a_sheets_own_dates_is_refused(read):
    """Excel in English makes 03/11/2026 the 11th of March, and leaves 13/11/2026 as text."""
    assert read(["2026-03-11", "2026-04-11", "13/11/2026"], None, "%d/%m/%Y")[2] == UNREADABLE


def test_days_need_a_whole_date(read):
    with pytest.raises(KillgateError, match="must give the year, the month and the day"):
        read(["08:03"], time_format="%H:%M")


@pytest.mark.parametrize(
    ("time_format", "said"),
    [
        ("dd/MM/yyyy", "Write the format with codes"),
        ("%d/%M/%Y", "one code for the month"),
        ("%d/%m/%Y %H:%m", "one code for the month"),
        ("%d/%m/%Y %I:%M", "both %I for the hour and %p"),
        ("%d/%m/%Y %H:%M %p", "both %I for the hour and %p"),
        ("%z %d/%m/%Y", "must come last"),
        ("%-d/%m/%Y", "'%-' is not one of the codes"),
    ],
)
def test_a_format_that_would_misread_is_refused(time_format, said):
    with pytest.raises(pydantic.ValidationError, match=said):
        TimeColumn(column="time", time_format=time_format)
