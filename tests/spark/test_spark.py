"""Spark against DuckDB: the same outputs and the same errors, or a refusal by name."""

import json
import os
import random
import subprocess
import sys
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

import duckdb
import pandas as pd
import pytest

from killgate.engine import DuckDB, sql
from killgate.inputs.cleaning import as_id, as_number, not_a_number

from ..support import LABELS, PREDICTIONS, csv_text, environment
from .support import ON_THIS_MACHINE, SPARK, outputs, same_error, same_outputs

pytestmark = pytest.mark.needs("java")

HOSTILE = [
    "it's",
    'say "5"',
    "back\\slash\\",
    "${env:HOME}",
    "'); DROP VIEW labels; --",
    "=1+1",
    "#a, b;c",
    "{x} :y ?",
    "\\u0041%_",
    "刮傷😀",
    "e\u0301",
    "NULL",
]
EVERYTHING = """
slices: [lot, camera]
unit: part
baseline: {path: baseline.csv, score: score, higher_is: good, threshold: 0.5}
classes: {good: [OK], borderline: [limit], groups: {critical: ["it's", "${env:HOME}"]}}
predictions:
  {path: predictions.csv, class: prediction, score: score, threshold: 0.6, review_threshold: 0.45}
"""


def write_synthetic_run(project, size=600):
    draw = random.Random(1)
    labels = [["id", "label", "lot", "camera", "part"]]
    predictions, baseline = [["id", "prediction", "score"]], [["id", "score"]]
    for number in range(size):
        name = f"{draw.choice(HOSTILE)}{number}"
        label = draw.choice(["OK", " ok", "OK", "OK", "limit", *draw.sample(HOSTILE, 3)])
        lot, camera = draw.choice(["", *HOSTILE]), draw.choice(["top", "side"])
        labels.append([name, label, lot, camera, f"-{number // 2}x"])
        score = round(draw.random() * (0.7 if "K" in label.upper() else 1), draw.choice([1, 7]))
        respelt = "\u3000" + name.replace("\\", "/").replace("e\u0301", "\xe9")
        predictions.append([respelt, draw.choice(["OK", *HOSTILE]), draw.choice([score, 1e-7])])
        baseline.append([name, str(round(draw.random(), 2)).replace(".", ",")])
    project.write("labels.csv", csv_text(labels))
    project.write("predictions.csv", csv_text([predictions[0], *predictions[:0:-1]]))
    project.write("baseline.csv", csv_text(baseline, delimiter=";"))


def write_parquet(project, name, query):
    duckdb.sql(f"COPY ({query}) TO 'written' (FORMAT parquet)")
    return project.write(name, Path("written").read_bytes())


# First, so that it is over before the shared session starts.
def test_separate_executors_give_the_same_outputs(project, tmp_path_factory):
    write_synthetic_run(project)
    project.evaluate(EVERYTHING).write(project.reports)
    expected = outputs(project)
    project.config(SPARK + EVERYTHING)
    there = set(project.folder.iterdir())
    # A folder of Spark's own, since its workers write inside it.
    home, package = tmp_path_factory.mktemp("spark"), Path(find_spec("pyspark").origin).parent
    for part in ("bin", "jars"):
        (home / part).symlink_to(package / part)
    settings = ON_THIS_MACHINE | {
        "spark.master": "local-cluster[2,1,1024]",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
        "spark.executor.extraJavaOptions": "-XX:TieredStopAtLevel=1",
        "spark.eventLog.enabled": "true",
        "spark.eventLog.compress": "false",
        "spark.eventLog.dir": home.as_uri(),
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.sql.files.maxPartitionBytes": "10k",
        "spark.sql.shuffle.partitions": "3",
    }
    (home / "conf").mkdir()
    (home / "conf/spark-defaults.conf").write_text(
        "".join(f"{key} {value}\n" for key, value in settings.items())
    )
    done = subprocess.run(
        [sys.executable, "-m", "killgate", "run", "config.yaml"],
        capture_output=True,
        text=True,
        timeout=600,
        env=environment(
            SPARK_HOME=str(home),
            SPARK_SCALA_VERSION="2.13",
            SPARK_LOCAL_IP="127.0.0.1",
            SPARK_LOCAL_HOSTNAME="127.0.0.1",
        ),
    )
    assert done.returncode == 0, done.stderr
    assert outputs(project) == expected
    assert set(project.folder.iterdir()) == there
    log = "".join(path.read_text() for path in home.glob("eventlog*/events*"))
    tasks = [json.loads(line) for line in log.splitlines() if "SparkListenerTaskStart" in line]
    assert {task["Task Info"]["Executor ID"] for task in tasks} == {"0", "1"}


