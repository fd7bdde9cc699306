"""`class` may name several columns, or a measurement with its limits. A blank may mean good."""

import json
import random

import duckdb
import pytest
from sklearn.metrics import confusion_matrix

from ..support import csv_text

ONE_FILE = "labels: {path: run.csv}\n"
CAMERAS = ONE_FILE + "predictions: {path: run.csv, class: [top, side]}"
GAP = ONE_FILE + "predictions: {path: run.csv, class: {column: gap, min: low, max: high}}"


def four_counts(results):
    missed, overkilled = results["missed"], results["overkilled"]
    return [[results["good"] - overkilled, overkilled], [missed, results["defective"] - missed]]


@pytest.mark.parametrize("seed", range(3))
def test_the_worst_of_several_columns_counts_on_both_sides(project, seed):
    pick = random.Random(seed)
    marks = ["", "OK", "dent", "crack"]
    weights = [[0, 6, 1, 1], *[[4, 4, 1, 1]] * 3, [0, 6, 1, 0]]
    rows = [[pick.choices(marks, own)[0] for own in weights] for _ in range(200)]
    project.write("run.csv", csv_text([["a", "b", "top", "side", "bottom"], *rows]))
    results = project.evaluate(
        "labels: {path: run.csv, class: [a, b]}\n"
        "predictions: {path: run.csv, class: [top, side, bottom]}\n"
        "classes: {good: OK, defects: [crack, dent]}"
    )
    truth, answers = (
        [bool(set(row[part]) - {"", "OK"}) for row in rows] for part in (slice(2), slice(2, 5))
    )
    assert four_counts(results) == confusion_matrix(truth, answers).tolist()


def test_a_part_that_no_column_judged_is_an_error(project):
    project.write("run.csv", "label,top,side\nOK,OK,\nNG,,\nNG,,NG\n")
    assert "line 3" in project.error(CAMERAS)


def test_a_column_that_is_also_the_truth_is_refused(project):
    project.write("run.csv", "label,top\nOK,OK\nNG,OK\n")
    assert "would score 100%" in project.error(CAMERAS.replace("side", "label"))


@pytest.mark.parametrize("file", ["run.csv", "run.parquet"])
def test_a_measurement_on_a_limit_is_within_it(project, file):
    gaps = [0.79, 0.8, 1.0, 1.2, 1.21, 1.3]
    labels = ["NG", "NG", "OK", "OK", "OK", "NG"]
    project.write("run.csv", csv_text([("label", "gap"), *zip(labels, gaps, strict=True)]))
    duckdb.sql("COPY (SELECT label, CAST(gap AS FLOAT) AS gap FROM 'run.csv') TO 'run.parquet'")
    config = GAP.replace("low", "0.8").replace("high", "1.2").replace("run.csv", file)
    assert four_counts(project.evaluate(config)) == [[2, 1], [1, 2]]


def test_each_row_may_have_its_own_limits_and_a_blank_is_no_limit(project):
    project.write("run.csv", "label;gap;low;high\nOK;1,009;0,8;1,2\nNG;5;;4\nNG;5;4;\nOK;-1;0;2\n")
    results = project.evaluate(GAP)
    assert four_counts(results) == [[1, 1], [1, 1]]
    assert not results["audit"]["unused_columns"]["predictions"]


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ("NG,1,,", "has no limit"),
        ("NG,1,2,1", "above the upper limit"),
        ("NG,wide,1,2", "isn't a finite number"),
        ("NG,,1,2", "blank"),
        ('NG,"1,200",,900', "may be a thousands separator"),
        ('NG,950,,"1,200"', "may be a thousands separator"),
    ],
)
def test_a_row_that_cannot_be_judged_is_named(project, row, said):
    project.write("run.csv", f"label,gap,low,high\nOK,1,0,2\n{row}\nNG,3,0,2\nOK,1,0,2\n")
    error = project.error(GAP)
    assert said in error and error.count("line 3") == 1


def test_a_blank_measurement_must_not_hide_a_defect(project):
    config = (
        "labels: {path: run.csv, class: [{column: a, max: 1}, {column: b, max: 1}]}\n"
        "predictions: {path: run.csv}"
    )
    project.write("run.csv", "a,b,prediction\n2,,OK\n1,2,NG\n0,0,OK\n")
    assert four_counts(project.evaluate(config)) == [[1, 0], [1, 1]]
    project.write("run.csv", "a,b,prediction\n1,,OK\n1,2,NG\n0,0,OK\n")
    assert "a blank measurement" in project.error(config)


