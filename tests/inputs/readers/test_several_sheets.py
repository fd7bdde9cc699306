"""A workbook with a sheet for each day, as a plant keeps it."""

import csv
import io
import random
from datetime import datetime

import pytest

from ...support import csv_text
from ...workbooks import KINDS, MERGED, book_of
from .support import misses_by

HEADER = ["日期", "序號", "複判", "AI判定"]
COVER = [["AOI 日報"], ["客戶", "甲公司"]]
GATE = "gates: {missed: {max: 0}}\n"


def day(number, *pairs):
    """A day's sheet: a title, a header, and a date that is merged down the rows."""
    dates = [datetime(2026, 11, number), *[MERGED] * len(pairs)]
    rows = [[dates[n], f"{number}-{n}", *pair.split()] for n, pair in enumerate(pairs)]
    return [[f"11月{number}日 檢驗紀錄"], HEADER, *rows]


# The model is right on the first day, and misses a defect on each of the others.
DAYS = {
    "11-02": day(2, "OK OK", "NG NG"),
    "11-03": day(3, "OK OK", "NG OK", "NG NG"),
    "11-04": day(4, "NG OK", "OK NG"),
}


def both(keys="", path="r.xlsx", id_="id: 序號"):
    keys = ", ".join(filter(None, [f"path: {path}", id_, keys]))
    return f"labels: {{{keys}, class: 複判}}\npredictions: {{{keys}, class: AI判定}}\n"


@pytest.mark.parametrize("kind", KINDS)
def test_all_visible_sheets_are_one_table(project, kind):
    sheets = {"上月": day(1, "NG OK"), **DAYS, "11-05": day(5), "Sheet2": []}
    project.write(f"r.{kind}", book_of(kind, sheets, hidden=["上月"]))
    results = project.evaluate(both('sheet: "*"', f"r.{kind}") + "slices: [$sheet, 日期]")
    assert (results["samples"], results["missed"], results["overkilled"]) == (7, 2, 1)
    assert misses_by(results, "$sheet") == {"11-02": 0, "11-03": 1, "11-04": 1}
    assert misses_by(results, "日期") == {"2026-11-02": 0, "2026-11-03": 1, "2026-11-04": 1}
    assert results["audit"]["sheets"]["labels"] == [*DAYS, "11-05"]
    assert results["audit"]["unread_sheets"]["labels"] == ["上月"]
    with_hidden = project.evaluate(both('sheet: ["*", 上月, 11-02]', f"r.{kind}"))
    assert (with_hidden["samples"], with_hidden["missed"]) == (8, 3)


@pytest.mark.parametrize("seed", range(6))
def test_sheets_give_the_result_of_the_same_rows_in_one_csv(project, seed):
    dice, kind, flat = random.Random(seed), KINDS[seed % 3], [["day", *HEADER[1:]]]
    for file in "ab":
        sheets = {}
        for name in dice.sample(["1", "O'Neil", "夜班", "a, b", "x (2)"], 3):
            rows = [
                [f"{file}{name}{n}", dice.choice(["OK", "NG"]), dice.choice(["OK", "NG"])]
                for n in range(dice.choice([1, 5, 130]))
            ]
            flat += [[name, *row] for row in rows]
            order = dice.sample(range(3), 3)
            sheets[name] = [[]] * dice.randrange(3) + [
                [row[n] for n in order] for row in [HEADER[1:], *rows]
            ]
        project.write(f"books/{file}.{kind}", book_of(kind, sheets))
    project.write("flat.csv", csv_text(flat))
    found = project.evaluate(both('sheet: "*"', f"books/*.{kind}") + "slices: {day: $sheet}")
    expected = project.evaluate(both(path="flat.csv") + "slices: day")
    assert found.slices["day"].equals(expected.slices["day"])


def test_a_list_of_sheets_and_a_where_on_the_sheet_agree(project):
    project.write("r.xlsx", book_of("xlsx", DAYS))
    for keys in ("sheet: [11-04, 11-02]", 'sheet: "*", where: {$sheet: [11-02, 11-04]}'):
        results = project.evaluate(both(keys))
        assert (results["samples"], results["missed"]) == (4, 1)
    error = project.error(both("sheet: [11-02, 11-4]"))
    assert "labels.sheet: r.xlsx has no sheet '11-4'. Did you mean '11-04'?" in error


def test_numbers_that_start_again_on_each_sheet(project):
    rows = [HEADER[1:], [1, "OK", "OK"], [2, "NG", "OK"]]
    project.write("r.xlsx", book_of("xlsx", {"早班": rows, "夜班": rows[:2]}))
    error = project.error(both('sheet: "*"'))
    assert "r.xlsx, sheet '夜班', row 2, column 序號: '1'" in error
    assert "add $sheet to labels.id" in error
    assert project.evaluate(both('sheet: "*"', id_="id: [$sheet, 序號]"))["samples"] == 3


def test_the_sheet_may_be_the_class(project):
    sheets = {"OK": [["id"], ["a"], ["b"]], "NG": [["id"], ["c"], ["d"]]}
    project.files().write("r.xlsx", book_of("xlsx", sheets))
    results = project.evaluate('labels: {path: r.xlsx, sheet: "*", class: $sheet}')
    assert (results["missed"], results["overkilled"]) == (1, 1)


