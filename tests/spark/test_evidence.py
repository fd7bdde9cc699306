"""The rules of evidence on Spark, against DuckDB."""

import pytest

from ..evidence.support import NO_MISS, without
from ..support import ONE_TABLE
from .support import ON_SPARK, SPARK, same_error, same_outputs

pytestmark = ON_SPARK


def test_where_ignores_case_and_width_and_counts_the_blanks(project):
    groups = [("NG,TEST,NG", 1), ("OK,ｔｅｓｔ,OK", 1), ("NG,,OK", 2), ("NG,val,OK", 1)]
    project.samples("label,split,prediction", *groups)
    config = f"labels: {{path: labels.csv, where: {{split: test}}}}\n{NO_MISS}"
    assert "leaves out 2 rows only because" in project.error(SPARK + config)
    capped = config.replace("{missed:", "{audit: {left_out_by_where: {labels: {max: 3}}}, missed:")
    assert same_outputs(project, capped)["samples"] == 2


def test_a_unit_of_two_columns_with_placeholders(project):
    groups = [("NG,A,1,OK", 2), ("NG,B,1,NG", 2), ("NG,A,NOREAD,OK", 2), ("OK,A,n/a,OK", 1)]
    project.samples("label,lot,board,prediction", *groups)
    results = same_outputs(project, f"unit: [lot, board]\nslices: lot\n{NO_MISS}")
    assert (results["samples"], results["missed"], results["audit"]["without_unit"]) == (5, 3, 3)


def test_units_that_are_rounded_or_lie_in_two_lots(project):
    groups = [("NG,A,1,OK", 1), ("NG,B,1,NG", 1), ("OK,A,2.02701E+11,OK", 2)]
    project.samples("label,lot,board,prediction", *groups, ("OK,A,202702000000,OK", 2))
    said = same_error(project, f"unit: board\nslices: lot\n{NO_MISS}")
    assert "'2.02701E+11'" in said and "'202702000000'" in said and "units_span_lots" in said


def test_shared_ids_that_are_rounded_or_placeholders(project):
    rows = [f"L1,{name},NG,{answer}" for name in ("NOREAD", "2.02E+11") for answer in ("OK", "NG")]
    project.write("run.csv", "\n".join(["lot,id,label,prediction", "L1,a,OK,OK", *rows]))
    keys = "{path: run.csv, id: [lot, id], repeated: worst}"
    said = same_error(project, f"labels: {keys}\npredictions: {keys}\n{NO_MISS}")
    assert "placeholder" in said and "rounded" in said


def test_a_repeated_id_in_two_lots(project):
    project.write("run.csv", "id,lot,label,prediction\n1,A,NG,NG\n1,B,NG,OK\n2,A,OK,OK\n")
    config = ONE_TABLE.replace("}", ", repeated: worst}") + f"slices: lot\n{NO_MISS}"
    assert "'1' is in 'A' and in 'B'" in same_error(project, config)


def test_an_unused_column_of_parts(project):
    project.samples("label,board,prediction", ("OK,,OK", 4), ("NG,S0,NG", 3))
    said = same_error(project, "gates: {miss_kill_rate: {max: 50%, confidence: 95%}}")
    assert "'S0' has 3 samples" in said


def test_a_copied_file_with_no_ids(project):
    for name, hour in (("day1", 8), ("day1 copy", 8), ("day2", 9)):
        project.write(f"{name}.csv", f"time,label,prediction\n{hour}:00,OK,OK\n{hour}:01,NG,NG\n")
    said = same_error(project, ONE_TABLE.replace("run.csv", "'day*.csv'") + NO_MISS)
    assert "day1 copy.csv = day1.csv" in said and "day2" not in said


def test_predictions_that_are_ignored(project):
    config = "predictions: {path: predictions.csv, missing: ignore}\n"
    config += "gates: {missed: {max: 0}, audit: {missing_predictions: {max: 20}}}"
    groups = [("OK,OK", 50), ("NG,NG", 5)]
    without(project, "predictions", "label,prediction", *groups, ("OK,-", 2))
    assert same_outputs(project, config)["samples"] == 55
    without(project, "predictions", "label,prediction", *groups, ("NG,-", 15))
    assert "15 of 20 defective" in same_error(project, config)


def test_sizes_that_the_model_measured(project):
    project.samples("label,size,prediction", ("NG,0,OK", 2), ("NG,0.7,NG", 2), ("OK,,OK", 2))
    said = same_error(project, f"slices: {{size: {{column: size, bins: [0.5]}}}}\n{NO_MISS}")
    assert "sizes_are_measured" in said


def test_a_list_of_strata(project):
    rows = ["id,line,shift,label,prediction"]
    for place, unaudited in (("a,day", 10), ("a,night", 30), ("b,day", 70)):
        answers = ["NG,NG"] * 10 + ["OK,NG", "NG,OK"] + ["OK,OK"] * 9 + [",OK"] * unaudited
        rows += [f"{len(rows) + n},{place},{cells}" for n, cells in enumerate(answers)]
    project.write("run.csv", "\n".join(rows))
    config = "labels: {path: run.csv, missing: estimate, strata: [line, shift]}\n"
    results = same_outputs(
        project, f"{config}predictions: {{path: run.csv}}\nslices: [line, shift]"
    )
    assert results["estimate"]["missed"] == pytest.approx(2 + 4 + 8)
