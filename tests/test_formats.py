"""One table gives the same figures in every form; and what is particular to each format."""

import gzip
import io
import json
import random

import duckdb
import openpyxl
import pandas as pd
import pytest
import xlwt

import killgate

from .support import csv_text

HEADER = ["图片", "判定", "预测", "score", "lot"]


def random_table(seed):
    rng = random.Random(seed)
    stems = ["0012", "a b", "x,y", 'q"', "é", "線", "#", "NA", "1e5", "a;b", "=1"]
    names = ["OK", "OK", "刮傷", "None", "7"]
    return [
        [
            f"{rng.choice(stems)}{n}",
            rng.choice(names),
            rng.choice(names),
            rng.randrange(100) / 100,
            rng.randrange(3),
        ]
        for n in range(rng.randint(60, 120))
    ]


def workbook(rows, title="Sheet"):
    book = openpyxl.Workbook()
    book.active.title = title
    for row in rows:
        book.active.append(row)
    for cells in book.active.iter_rows():
        for cell in cells:
            cell.data_type = "s" if cell.data_type == "f" else cell.data_type
    return book


def saved(book):
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def old_workbook(rows):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Sheet")
    for number, row in enumerate(rows):
        for column, cell in enumerate(row):
            sheet.write(number, column, cell)
    return book


def parquet(project, frame, select="*"):
    path = project.folder / "scratch.parquet"
    duckdb.from_df(frame).select(select).write_parquet(str(path))
    return path.read_bytes()


def forms(project, rows):
    """Each is a file's name, its content and the keys that it needs."""
    table, frame = [HEADER, *rows], pd.DataFrame(rows, columns=HEADER)
    records = frame.to_dict("records")
    commas = [
        [str(cell).replace(".", ",") if isinstance(cell, float) else cell for cell in row]
        for row in table
    ]
    floats = "* REPLACE (CAST(score AS FLOAT) AS score, CAST(lot AS DOUBLE) AS lot)"
    yield (
        "t.csv",
        "\ufeff" + csv_text([["Title"], [], *commas], delimiter=";", lineterminator="\r\n"),
        {},
    )
    yield "t.csv", frame.to_csv(quoting=1), {}
    yield "t.csv", csv_text(table).encode("gb18030"), {"encoding": "gb18030"}
    yield "t.txt", csv_text(table, delimiter="\t").encode("utf-16"), {"encoding": "utf-16"}
    yield "t.csv.gz", gzip.compress(csv_text(table).encode()), {}
    yield "t.json", "\ufeff" + json.dumps(records, indent=1), {}
    yield (
        "t.jsonl",
        "\r\n".join(json.dumps(record, ensure_ascii=False) for record in records) + "\n\n",
        {},
    )
    yield "t.jsonl", "\r".join(map(json.dumps, records)), {}
    yield "t.PARQUET", parquet(project, frame, floats), {}
    yield "t.xlsx", saved(workbook([["Title"], [], *table[:9], [], *table[9:]])), {}
    yield "t.xls", saved(old_workbook(table)), {}


def figures(source, **frames):
    config = {
        "labels": source | {"id": "图片", "class": "判定"},
        "predictions": source | {"id": "图片", "class": "预测", "score": "score", "threshold": 0.7},
        "classes": {"good": "OK"},
        "slices": ["lot"],
    }
    results = killgate.evaluate(config, **frames)
    return results.document | {"fingerprint": None, "mistakes": results.mistakes.to_dict()}


@pytest.mark.parametrize("seed", range(4))
def test_one_table_in_any_form_gives_the_same_figures(project, seed):
    rows = random_table(seed)
    project.write("clean.csv", csv_text([HEADER, *rows]))
    expected = figures({"path": "clean.csv"})
    assert expected["missed"] == sum(row[1] != "OK" and row[3] < 0.7 for row in rows)
    for name, content, keys in forms(project, rows):
        project.write(name, content)
        assert figures({"path": name, **keys}) == expected, name
    frame = pd.DataFrame(rows, columns=HEADER)
    for variant in (
        frame.astype({"score": "float32", "判定": "category"}),
        frame.astype(object).set_index("图片"),
    ):
        assert figures({}, labels=variant, predictions=variant) == expected


