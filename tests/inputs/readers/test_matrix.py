"""A confusion matrix, laid out as people and programs lay it out."""

import gzip
import random

import pandas as pd
import pytest

import killgate

from ...support import csv_text
from ...workbooks import ods, ods_rows, old_workbook, saved, workbook

RIGHT = [[90, 3], [2, 45]]
PLAIN = ",OK,NG\nOK,90,3\nNG,2,45\n"


def config(path="m.csv", rows="labels", keys=""):
    both = f"path: '{path}', format: matrix{keys}"
    return f"labels: {{{both}, rows: {rows}}}\npredictions: {{{both}}}\n"


def counts(project, content, path="m.csv", **options):
    project.write(path, content)
    matrix = project.evaluate(config(path, **options))["matrix"]
    assert matrix["rows"] == matrix["columns"] == ["OK", "NG"]
    return matrix["counts"]


def error(project, content, path="m.csv", **options):
    project.write(path, content)
    return project.error(config(path, **options))


def test_the_worked_example_has_a_twin(project):
    project.copy_examples()
    rows, matrix = (killgate.evaluate(f"configs/{n}.yaml").document for n in ("abc", "abc-matrix"))
    own = dict.fromkeys(["fingerprint", "audit", "labels_digest"])
    assert matrix | own == rows | own


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        "\ufeff真實\\預測,NG,OK,合計\r\nOK,3,90,93\r\nNG,45,2,47\r\n合計,48,92,140",
        PLAIN.replace(",", ";"),
        PLAIN.replace(",", "\t"),
        "| | OK | NG |\n|---|---|---|\n| OK | 90 | 3 |\n| NG | 2 | 45 |\n",
        "AOI report, November\nLot,L7,Parts,140\nDate,2026/11/4\n\n" + PLAIN,
        ",,Predicted,\n,,OK,NG\nActual,OK,90,3\n,NG,2,45\n",
        ",,AI 判定,,合計\n,,OK,NG,\n人工判定,OK,90,3,93\n,NG,2,45,47\n合計,,92,48,140\n",
        "Predicted,OK,NG\nActual,,\nOK,90,3\nNG,2,45\n",
        '"預測\n實際",OK,NG\nOK,90,3\nNG,2,45\n',
        ",Predicted OK,Predicted NG\nActual OK,90,3\nActual NG,2,45\n",
        ",預測為OK,預測為NG\n實際OK,90,3\n實際NG,2,45\n",
        ",pred_OK,pred_NG\nOK (true),90,3\nNG (true),2,45\n",
        "No.,class,OK,NG\n1,OK,90,3\n2,NG,2,45\n",
        ",,,,\n,,OK,,NG\n\n,OK,90,,3\n\n,NG,2,,45\n",
        ",Total,OK,NG\nTotal,140,92,48\nOK,93,90,3\nNG,47,2,45\n",
        ",OK,NG,Recall,不良率,備註\nOK,90,3,0.968,3.2%,\nNG,2,45,1,100%,see 2 photos\nPrecision,1,0.94\n",
        PLAIN + "\n審核:,陳,日期: 2026/11/4\nAccuracy,96.4%\n",
        ",OK,NG,數量\nActual OK,90,3,93\nActual NG,2,45,47\nActual all,92,48,140\n",
        PLAIN + "Checked by Chen\n",
        ",OK,NG,,,\nOK,90,3,,Overkill,3.2%\nNG,2,45,,Missed,2\n",
        ",OK,NG,pit\nOK,90.0,3,-\nNG,2,45,\npit,0,0,0\n",
        "Sum of qty,Column Labels,,\nRow Labels,NG,OK,Grand Total\nNG,45,2,47\nOK,3,90,93\nGrand Total,48,92,140\n",
    ],
)
def test_layouts_in_a_text_file(project, text):
    assert counts(project, text) == RIGHT


def test_the_model_down_the_side(project):
    text = ",Reference,\nPrediction,OK,NG\nOK,90,2\nNG,3,45\n"
    assert counts(project, text, rows="predictions") == RIGHT
    page = (project.evaluate(config(rows="predictions")).write() / "report.md").read_text("utf-8")
    assert "answers run down the side" in page


