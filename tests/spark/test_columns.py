"""Parquet's column names, short floats and instants on Spark, against DuckDB."""

import duckdb
import pytest

from ..inputs.readers.support import misses_by
from ..inputs.readers.test_typed_columns import (
    BOTH,
    INSTANTS,
    SHOWN_IN,
    TWO,
    by_time,
    write_shards_with_inner_names,
)
from ..parquets import halves, instants, parquet_of, texts
from .support import ON_SPARK, SPARK, same_error, same_outputs

pytestmark = ON_SPARK


@pytest.mark.parametrize("zone", SHOWN_IN)
def test_an_instant_is_shown_in_the_configs_zone(project, zone):
    for kind in ("int96", "converted"):
        project.write(f"t/{kind}.parquet", parquet_of(**TWO, at=instants(kind, *INSTANTS)))
    query = f"""SELECT 'OK' AS label, 'NG' AS prediction, TIMESTAMPTZ '{INSTANTS[0]}' AS "at" """
    duckdb.sql(f"COPY ({query}) TO 't/usual.parquet'")
    results = same_outputs(project, BOTH.replace("t.parquet", "t/*.parquet") + by_time(zone))
    assert set(results["slices"]["at"]) == SHOWN_IN[zone]


def test_a_column_may_have_any_name_that_is_used_inside(project):
    results = same_outputs(project, write_shards_with_inner_names(project, "parquet"))
    assert misses_by(results, "lot") == {"L1": 0, "L2": 1}
    assert misses_by(results, "_metadata") == {"0": 1, "1": 0}


def test_the_name_of_sparks_row_numbers_is_refused(project):
    project.write("t.parquet", parquet_of(**TWO, _tmp_metadata_row_index=texts("7", "8")))
    assert project.evaluate(BOTH)["missed"] == 1
    assert "Spark uses that name for its own data" in project.error(SPARK + BOTH)


def test_a_needed_column_in_two_letter_cases_is_refused(project):
    project.write("t.parquet", parquet_of(**TWO, Label=texts("OK", "OK")))
    assert "two columns named 'label'" in same_error(project, BOTH)


def test_half_floats_are_refused_by_name(project):
    project.write("t.parquet", parquet_of(**TWO, s=halves(0.1, 0.2)))
    error = project.error(f"{SPARK}{BOTH}slices: s")
    assert "doesn't read the type of the column 's'" in error


def test_several_columns_measurements_and_blanks_give_the_same_classes(project):
    project.write(
        "t.csv", "id,dent,pit,top,gap,high\na,,,OK,1,2\nb,V,,,3,2\nc,,V,OK,2,2\nd,,,NG,1,2\n"
    )
    results = same_outputs(
        project,
        "labels: {path: t.csv, defect_columns: [dent, pit], blank: good}\n"
        "predictions: {path: t.csv, class: [top, {column: gap, min: 0, max: high}]}\n"
        "classes: {good: OK, reject: NG}\n",
    )
    assert (results["missed"], results["overkilled"]) == (1, 1)