@pytest.mark.usefixtures("spark")
class TestSameResults:
    def test_units_slices_scores_review_and_baseline_with_hostile_text(self, project):
        write_synthetic_run(project)
        results = same_outputs(project, EVERYTHING)
        assert results["missed"] and results["overkilled"] and results["reviewed"]
        assert results["change"]["newly_missed"]
        assert "${env:HOME}" in results["classes"]

    def test_probabilities_in_typed_parquet_with_rows_as_samples(self, project):
        write_parquet(
            project,
            "run.parquet",
            """SELECT (i % 3)::DOUBLE AS label, (i * 37 % 101 / 101)::FLOAT AS "p.ok",
                (1 - "p.ok") * (i * 53 % 97 / 97) AS "p`1", 1 - "p.ok" - "p`1" AS p2,
                TIMESTAMP_NS '2026-01-01' AS unused,
                [1e-5, 1e-4, 0.5, 12345678.5, 3, 'nan'::DOUBLE, NULL][i % 7 + 1] AS gap,
                DATE '2026-01-01' + (i % 2)::INT AS day, i % 5 > 0 AS tested FROM range(300) AS a (i)""",
        )
        results = same_outputs(
            project,
            """
labels: {path: run.parquet, names: [OK, crack, dent], where: {tested: true}}
predictions:
  path: run.parquet
  where: {tested: true}
  probabilities: {OK: p.ok, crack: "p`1", dent: p2}
  threshold: {by: day, values: {2026-01-01: 0.5, 2026-01-02: 0.7}}
slices: [day, gap]""",
        )
        assert results["samples"] == 240
        assert {"1e-05", "0.0001", "3", "(blank)"} < results["slices"]["gap"].keys()

    def test_lists_of_defects_with_repeats_and_patterns(self, project):
        project.write("all.txt", "a\n\nb\r\nc\nd\ne\n")
        project.files(
            "id,label\nx/a.png,NG\nx/a.png,dent\nx\\b.png,NG\n", "id,prediction\na,NG\nc,NG\n"
        )
        config = r"""
inspected: all.txt
labels:
  {path: labels.csv, missing: good, repeated: worst, id: {column: id, pattern: '(?P<a_b>\w+)\.png$'}}
predictions: {path: predictions.csv, missing: pass}"""
        assert same_outputs(project, config)["samples"] == 5

    def test_csv_shards_lose_and_merge_no_row(self, project):
        shards = {
            "label=OK/a[1] %41+.csv": '\ufeffid,label\r\n#a,NG\r\n\r\n,\r\n"b,""1""",NG\r\n',
            "label=OK/a1 %41+.csv": 'id,label\rc\\,OK\r5" d, "OK" \rk,OK,,\r\x1a',
            "甲/{b}.csv": "Line 3\n\nlabel;id;\nOK;e;\n\nNG;'f\n",
            "only-header.csv": "id,label",
            "_SUCCESS": "",
        }
        for name, content in shards.items():
            project.write(f"lake/{name}", content)
        ids = ["#a", 'b,"1"', "c/", '5" d', "k", "e", "'f"]
        project.write("predictions.csv", csv_text([[name, "OK"] for name in ids], delimiter="\t"))
        config = """
labels: {path: lake, format: csv}
predictions: {path: predictions.csv, header: false, id: 1, class: 2}
slices: {file: $file}"""
        results = same_outputs(project, config)
        assert (results["samples"], results["missed"]) == (7, 3)

    def test_parquet_shards_keep_their_own_columns(self, project):
        write_parquet(project, "lake/label=OK/1.parquet", "SELECT 1 AS id, 'NG' AS label")
        write_parquet(project, "lake/label=OK/2.parquet", "SELECT 2 AS id, 'NG' AS label")
        write_parquet(project, "lake/label=NG/3.parquet", "SELECT 'OK' AS LABEL, ' 0\\3\r' AS id")
        project.write("predictions.csv", "id,prediction\n1,OK\n2,OK\n0/3,OK\n")
        config = "labels: {path: lake/*/*.parquet}\nslices: {file: $file}"
        assert same_outputs(project, config)["missed"] == 2

    def test_an_estimate_with_strata_from_a_third_file_bins_and_where(self, project):
        draw = random.Random(3)
        run, lines = [["id", "crack", "pit", "length", "month", "score"]], [["id", "line"]]
        for number in range(400):
            flags = [int(draw.random() < 0.2), int(draw.random() < 0.1)]
            score = round(draw.random() * (1 if any(flags) else 0.6), 2)
            seen = score > 0.5 or draw.random() < (0.2, 0.8)[number % 2]
            run.append(
                [number, *(flags if seen else ["", "#N/A"]), number % 7, number % 5 > 0, score]
            )
            lines.append([number, "aB"[number % 2]])
        project.write("lake/plant=east/run.csv", csv_text(run))
        project.write("mes.csv", csv_text(lines))
        config = """
labels: {path: lake, format: csv, defect_columns: [crack, pit], missing: estimate, strata: line, where: {month: true}}
predictions: {path: lake, format: csv, score: score, threshold: 0.5, at_threshold: pass, where: {month: true}}
attributes: {path: mes.csv}
classes: {good: OK, groups: {all: [crack, pit]}}
slices: {line: line, plant: plant, size: {column: length, bins: [2, 5]}}"""
        results = same_outputs(project, config)
        assert results["estimate"]["missed"] > results["missed"] > 0

    @pytest.mark.parametrize("tuning_file", ["all.csv", "copy.csv"])
    def test_a_run_that_tunes_each_class(self, project, tuning_file):
        rows = ["OK,0.1,0.5", "OK,0.2,0.1", "pit,0.4,0.9", "burr,0.8,0.3"]
        lines = [f"{s}{n},{s},{row}" for s in ("val", "test") for n, row in enumerate(rows)]
        for name in ("all.csv", "copy.csv"):
            project.write(name, "\n".join(["id,split,label,pit,burr", *lines]))
        config = f"""\
labels: {{path: all.csv, where: {{split: test}}}}
predictions: {{path: all.csv, defect_columns: [pit, burr]}}
tune:
  max_miss_kill: 0
  by: class
  data: {{labels: {{path: {tuning_file}, where: {{split: val}}}}, predictions: {{path: {tuning_file}}}}}"""
        assert same_outputs(project, config)["tuning"]["threshold"] == {"burr": 0.3, "pit": 0.4}

    def test_tune(self, project):
        project.samples("label,score", ("OK,0.1", 9), ("OK,0.6", 2), ("NG,0.5", 1), ("NG,0.7", 9))
        answers = [
            project.config(engine + "predictions: {path: predictions.csv, score: score}")
            .cli("tune", "config.yaml", "--max-miss-kill", "10%", "--json")
            .stdout
            for engine in ("", SPARK)
        ]
        assert answers[0] == answers[1]
        assert json.loads(answers[1])["threshold"] == 0.7

    @pytest.mark.parametrize(
        ("characters", "expression"),
        [
            (
                [*HOSTILE, *"\\'\" \t\r\n\x1a\xa0\u2028\u3000\uf900\u1100\u1161"],
                as_id("x"),
            ),
            ([*HOSTILE, "\0", "\n", "\\"], "x"),
            (
                [*"0011..,eE+-dfx _\t\x01１", "inf", "nan", "0x1p3"],
                f"CASE WHEN NOT ({not_a_number(as_number('x'), 'x')}) THEN {as_number('x')} END",
            ),
        ],
        ids=["ids", "literals", "numbers"],
    )
    def test_random_cells_are_cleaned_and_exported_alike(self, tmp_path, characters, expression):
        from killgate.spark.engine import Spark

        draw = random.Random(2)
        cells = [
            sql.text("".join(draw.choices(characters, k=draw.randrange(5)))) for _ in range(600)
        ]
        values = ", ".join(f"({n}, {cell})" for n, cell in enumerate([*cells, "NULL"]))
        query = f"SELECT n, {expression} FROM (VALUES {values}) AS a (n, x) ORDER BY n"
        for name, engine in {"duckdb": DuckDB(tmp_path, None), "spark": Spark()}.items():
            with closing(engine):
                engine.export(query, tmp_path / name)
        assert (tmp_path / "spark").read_bytes() == (tmp_path / "duckdb").read_bytes()


