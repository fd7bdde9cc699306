"""`defect_type`: a verdict in one column, and the defect's name in another."""

import random

import pytest

from ..support import csv_text
from ..workbooks import saved, workbook

HEADER = "id,label,defect,prediction,found\n"
ROWS = "1,OK,,OK,\n2,OK,,NG,dent\n3,NG,dent,NG,dent\n4,NG,crack,OK,\n5,NG,crack,NG,dent\n"


def both(labels="", model=", defect_type: found"):
    return (
        f"labels: {{path: run.csv, defect_type: defect{labels}}}\n"
        f"predictions: {{path: run.csv{model}}}\n"
    )


def run(project, more=""):
    project.write("run.csv", HEADER + ROWS + more)
    return project


def write_random_rows(project):
    """Also writes joined.csv, in which each pair of columns is one column of classes."""
    draw, apart, joined = (
        random.Random(1),
        [HEADER.strip().split(",")],
        [["id", "label", "prediction"]],
    )
    for number in range(200):
        truth, answer = draw.choices(["OK", "dent", "crack", "刮傷"], [5, 1, 1, 1], k=2)
        row = [number]
        for name in (truth, answer):
            no_defect = draw.choice(["", " ", "-", "N/A", "無", "None", "ok", "#N/A"])
            good, bad = draw.choice([("OK", "NG"), ("ok", " ng"), ("ＯＫ", "ＮＧ")])
            row += [good, no_defect] if name == "OK" else [bad, name]
        apart.append(row)
        joined.append([number, truth, answer])
    project.write("run.csv", csv_text(apart))
    project.write("joined.csv", csv_text(joined))


def test_two_columns_give_the_results_of_one(project):
    write_random_rows(project)
    results = project.evaluate(both())
    expected = project.evaluate("labels: {path: joined.csv}\npredictions: {path: joined.csv}")
    assert results["missed"] and results["mistyped"]
    for key in ("matrix", "classes", "labels_digest"):
        assert results[key] == expected[key]


PLANT = [
    ["外觀檢驗紀錄"],
    ["序號", "線別", "外觀", "標準判定", "不良項目", "AI判定", "AI項目"],
    [1, "A", "OK", "良品", None, "良品", None],
    [2, "A", "OK", "良品", None, "不良", "刮傷"],
    [3, "B", "OK", "不良", "刮傷", "不良", "刮傷"],
    [4, "B", "OK", "不良", "缺件", "良品", None],
]


def plant_config(labels, model="class: AI判定, defect_type: AI項目"):
    keys = "path: run.xlsx, id: 序號"
    return (
        f"labels: {{{keys}, {labels}}}\npredictions: {{{keys}, {model}}}\nclasses: {{good: 良品}}"
    )


def test_the_error_on_a_blank_defect_names_the_column_of_verdicts(project):
    project.write("run.xlsx", saved(workbook(PLANT)))
    said = project.error(plant_config("class: 不良項目", "class: AI項目"))
    assert (
        'labels.class: "標準判定" and labels.defect_type: "不良項目"' in said
        and "estimate" not in said
    )
    results = project.evaluate(plant_config("class: 標準判定, defect_type: 不良項目"))
    assert (results["overkilled"], results["classes"]["缺件"]["missed"]) == (1, 1)


def test_with_no_such_column_the_error_still_offers_the_key(project):
    said = project.files("id,label,lot\na,,1\nb,,1\nc,NG,1\nd,NG,1\n").error()
    assert said.index("labels.defect_type: label") < said.index("estimate")


def test_blanks_beside_good_labels_are_no_sign_of_a_second_column(project):
    said = project.files("id,label,aoi\na,,OK\nb,OK,NG\nc,,OK\nd,NG,NG\n").error()
    assert "estimate" in said and "defect_type" not in said


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ("6,NG,,NG,dent", "no defect name in the column defect"),
        ("6,NG,OK,NG,dent", "no defect name in the column defect"),
        ("6,0K,,OK,", "add it to classes.good"),
        ("6,OK,dent,OK,", "although the verdict in the column label is good or blank"),
        ("6,PASS,dent,OK,", "although the verdict in the column label is good or blank"),
        ("6,pending,,OK,", "seems to mean unknown"),
        ("6,NG,dnet,OK,", "the class 'dnet', which is neither"),
    ],
)
def test_a_label_whose_two_cells_disagree_is_refused(project, row, said):
    error = run(project, row).error(both() + "classes: {good: OK, defects: [dent, crack]}")
    assert said in error and "run.csv, line 7" in error and "(reject)" not in error


