import json

import jsonschema
import pytest
import yaml

import killgate
from killgate.config import read_document
from killgate.config.schema import schema_text

from ..support import ROOT

SCHEMA = ROOT / "configs/killgate.schema.json"


def test_scalars_are_read_as_written(project):
    project.samples(
        "label,prediction", ("no,no", 1), ("007,no", 1), ("1.10,1.10", 1), ("null,off", 1)
    )
    results = project.evaluate(
        "classes: {good: no, defects: [007, 1.10, null, off]}\nmetadata: {v: 2.10}"
    )
    assert results["matrix"]["rows"] == ["no", "007", "1.10", "null", "off"]
    assert results["metadata"] == {"v": "2.10"}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("title: x\nslice: [a]", "line 2: slice: This is an unknown key. Did you mean 'slices'?"),
        (
            "labels:\n  path: labels.csv\n  clas: x",
            "line 3: labels.clas: This is an unknown key. Did you mean 'class'?",
        ),
        ("title: x\ntitle: y", "line 2: The key title is given twice (first on line 1)"),
        ("labels: labels.csv", "{path: labels.csv}"),
        ("labels: {id: id}", "labels.path: This key is required"),
        ("labels: {path: nowhere.csv}", "no file at nowhere.csv"),
        ("labels: {path: config.yaml}", "labels.format"),
        ("labels: {path: labels.csv, missing: pass}", "'error', 'ignore', 'good', 'estimate'"),
        ("labels: {path: labels.csv, encoding: ansi}", "unknown encoding"),
        ("labels: {path: labels.csv, separator: ';;'}", "one character"),
        ("labels: {path: labels.csv, id: {column: id, pattern: 'a'}}", "Put ( ) around"),
        ("labels: {path: labels.csv, id: {column: id, pattern: '(a'}}", "not a regular expression"),
        ("labels: {path: labels.csv, id: {column: id, pattern: '(?<=a)(b)'}}", "look-behind"),
        ("labels: {path: labels.csv, id: [id, label]}", "as many columns"),
        ("labels: {path: labels.csv, names: nowhere.txt}", "no file at nowhere.txt"),
        ('labels: {path: "data\\labels.csv"}', "single quotes"),
        ('labels: {path: "D:\\new\\test.csv"}', "single quotes"),
        ("labels:\xa0\n  path: labels.csv", "plain colons and spaces"),
        ("labels:\n\tpath: labels.csv", "not tabs"),
        ("gates:\n  classes:\n    *: {}", 'in quotes: "*"'),
        ("classes: {good: OK, defects: [ok]}", "already in classes.good"),
        ("classes: {defects: [NG]}", "classes.good: This key is required"),
        ("classes: {good: OK, groups: {critical: [N]}}", "'N' is not a defect"),
        ("predictions: {path: predictions.csv, threshold: 0.5}", "needs score"),
        ("predictions: {path: predictions.csv, score: s, threshold: nan}", "not a number"),
        (
            "predictions: {path: predictions.csv, score: s, threshold: 0.3, review_threshold: 0.5}",
            "below the",
        ),
        (
            "predictions: {path: predictions.csv, score: s, threshold: {by: lot, values: {a: 1}}}",
            "not in slices",
        ),
        (
            "predictions: {path: predictions.csv, probabilities: {good: a, NG: b}}",
            "no column for a good class",
        ),
        ("production: {defect_rate: 2}", "Did you mean 2%?"),
        ("language: zh", "zh-TW"),
        ("trial: t", "line 1: trial: This key is in the wrong place. Move it under study,"),
        ("missing: good", "Move it under one of labels, predictions, baseline,"),
        ("title: a\n  b: c", "Look at line 2 and the line above it"),
        (
            "predictions: {path: p.csv, class: {column: a, max: [1]}}",
            "predictions.class.max: There is a list",
        ),
        ("memory_limit: lots", "like 500MB"),
        ("slices: [shift]", "The columns of labels are: 'id', 'label'"),
        ("metadata: &loop [*loop]", "alias that refers to itself"),
    ],
)
def test_a_bad_config_says_what_and_where(project, text, said):
    assert said in project.files().error(text)


@pytest.mark.parametrize("content", ["", "- a", "labels：x\n", "a: 1\n---\nb: 2", "\0"])
def test_what_is_no_config_is_refused(project, content):
    project.write("config.yaml", content)
    with pytest.raises(killgate.KillgateError, match=r"config\.yaml"):
        killgate.evaluate("config.yaml")


def test_a_config_saved_by_notepad_with_windows_paths(project):
    project.files().write("data/判定.csv", project.folder.joinpath("labels.csv").read_text())
    text = "labels:\r\n  path: data\\判定.csv\r\npredictions: {path: '.\\predictions.csv'}\r\nclasses: {good: OK}"
    project.write("config.yaml", text, "utf-8-sig")
    assert killgate.evaluate("config.yaml")["samples"] == 4
    for encoding in ("utf-16", "gbk"):
        project.write("config.yaml", text, encoding)
        with pytest.raises(killgate.KillgateError, match="encoding UTF-8"):
            killgate.evaluate("config.yaml")


