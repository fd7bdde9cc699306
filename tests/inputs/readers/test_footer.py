"""Totals and signatures under a table, and the key `skip_last`."""

import gzip
import random
from pathlib import Path

import openpyxl
import pytest

from killgate.inputs.readers import last_records

from ...support import csv_text
from ...workbooks import KINDS, book_of, saved

HEADER = ["id", "label", "prediction"]
ROWS = [HEADER, ["a", "OK", "OK"], ["b", "NG", "NG"], ["c", "NG", "OK"]]
FOOTERS = {
    "a total": [["合計", 3, 3]],
    "a spaced total": [["總　計：", "3 件", "3 件"]],
    "in English": [["Grand Total", 3, 3], ["Checked by: Lee", None, None]],
    "a gap": [["合计", 2, None], [], [], ["审核:", None, None]],
    "a signature as the class": [["製表: 王", "審核: 陳", "核准: 林"]],
    "names under their words": [["製表", "審核", "核准"], ["王小明", "陳大文", "林美"]],
    "a summary by class": [["Total", 3, None], ["OK", 1, None], ["NG", 2, None]],
    "a short line": [["備註: 夜班"]],
}
NAMES = ["r.csv", "r.csv.gz", "r.txt", *(f"r.{kind}" for kind in KINDS)]


def both(name, keys=""):
    keys += ", separator: §" * (name == "r.txt")
    return f"labels: {{path: {name}{keys}}}\npredictions: {{path: {name}{keys}}}\n"


def write(project, name, rows):
    """The engine can't split at §, so r.txt is read line by line."""
    if name.split(".")[1] in KINDS:
        return project.write(name, book_of(name.split(".")[1], {"Sheet": rows}))
    text = csv_text(rows, delimiter="§" if name == "r.txt" else ",").encode()
    return project.write(name, gzip.compress(text) if name.endswith(".gz") else text)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("footer", FOOTERS.values(), ids=FOOTERS)
def test_the_error_gives_the_number_that_gets_the_run_through(project, name, footer):
    write(project, name, [*ROWS, *footer, []])
    count = sum(map(bool, footer))
    error = project.error(both(name))
    assert f"Set labels.skip_last and predictions.skip_last to {count}," in error
    assert f"{'line' if name in NAMES[:3] else 'row'} 5: " in error
    results = project.evaluate(both(name, f", skip_last: {count}"))
    assert (results["samples"], results["missed"], list(results["classes"])) == (3, 1, ["OK", "NG"])
    error = project.error(both(name, f", skip_last: {count + 1}"))
    assert "4: 'c, NG, OK'" in error
    assert f"skip_last to {count}." in error


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("id,label,score\na,0,0.1\nb,1,0.2\nTotal,1,0.9\n", "score: score, threshold: 0.5"),
        ("id,label,score\na,0,0.1\nb,1,0.2\n平均,0,0.15\n", "score: score, threshold: 0.5"),
        ("day,label,prediction\nMon,0,0\nMon,1,1\n合計,1,1\n", ""),
        ("day,id,label,prediction\nMon,7,0,0\nMon,8,1,1\n合計,2,1,1\n", ""),
    ],
)
def test_a_total_that_looks_like_a_class_does_not_count(project, text, keys):
    project.write("r.csv", text)
    config = "labels: {path: r.csv%s}\npredictions: {path: r.csv%s, %s}\nclasses: {good: 0}"
    assert "skip_last to 1" in project.error(config % ("", "", keys))
    assert project.evaluate(config % (", skip_last: 1", ", skip_last: 1", keys))["samples"] == 2


def test_a_signature_under_a_defect_log_is_no_defect(project):
    project.files("id,label\nc,NG\n製表: 王,審核: 陳\n", "id,prediction\na,NG\nc,NG\n")
    project.write("all.txt", "a\nb\nc\n")
    config = "inspected: all.txt\nlabels: {path: labels.csv, missing: good%s}\n"
    config += "predictions: {path: predictions.csv, missing: pass}"
    assert "Set labels.skip_last to 1" in project.error(config % "")
    assert project.evaluate(config % ", skip_last: 1")["missed"] == 0


@pytest.mark.parametrize("samples_below", [1, 40])
def test_a_subtotal_among_the_samples_is_not_for_skip_last(project, samples_below):
    below = [[f"s{n}", 0, 0] for n in range(samples_below)]
    write(project, "r.csv", [HEADER, ["a", 1, 1], ["小計", 1, 1], *below])
    error = project.error(both("r.csv") + "classes: {good: 0}")
    assert "r.csv, line 3" in error
    assert all(word in error for word in ("Remove", "labels.where", "predictions.where"))