def test_long_json_ids_keep_their_digits(project):
    ids = [10**22 + 1, 10**22 + 2, 2**63 + 1, 2**53 + 1]
    project.files(csv_text([["id", "label"], *([n, "OK"] for n in [*ids, 5, "6.0"])]))
    project.write(
        "p.jsonl", "\n".join(json.dumps({"id": n, "prediction": "OK"}) for n in [*ids, 5.0, "6.0"])
    )
    assert project.evaluate("predictions: {path: p.jsonl}")["samples"] == 6


def test_nested_json_keys_and_list_items(project):
    records = [
        {"ID": n, "out": {"a/b.c": [bad, 0]}}
        for n, bad in zip("abcd", [False, True] * 2, strict=True)
    ]
    project.files().write("p.json", json.dumps(records))
    results = project.evaluate(
        "predictions: {path: p.json, class: out.a/b.c.0, names: {false: OK, true: NG}}"
    )
    assert results["matrix"]["counts"] == [[1, 1], [1, 1]]


GOOD_LINE = '{"id": "a", "label": "OK"}\n'


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        (
            "l.jsonl",
            GOOD_LINE + '\n{"id": "b", "lab',
            "l.jsonl, line 3, column 13 is not valid JSON",
        ),
        ("l.jsonl", GOOD_LINE + '\n{"id": "b"}\n', "l.jsonl, line 3, column label"),
        ("l.jsonl", GOOD_LINE + '{"id": "b", "label": "OK", "label": "NG"}\n', "'label' twice"),
        ("l.json", f"[{GOOD_LINE}", "is not valid JSON"),
        ("l.json", f"[{GOOD_LINE},", "is not valid JSON"),
        ("l.json", f"[{GOOD_LINE}, null]", "l.json, record 2, column id"),
        ("l.json", '{"a": "OK", "b": "NG"}', "one object for each sample"),
        ("l.json", '{"images": [], "annotations": [{"id": 1}]}', "format: coco"),
        (
            "l.jsonl",
            GOOD_LINE + '{"id": "b", "label": NaN}\n{"id": "c", "label": []}',
            "2 rows with a blank class",
        ),
        (
            "l.jsonl",
            GOOD_LINE * 300 + '{"id": "b", "Label": "NG"}',
            "label in more than one letter case",
        ),
        ("l.json", "[]", "no rows"),
        ("l.json", '[{"id": "a", "label": "良品"}]'.encode("gbk"), "labels.encoding"),
        ("l.parquet", "id,label\n", "not a Parquet file"),
        ("l.xlsx", "id,label\n", "can't be read as a workbook"),
        ("l.csv", saved(workbook([["id", "label"]])), "l.csv"),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "bytes",
)
def test_a_damaged_file_is_refused(project, name, content, said):
    project.files().write(name, content)
    assert said in project.error(f"labels: {{path: {name}}}")


def test_parquet_shards_in_a_folder_and_a_fault_in_one(project):
    project.files().write("t/_SUCCESS", "")
    project.write(
        "t/label=x/0.parquet", parquet(project, pd.DataFrame({"id": ["a", "b"], "label": "OK"}))
    )
    project.write(
        "t/label=y/0.parquet", parquet(project, pd.DataFrame({"label": "NG", "id": ["c", "d"]}))
    )
    config = "labels: {path: t, format: parquet}"
    assert project.evaluate(config)["matrix"]["counts"] == [[1, 1], [1, 1]]
    project.write(
        "t/label=y/0.parquet",
        parquet(project, pd.DataFrame({"label": ["NG", None], "id": ["c", "d"]})),
    )
    assert "t/label=y/0.parquet, row 2, column label" in project.error(config)
    project.write("t/_delta_log/0.json", "")
    assert "is a Delta table" in project.error(config)


