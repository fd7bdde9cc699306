"""JSON and JSON Lines: where the records are, and what their cells hold."""

import json

import pytest

from ...support import csv_text


def test_long_json_ids_keep_their_digits(project):
    ids = [10**22 + 1, 10**22 + 2, 2**63 + 1, 2**53 + 1]
    project.files(csv_text([["id", "label"], *([n, "OK"] for n in [*ids, 5, "6.0"])]))
    project.write(
        "p.jsonl", "\n".join(json.dumps({"id": n, "prediction": "OK"}) for n in [*ids, 5.0, "6.0"])
    )
    assert project.evaluate("predictions: {path: p.jsonl}")["samples"] == 6


def test_nested_json_keys_and_list_items(project):
    records = [
        {"ID": n, "out": {"a/b.c": [bad, 0]}}
        for n, bad in zip("abcd", [False, True] * 2, strict=True)
    ]
    project.files().write("p.json", json.dumps(records))
    results = project.evaluate(
        "predictions: {path: p.json, class: out.a/b.c.0, names: {false: OK, true: NG}}"
    )
    assert results["matrix"]["counts"] == [[1, 1], [1, 1]]


GOOD_LINE = '{"id": "a", "label": "OK"}\n'


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        (
            "l.jsonl",
            GOOD_LINE + '\n{"id": "b", "lab',
            "l.jsonl, line 3, column 13 is not valid JSON",
        ),
        ("l.jsonl", GOOD_LINE + '\n{"id": "b"}\n', "l.jsonl, line 3, column label"),
        ("l.jsonl", GOOD_LINE + '{"id": "b", "label": "OK", "label": "NG"}\n', "'label' twice"),
        ("l.json", f"[{GOOD_LINE}", "is not valid JSON"),
        ("l.json", f"[{GOOD_LINE},", "is not valid JSON"),
        ("l.json", f"[{GOOD_LINE}, null]", "l.json, record 2, column id"),
        ("l.json", '{"a": "OK", "b": "NG"}', "one object for each sample"),
        ("l.json", '{"images": [], "annotations": [{"id": 1}]}', "format: coco"),
        (
            "l.jsonl",
            GOOD_LINE + '{"id": "b", "label": NaN}\n{"id": "c", "label": []}',
            "2 rows with a blank class",
        ),
        (
            "l.jsonl",
            GOOD_LINE * 300 + '{"id": "b", "Label": "NG"}',
            "line 301: The key 'label' is written in several ways that differ only in letter case",
        ),
        ("l.json", "[]", "no rows"),
        ("l.json", '[{"id": "a", "label": "良品"}]'.encode("gbk"), "labels.encoding"),
        (
            "l.jsonl",
            GOOD_LINE * 300 + '{"id": "b", "label": "OK", "label": "NG"}',
            "line 301: An object has the key 'label' twice",
        ),
        (
            "l.json",
            "[" + f"{GOOD_LINE}," * 300 + '{"id": "b", "label": "OK", "label": "NG"}]',
            "'label' twice",
        ),
        ("l.json", f'{{"rows": [{GOOD_LINE}], "rows": []}}', "'rows' twice"),
        ("l.json", f'{{"rows": [{GOOD_LINE},', "is not valid JSON"),
        ("l.json", "[" * 100_000 + "]" * 100_000, "nested too deeply"),
        ("l.json", '{"a":' * 100_000 + "1" + "}" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "bytes",
)
def test_a_damaged_file_is_refused(project, name, content, said):
    project.files().write(name, content)
    assert said in project.error(f"labels: {{path: {name}}}")


def test_of_two_lists_that_fit_one_must_be_named(project):
    val, test = ([{"id": "a", "label": "NG", "prediction": answer}] for answer in ("NG", "OK"))
    test.append({"id": "b", "label": "OK", "prediction": "OK"})
    project.write("r.json", json.dumps({"val": val, "out": {"test": test}}, indent=1))
    config = "labels: {path: r.json%s}\npredictions: {path: r.json%s}"
    assert "'val', 'out.test'" in project.error(config % ("", ""))
    assert project.evaluate(config % ((", records: out.test",) * 2))["missed"] == 1
    assert "Did you mean 'out.test'" in project.error(config % ((", records: out.tst",) * 2))


@pytest.mark.parametrize("key", ["Runs.1.items", "1.items"])
def test_records_inside_a_list(project, key):
    runs = [{"items": [{"id": n, "prediction": said} for n in "abcd"]} for said in ("NG", "OK")]
    project.files().write("p.json", json.dumps({"runs": runs} if "Runs" in key else runs))
    assert project.evaluate(f"predictions: {{path: p.json, records: {key}}}")["missed"] == 2


def test_a_summary_is_not_taken_for_the_samples(project):
    project.files("id,label\nrun,OK\n").write(
        "p.json", '{"id": "run", "prediction": "OK", "parts": [{"id": "a", "prediction": "NG"}]}'
    )
    assert "predictions.records" in project.error("predictions: {path: p.json}")
    assert project.evaluate("predictions: {path: p.json, records: .}")["samples"] == 1


def test_a_file_for_each_sample(project):
    project.files()
    for name, answer in zip("abcd", ["OK", "NG"] * 2, strict=True):
        project.write(f"out/{name}.json", json.dumps({"prediction": answer, "boxes": [{"x": 1}]}))
    results = project.evaluate(
        "predictions: {path: out/*.json, id: {column: $file, pattern: '/(.)'}}"
    )
    assert results["matrix"]["counts"] == [[1, 1], [1, 1]]


@pytest.mark.parametrize("document", ["%s", '{"tasks": %s}'])
def test_objects_inside_lists(project, document):
    tasks = [
        json.dumps({"data": {"image": name}, "annotations": [{"result": [{"choices": [label]}]}]})
        for name, label in zip("abcd", ["OK", "OK", "NG", "NG"], strict=True)
    ]
    config = "labels: {path: l.json, id: data.image, class: annotations.0.result.0.choices.0}"
    project.files().write("l.json", document % f"[{','.join(tasks)}]")
    assert project.evaluate(config)["matrix"]["counts"] == [[1, 1], [1, 1]]
    late = tasks[0].replace('"choices"', '"choices": ["NG"], "choices"')
    project.write("l.json", document % f"[{','.join([*tasks * 60, late])}]")
    assert "'choices' twice" in project.error(config)


def test_deep_nesting_in_a_late_and_unused_value_does_no_harm(project):
    lines = [json.dumps({"id": n, "label": "OK", "prediction": "OK"}) for n in range(300)]
    lines[-1] = lines[-1][:-1] + ', "x": ' + "[" * 500_000 + "]" * 500_000 + "}"
    project.write("r.jsonl", "\n".join(lines))
    assert project.evaluate("labels: {path: r.jsonl}\npredictions: {path: r.jsonl}")["good"] == 300


@pytest.mark.parametrize("content", ['[{"id": "a", "label": "OK"},]', '// labels\n[{"id": "a"}]'])
def test_the_error_names_the_usual_slips_in_edited_json(project, content):
    project.files().write("l.json", content)
    assert "a comment, or a comma before a closing bracket" in project.error(
        "labels: {path: l.json}"
    )
