"""A look into a table before there is a config."""

import json

import duckdb
import pytest

from killgate import KillgateError
from killgate.config import Reading
from killgate.inputs.local import start_duckdb
from killgate.inputs.preview import preview_table, read_top

from ..support import csv_text
from ..workbooks import ods, ods_rows, saved, workbook

HEADINGS = ["序號", "label", "lot"]
ROWS = [["z9", "OK", "A"], ["a1", "dent", ""], ["007", "ＯＫ", "A"], ["b", "OK", "1.0"]]
TITLED = [["Week 12"], [""], HEADINGS, *ROWS]
RECORDS = [dict(zip(HEADINGS, row, strict=True)) for row in ROWS]
FILES = {
    "plain.csv": csv_text([HEADINGS, *ROWS]),
    "titled.csv": csv_text(TITLED, delimiter=";", lineterminator="\r\n"),
    "mixed line ends.csv": csv_text([HEADINGS, *ROWS]).replace("\n", "\r\n", 2),
    "titled.xlsx": saved(workbook(TITLED)),
    "titled.ods": ods(ods_rows(TITLED)),
    "list.json": json.dumps(RECORDS),
    "document.json": json.dumps({"samples": RECORDS}),
}


@pytest.fixture
def preview(project):
    with start_duckdb(is_small=True) as engine:

        def read(name, content=None, *hint, **keys):
            if content is not None:
                project.write(name, content)
            return preview_table(engine, "labels", Reading(path=[name], **keys), *hint)

        yield read


@pytest.mark.parametrize("name", [*FILES, "run.parquet"])
def test_each_format_gives_the_same_preview(project, preview, name):
    if name not in FILES:
        plain = project.write("plain.csv", FILES["plain.csv"])
        duckdb.connect().read_csv(str(plain), all_varchar=True).write_parquet(name)
    table = preview(name, FILES.get(name))
    assert (table.headings, table.row_count) == (HEADINGS, 4)
    assert table.first_rows(3) == ROWS[:3]
    assert list(table.distinct_values("Label").items()) == [("OK", 3), ("dent", 1)]
    assert table.distinct_values("lot") == {"A": 2, "1": 1}
    assert table.distinct_values("lot", most=1) == {"A": 2}


def test_a_folder_of_images(project, preview):
    for name in ("good/1.png", "good/2.png", "dent/1.png"):
        project.write(f"images/{name}", "")
    assert preview("images").distinct_values("label") == {"good": 2, "dent": 1}


def test_a_run_counts_what_the_preview_shows(project, preview):
    table = preview("run.txt", "id label prediction\na ok OK\nb OK NG\nc NG NG\n")
    assert table.distinct_values("label") == {"OK": 2, "NG": 1}
    keys = json.dumps(table.source.model_dump(exclude_defaults=True))
    results = project.evaluate(f"labels: {keys}\npredictions: {keys}")
    assert (results["good"], results["defective"]) == (2, 1)


def test_columns_go_by_numbers_if_there_is_no_header(preview):
    table = preview("run.csv", csv_text(ROWS), header=False)
    assert (table.headings, table.first_rows(9)) == (["1", "2", "3"], ROWS)


def test_a_blank_or_repeated_heading_is_left_out_and_an_error_is_a_blank(preview):
    table = preview("run.csv", ",id,x,X,label\n0,a,1,2,#REF!\n")
    assert (table.headings, table.first_rows(1)) == (["id", "label"], [["a", ""]])


def test_usual_headings_tell_the_header_from_a_wide_title(project, preview):
    text = "Product,cap,Shift\nid,label,lot,line\na,OK,A,1\n"
    assert read_top("labels", Reading(path=[str(project.write("run.csv", text))])).header.start == 0
    assert preview("run.csv", text, {"id", "label"}.__contains__).headings[:2] == ["id", "label"]


@pytest.mark.parametrize(
    ("text", "headings"),
    [
        ("Part,A,,B,\n,1,2,1,2\np,OK,OK,NG,OK\n", ["Part", "A.1", "A.2", "B.1", "B.2"]),
        ("Study\nPart,A1,A2,B1,B2\np,OK,OK,NG,OK\n", ["Part", "A1", "A2", "B1", "B2"]),
        ("id,label,pred\n12,1,2\n13,2,2\n", ["id", "label", "pred"]),
    ],
    ids=["appraisers over trials", "a title over trials", "a sample that reads 1 2 1 2"],
)
def test_a_header_has_two_rows_only_in_a_study(preview, text, headings):
    assert preview("run.csv", text).headings == headings


@pytest.mark.parametrize(
    ("name", "content", "keys", "said"),
    [
        ("run.csv", "id,label\n", {}, "has no rows"),
        ("run.csv", ",,\n,,\n", {"separator": ","}, "every column's name is blank or repeated"),
        ("run.csv", "id,label\na,OK\nb,OK,OK\nc,OK\n", {}, "line 3: 3 fields, not 2"),
        ("run.csv", "序號,判定\na,良品\n".encode("big5"), {}, "labels.encoding"),
        ("run.csv", csv_text([range(1101), range(1101)]), {}, "1,101 columns"),
        ("run.xlsx", saved(workbook([])), {}, "run.xlsx has no rows"),
        ("run.xlsx", FILES["titled.xlsx"], {"sheet": "other"}, "has no sheet 'other'"),
        ("run.json", "{}", {"format": "coco"}, "can't be shown as a table"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_table_that_cannot_be_shown_gets_a_message(preview, name, content, keys, said):
    with pytest.raises(KillgateError, match=said):
        preview(name, content, **keys)


def test_a_wrong_heading_gets_the_nearest_one(preview):
    with pytest.raises(KillgateError, match="Did you mean 'label'"):
        preview("plain.csv", FILES["plain.csv"]).distinct_values("lable")