def test_keys_for_reading(project):
    chinese = "混淆矩陣\n" + PLAIN
    assert counts(project, chinese.encode("big5"), keys=", encoding: big5") == RIGHT
    assert (
        counts(project, "x  OK  NG\nOK  90  3\nNG  2  45", keys=", separator: whitespace") == RIGHT
    )
    assert counts(project, "OK,1,1\n" + PLAIN, keys=", skip: 1") == RIGHT
    assert counts(project, gzip.compress(PLAIN.encode()), "m.csv.gz") == RIGHT
    assert "labels.encoding" in error(project, chinese.encode("big5"))
    assert "sheet: This key has no effect" in error(project, PLAIN, keys=", sheet: a")


def signed_sheet():
    book = workbook(
        [
            [],
            [None, "11月 AOI 驗證報告"],
            [None, "機種", "X-7", "數量", 140],
            [],
            [None, "實際＼預測", None, "AI 判定", None, "合計", "正確率"],
            [None, None, None, "OK", "NG"],
            [None, "人工判定", "OK", 90, 3, 93, 0.968],
            [None, None, "NG", 2, 45, 47, 0.957],
            [None, "合計", None, 92, 48, 140],
            [],
            [None, "審核:", "陳", "核准:", "林"],
        ]
    )
    for cells in ("B2:G2", "B5:C6", "D5:E5", "F5:F6", "G5:G6", "B7:B8", "B9:C9"):
        book.active.merge_cells(cells)
    return book


def test_a_signed_sheet_with_merged_cells(project):
    book = signed_sheet()
    book.active["F7"] = "=D7+E7"
    assert counts(project, saved(book), "m.xlsx") == RIGHT
    assert "Set labels.rows: labels" in project.error(config("m.xlsx", "predictions"))
    book.create_sheet("cover", 0)["A1"] = "Report"
    assert "set the key sheet" in error(project, saved(book), "m.xlsx")
    assert counts(project, saved(book), "m.xlsx", keys=", sheet: Sheet") == RIGHT


def test_other_workbooks(project):
    rows = [["", "OK", "NG"], ["OK", 90, 3], ["NG", 2, 45]]
    assert counts(project, saved(old_workbook(rows)), "m.xls") == RIGHT
    assert counts(project, ods(ods_rows(rows)), "m.ods") == RIGHT


def test_a_cell_of_a_sheet_that_is_not_what_it_seems(project):
    for value, said in (("=COUNTIF(A:A,1)", "never been calculated"), ("#REF!", "'#N/A'")):
        book = signed_sheet()
        book.active["D8"] = value
        assert said in error(project, saved(book), "m.xlsx")
    for cells in ("C3:C4", "B3:C3"):
        book = workbook([["", "OK", "NG"], ["OK", 90, 3], ["NG", 2, 45], ["pit", 1]])
        book.active.merge_cells(cells)
        assert "merged cell" in error(project, saved(book), "m.xlsx")


@pytest.mark.parametrize("seed", range(25))
def test_any_matrix_that_pandas_writes_is_read_back(project, seed):
    pick = random.Random(seed)
    names = pick.choice(
        [list("012345"), list("123456"), ["良品", "刮傷", "AI 誤差", "true", "model", "曲率"]]
    )
    names = names[: pick.randint(2, 6)]
    numbers = [[pick.choice([0, 0, 1, 2, 3, 1500]) + (a == b) for b in names] for a in names]
    right = pd.DataFrame(numbers, names, names)
    frame = right.sample(frac=1, axis=1, random_state=seed)
    if pick.random() < 0.5:
        frame["All"] = frame.sum(axis=1)
        frame.loc["All"] = frame.sum()
    rows = pick.choice(["labels", "predictions"])
    frame = (frame if rows == "labels" else frame.T).replace(0, pick.choice([0, ""]))
    title = pick.choice(["", "Line,3\n", "Test 2\n\n"])
    project.write("m.csv", title + frame.to_csv(index_label=pick.choice(["", rows])))
    results = project.evaluate(config(rows=rows) + f"classes: {{good: {names[0]}}}")
    assert results.matrix.loc[names, names].to_numpy().tolist() == numbers


