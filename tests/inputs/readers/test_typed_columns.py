"""Columns of Parquet files and DataFrames: their names, short floats and instants."""

import json
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import duckdb
import numpy as np
import pandas as pd
import pytest

import killgate

from ...parquets import halves, instants, parquet_of, texts
from ...support import csv_text
from ...workbooks import saved, workbook
from .support import misses_by

BOTH = "labels: {path: t.parquet}\npredictions: {path: t.parquet}\n"
FRAMES = "labels: {}\npredictions: {}\n"
# One good part that is accepted, and one miss.
TWO = {"label": texts("OK", "NG"), "prediction": texts("OK", "OK")}
# The names that DuckDB, Spark or killgate's own queries give to a column.
INNER_NAMES = """file_index File_Row_Number filename rowid _metadata file position json keys cells kept
    seen row_id c0 f0 f1 folder0 shard value line"""
INSTANTS = [datetime(2026, 9, 30, 23, tzinfo=UTC), datetime(2026, 1, 1, 0, 0, 0, 500_000, UTC)]
SHOWN_IN = {
    "Asia/Taipei": {"2026-10-01 07:00:00+08", "2026-01-01 08:00:00.5+08"},
    None: {"2026-09-30 23:00:00+00", "2026-01-01 00:00:00.5+00"},
    "America/St_Johns": {"2026-09-30 20:30:00-02:30", "2025-12-31 20:30:00.5-03:30"},
}


def by_time(zone):
    return "slices: at\n" + (f"timezone: {zone}" if zone else "")


def test_a_needed_column_in_two_letter_cases_is_refused(project):
    project.write("t.parquet", parquet_of(**TWO, Label=texts("OK", "OK")))
    assert "t.parquet has two columns named 'label'" in project.error(BOTH)


def test_the_engines_name_for_a_doubled_column_is_not_the_files(project):
    doubled = {"note": texts("a", "b"), "Note": texts("c", "d")}
    for name in ("t/1.parquet", "t/2.parquet"):
        project.write(name, parquet_of(**doubled, **TWO, Note_1=texts("e", name)))
    results = project.evaluate(BOTH.replace("t.parquet", "t/*.parquet") + "slices: Note_1")
    assert misses_by(results, "Note_1") == {"e": 0, "t/1.parquet": 1, "t/2.parquet": 1}


def write_shards_with_inner_names(project, kind):
    """Only the lot L2 has a miss. Gives a config with a slice for each inner name."""
    names = INNER_NAMES.split()
    for lot, answer in (("L1", "NG"), ("L2", "OK")):
        columns = {name: ["1", "0"] for name in names}
        frame = pd.DataFrame(columns | {"label": ["OK", "NG"], "prediction": ["OK", answer]})
        rows = [list(frame), *frame.to_numpy().tolist()]
        content = {
            "csv": csv_text(rows),
            "json": frame.to_json(orient="records"),
            "xlsx": saved(workbook(rows)),
            "parquet": parquet_of(**{name: texts(*frame[name]) for name in frame}),
        }
        project.write(f"t/{lot}.{kind}", content[kind])
    slices = {name: name for name in names} | {"lot": {"column": "$file", "pattern": "(L.)"}}
    return BOTH.replace("t.parquet", f"t/*.{kind}") + f"slices: {json.dumps(slices)}"


@pytest.mark.parametrize("kind", ["parquet", "csv", "json", "xlsx"])
def test_a_column_may_have_any_name_that_is_used_inside(project, kind):
    results = project.evaluate(write_shards_with_inner_names(project, kind))
    assert misses_by(results, "lot") == {"L1": 0, "L2": 1}
    for name in INNER_NAMES.split():
        assert misses_by(results, name) == {"0": 1, "1": 0}, name


def test_a_column_does_not_give_the_number_of_a_faulty_row(project):
    columns = TWO | {"label": texts("OK", ""), "file_row_number": texts("7", "8")}
    project.write("t.parquet", parquet_of(**columns, position=texts("7", "8")))
    assert "t.parquet, row 2, column label" in project.error(BOTH)


def test_a_frames_column_may_have_any_name_that_is_used_inside(project):
    columns = {name: [1, 0] for name in INNER_NAMES.split()}
    frame = pd.DataFrame(columns | {"label": ["OK", "NG"], "prediction": "OK"})
    results = project.evaluate(f"{FRAMES}slices: {list(columns)}", labels=frame, predictions=frame)
    assert [misses_by(results, name) for name in columns] == [{"0": 1, "1": 0}] * len(columns)


def test_a_nested_column_does_not_move_the_columns_after_it(project):
    query = "SELECT {'label': 'OK', 'sizes': [[1.5]]} AS about, 'NG' AS label, 'OK' AS prediction"
    duckdb.sql(f"COPY ({query} UNION ALL SELECT NULL, 'OK', 'OK') TO 't.parquet'")
    assert project.evaluate(BOTH)["missed"] == 1


