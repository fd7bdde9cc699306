"""A JSON object with a list for each column."""

import json
import random

import pandas as pd
import pytest

TABLE = {"score": [0.1, 0.7, 0.9, 0.2], "label": ["OK", "OK", "NG", "NG"]}


def both(keys="", score="score"):
    return (
        f"labels: {{path: r.json, {keys}}}\n"
        f"predictions: {{path: r.json, score: {score}, threshold: 0.5, {keys}}}\n"
    )


def counts(results):
    return results["samples"], results["missed"], results["overkilled"]


@pytest.mark.parametrize(
    ("document", "keys"),
    [
        (TABLE, ""),
        (TABLE, "records: ."),
        ({"model": "v2", "classes": ["OK", "NG"], "loss": [0.1] * 9, **TABLE}, ""),
        ({"runs": [{"epoch": 1}], "result": {"test": TABLE}}, ""),
        ({"val": {"score": [0], "label": ["OK"]}, "test": TABLE}, "records: test"),
        ({"runs": [{}, TABLE]}, "records: runs.1"),
    ],
)
@pytest.mark.parametrize("indent", [None, 2])
def test_lists_of_one_length_are_a_table(project, document, keys, indent):
    project.write("r.json", json.dumps(document, indent=indent))
    assert counts(project.evaluate(both(keys))) == (4, 1, 1)


def test_it_gives_the_result_of_the_same_table_as_csv(project):
    dice = random.Random(0)
    frame = pd.DataFrame(
        {
            "id": [10**17 + n for n in range(300)],
            "label": dice.choices(["OK", "刮傷"], k=300),
            "lot": dice.choices(["A", "B", None], k=300),
            "score": [dice.random() for _ in range(300)],
        }
    )
    project.write("r.json", json.dumps(frame.to_dict("list")))
    project.write("r.csv", frame.to_csv(index=False))
    config = both() + "slices: lot"
    found, expected = project.evaluate(config), project.evaluate(config.replace("json", "csv"))
    assert found.slices["lot"].equals(expected.slices["lot"])


def test_a_list_of_lists_has_a_column_for_each_place(project):
    pairs = [[1 - score, score] for score in TABLE["score"]]
    project.write("r.json", json.dumps({"label": TABLE["label"], "p": pairs}))
    assert counts(project.evaluate(both(score="p.1"))) == (4, 1, 1)


def test_lists_of_different_lengths_are_refused(project):
    project.write("r.json", json.dumps(TABLE | {"score": [0.1, 0.7, 0.9]}))
    assert "'score' has 3, 'label' has 4" in project.error(both())
    project.write("r.json", json.dumps(TABLE | {"lot": ["A", "B"]}))
    assert "'lot' has 2" in project.error(both() + "slices: lot")


def test_the_user_chooses_among_several_tables(project):
    examples = [{"score": 0.9, "label": "NG"}]
    project.write("r.json", json.dumps({"examples": examples, "test": TABLE}))
    assert "several places: 'examples', 'test'" in project.error(both())
    assert "Did you mean 'test'?" in project.error(both("records: tests"))


def test_errors_name_the_record_and_the_columns(project):
    project.write("r.json", json.dumps(TABLE | {"score": [0.1, 0.7, None, 0.2]}))
    assert "r.json, record 3, column score" in project.error(both())
    assert "Its columns are: 'score', 'label'" in project.error(both(score="p"))
    project.write("r.json", json.dumps({"score": [], "label": []}))
    assert "has no rows" in project.error(both())


def test_each_line_may_be_a_batch(project):
    project.write("r.json", f"{json.dumps(TABLE)}\n" * 3)
    assert "set labels.records: '.' and predictions.records: '.'" in project.error(both())
    assert counts(project.evaluate(both("records: ."))) == (12, 3, 3)


@pytest.mark.parametrize("keys", ["", "records: ."])
def test_one_samples_short_lists_are_no_table(project, keys):
    project.write("r.json", json.dumps({"label": "NG", "names": ["OK", "NG"], "p": [0.8, 0.2]}))
    config = both(keys, score="p.1") + "classes: {good: OK, defects: NG}"
    assert counts(project.evaluate(config)) == (1, 1, 0)