@pytest.mark.usefixtures("spark")
class TestSameErrors:
    def test_faults_in_cells_and_ids_with_their_lines(self, project):
        project.files(
            "Title\nid,label,part\na,OK,1\n\n,OK,1\nc,,2\nd,NG,\nd,NG,3\ne,NG,3\nf,OK,4\n",
            "id,prediction,score\na,OK,1d\nc,gone,nan\nd,NG,1_0\ne,NG,0x1p3\ng,OK,0.5\n",
        )
        said = same_error(project, "unit: part\npredictions: {path: predictions.csv, score: score}")
        for part in ("blank id", "blank class", "blank unit", "repeated id", "'gone'", "line 10"):
            assert part in said
        assert "4 rows with a score that isn't a finite number" in said

    def test_ids_that_differ_by_extension_in_parquet(self, project):
        project.files()
        write_parquet(
            project, "p.parquet", "SELECT id || '.png' AS id, prediction FROM 'predictions.csv'"
        )
        assert "p.parquet, row 4" in same_error(project, "predictions: {path: p.parquet}")

    def test_a_repeated_header_is_a_row(self, project):
        project.files(LABELS + "id,label\n", PREDICTIONS + "id,prediction\n")
        assert "predictions.csv, line 6" in same_error(project)

    def test_ragged_rows_even_in_unused_columns(self, project):
        project.files("id,label,note\na,OK,x\n\nb,OK\nc,NG,x,y\n" + "d,NG\n" * 5)
        assert "7 rows with too few or too many fields" in same_error(project)

    @pytest.mark.parametrize("labels", ["", "id,label\n", "id,truth\na,OK\n"])
    def test_no_rows_or_no_column(self, project, labels):
        assert "labels.csv has no" in same_error(project.files(labels))

    def test_a_parquet_shard_that_lacks_a_column_or_is_damaged(self, project):
        project.files()
        write_parquet(project, "1.parquet", "SELECT 'a' AS id, 'OK' AS label, 1 AS lot")
        write_parquet(project, "2.parquet", "SELECT 'b' AS id, 'OK' AS label")
        config = "labels: {path: '*.parquet'}\nslices: [lot]"
        assert "2.parquet has no column 'lot'" in same_error(project, config)
        project.write("2.parquet", LABELS)
        assert "2.parquet is damaged" in same_error(project, config)


