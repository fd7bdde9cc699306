"""`repeated: {keep, by}`: which test of a part counts."""

import random
from datetime import date, datetime, timedelta

import duckdb
import pandas as pd
import pytest

from ..support import csv_text
from ..workbooks import old_workbook, saved, workbook

LABELS = "id,label\na,NG\nb,OK\nc,NG\n"


def keep(which="last", by="time", role="predictions", more=""):
    return f"{role}: {{path: {role}.csv, repeated: {{keep: {which}, by: {by}}}{more}}}\n"


def write_two_tests(project, earlier, later, other=None):
    """The defective part a is rejected first and accepted later. The file has the later test first."""
    rows = [["a", later, "OK"], ["a", earlier, "NG"], ["b", later, "OK"]]
    rows += [["c", earlier if other is None else other, "NG"]]
    return project.files(LABELS, csv_text([["id", "time", "prediction"], *rows]))


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("9", "10"),
        ("46330.9", "46331.25"),
        ("1793750400000", "1793750400001"),
        ("202611040075", "202611040076"),
        ("20261104120000", "20261105"),
        ("2026/11/9 8:00", "2026/11/10 8:00"),
        ("2026/11/4 上午 11:50", "2026/11/4 下午 01:10"),
        ("2026-11-04T08:00:00.1+08:00", "2026-11-04T08:00:00.25+08:00"),
    ],
)
def test_times_and_numbers_are_compared_by_value(project, earlier, later):
    write_two_tests(project, earlier, later)
    last = project.evaluate(keep("last"))
    assert (last["samples"], last["missed"]) == (3, 1)
    assert last["audit"]["retests"] == {"labels": 0, "predictions": 1}
    assert project.evaluate(keep("first"))["missed"] == 0


@pytest.mark.parametrize(
    ("earlier", "later", "time_format"),
    [("03/11/2026", "02/12/2026", "%d/%m/%Y"), ("03112026", "02122026", "%d%m%Y")],
)
def test_a_day_first_is_never_guessed(project, earlier, later, time_format):
    said = write_two_tests(project, earlier, later).error(keep())
    assert f"line 2, column time: '{later}'" in said and "time_format" in said
    by = f"{{column: time, time_format: '{time_format}'}}"
    assert project.evaluate(keep(by=by))["missed"] == 1


def test_a_time_may_be_cut_from_a_name(project):
    write_two_tests(project, "z_20261104_0900.png", "a_20261104_1000.png")
    assert project.evaluate(keep(by=r"{column: time, pattern: '_(\d+_\d+)'}"))["missed"] == 1


def test_zones_that_differ_need_the_plants_zone(project):
    """The clocks go back at 03:00 in this night, so 02:10 comes after 02:50."""
    write_two_tests(project, "2026-10-25T02:50+02:00", "2026-10-25T02:10+01:00")
    assert "are in different time zones" in project.error(keep())
    assert project.evaluate(keep() + "timezone: Europe/Berlin")["missed"] == 1


def test_a_timezone_with_no_times_has_no_effect(project):
    assert "timezone: This key has no effect" in project.files().error("timezone: Asia/Taipei")


def test_only_a_repeated_id_needs_a_time(project):
    assert write_two_tests(project, "1", "2", other="").evaluate(keep())["missed"] == 1
    said = write_two_tests(project, "", "2").error(keep())
    assert "1 row with a repeated id and no value in the column time" in said and "line 3" in said


@pytest.mark.parametrize(
    ("earlier", "later", "said"),
    [
        ("999", "1,000", "may be a thousands separator"),
        ("again", "2", "a test number that isn't a finite number"),
        ("46330", "2026-11-05", "column time: '46330'"),
        ("23:50:00", "00:10:00", "a time that killgate can't read"),
    ],
)
def test_an_order_in_doubt_is_refused(project, earlier, later, said):
    assert said in write_two_tests(project, earlier, later, other="5").error(keep())


def test_a_tie_between_different_answers_is_refused(project):
    said = write_two_tests(project, "2026-11-04", "2026-11-04").error(keep())
    assert (
        "different answers, but the same value in the column time" in said
        and "line 2" in said
        and "line 3" in said
    )


def test_a_tie_does_no_harm_if_the_answers_agree_or_neither_counts(project):
    rows = "a,1,OK\na,1,NG\na,2,NG\nb,1,OK\nb,1, ok\nb,1,PASS\nc,1,NG\n"
    project.files(LABELS, "id,time,prediction\n" + rows)
    results = project.evaluate(keep(more=", names: {PASS: OK}"))
    assert (results["missed"], results["audit"]["retests"]["predictions"]) == (0, 4)


def test_a_score_is_an_answer_too(project):
    project.files(LABELS, "id,time,score\na,1,0.9\na,1,0.1\nb,1,0.1\nc,1,0.9\n")
    assert "different answers" in project.error(keep(more=", score: score, threshold: 0.5"))