def test_a_baseline_may_differ_only_in_its_limits(project):
    project.write("run.csv", "label,gap\nOK,1\nNG,3\nNG,5\n")
    models = "".join(
        f"{role}: {{path: run.csv, class: {{column: gap, max: {most}}}}}\n"
        for role, most in (("predictions", 2), ("baseline", 4))
    )
    assert project.evaluate(ONE_FILE + models)["baseline"]["missed"] == 1
    assert "the same as the new model" in project.error(ONE_FILE + models.replace("4", "2"))


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ("class: {column: gap, min: 2, max: 1}", "Swap the two"),
        ("class: {column: gap, max: '1,2'}", "decimal point"),
        ("class: {column: gap, max: [1]}", "predictions.class.max"),
        ("class: [a, A]", "same column"),
        ("class: []", "predictions.class"),
        ("class: [a, b], defect_type: c", "the name of one column"),
    ],
)
def test_keys_that_cannot_work_are_refused(project, keys, said):
    assert said in project.error(f"predictions: {{path: run.csv, {keys}}}")


def test_a_part_with_only_the_models_row_lacks_a_label(project):
    rows = "id,by,result\na,QC,OK\na,AOI,OK\nb,QC,NG\nb,AOI,NG\n"
    config = "".join(
        f"{role}: {{path: run.csv, class: result, where: {{by: {who}}}}}\n"
        for role, who in (("labels", "QC"), ("predictions", "AOI"))
    )
    project.write("run.csv", rows)
    assert project.evaluate(config)["samples"] == 2
    project.write("run.csv", rows + "c,AOI,OK\n")
    assert "labels.missing" in project.error(config)


BLANKS = "labels: {path: run.csv, blank: good}\npredictions: {path: run.csv, blank: good}"


@pytest.mark.parametrize(
    "keys", ["class: label", "class: [label, more]", "defect_columns: [label, more]"]
)
def test_a_blank_may_mean_good_and_page_one_says_so(project, keys):
    project.write("run.csv", "id,label,more,prediction\na,,,\nb,V,,\nc,,,V\nd,V,V,V\ne,,,\n")
    keys += "}\nclasses: {good: OK, reject: V" * ("defect_columns" in keys)
    results = project.evaluate(BLANKS.replace("blank: good", f"blank: good, {keys}", 1))
    assert four_counts(results) == [[2, 1], [1, 1]]
    results.write()
    assert "A blank cell counts as good" in project.output("report.md")


@pytest.mark.parametrize(
    ("keys", "cell", "said"),
    [
        ("class: label", "OK", "other rows say 'OK'"),
        ("class: label", "false call", "other rows say 'false call'"),
        ("class: [label, more]", "OK", "other rows say 'OK'"),
        ("defect_columns: [label, more]", "0", "other rows say '0'"),
        ("class: label", "#N/A", "line 3"),
        ("class: [label, more]", "#N/A", "line 3"),
        ("defect_columns: [label, more]", "#N/A", "line 3"),
        ("missing: estimate", "V", "together with labels.missing"),
    ],
)
def test_a_blank_is_not_good_where_it_may_mean_unchecked(project, keys, cell, said):
    project.write("run.csv", f"id,label,more,prediction\na,,,\nb,{cell},,V\nc,V,,V\nd,V,,V\n")
    assert said in project.error(BLANKS.replace("blank: good", f"blank: good, {keys}", 1))


def test_a_signature_under_a_table_with_blanks_is_no_good_part(project):
    project.write("run.csv", "id,label,prediction\na,,\nb,V,V\nApproved by,,\n")
    assert "skip_last" in project.error(BLANKS)


@pytest.mark.parametrize(
    ("limits", "row", "said"),
    [
        ("max: 10", '"1,200",0,10', "may be a thousands separator"),
        ("min: low, max: high", "50,0,#REF!", "a spreadsheet's error"),
        ("min: 0, max: high", "50,0,", "has no limit"),
    ],
)
def test_a_defect_is_not_taken_for_within_its_limits(project, limits, row, said):
    project.write("run.csv", f"prediction,gap,low,high\nOK,3,0,10\nOK,{row}\nNG,12,0,10\n")
    error = project.error(
        f"labels: {{path: run.csv, class: {{column: gap, {limits}}}}}\npredictions: {{path: run.csv}}"
    )
    assert said in error and error.count("line 3") == 1