@pytest.mark.usefixtures("spark")
class TestRefusals:
    @pytest.mark.parametrize(
        ("config", "name"),
        [
            ("labels: {path: labels.csv, format: jsonl}", "the format jsonl"),
            ("labels: {path: labels.csv, format: excel}", "the format excel"),
            ("labels: {path: images}", "a folder of images"),
            ("labels: {path: labels.csv, encoding: gbk}", "the encoding gbk"),
            ("labels: {path: labels.csv, separator: whitespace}", "separator: whitespace"),
            ("labels: {path: labels.csv.gz}", "the compressed file labels.csv.gz"),
            ("labels: {path: _labels.csv}", "_labels.csv: Spark skips"),
            ("labels: {path: labels.csv, format: coco}", "boxes"),
            ("inspected: images", "inspected: With engine: spark"),
            ("study: {trial: id}", "a study"),
            ("memory_limit: 1GB", "memory_limit"),
        ],
    )
    def test_what_spark_does_not_read(self, project, config, name):
        for file in ("images/OK/a.png", "labels.csv.gz", "_labels.csv"):
            project.files().write(file, LABELS)
        said = project.error(SPARK + config)
        assert name in said and "engine: duckdb" in said

    def test_a_dataframe(self, project):
        labels = pd.DataFrame({"id": ["a"], "label": ["OK"]})
        assert "read a pandas DataFrame" in project.files().error(SPARK, labels=labels)

    @pytest.mark.parametrize("cell", ["uuid()", "[1]"])
    def test_a_parquet_type(self, project, cell):
        write_parquet(project.files(), "l.parquet", f"SELECT {cell} AS id, 'OK' AS label")
        assert "type of the column 'id'" in project.error(SPARK + "labels: {path: l.parquet}")

    @pytest.mark.parametrize(
        ("rows", "said"),
        [
            (b'a,OK,"5\nb,NG,7"\n', "line 202: a quote is never closed"),
            (b'a,"OK"x,\n', "line 202: a quote is never closed, or text follows it"),
            (b"a,OK,\xb9\xce\n", "line 202, is not utf-8 text"),
        ],
    )
    def test_a_line_that_is_not_plain(self, project, rows, said):
        project.files(b"id,label,note\n" + b"x,OK,\n" * 200 + rows)
        error = project.error(SPARK)
        assert said in error and "engine: duckdb" in error

    def test_a_failed_task_shows_no_stack_trace(self, project):
        query = "SELECT i AS id, 'OK' AS label FROM range(1000) AS a (i)"
        path = write_parquet(project.files(), "l.parquet", query)
        path.write_bytes(b"PAR1" + b"\xff" * 200 + path.read_bytes()[204:])
        said = project.error(SPARK + "labels: {path: l.parquet}")
        assert said.startswith("l.parquet can't be read") and said.count("\n") == 1