def test_a_row_that_is_left_out_is_still_checked(project):
    project.files(LABELS, "id,time,prediction\na,1,NG\na,2,PASS\nb,1,OK\nc,1,NG\n")
    assert "line 3, column prediction: 'PASS'" in project.error(keep("first"))


def test_where_chooses_the_rows_before_keep_does(project):
    rows = "a,1,NG,line\na,2,OK,line\na,3,NG,lab\nb,1,OK,line\nc,1,NG,line\n"
    project.files(LABELS, "id,time,prediction,station\n" + rows)
    results = project.evaluate(keep(more=", where: {station: line}"))
    assert results["missed"] == results["audit"]["retests"]["predictions"] == 1
    assert results["audit"]["left_out_by_where"]["predictions"] == 1


def test_the_baseline_may_be_the_first_test_of_the_same_file(project):
    write_two_tests(project, "1", "2")
    baseline = "baseline: {path: predictions.csv, repeated: {keep: first, by: time}}"
    results = project.evaluate(keep() + baseline)
    assert (results["missed"], results["baseline"]["missed"]) == (1, 0)
    assert "is the same as the new model" in project.error(keep("first") + baseline)


def test_an_id_in_two_units_is_no_retest(project):
    table = "id,board,time,label,prediction\nR1,B1,1,NG,OK\nR1,{},2,NG,NG\nR2,B1,1,OK,OK\n"
    config = keep() + keep(role="labels") + "unit: board"
    assert "Add the column board to labels.id" in project.files(*[table.format("B2")] * 2).error(
        config
    )
    assert project.files(*[table.format("NOREAD")] * 2).evaluate(config)["missed"] == 0


def test_a_table_with_retests_needs_an_id(project):
    project.write("run.csv", "time,label,prediction\n1,OK,OK\n2,NG,NG\n")
    config = "labels: {path: run.csv}\n" + keep().replace("predictions.csv", "run.csv")
    assert "has no column 'id'" in project.error(config)


def test_the_error_on_a_repeated_id_offers_both_keys(project):
    said = write_two_tests(project, "1", "2").error()
    assert "predictions.repeated: {keep: last, by: time}" in said and "repeated: worst" in said


@pytest.mark.parametrize(
    ("config", "said"),
    [
        ("labels: {path: l.csv, repeated: last}", "labels.repeated: 'last' is not a choice"),
        (
            "labels: {path: l.csv, repeated: {keep: last}}",
            "labels.repeated.by: This key is required",
        ),
        (
            keep("best"),
            "predictions.repeated.keep: The value 'best' can't be used here. The choices are: 'first', 'last'",
        ),
        (keep(by="{column: t, time_format: dd/MM}"), "predictions.repeated.by.time_format: Write"),
        (keep() + "study: {appraiser: who}", "A study can't be used together with repeated: keep"),
        (keep(more=", format: yolo"), "can't be {keep: last, by: time} for boxes"),
        (keep(by="when"), "Set predictions.repeated.by to one of these columns"),
    ],
)
def test_a_wrong_key_is_named(project, config, said):
    assert said in project.files().error(config)


def test_labels_with_retests_go_with_a_detector(project):
    project.write("labels.csv", "id,time,label\na.png,1,OK\na.png,2,NG\nb.png,1,OK\n")
    project.write("ids.txt", "a.png\nb.png\n")
    project.write("found/b.txt", "0 0.5 0.5 0.1 0.1\n")
    detector = "predictions: {path: found, format: yolo, names: [NG]}\ninspected: ids.txt"
    results = project.evaluate(keep(role="labels") + detector)
    assert (results["missed"], results["overkilled"]) == (1, 1)


MORNING = datetime(2026, 11, 9, 8, 0, 5)
SHEET = [
    ["序號", "測試時間", "標準判定", "AI判定"],
    ["A1", date(2026, 11, 10), "NG", "OK"],
    ["A1", MORNING, "NG", "NG"],
    ["A2", MORNING + timedelta(seconds=1), "OK", "OK"],
    ["A2", MORNING, "OK", "NG"],
]


def both_roles(path, which, by="測試時間"):
    keys = f"path: {path}, id: 序號, repeated: {{keep: {which}, by: {by}}}"
    return f"labels: {{{keys}, class: 標準判定}}\npredictions: {{{keys}, class: AI判定}}\n"


def saved_as_xls(rows):
    import xlwt

    book = old_workbook([[] for _ in rows])
    as_date = xlwt.easyxf(num_format_str="dd/mm/yyyy hh:mm")
    for number, row in enumerate(rows):
        for column, cell in enumerate(row):
            style = [as_date] if isinstance(cell, date) else []
            book.get_sheet(0).write(number, column, cell, *style)
    return saved(book)