@pytest.mark.parametrize("good", ["9,950", "9,95"])
def test_a_gauge_may_write_three_decimals_after_a_comma(project, good):
    project.write("run.csv", f"label;gap\nOK;{good}\nNG;10,020\nNG;10,250\n")
    results = project.evaluate(GAP.replace("low", "9.9").replace("high", "10.1"))
    assert four_counts(results) == [[1, 0], [1, 1]]


def test_in_an_audit_an_error_beside_a_good_word_is_no_good_part(project):
    rows = "a,b,prediction\nOK,OK,OK\nOK,%s,OK\n#N/A,#N/A,OK\n,,OK\nOK,NG,NG\n"
    config = (
        "labels: {path: run.csv, class: [a, b], missing: estimate}\npredictions: {path: run.csv}"
    )
    project.write("run.csv", rows % "")
    assert project.evaluate(config)["estimate"]["passed"]["samples"] == 4
    project.write("run.csv", rows % "#REF!")
    assert "line 3" in project.error(config)


@pytest.mark.parametrize("keys", ["", ", records: rows"])
def test_a_list_of_defects_in_json_is_no_blank(project, keys):
    labels = [None, [], "dent", ["dent", "crack"]]
    rows = [{"label": label, "prediction": "dent" * (label == "dent")} for label in labels]
    project.write("run.json", json.dumps({"rows": rows} if keys else rows))
    error = project.error(BLANKS.replace("run.csv", "run.json" + keys))
    assert "1 row with a blank class" in error and "record 4" in error


@pytest.mark.parametrize(
    ("keys", "rows"), [("", "N,N,N,N\nY,N,Y,N\nN,Y,N,N"), (", blank: good", "V,,V,\n,,V,\n,1,,")]
)
def test_skip_last_does_not_skip_a_row_of_marks(project, keys, rows):
    project.write("run.csv", f"dent,crack,a,b\n{rows}\n")
    error = project.error(
        f"labels: {{path: run.csv, skip_last: 1, defect_columns: [dent, crack]{keys}}}\n"
        f"predictions: {{path: run.csv, skip_last: 1, defect_columns: {{dent: a, crack: b}}{keys}}}"
    )
    assert "looks like a sample" in error


@pytest.mark.parametrize("word", ["none", "N/A", "-"])
def test_a_word_for_no_second_defect_is_no_defect(project, word):
    project.write("run.csv", f"a,b,prediction\nOK,{word},dent\nOK,,OK\ndent,,dent\n")
    config = "labels: {path: run.csv, class: [a, b]}\npredictions: {path: run.csv}\n"
    assert word in project.error(config + "gates: {overkill_rate: {max: 10%}}")


def test_an_audit_may_leave_all_the_marks_of_a_part_blank(project):
    rows = ["a,1,0,NG", "b,0,0,NG", "c,0,1,OK", "d,0,0,OK", "e,,#N/A,OK", "f, ,,OK"]
    project.write("run.csv", "\n".join(["id,crack,pit,prediction", *rows]))
    results = project.evaluate(
        "labels: {path: run.csv, defect_columns: [crack, pit], missing: estimate}\n"
        "predictions: {path: run.csv}\nclasses: {good: OK, reject: NG}"
    )
    # Half of the accepted parts were inspected, and one of those was defective.
    assert (results["missed"], results["estimate"]["missed"]) == (1, 2)


@pytest.mark.parametrize("missing", ["error", "pass", "ignore"])
@pytest.mark.parametrize("marks", [",", "?,?", "#N/A, "])
def test_a_prediction_with_no_readable_mark_is_refused(project, marks, missing):
    project.write("run.csv", f"id,label,p1,p2\na,OK,0,0\nb,NG,1,0\nc,NG,{marks}\n")
    model = f"{{path: run.csv, defect_columns: {{NG: p1, pit: p2}}, missing: {missing}}}"
    assert "line 4" in project.error(f"labels: {{path: run.csv}}\npredictions: {model}")