@pytest.mark.usefixtures("spark")
class TestUris:
    def test_gate_sees_a_changed_a_new_and_a_lost_file(self, project):
        shard = project.files().write("lake/day=1/a.csv", LABELS)
        project.write("lake/.hidden.csv", LABELS)
        project.config(f"""{SPARK}
labels: {{path: "file://{project.folder}/lake", format: csv}}
predictions: {{path: "file://{project.folder}/pred*.csv"}}
gates: {{missed: {{max: 1}}}}""")

        def gate():
            result = project.cli("gate", "config.yaml")
            assert (project.reports / "approved.json").exists() == (result.exit_code == 0)
            return result.output

        assert project.cli("run", "config.yaml").exit_code == 0
        assert "Approved" in gate()
        added = project.write("lake/day=2/b.csv", "id,label\n")
        assert "b.csv is new" in gate()
        added.unlink()
        written = shard.stat().st_mtime
        shard.write_text(LABELS.replace("a,OK", "a,NG"))
        os.utime(shard, (written + 1, written + 1))
        assert "a.csv changed" in gate()
        shard.rename(added)
        assert "a.csv is gone" in gate()

    @pytest.mark.parametrize(
        ("config", "said"),
        [
            ("labels: {path: 'URI/labels.csv'}", "set engine: spark"),
            (SPARK + "labels: {path: 'URI/none*.csv'}", "There is no file at"),
            (SPARK + "labels: {path: 'URI/**/*.csv'}", "only one level"),
            (SPARK + "labels: {path: ['URI/labels.csv', more.csv]}", "mixes URIs and paths"),
            (SPARK + "labels: {path: 'URI/predictions.csv', class: prediction}", "score 100%"),
        ],
    )
    def test_mistaken_uris(self, project, config, said):
        assert said in project.files().error(config.replace("URI", f"file://{project.folder}"))


def test_the_users_session_is_left_as_it_was(project, spark):
    spark.range(3).cache().createOrReplaceTempView("labels")
    assert spark.table("labels").count() == 3
    settings, kept = spark.conf.getAll, set(spark.sparkContext._jsc.getPersistentRDDs())
    project.files().evaluate(SPARK)
    assert spark.conf.getAll == settings
    assert set(spark.sparkContext._jsc.getPersistentRDDs()) == kept
    assert spark.table("labels").count() == 3
    assert list(spark.getActiveSession().sql("SELECT * FROM labels").columns) == ["id"]
    assert len(list(project.folder.iterdir())) == 3


@pytest.mark.parametrize("missing", ["pyspark", "sqlglot", "Java"])
def test_a_missing_part_names_the_extra(project, monkeypatch, missing):
    if missing == "Java":
        monkeypatch.setenv("JAVA_HOME", str(project.folder))
    else:
        monkeypatch.setitem(sys.modules, missing, None)
    for path in ("labels.csv", f"file://{project.folder}/labels.csv"):
        said = project.files().error(f"{SPARK}labels: {{path: '{path}'}}")
        assert "killgate[spark]" in said and f"Not found: {missing}." in said


def test_duckdb_runs_import_nothing_of_spark(project):
    project.files().config()
    imported = project.process("run", "config.yaml", PYTHONPROFILEIMPORTTIME="1").stderr
    assert b"duckdb" in imported and b"pyspark" not in imported and b"sqlglot" not in imported