@pytest.mark.parametrize("by", ["測試時間", "{column: 測試時間, time_format: '%d/%m/%Y %H:%M'}"])
@pytest.mark.parametrize("name", ["run.xlsx", "run.xls"])
def test_a_workbook_with_date_cells(project, name, by):
    project.write(name, saved_as_xls(SHEET) if name == "run.xls" else saved(workbook(SHEET)))
    last, first = (project.evaluate(both_roles(name, which, by)) for which in ("last", "first"))
    assert (last["missed"], last["overkilled"], first["missed"], first["overkilled"]) == (
        1,
        0,
        0,
        1,
    )
    assert last["audit"]["retests"] == {"labels": 2, "predictions": 2}


def test_a_serial_may_be_merged_over_its_tests(project):
    book = workbook(SHEET)
    for cells in ("A2:A3", "C2:C3", "A4:A5", "C4:C5"):
        book.active.merge_cells(cells)
    project.write("run.xlsx", saved(book))
    results = project.evaluate(both_roles("run.xlsx", "last"))
    assert (results["samples"], results["missed"], results["overkilled"]) == (2, 1, 0)


def test_a_day_with_only_retests_is_no_period(project):
    rows = [f"p{n},2026-11-0{1 + n % 7},OK,{'OK' if n % 10 else 'NG'}" for n in range(140)]
    table = "\n".join(
        ["id,time,label,prediction", *rows, "x,2026-11-01,NG,NG", "p0,2026-11-09,OK,OK"]
    )
    project.write("run.csv", table)
    keys = "{path: run.csv, repeated: {keep: first, by: time}}"
    days = "slices: {day: {column: time, every: day}}"
    results = project.evaluate(f"labels: {keys}\npredictions: {keys}\n{days}")
    assert list(results["slices"]["day"])[-1] == "2026-11-07"
    assert results["trend"]["day"]["reject_rate"]["latest"] == 0


@pytest.mark.parametrize("zone", [None, "Asia/Taipei"])
def test_parquet_and_dataframes_have_their_own_times(project, zone):
    frame = pd.DataFrame(SHEET[1:], columns=SHEET[0])
    frame["測試時間"] = pd.to_datetime(frame["測試時間"]).dt.tz_localize(zone)
    duckdb.from_df(frame).write_parquet("run.parquet")
    config = both_roles("run.parquet", "last")
    for given in ({}, {"labels": frame, "predictions": frame}):
        results = project.evaluate(config, **given)
        assert (results["missed"], results["overkilled"]) == (1, 0)


def write_random_tests(project, which):
    """Writes all the tests to run.csv, and those that pandas keeps to kept.csv."""
    draw, rows = random.Random(which), []
    for part in range(200):
        label = draw.choice(["OK", "OK", "crack", "dent"])
        for minute in draw.sample(range(10**5), draw.choice([1, 1, 2, 4])):
            at = MORNING + timedelta(minutes=minute)
            cells = {"id": f"p{part}", "board": f"b{part // 3}", "machine": draw.choice("XY")}
            cells |= {"label": label, "crack": draw.random(), "dent": draw.random()}
            rows.append(cells | {"at": at, "time": f"{at.year}/{at.month}/{at.day} {at:%p %I:%M}"})
    draw.shuffle(rows)
    frame = pd.DataFrame(rows)
    frame.to_csv("run.csv", index=False)
    frame.sort_values("at").drop_duplicates("id", keep=which).to_csv("kept.csv", index=False)
    return len(rows) - 200


def config_of_random_tests(path, repeated, model):
    keys = f"path: {path}, repeated: {repeated}"
    return (
        f"labels: {{{keys}}}\npredictions: {{{keys}, {model}, threshold: 0.7}}\n"
        "slices: [machine]\nunit: board\n"
    )


@pytest.mark.parametrize("model", ["score: crack", "defect_columns: [crack, dent]"])
@pytest.mark.parametrize("which", ["first", "last"])
def test_the_results_are_those_of_the_rows_that_pandas_keeps(project, which, model):
    left_out = write_random_tests(project, which)
    choice = f"{{keep: {which}, by: time}}"
    results = project.evaluate(config_of_random_tests("run.csv", choice, model))
    expected = project.evaluate(config_of_random_tests("kept.csv", "error", model))
    assert results["audit"]["retests"] == {"labels": left_out, "predictions": left_out}
    assert results["missed"] and results["overkilled"]
    for key in ("samples", "matrix", "classes", "slices", "auroc", "labels_digest"):
        assert results[key] == expected[key], key


@pytest.mark.parametrize(
    ("language", "which", "said"),
    [
        ("en", "last", "last test counts, by time; rows left out: 1"),
        ("zh-TW", "first", "每件只計第一次測試；排除 1 筆"),
        ("zh-CN", "last", "每件只计最后一次测试；排除 1 行"),
    ],
)
def test_page_one_says_which_test_counted(project, language, which, said):
    write_two_tests(project, "1", "2").config(f"{keep(which)}language: {language}").cli(
        "run", "config.yaml"
    )
    assert said in project.output("report.html") and said in project.output("report.md")
