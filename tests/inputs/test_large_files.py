"""A large CSV file is read from the disk each time, where a small one is copied into the engine."""

from contextlib import closing

import pytest

from killgate.engine import DuckDB, sql
from killgate.inputs import copying
from killgate.tally import samples

from ..support import LABELS, PREDICTIONS

LOTS = "id,label,lot,board\n" + "".join(
    f" s{n} ,{'NG' if n % 3 else 'OK'},批{n % 20},b{n // 2}\n" for n in range(60)
)
ANSWERS = "id,prediction,score\n" + "".join(
    f"s{n},{'NG' if n % 4 else 'OK'},0.{n}\n" for n in range(60)
)


@pytest.fixture
def as_large(monkeypatch):
    return lambda: monkeypatch.setattr(copying, "_LARGE_BYTES", 0)


@pytest.mark.parametrize(
    "config",
    [
        "slices: lot\npredictions: {path: predictions.csv, score: score}",
        "unit: board",
        "labels: {path: labels.csv, repeated: worst}",
        "labels: {path: labels.csv, where: {lot: [批1, 批3]}}",
        "slices: lot\nattributes: {path: labels.csv}",
    ],
    ids=["a slice", "units", "repeats", "where", "attributes"],
)
def test_the_results_do_not_depend_on_the_size(project, as_large, config):
    project.files(LOTS, ANSWERS).evaluate(config).write()
    copied = project.snapshot()
    as_large()
    project.evaluate(config).write()
    assert project.snapshot() == copied


@pytest.mark.parametrize("row", ["a,OK", "e,OK", ",OK", "e,", "e,OK,x", 'e,"OK'])
def test_the_errors_do_not_depend_on_the_size(project, as_large, row):
    copied = project.files(f"{LABELS}{row}\n").error()
    as_large()
    assert project.error() == copied


def test_a_row_that_is_added_before_the_join_is_noticed(project, as_large, monkeypatch):
    make_codebook = samples.make_codebook

    def add_a_row(*arguments):
        project.files(LABELS + "e,OK\n", PREDICTIONS + "e,OK\n")
        return make_codebook(*arguments)

    as_large()
    monkeypatch.setattr(samples, "make_codebook", add_a_row)
    assert "changed during the run" in project.files().error()


def test_a_join_does_not_hold_a_large_file_to_look_up_its_codes(tmp_path):
    rows = copying._read_each_time(
        "SELECT * FROM (VALUES ('a', TRUE), ('b', TRUE)) AS t (id, kept)", 10**9
    )
    code, join = sql.lookup("codes", "id", {sql.text(f"s{n}"): n for n in range(100)})
    query = f"SELECT id, {code} FROM (SELECT * FROM {rows} WHERE kept) AS a {join} ORDER BY id"
    with closing(DuckDB(tmp_path, None)) as engine:
        assert engine.rows(query) == [("a", None), ("b", None)]
        [(_, plan)] = engine.rows(f"EXPLAIN (FORMAT json) {query}")
    # The engine holds the right side. It would swap the two, if it took the file for the smaller.
    assert '"Join Type": "LEFT"' in plan