@pytest.mark.parametrize("name", ["r.csv", "r.txt", "r.xlsx"])
@pytest.mark.parametrize("last", [["(3 rows affected)"], ["Printed by MES", None, None]])
def test_an_error_in_the_last_rows_offers_skip_last(project, name, last):
    write(project, name, [*ROWS, last])
    error = project.error(both(name))
    assert f"Only if the row '{last[0]}' and all the rows below it" in error
    assert "are totals or notes, set labels.skip_last" in error
    assert project.evaluate(both(name, ", skip_last: 1"))["samples"] == 3


@pytest.mark.parametrize("last", [["d", "NG", None], ["d", "NG"], [None, "NG", "OK"]])
def test_a_faulty_sample_is_not_offered_and_can_not_be_skipped(project, last):
    write(project, "r.csv", [*ROWS, last])
    assert "skip_last" not in project.error(both("r.csv") + "classes: {good: OK, defects: NG}")
    assert "like a sample" in project.error(
        both("r.csv", ", skip_last: 1") + "classes: {good: OK, defects: NG}"
    )


def test_a_skipped_row_with_a_new_word_is_a_sample_unless_the_defects_are_listed(project):
    project.files(labels="id,label\na,OK\nb,OK\nc,NG\nd,NG\nMES,export\n")
    config = "labels: {path: labels.csv, skip_last: 1}\n"
    assert "list all the real defects" in project.error(config)
    assert project.evaluate(config + "classes: {good: OK, defects: NG}")["samples"] == 4


def test_a_skipped_score_is_a_sample(project):
    project.files(predictions="id,score\na,0.1\nb,0.2\nc,0.9\nd,0.8\n")
    keys = "score: score, threshold: 0.5, missing: pass, skip_last: 1"
    assert "line 5: 'd, 0.8'" in project.error(f"predictions: {{path: predictions.csv, {keys}}}")


@pytest.mark.parametrize(
    "text",
    [
        "id,label,prediction,note\na,OK,OK,\nb,NG,OK,審核: 陳\n",
        'id,label,prediction,note\na,OK,OK,\nb,NG,OK,"seen\n合計,2,2"\n',
        "note,id,label,prediction\n,a,OK,OK\nTotal,b,NG,OK\n",
        "id,label,prediction\nsum.png,OK,OK\ntotal.png,date,OK\n",
        "shift,label,prediction\nALL,OK,OK\nALL,NG,OK\n",
        "step,label,prediction\n初檢,OK,OK\n確認,total loss,OK\n",
    ],
)
def test_such_words_in_a_sample_are_no_footer(project, text):
    project.write("r.csv", text)
    results = project.evaluate(both("r.csv"))
    assert (results["samples"], results["missed"]) == (2, 1)


def test_a_total_that_where_leaves_out_needs_no_skip_last(project):
    write(project, "r.csv", [[*row, "test"] for row in ROWS] + [["合計", 3, 3, None]])
    config = "labels: {path: r.csv, where: {test: test}}\npredictions: {path: r.csv}"
    assert project.evaluate(config)["samples"] == 3


def test_each_sheet_and_each_file_has_its_own_last_rows(project):
    def signed(prefix):
        return [HEADER, *([prefix + row[0], *row[1:]] for row in ROWS[1:]), ["合計", 3, 3]]

    project.write("r.xlsx", book_of("xlsx", {"1": signed("x"), "2": signed("y"), "3": [HEADER]}))
    assert project.evaluate(both("r.xlsx", ', sheet: "*", skip_last: 1'))["samples"] == 6
    project.write("r.xlsx", book_of("xlsx", {"1": signed("x"), "2": ROWS}))
    assert "sheet '2', row 4" in project.error(both("r.xlsx", ', sheet: "*", skip_last: 1'))
    for prefix in "xy":
        write(project, f"{prefix}.csv", signed(prefix))
    assert project.evaluate(both("[x.csv, y.csv]", ", skip_last: 1"))["samples"] == 6


def test_a_total_that_was_never_calculated_may_be_skipped(project):
    book = openpyxl.Workbook()
    for row in [*ROWS, ["合計", "=COUNTA(B2:B4)", "=COUNTA(C2:C4)"]]:
        book.active.append(row)
    project.write("r.xlsx", saved(book))
    assert "skip_last to 1" in project.error(both("r.xlsx"))
    assert project.evaluate(both("r.xlsx", ", skip_last: 1"))["samples"] == 3