def test_each_side_may_have_words_of_its_own(project):
    project.write(
        "m.csv",
        ",PASS,FAIL,複判\n良品,90,1,0\n刮傷,0,20,1\n缺件,1,25,0\n不良小計,1,45,1\n總計,91,46,1\n",
    )
    text = config().replace("matrix}", "matrix, names: {PASS: 良品}}")
    results = project.evaluate(text + "classes: {good: 良品, reject: FAIL, review: 複判}")
    assert [results[key] for key in ("samples", "missed", "overkilled", "reviewed")] == [
        138,
        1,
        1,
        1,
    ]
    assert "m.csv, line 2, column 'PASS': 'PASS'" in project.error(
        config() + "classes: {good: 良品}"
    )


def test_several_files_add_up_and_can_be_slices(project):
    project.write("a.csv", PLAIN)
    project.write("b.csv", ',NG,OK\nOK,1,"1,200"\nNG,5,0\n')
    text = config("*.csv") + "slices: {file: $file}\ngates: {missed: {max: 2}}"
    results = project.evaluate(text)
    assert (results["good"], results["slices"]["file"]["b.csv"]["good"]) == (1294, 1201)
    project.write("a copy.csv", PLAIN)
    assert "same content" in project.error(text)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "no confusion matrix"),
        ("id,label,prediction\na,OK,OK\n", "no confusion matrix"),
        (",OK,NG\nOK,0,0\nNG,0,\n", "every count is 0"),
        (",OK,NG\nOK,0.97,0.03\nNG,0.04,0.96\n", "line 2, column 'OK': '0.97'"),
        (",OK,NG\nOK,97%,3%\nNG,4%,96%\n", "a percentage can't be used"),
        ("Matrix (%),OK,NG\nOK,97,3\nNG,4,96\n", "seems to hold percentages"),
        (",OK,NG\nOK,90,3\nNG,-2,45\n", "'-2'"),
        (",OK,NG\nOK,90,3\nNG,two,45\n", "'two'"),
        (",OK,NG\nOK,90,3\n\nNG,two,many\n", "'two'"),
        (",OK,NG\nOK,90,3\nNG,2,9999999999\n", "over the limit"),
        (",OK,NG,Total\nOK,90,3,93\nNG,2,45,48\n", "'48', but the counts add up to 47"),
        (PLAIN + "合計,92,45\n", "'45', but the counts add up to 48"),
        (",OK,NG,Total\nOK,90,3,93\nNG,2,45,47\nTotal,92,48,141\n", "add up to 140"),
        (PLAIN + ",92,48\n", "a row with no name"),
        (",OK,NG,\nOK,90,3,93\nNG,2,45,47\n", "a column with no name"),
        ("OK,NG\nOK,90,3\nNG,2,45\n", "the top left cell"),
        (PLAIN + "漏殺數,2,\n", "may be a note"),
        (PLAIN + "\nBoards tested,140,\n", "skip_last: 1"),
        (",OK,NG,,Week\nOK,90,3,,45\nNG,2,45,,45\n", "the column 'Week' has numbers"),
        (PLAIN + "ok,1,1\n", "two rows for the class 'ok'"),
        (PLAIN + "\n" + PLAIN, "one matrix in each"),
        (",OK\nOK,5\n\n" + PLAIN, "one matrix in each"),
        (",OK,NG,,,OK,NG\nOK,90,3,,OK,80,13\nNG,2,45,,NG,0,47\n", "one matrix in each"),
        ("NG,2,45\n,OK,NG\nOK,90,3\n", "line 1 looks like a row of counts"),
        ("label,prediction,n\nOK,OK,9\nOK,NG,1\nNG,NG,4\n", "set labels.count"),
        (",NG,OK\nOK,3,90\nNG,45", "line 3 has 2 fields, not 3"),
        (',OK,NG,note\nOK,90,3,"see\nNG,2,45,\n', "stray quote"),
        (PLAIN + "審核:,陳,\n", "skip_last: 1"),
        ("a,b\n" * 2000, "too large for a matrix"),
    ],
)
def test_a_doubtful_matrix_is_refused(project, text, said):
    assert said in error(project, text)