def test_anchors_and_merge_keys(project):
    project.files().write("old.csv", "id,prediction\na,OK\nb,OK\nc,OK\nd,OK\n")
    results = project.evaluate(
        "predictions: &model {path: predictions.csv}\nbaseline: {<<: *model, path: old.csv}"
    )
    assert results["change"]["misses_fixed"] == 1


def test_set_reaches_any_key_and_is_recorded(project):
    project.samples("label,prediction", ("OK,OK", 1), ("0.5mm,OK", 1))
    config = "gates: {classes: {0.5mm: {missed: {max: 0}}}}"
    results = project.evaluate(
        config, overrides=["gates.classes.0.5mm.missed.max=1", "metadata.by=a=b"]
    )
    assert results.verdict == "pass"
    assert results["audit"]["overrides"] == {
        "gates.classes.0.5mm.missed.max": "1",
        "metadata.by": "a=b",
    }
    assert "--set gates.missed.max" in project.error(config, overrides=["gates.missed.max=x"])
    assert "KEY=VALUE" in project.error(config, overrides=["gates"])
    assert "has no keys under it" in project.error(config, overrides=["labels.path.x=1"])


def test_the_committed_schema_is_current():
    assert SCHEMA.read_text("utf-8") == schema_text(), "run `make schema`"


@pytest.mark.parametrize("path", sorted(ROOT.glob("configs/*.yaml")), ids=lambda path: path.name)
def test_the_schema_takes_the_examples_and_refuses_a_misspelt_key(path):
    schema, config = json.loads(SCHEMA.read_text("utf-8")), yaml.safe_load(path.read_text("utf-8"))
    jsonschema.validate(config, schema)
    for wrong in ({"gatez": {}}, {"gates": {"missed": {"maximum": 0}}}):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(config | wrong, schema)


def test_bins_are_held_to_the_limit_of_a_slices_values(project):
    project.samples("label,prediction,size", ("OK,OK,1", 1), ("NG,OK,9998", 1))
    config = "slices: {size: {column: size, bins: %s}}"
    assert "10,001 bins, which is over the limit of 10,000" in project.error(
        config % [*range(10_000)]
    )
    assert project.evaluate(config % [*range(9_999)])["missed"] == 1


def test_set_names_the_whole_key_that_has_no_keys_under_it():
    with pytest.raises(killgate.KillgateError, match=r"as in --set labels\.path=VALUE"):
        read_document({"labels": {"path": "a.csv"}}, ["labels.path.x=1"])


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("predictions: {path: predictions.csv, repeated: {keep: last}}", "by"),
        ("predictions: {path: predictions.csv, score: s, threshold: {by: lot}}", "values"),
        ("predictions: {id: id}", "path"),
        ("classes: {defects: [NG]}", "good"),
        ("tune: {data: {labels: {where: {id: a}}}}", "max_miss_kill"),
        ("tune: {max_miss_kill: 1%}", "data"),
        ("detection: {}", "size"),
        ("production: {}", "defect_rate"),
        ("gates: {missed: {max: 0, waiver: {max: 1, by: QM, reason: x}}}", "until"),
    ],
)
def test_an_absent_key_is_shown_in_an_example(project, text, key):
    said = project.files().error(text)
    assert f".{key}: This key is required" in said
    assert f"{key}: " in said.partition("as in this example: ")[2]


@pytest.mark.parametrize(
    "text",
    [
        "predictions: {path: predictions.csv, score: [a, b]}",
        "predictions: {path: predictions.csv, class: {column: gap, max: [1, 2]}}",
        "labels: {path: labels.csv, id: [[a]]}",
        "slices: {lot: [a, b]}",
        "detection: {size: [length, width]}",
    ],
)
def test_a_list_in_place_of_one_column(project, text):
    assert "Write one column's name." in project.files().error(text)


@pytest.mark.parametrize(
    ("text", "example"),
    [
        ("study: Operator", "{appraiser: Operator"),
        ("metadata: Line 2", "{model: "),
        ("classes: {good: OK, groups: [NG]}", "{critical: ["),
        ("predictions: {path: predictions.csv, probabilities: [p0, p1]}", "{OK: p0"),
        ("predictions: {path: predictions.csv, threshold: {by: lot, values: 1}}", "{A: 0.4"),
        ("tune: {max_miss_kill: 1%, data: val.csv}", "{labels: "),
    ],
)
def test_a_key_that_takes_a_map_shows_its_own_example(project, text, example):
    assert f"takes a map of keys, as in {example}" in project.files().error(text)


def test_scores_in_columns_of_marks_are_not_also_called_blank(project):
    project.write("run.csv", "id,label,p1,p2\na,OK,0.1,0.2\nb,NG,0.9,0.3\n")
    said = project.error(
        "labels: {path: run.csv}\npredictions: {path: run.csv, defect_columns: {NG: p1, pit: p2}}"
    )
    assert "set predictions.threshold" in said
    assert len(said.split("\n\n")) == 2 and "blank" not in said