@pytest.mark.parametrize("seed", range(12))
def test_the_end_of_a_long_file_is_cut_at_the_right_row(project, monkeypatch, seed):
    dice = random.Random(seed)
    monkeypatch.setattr(last_records, "_FIRST_BYTES", dice.choice([16, 300]))
    notes = ["", "甲", 'a "b"', "x, y", *["two\nlines\n"] * (seed % 2)]
    rows = [[f"s{n}", "OK", dice.choice(["OK", "NG"]), dice.choice(notes)] for n in range(200)]
    footer = dice.choices([["合計", 9, 9, ""], ["審核:\n陳"], ["註: a,b", "", "", ""]], k=3)
    table = [["日報"], [*HEADER, "note"], *rows, [], footer[0], [""] * 4, *footer[1:], []]
    encoding = dice.choice(["utf-8", "big5", "utf-16"])
    text = csv_text(table[seed % 3 == 0 :], lineterminator=dice.choice(["\n", "\r\n"]))
    written = project.write("r.csv", text, encoding).read_bytes()
    classes = "classes: {good: OK, defects: NG}"
    results = project.evaluate(both("r.csv", f", encoding: {encoding}, skip_last: 3") + classes)
    assert results["samples"] == 200
    assert results["overkilled"] == sum(row[2] == "NG" for row in rows)
    assert Path("r.csv").read_bytes() == written
    assert "skip_last to 3" in project.error(both("r.csv", f", encoding: {encoding}") + classes)


def test_the_report_says_that_rows_were_skipped(project):
    write(project, "r.csv", [*ROWS, ["合計", 3, 3]])
    project.config(both("r.csv", ", skip_last: 1") + "language: zh-CN").cli("run", "config.yaml")
    assert "每个表格末尾跳过的行数" in project.output("report.html")


def test_skip_last_is_only_for_text_and_sheets(project):
    project.write("r.json", '[{"label": "OK", "prediction": "OK"}]')
    assert "skip_last is only for csv, excel" in project.error(both("r.json", ", skip_last: 1"))


@pytest.mark.parametrize("name", ["r.csv", "r.xlsx"])
def test_a_matrix_skips_its_last_rows_but_none_of_its_counts(project, name):
    matrix = [[None, "OK", "NG"], ["OK", 90, 2], ["NG", 3, 40]]
    write(project, name, [*matrix, ["漏殺數", 3, None], [], ["Parts made", 5000, 7]])
    config = (
        f"labels: {{path: {name}, format: matrix, rows: labels, skip_last: N}}\n"
        f"predictions: {{path: {name}, format: matrix, skip_last: N}}"
    )
    results = project.evaluate(config.replace("N}", "2}"))
    assert (results["samples"], results["missed"]) == (135, 3)
    for too_many in (3, 9):
        assert "Set skip_last to 2" in project.error(config.replace("N}", f"{too_many}}}"))


def test_the_totals_under_a_table_of_counts(project):
    header = ["lot", "label", "prediction", "qty"]
    rows = [["A", "OK", "OK", 90], ["A", "NG", "OK", 4], ["B", "OK", "OK", 10]]
    write(project, "r.csv", [header, *rows, ["合計", "OK", "OK", 100], ["合計", "NG", "OK", 4]])
    config = "labels: {path: r.csv, count: qty%s}\npredictions: {path: r.csv%s}"
    assert "skip_last to 2" in project.error(config % ("", ""))
    assert project.evaluate(config % (", skip_last: 2", ", skip_last: 2"))["samples"] == 104


@pytest.mark.parametrize("last", ["d,NG,刮傷", "d,NG,"])
def test_a_skipped_reject_with_a_defect_type_is_a_sample(project, last):
    rows = f"id,prediction,type\na,OK,\nb,OK,\nc,NG,刮傷\n{last}\n合計,2,2\n"
    project.files("id,label\na,OK\nb,OK\nc,刮傷\nd,OK\n", rows)
    config = "predictions: {path: predictions.csv, defect_type: type, skip_last: %d}\n"
    config += "classes: {good: OK, defects: 刮傷}"
    assert project.evaluate(config % 1)["overkilled"] == 1
    assert "set predictions.skip_last to 1" in project.error(config % 2)