@pytest.mark.parametrize(
    "top",
    [
        "Predicted\\Actual,OK,NG",
        "prediction,OK,NG",
        ",True class,\n,OK,NG",
        ",實際 OK,實際 NG",
        "Actual →,OK,NG",
    ],
)
def test_headings_that_contradict_the_config(project, top):
    text = f"{top}\nOK,90,2\nNG,3,45\n"
    assert "Set labels.rows: predictions" in error(project, text)
    assert counts(project, text, rows="predictions") == RIGHT


@pytest.mark.parametrize(
    ("override", "said"),
    [
        ("labels={path: m.csv, format: matrix}", "labels.rows: This key is required"),
        ("predictions.format=csv", "predictions.format: A matrix holds both"),
        ("labels.class=OK", "labels.class: This key is for a table's columns"),
        ("labels.count=OK", "labels.count: This key is for a table's columns"),
        ("unit=OK", "can't be used with format: matrix"),
        ("labels.skip=1", "the same keys"),
    ],
)
def test_keys_that_a_matrix_needs_or_refuses(project, override, said):
    project.write("m.csv", PLAIN)
    assert said in project.error(config(), overrides=[override])


@pytest.mark.parametrize(
    ("rows", "is_a_matrix"),
    [
        ([["真實\\預測", "A", "B"], ["A", 9, 1], ["B", 2, 8]], True),
        ([["label", 0, 1], [0, 0.9, 0.1], [1, 0.2, 0.8]], True),
        ([["", "PASS", "FAIL"], ["良品", 9, 1], ["刮傷", 2, 8]], True),
        ([["file", "truth", "score"], ["a", 0, 0.1], ["b", 1, 0.7]], False),
        ([[0, 0, 1], [1, 1, 1], [2, 0, 0], [3, 1, 0]], False),
    ],
)
def test_a_matrix_that_was_read_as_a_plain_table(project, rows, is_a_matrix):
    project.write("m.csv", csv_text(rows))
    project.write("m.xlsx", saved(workbook(rows)))
    for path in ("m.csv", "m.xlsx"):
        said = project.error(f"labels: {{path: {path}}}\npredictions: {{path: {path}}}")
        assert ("format: matrix" in said) == is_a_matrix


def test_a_sheet_for_each_day(project):
    def days(*sheets):
        book = workbook([["AOI report"], ["Line", "L1"]], "cover")
        book.active.sheet_state = "hidden"
        for name, times in sheets:
            sheet = book.create_sheet(name)
            for row in (
                ["", "OK", "NG"],
                ["OK", 90 * times, 3 * times],
                ["NG", 2 * times, 45 * times],
            ):
                sheet.append(row)
        book.active = 1
        project.write("m.xlsx", saved(book))

    every = (
        config("m.xlsx", keys=", sheet: '*'") + "slices: {day: $sheet}\ngates: {missed: {max: 2}}"
    )
    days(("Mon", 1), ("Tue", 3))
    results = project.evaluate(every)
    assert (results["missed"], results["slices"]["day"]["Tue"]["missed"]) == (8, 6)
    assert "m.xlsx [Tue]" in project.error(config("m.xlsx") + "gates: {missed: {max: 2}}")
    assert "sheet 'Tue', row 3" in project.error(every + "\nclasses: {good: OK, defects: pit}")
    for sheets, said in (
        ([("Tue", 3), ("November", 4)], "[November] holds the totals"),
        ([("合計", 5)], "[合計] holds the totals"),
        ([("Mon (2)", 1)], "same content"),
    ):
        days(("Mon", 1), *sheets)
        assert said in project.error(every)


def test_skip_last_never_skips_a_class_whose_row_has_a_blank(project):
    project.write("m.csv", ",OK,FAIL\nOK,90,3\ncrack,,45\ndent,1,\n")
    text = config(keys=", skip_last: 1") + "classes: {good: OK, reject: FAIL}"
    assert "skips 1 row of the matrix" in project.error(text)