def test_a_slice_by_sheet_comes_from_the_input_with_several(project):
    labels = [HEADER, *(row for rows in DAYS.values() for row in rows[2:])]
    project.write("l.xlsx", book_of("xlsx", {"all": labels}))
    project.write("r.xlsx", book_of("xlsx", DAYS))
    results = project.evaluate(
        "labels: {path: l.xlsx, id: 序號, class: 複判}\nslices: {day: $sheet}\n"
        'predictions: {path: r.xlsx, id: 序號, class: AI判定, sheet: "*"}'
    )
    assert list(results["slices"]["day"]) == list(DAYS)


def test_a_text_file_has_no_sheet(project):
    error = project.files().error("labels: {path: labels.csv, where: {$sheet: a}}")
    assert "labels.where: labels.csv is not a workbook, so it has no $sheet" in error


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("cover", [COVER, COVER[:1], []], ids=["cover", "title", "empty"])
def test_the_error_on_a_cover_sheet_names_the_other_sheets(project, kind, cover):
    project.write(f"r.{kind}", book_of(kind, {"封面": cover, **DAYS}))
    error = project.error(both(path=f"r.{kind}"))
    assert f"r.{kind}, sheet '封面' has no" in error
    assert error.count('["11-02", "11-03", "11-04"]') == 1
    assert "labels.sheet and predictions.sheet" in error
    assert "finish?" not in error


def test_a_sheet_without_the_columns_is_never_skipped(project):
    renamed = [["序號", "人工", "AI判定"], ["x", "NG", "OK"]]
    project.write("r.xlsx", book_of("xlsx", {**DAYS, "11-05": renamed}))
    assert "sheet '11-05' has no column '複判'" in project.error(both('sheet: "*"'))
    project.write("r.xlsx", book_of("xlsx", {**DAYS, "11-05": [[]] * 150 + day(5, "NG OK")}))
    assert "sheet '11-05' has none of the columns" in project.error(both('sheet: "*"'))


def test_a_blank_form_as_the_first_sheet(project):
    project.write("r.xlsx", book_of("xlsx", {"範本": day(1), **DAYS}))
    error = project.error(both())
    assert "no rows below the header on the sheet '範本'" in error
    assert "The other sheets are '11-02', '11-03', '11-04'" in error


def test_a_workbook_of_empty_sheets(project):
    project.write("r.xlsx", book_of("xlsx", {"a": [], "b": []}))
    assert "no rows on any visible sheet" in project.error(both('sheet: "*"'))


@pytest.mark.parametrize("kind", KINDS)
def test_a_gate_does_not_pass_on_the_first_day_alone(project, kind):
    path = f"r.{kind}"
    project.write(path, book_of(kind, {**DAYS, "說明": COVER, "11-05": day(5)}))
    error = project.error(both(path=path) + GATE)
    assert "the same columns are on 2 other sheets" in error
    assert f"{path} [11-04]" in error
    assert error.count("Only the first sheet is read") == 1
    assert project.evaluate(both(path=path))["audit"]["unread_sheets"]["labels"] == list(DAYS)[1:]


def test_the_person_who_signs_sees_which_sheets_were_left_out(project):
    project.write("r.xlsx", book_of("xlsx", DAYS))
    project.config(both("sheet: 11-02") + GATE + "language: [en, zh-TW]")
    assert project.cli("run", "config.yaml").exit_code == 0
    report = project.output("report.html")
    assert "their rows are not counted: 11-03, 11-04" in report
    assert "未讀取的工作表" in report


def test_a_sheet_that_another_input_reads_is_not_left_out(project):
    sheets = {
        "truth": [["id", "class"], ["a", "OK"], ["b", "NG"]],
        "model": [["id", "class"], ["a", "NG"], ["b", "NG"]],
    }
    project.write("r.xlsx", book_of("xlsx", sheets))
    config = "labels: {path: r.xlsx, class: class%s}\npredictions: {path: r.xlsx, class: class, sheet: %s}\n"
    assert "unread_sheets" not in project.evaluate(config % ("", "model") + GATE)["audit"]
    for labels, model in [("", '"*"'), (", sheet: [truth, model]", "MODEL")]:
        assert "would score 100%" in project.error(config % (labels, model))


def test_a_baseline_on_the_candidates_sheets_is_refused(project):
    project.write("r.xlsx", book_of("xlsx", DAYS))
    baseline = "baseline: {path: r.xlsx, id: 序號, class: AI判定, sheet: [11-04, 11-03, 11-02]}"
    assert "baseline is the same as the new model" in project.error(both('sheet: "*"') + baseline)


@pytest.mark.parametrize("kind", KINDS)
def test_a_copied_sheet_with_no_ids_is_refused(project, kind):
    rows = [["複判", "AI判定", "備註"], ["OK", "OK", "a"], ["NG", "NG", "b"]]
    config = both('sheet: "*"', f"r.{kind}", id_="") + GATE + "slices: $sheet"
    project.write(f"r.{kind}", book_of(kind, {"11-02": rows, "11-02 (2)": rows}))
    assert f"r.{kind} [11-02 (2)] = r.{kind} [11-02]" in project.error(config)
    other_day = [*rows[:2], ["NG", "NG", "c"]]
    project.write(f"r.{kind}", book_of(kind, {"11-02": rows, "11-03": other_day}))
    assert project.evaluate(config)["samples"] == 4


def test_a_mistake_with_no_id_is_named_by_its_sheet(project):
    project.write("r.xlsx", book_of("xlsx", DAYS))
    project.config(both('sheet: "*"', id_="")).cli("run", "config.yaml")
    mistakes = csv.DictReader(io.StringIO(project.output("mistakes.csv")))
    assert {row["id"] for row in mistakes} == {
        "r.xlsx [11-03] #2",
        "r.xlsx [11-04] #1",
        "r.xlsx [11-04] #2",
    }