def test_a_row_that_where_leaves_out_needs_no_type(project):
    config = both(", where: {id: [1, 2, 3, 4, 5]}")
    assert run(project, "6,NG,,NG,dent").evaluate(config)["samples"] == 5


def test_an_estimate_loses_no_defect_that_has_only_its_name(project):
    config = both(", missing: estimate")
    assert run(project, "6,,,OK,").evaluate(config)["audit"]["missing_labels"] == 1
    assert "is good or blank" in run(project, "6,,dent,OK,").error(config)


def test_a_model_is_judged_by_its_verdict(project):
    results = run(project, "6,NG,dent,NG,\n7,NG,dent,OK,dent\n").evaluate(both())
    assert (results["defective"], results["missed"]) == (5, 2)
    assert set(results["classes"]) == {"OK", "dent", "crack"}


@pytest.mark.parametrize("answer", ["PASS,", "PASS,dent", "SKIP,", "?,dent", ",dent"])
def test_a_models_unknown_verdict_is_never_a_catch(project, answer):
    assert "line 7, column prediction or found" in run(project, f"6,NG,dent,{answer}").error(both())


def test_the_config_may_say_that_a_verdict_rejects(project):
    config = both() + "classes: {good: OK, reject: SKIP}"
    assert run(project, "6,NG,dent,SKIP,").evaluate(config)["missed"] == 1


def test_borderline_and_review_keep_their_meaning(project):
    config = both() + "classes: {good: OK, borderline: limit, review: look}"
    results = run(project, "6,limit,dent,OK,\n7,limit,,OK,\n8,NG,dent,look,dent").evaluate(config)
    assert (results["audit"]["borderline"], results["reviewed"], results["missed"]) == (2, 1, 1)


def test_a_model_may_give_only_the_labels_verdict(project):
    results = run(project).evaluate(both(model=""))
    assert (results["missed"], results["overkilled"]) == (1, 1)
    assert set(results["classes"]) == {"OK", "dent", "crack"}


def test_names_apply_to_both_columns(project):
    rows = "1,0,0,0,0\n2,1,2,1,2\n3,1,1,1,0\n4,1,2,0,0\n"
    project.write("run.csv", HEADER + rows)
    names = ", names: [OK, dent, crack]"
    results = project.evaluate(both(names, f", defect_type: found{names}"))
    assert (results["missed"], results["classes"]["crack"]["missed"]) == (1, 1)
    assert "dent" not in results["matrix"]["columns"]


def test_it_goes_with_counts(project):
    project.write(
        "run.csv", "label,defect,prediction,found,n\nOK,,OK,,90\nNG,dent,OK,,4\nNG,dent,NG,dent,6\n"
    )
    assert project.evaluate(both(", count: n"))["miss_kill_rate"] == 0.4


def test_tied_retests_must_name_the_same_defect(project):
    project.write("run.csv", HEADER.strip() + ",t\n1,NG,dent,NG,dent,1\n1,NG,crack,NG,dent,1\n")
    keep = ", repeated: {keep: last, by: t}"
    assert "different answers" in project.error(both(keep, keep))


@pytest.mark.parametrize(
    ("config", "said"),
    [
        (both(model=", defect_type: defect"), "both read the column 'defect'"),
        (
            both(", defect_columns: [a]"),
            "labels.defect_type: This key can't be used together with defect_columns",
        ),
        (both(model=", defect_type: found, score: s, threshold: 1"), "needs a column of verdicts"),
        (both(model=", defect_type: kind"), "Set predictions.defect_type to"),
        (both() + "baseline: {path: run.csv}", "is the same as the new model"),
    ],
)
def test_a_wrong_key_is_named(project, config, said):
    assert said in run(project).error(config)
