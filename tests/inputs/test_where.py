"""`where` takes samples out of the run, so it must take no more than it says."""

import pytest

CONFIG = "labels: {path: r.csv, where: {%s}}\npredictions: {path: r.csv}"


@pytest.mark.parametrize(
    ("value", "cell"),
    [("test", " ｔEST"), ("ＴＥＳＴ", "test"), ("1", "1.00"), ("1.0", "１"), ("a/b", "a\\b")],
)
def test_a_value_is_compared_like_a_class(project, value, cell):
    project.write(
        "r.csv", f"id,label,prediction,part\na,OK,OK,{value}\nb,NG,OK,{cell}\nc,NG,OK,10\n"
    )
    assert project.evaluate(CONFIG % f"part: {value}")["missed"] == 1


@pytest.mark.parametrize("word", ["pending", "待判", "-"])
def test_leaving_out_a_word_for_unknown_leaves_a_label_missing(project, word):
    project.write("r.csv", f"id,label,prediction\na,OK,OK\nb,NG,NG\nc,{word},OK\n")
    assert "missing from labels" in project.error(CONFIG % "label: [OK, NG]")


def test_such_a_word_is_a_class_if_the_kept_rows_have_it(project):
    project.write("r.csv", "id,label,prediction,part\na,1,1,x\nb,-1,1,x\nc,-1,1,y\n")
    assert project.evaluate(CONFIG % "part: x" + "\nclasses: {good: 1, defects: -1}")["missed"] == 1


def test_an_estimate_keeps_the_rows_that_were_not_audited(project):
    rows = ["NG,NG,A,y"] * 5 + ["OK,OK,A,y"] * 2 + [",OK,A,n"] * 40 + ["OK,OK,B,n", ",OK,B,n"]
    lines = [f"{number},{row}" for number, row in enumerate(rows)]
    project.write("r.csv", "\n".join(["id,label,prediction,line,audited", *lines]))
    config = CONFIG.replace("where", "missing: estimate, where")
    assert project.evaluate(config % "line: A")["estimate"]["passed"]["samples"] == 42
    assert project.evaluate(config % "line: A, label: '*'")["estimate"]["passed"]["samples"] == 42
    assert "keep only the audited parts" in project.error(config % "audited: y")


@pytest.mark.parametrize(
    ("wanted", "written"),
    [
        ("ライン", "ﾗｲﾝ"),
        ("STRASSE", "Straße"),
        ("ΟΔΟΣ", "οδος"),
        ("Ⅱ", "ii"),
        ("a b", "A\u3000B"),
        ("1", "1.0000000"),
    ],
)
def test_where_compares_names_as_slices_do(project, wanted, written):
    project.samples(
        "label,line,prediction", (f"OK,{wanted},OK", 2), (f"NG,{written},OK", 3), ("OK,x,OK", 1)
    )
    results = project.evaluate(
        f"labels: {{path: labels.csv, where: {{line: '{wanted}'}}}}\nslices: line"
    )
    assert [block["samples"] for block in results["slices"]["line"].values()] == [5]


def test_a_value_that_no_row_has_is_shown_beside_the_columns_values(project):
    project.write("r.csv", "id,label,prediction,part\na,OK,OK,A\nb,NG,OK,B\nc,NG,OK,B\nd,OK,OK,\n")
    assert "has these values: 'B', 'A'." in project.error(CONFIG % "part: C")