def test_a_sheet_with_numeric_ids_and_merged_cells(project):
    book = workbook([["Notes"]])
    sheet = book.create_sheet("複判")
    for row in [
        ["id", "label", "lot"],
        [],
        [2026010200001, "OK", "A"],
        [7.0, "NG"],
        ["007", "OK", "B"],
    ]:
        sheet.append(row)
    for cells in ("A1:A2", "B1:B2", "C1:C2", "C3:C4"):
        sheet.merge_cells(cells)
    project.files(predictions="id,prediction\n2026010200001,OK\n7,OK\n007,OK\n").write(
        "r.xlsx", saved(book)
    )
    results = project.evaluate("labels: {path: r.xlsx, sheet: 複判}\nslices: [lot]")
    assert results.slices["lot"]["missed"].to_dict() == {"A": 1, "B": 0}
    assert "labels.sheet" in project.error("labels: {path: r.xlsx}")
    assert "'複判'" in project.error("labels: {path: r.xlsx, sheet: other}")


def test_two_sheets_of_one_workbook_are_two_sources(project):
    book = workbook([["id", "class"], ["a", "OK"], ["b", "NG"]], "truth")
    book.copy_worksheet(book.active).title = "model"
    project.write("r.xlsx", saved(book))
    config = (
        "labels: {path: r.xlsx, class: class}\npredictions: {path: r.xlsx, class: class, sheet: %s}"
    )
    assert project.evaluate(config % "model")["accuracy"] == 1
    assert "would score 100%" in project.error(config % "truth")


def test_folders_of_images(project):
    for name in [
        "OK/a.png",
        "OK/b.JPG",
        "NG/c.tiff",
        "NG/d.bmp",
        "NG/.e.png",
        "NG/notes.txt",
        ".cache/OK/f.png",
    ]:
        project.write(f"truth/{name}", "")
    for name in ["OK/a.png", "NG/b.JPG", "OK/c.tiff", "NG/d.bmp"]:
        project.write(f"sorted/{name}", "")
    by_name = "id: {column: id, pattern: '([^/]+)$'}"
    results = project.evaluate(
        f"labels: {{path: truth, {by_name}}}\npredictions: {{path: sorted, {by_name}}}"
    )
    assert results["matrix"]["counts"] == [[1, 1], [1, 1]]
    assert "would score 100%" in project.error("labels: {path: truth}\npredictions: {path: truth}")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("classes.txt", "\ufeffOK\r\nNG\r\n\r\n"),
        ("data.yaml", "nc: 2\nnames: [OK, NG]"),
        ("d.yml", "names: {1: NG, 0: OK}"),
    ],
)
def test_names_files(project, name, content):
    project.files("id,label\na,0\nb,0.0\nc,1\nd,NG\n").write(name, content)
    config = f"labels: {{path: labels.csv, names: {name}}}"
    assert project.evaluate(config)["matrix"]["counts"] == [[1, 1], [1, 1]]
    assert "labels.names doesn't list" in project.files("id,label\na,0\nb,0\nc,1\nd,2\n").error(
        config
    )


@pytest.mark.parametrize("row", [["#REF!", "#N/A"], ['="NG"', '="OK"']])
def test_a_row_of_errors_or_uncalculated_formulas_is_not_an_empty_row(project, row):
    book = openpyxl.Workbook()
    for cells in (["label", "prediction"], ["OK", "OK"], [], row, ["NG", "NG"]):
        book.active.append(cells)
    project.write("r.xlsx", saved(book))
    error = project.error("labels: {path: r.xlsx}\npredictions: {path: r.xlsx}")
    assert "1 row with a blank class.\n  r.xlsx, row 4" in error