def test_half_floats_have_their_shortest_digits(project):
    values = [0.1, -0.1, 6e-08, 1000.5, 65504, 0.3333, float("nan")]
    shown = {"0.1", "-0.1", "6e-08", "1000.5", "65504", "0.3333", "(blank)"}
    labels = ["OK", *["NG"] * 6]
    content = parquet_of(label=texts(*labels), prediction=texts(*labels[::-1]), s=halves(*values))
    project.write("t.parquet", content)
    assert set(project.evaluate(BOTH + "slices: s")["slices"]["s"]) == shown
    frame = pd.DataFrame({"label": labels, "prediction": labels[::-1], "s": np.float16(values)})
    results = project.evaluate(FRAMES + "slices: s", labels=frame, predictions=frame)
    assert set(results["slices"]["s"]) == shown


def test_a_half_float_in_parquet_reaches_the_threshold_that_it_shows(project):
    project.write("t.parquet", parquet_of(label=TWO["label"], s=halves(0.0999, 0.1)))
    config = "labels: {path: t.parquet}\npredictions: {path: t.parquet, score: s, threshold: 0.1}"
    assert project.evaluate(config)["accuracy"] == 1


@pytest.mark.parametrize(("kind", "score"), [(np.float16, 0.1), (np.float32, 0.7)])
def test_a_short_float_from_python_reaches_the_threshold_that_it_shows(project, kind, score):
    config = f"labels: {{}}\npredictions: {{threshold: {score}}}"
    scores = np.array([np.nextafter(kind(score), kind(0)), score], kind)
    forms = [scores, list(scores), [0, scores[1]], pd.Series(pd.arrays.SparseArray(scores))]
    if kind is np.float32:
        forms.append(pd.Series(scores, dtype="category"))
    for form in forms:
        assert project.evaluate(config, labels=["OK", "NG"], scores=form)["accuracy"] == 1


@pytest.mark.parametrize("kind", ["int96", "converted", "nanoseconds"])
def test_an_instant_in_parquet_is_shown_in_the_configs_zone(project, kind):
    project.write("t.parquet", parquet_of(**TWO, at=instants(kind, *INSTANTS)))
    # In one process, so that a zone which outlived its run would show.
    for zone, shown in SHOWN_IN.items():
        assert set(project.evaluate(BOTH + by_time(zone))["slices"]["at"]) == shown


def test_an_instant_in_a_frame_is_shown_in_the_configs_zone(project):
    in_tokyo = pd.Series(INSTANTS).dt.tz_convert("Asia/Tokyo")
    in_two_zones = [INSTANTS[0].astimezone(ZoneInfo("Europe/Paris")), INSTANTS[1]]
    for times in (in_tokyo, in_tokyo.astype("category"), pd.Series(in_two_zones, dtype=object)):
        frame = pd.DataFrame({"label": ["OK", "NG"], "prediction": "OK", "at": times})
        for zone, shown in SHOWN_IN.items():
            results = project.evaluate(FRAMES + by_time(zone), labels=frame, predictions=frame)
            assert set(results["slices"]["at"]) == shown


def test_a_time_with_no_zone_is_shown_as_it_is_stored(project):
    times = [datetime(2026, 9, 30, 23), None]
    frame = pd.DataFrame({"label": ["OK", "NG"], "prediction": "OK", "at": times})
    duckdb.from_df(frame).write_parquet("t.parquet")
    for config, frames in ((BOTH, {}), (FRAMES, {"labels": frame, "predictions": frame})):
        results = project.evaluate(config + by_time("Asia/Taipei"), **frames)
        assert set(results["slices"]["at"]) == {"2026-09-30 23:00:00", "(blank)"}


def test_the_machines_zone_and_calendar_change_nothing(project):
    project.write("t.parquet", parquet_of(**TWO, at=instants("nanoseconds", *INSTANTS)))
    project.config(BOTH + by_time(None))
    done = project.process("run", "config.yaml", TZ="Asia/Bangkok", LC_ALL="th_TH.UTF-8")
    assert done.returncode == 0, done.stderr
    assert set(project.output("results.json")["slices"]["at"]) == SHOWN_IN[None]


@pytest.mark.parametrize("kind", [">f4", ">f8", "longdouble"])
def test_scores_of_any_byte_order_and_width(kind):
    scores = np.array([0.25, 0.75, 0.125, 0.875], dtype=kind)
    config = {"classes": {"good": "OK"}, "predictions": {"threshold": 0.5}}
    results = killgate.evaluate(config, labels=["OK", "OK", "NG", "NG"], scores=scores)
    assert (results["overkilled"], results["missed"]) == (1, 1)
