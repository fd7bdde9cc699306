"""One table gives the same figures in every form; and what is particular to each format."""

import gzip
import json
import random
from dataclasses import replace
from pathlib import Path

import duckdb
import pandas as pd
import pytest

import killgate
from killgate.common.formats import FORMATS
from killgate.config import Reading
from killgate.engine import DuckDB
from killgate.inputs.readers import typed
from killgate.inputs.table import Request

from ...support import LABELS, csv_text
from ...workbooks import cells_of, ods, ods_rows, old_workbook, saved, workbook, xlsb, zipped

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
    yield "t.xlsb", xlsb(cells_of(table)), {}
    yield "t.ods", ods(ods_rows(table)), {}
    yield "t.json", json.dumps({"run": 1, "out": {"all": records, "steps": [{"n": 1}]}}), {}
    yield "t.json", "\n".join(json.dumps(record, indent=1) for record in records), {}
    yield "t.jsonl", "\n".join(json.dumps({"batch": [r]}) for r in records), {"records": "batch"}
    beside = {"README.txt": "x", "__MACOSX/._t.csv": "x", "out/": ""}
    yield "t.zip", zipped({"out/t.csv": csv_text(table), **beside}), {}
    yield "t.ZIP", zipped({"t.json": json.dumps(records)}), {}
    yield "t.zip", zipped({"t.xlsx": saved(workbook(table))}), {}
    yield "t.zip", zipped({"t.parquet": parquet(project, frame)}), {}


def figures(source, **frames):
    config = {
        "labels": source | {"id": "图片", "class": "判定"},
        "predictions": source | {"id": "图片", "class": "预测", "score": "score", "threshold": 0.7},
        "classes": {"good": "OK"},
        "slices": ["lot"],
    }
    results = killgate.evaluate(config, **frames)
    return results.document | {"fingerprint": None, "mistakes": results.mistakes.to_dict("list")}


@pytest.mark.parametrize("seed", range(2))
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


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("l.parquet", LABELS, "not a Parquet file"),
        ("l.xlsx", LABELS, "can't be read as a workbook"),
        ("l.xlsx", saved(workbook([["id", "label"]]))[:-99], "can't be read as a workbook"),
        ("l.ods", zipped({"content.xml": "<a>"}), "can't be read as a workbook"),
        ("l.csv", saved(workbook([["id", "label"]])), "l.csv"),
        ("l.zip", zipped({"a.csv": LABELS, "b.csv": LABELS}), "holds: 'a.csv', 'b.csv'"),
        ("l.zip", zipped({"a.csv": LABELS})[:-9], "cut off"),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "bytes",
)
def test_a_damaged_file_is_refused(project, name, content, said):
    project.files().write(name, content)
    assert said in project.error(f"labels: {{path: {name}}}")


def test_a_frame_is_cleaned_like_a_file(project):
    labels = pd.DataFrame({"id": [" a", "b\u3000", "x\\c", 4.0], "label": ["OK", "OK", "NG", "NG"]})
    project.files(predictions="id,prediction\na,OK\nb,NG\nx/c,OK\n4,NG\n")
    assert project.evaluate(labels=labels)["matrix"]["counts"] == [[1, 1], [1, 1]]
    assert "row 2, column label" in project.error(labels=labels.assign(label=["OK", None, "NG", 1]))


def test_doubles_that_skip_text_are_the_same_numbers(project, tmp_path):
    rng = random.Random(0)
    scores = [0.1, -0.0, 1e22, 5e-324, float("nan"), *(rng.random() for _ in range(500))]
    frame = pd.DataFrame({"score": scores})
    path = project.write("t.parquet", parquet(project, frame))
    engine = DuckDB(tmp_path, None)
    request = Request("labels", Reading(path="t.parquet"), [path], {"score": "score"}, {})
    for asked in (request, replace(request, numbers=frozenset(["score"]))):
        for cells in (typed.read_parquet(engine, asked), typed.read_frame(engine, asked, frame)):
            assert bool(cells.numeric) == bool(asked.numbers)
            read = engine.rows(
                f"SELECT CAST(c0 AS DOUBLE) FROM ({cells.numbered}) ORDER BY position"
            )
            assert repr([score for (score,) in read]) == repr(
                [0.1, 0.0, 1e22, 5e-324, None, *scores[5:]]
            )


@pytest.mark.parametrize("name", ["t.csv", "t.jsonl", "t.parquet"])
def test_positions_follow_the_file_when_it_is_read_in_parallel(project, tmp_path, name):
    rows = "SELECT range + 1 AS n, repeat('x', 150) AS filler FROM range(300000)"
    duckdb.sql(f"COPY ({rows}) TO '{name}'")
    engine, kind = DuckDB(tmp_path, None), FORMATS[name[2:]]
    request = Request("labels", Reading(path=name), [Path(name)], {"n": "id"}, {})
    cells = kind.function("reader")(engine, request)
    kept = engine.keep(cells.numbered)
    assert engine.rows(f"SELECT count(*) FROM {kept} WHERE position = c0::BIGINT") == [(300_000,)]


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


def test_a_score_that_is_also_a_slice_keeps_its_text(project):
    frame = pd.DataFrame({"label": ["OK", "NG"], "s": [0.25, 1.0]})
    config = "labels: {}\npredictions: {score: s, threshold: 0.5}\nslices: s"
    assert list(project.evaluate(config, labels=frame, predictions=frame)["slices"]["s"]) == [
        "0.25",
        "1",
    ]
    spoilt = frame.assign(s=[0.25, float("nan")])
    assert "row 2, column s" in project.error(config[:-10], labels=spoilt, predictions=spoilt)
