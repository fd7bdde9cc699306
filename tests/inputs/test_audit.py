"""No row is dropped, no class is guessed, and each fault says where it is."""

import re

import pytest

from killgate.common import limits

from ..support import LABELS, ONE_TABLE, PREDICTIONS, csv_text


def test_all_faults_are_reported_together_with_five_examples_each(project):
    blanks = "".join(f"x{n},\n" for n in range(7))
    error = project.files(LABELS + "a,OK\n" + blanks, PREDICTIONS + "e,timeout\n").error()
    assert "labels: killgate found 7 rows with a blank class" in error
    assert len(re.findall("column label: ''", error)) == 5
    assert "labels.csv, line 2, column id: 'a'\n  labels.csv, line 6, column id: 'a'" in error
    assert "predictions.csv, line 6, column prediction: 'timeout'" in error
    assert "predictions: killgate found 1 row with an id that is missing from labels" in error
    assert "labels: killgate found 7 rows with an id that is missing from predictions" in error


def test_faults_in_both_files_are_reported_together(project):
    error = project.files("name,label\n", "id,answer\n").error()
    assert "labels.csv has no column 'id'. Its columns are: 'name', 'label'" in error
    assert "Set predictions.class" in error


@pytest.mark.parametrize("missing", ["error", "pass"])
@pytest.mark.parametrize(
    ("labels", "predictions"),
    [("aab", "ab"), ("ab", "abb"), ("aab", "abb"), ("aab", "aab"), ("aabx", "abby"), ("abb", "a")],
)
def test_a_repeated_id_is_always_found(project, labels, predictions, missing):
    project.files(
        *(
            f"id,{c}\n" + "".join(f"{i},OK\n" for i in ids)
            for c, ids in [("label", labels), ("prediction", predictions)]
        )
    )
    assert "a repeated id" in project.error(
        f"predictions: {{path: predictions.csv, missing: {missing}}}"
    )


def test_one_id_on_every_row_does_not_multiply(project):
    project.files("id,label\n" + "same,OK\n" * 200_000, "id,prediction\n" + "same,OK\n" * 200_000)
    assert "200,000 rows with a repeated id" in project.error()


def test_ids_are_exact_after_trimming_nfc_and_slashes(project):
    ids = [
        ("p\\q", " p/q"),
        ("e\u0301", "\xe9"),
        ("01", "01"),
        ("1", "1"),
        ("A", "A"),
        ("a", "a\t"),
    ]
    labels, predictions = ([[pair[side], "OK"] for pair in ids] for side in (0, 1))
    project.files(
        csv_text([["id", "label"], *labels]), csv_text([["id", "prediction"], *predictions])
    )
    assert project.evaluate()["samples"] == 6


def test_the_parts_of_a_composite_id_stay_apart(project):
    project.files("x,y,label\na/b,c,OK\na,b/c,NG\n", "x,y,prediction\na,b/c,OK\na/b,c,OK\n")
    results = project.evaluate(
        "labels: {path: labels.csv, id: [x, y]}\npredictions: {path: predictions.csv, id: [x, y]}"
    )
    assert (results["samples"], results["missed"]) == (2, 1)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (["a.png", "b.png"], ["D:\\run\\a.png", "D:\\run\\b.png"]),
        (["x/a.bmp", "x/b.bmp"], ["a", "b"]),
        (["good/0.png", "cut/0.png"], ["/data/test/good/0.png", "/data/test/cut/0.png"]),
    ],
)
def test_the_pattern_that_is_offered_works(project, ours, theirs):
    project.files(
        "id,label\n{},OK\n{},NG\n".format(*ours), "id,prediction\n{},OK\n{},OK\n".format(*theirs)
    )
    offered = re.search(r"id: \{.*?'\}", project.error())[0]
    results = project.evaluate(
        "\n".join(f"{r}: {{path: {r}.csv, {offered}}}" for r in ("labels", "predictions"))
    )
    assert results["matrix"]["counts"] == [[1, 0], [1, 0]]


@pytest.mark.parametrize(
    ("labels", "predictions", "expected"),
    [
        ("ignore", "pass", {"samples": 5, "overkilled": 1, "missed": 2}),
        ("ignore", "reject", {"samples": 5, "overkilled": 1, "missed": 1}),
        ("good", "reject", {"samples": 6, "overkilled": 2, "missed": 1}),
    ],
)
def test_missing_says_what_an_absent_sample_is(project, labels, predictions, expected):
    results = project.files(LABELS + "e,NG\n", PREDICTIONS + "f,NG\n").evaluate(
        f"labels: {{path: labels.csv, missing: {labels}, independent: true}}\n"
        f"predictions: {{path: predictions.csv, missing: {predictions}}}"
    )
    assert {key: results[key] for key in expected} == expected
    audit = results["audit"]
    assert [
        audit[k] for k in ("labels", "predictions", "missing_labels", "missing_predictions")
    ] == [5, 5, 1, 1]


def test_missing_cannot_hide_that_no_id_matches(project):
    project.files(predictions="id,prediction\nrun/a,OK\nrun/b,NG\n")
    error = project.error(
        "labels: {path: labels.csv, missing: ignore}\npredictions: {path: predictions.csv, missing: pass}"
    )
    assert "pattern" in error


def test_inspected_must_hold_every_id_once(project):
    config = "labels: {path: labels.csv, missing: good}\npredictions: {path: predictions.csv, missing: pass}"
    assert "inspected" in project.files().error(config)
    project.write("all.txt", "a\nb\nc\n\nc\n")
    error = project.error(config + "\ninspected: all.txt")
    assert "all.txt, line 5" in error
    assert "missing from inspected" in error


def test_the_baseline_is_audited_like_the_predictions(project):
    project.files().write("old.csv", "id,prediction\na,OK\nb,OK\nc,error\n")
    error = project.error("baseline: {path: old.csv}")
    assert "old.csv, line 4" in error
    assert "missing from baseline" in error


def test_spellings_are_merged_and_shown(project):
    project.samples("label,prediction", ("ok,OK", 1), ("Pit,PIT", 2), ("pit,pit", 1), ("2.0,2", 1))
    results = project.evaluate()
    assert results["matrix"]["rows"] == ["OK", "2", "Pit"]
    assert results["audit"]["merged_spellings"] == {
        "OK": ["ok"],
        "2": ["2.0"],
        "Pit": ["PIT", "pit"],
    }


@pytest.mark.parametrize(
    ("groups", "config", "said"),
    [
        (["fine,fine", "bad,fine"], "", "No label is in classes.good"),
        (["OK,OK", "pit,pit"], "classes: {good: OK, defects: burr}", "nor in classes.defects"),
        (["OK,OK", "pit,crashed"], "", "that no label has ('crashed')"),
        (["OK,0", "NG,1"], "predictions: {path: predictions.csv, names: [good, NG]}", "('good')"),
        (
            ["OK,OK"],
            "predictions: {path: labels.csv, class: {column: label, pattern: '(.+)'}}",
            "score 100%",
        ),
        (["OK,OK", "ask,ask"], "classes: {good: OK, review: ask}", "is in classes.review"),
        (["limit,OK"], "classes: {good: OK, defects: pit, borderline: limit}", "No sample is left"),
        (["OK,OK"], "predictions: {path: ./labels.csv, class: LABEL}", "would score 100%"),
        (["OK,OK"], "baseline: {path: labels.csv, class: label}", "would score 100%"),
        (
            ["OK,OK"],
            "predictions: {path: labels.csv, score: label, threshold: 1}",
            "would score 100%",
        ),
        (
            ["OK,OK"],
            "labels: {path: labels.csv, where: {label: x}}",
            "No row has 'x' in the column label",
        ),
    ],
)
def test_no_class_is_guessed(project, groups, config, said):
    assert said in project.samples("label,prediction", *((cells, 1) for cells in groups)).error(
        config
    )


def test_a_class_that_the_config_names_may_be_only_predicted(project):
    project.samples("label,prediction", ("OK,0", 3), ("OK,1", 1))
    assert (
        project.evaluate("predictions: {path: predictions.csv, names: [OK, pit]}")["overkill_rate"]
        == 0.25
    )


def test_where_keeps_rows_and_the_audit_counts_the_rest(project):
    project.write(
        "all.csv", "id,by,class\na,eye,OK\nb,Eye ,NG\na,model,NG\nb,other,NG\nc,nobody,OK\n"
    )
    source = "{path: all.csv, class: class, where: {by: %s}}"
    results = project.evaluate(
        f"labels: {source % 'eye'}\npredictions: {source % '[model, other]'}"
    )
    assert results["matrix"]["counts"] == [[0, 1], [0, 1]]
    assert results["audit"]["left_out_by_where"] == {"labels": 3, "predictions": 3}


def test_in_one_file_with_no_id_each_row_is_a_sample(project):
    project.write("run.csv", "label,prediction\nOK,OK\nOK,OK\n,\nNG,OK\n")
    assert list(project.evaluate(ONE_TABLE).mistakes["id"]) == ["run.csv #3"]
    project.write("run.csv", "id,label,prediction\na,OK,OK\na,OK,OK\n")
    assert "a repeated id" in project.error(ONE_TABLE)


@pytest.mark.parametrize("use", ["unit: id", "slices: [id]"])
def test_row_numbers_never_stand_in_for_a_column_called_id(project, use):
    project.write("run.csv", "serial,label,prediction\na,OK,OK\nb,NG,OK\n")
    config = "labels: {path: run.csv, id: serial}\npredictions: {path: run.csv, id: serial}\n"
    assert "Neither the labels nor the predictions have" in project.error(config + use)
    assert "labels.id" in project.error(config.replace(", id: serial", "") + use)


@pytest.mark.parametrize("ordinary_rows", [0, 40_000])
def test_a_column_of_ids_is_refused_as_a_class_or_a_slice(project, ordinary_rows):
    rows = [
        [n, "OK", "OK", "x" if n < ordinary_rows else f"v{n}"]
        for n in range(ordinary_rows + 10_001)
    ]
    project.files(*[csv_text([["id", "label", "prediction", "serial"], *rows])] * 2)
    assert "limit of 1,000 classes" in project.error("labels: {path: labels.csv, class: serial}")
    assert "ids or scores" in project.error("predictions: {path: predictions.csv, class: serial}")
    assert "limit of 10,000 values" in project.error("slices: [serial]")


def test_input_at_the_limits_is_taken(project):
    rows = [[n, f"c{n % 1000}", "c0", n] for n in range(10_000)]
    project.write("run.csv", csv_text([["id", "label", "prediction", "lot"], *rows]))
    assert len(project.evaluate(ONE_TABLE + "classes: {good: c0}")["classes"]) == 1000
    assert "matrix cells" in project.error(ONE_TABLE + "classes: {good: c0}\nslices: [lot]")


def test_the_limit_on_a_line(project):
    for size, taken in [(limits.LINE_BYTES - 100, True), (limits.LINE_BYTES + 1, False)]:
        filler = "".join(f"x{n},OK,\n" for n in range(200))
        project.files(f"id,label,note\n{filler}a,OK,{'x' * size}\n", "id,prediction\na,OK\n")
        config = "predictions: {path: predictions.csv, missing: pass}"
        if taken:
            assert project.evaluate(config)["samples"] == 201
        else:
            assert "line 202 is over the limit of 16 MB" in project.error(config)


def test_the_limit_on_a_config(project):
    nested = "".join(f"\n  k{n}: &k{n} [{', '.join([f'*k{n - 1}'] * 9)}]" for n in range(1, 12))
    assert "limit of 1 MB" in project.error(f"metadata:\n  k0: &k0 some text here{nested}")
    assert "limit of 1 MB" in project.error("# " + "x" * limits.CONFIG_BYTES)


@pytest.mark.parametrize(
    ("written", "cell"), [("1.00", "1.00"), ("-1", "-1.0"), ("2.0", "2"), ("İzmir", "İzmir")]
)
def test_where_keeps_a_row_that_has_the_value(project, written, cell):
    project.write("run.csv", f"label,prediction,v\nNG,OK,{cell}\nOK,OK,x\nOK,OK,y\n")
    source = f"{{path: run.csv, where: {{v: [{written}, x]}}}}"
    results = project.evaluate(f"labels: {source}\npredictions: {source}")
    assert (results["samples"], results["missed"]) == (2, 1)


def test_a_slice_that_only_a_log_of_rejects_has_would_hide_the_misses(project):
    project.files(predictions="id,prediction,line\nd,NG,A\n")
    assert "The column is only in the predictions" in project.error(
        "predictions: {path: predictions.csv, missing: pass}\nslices: line"
    )


def test_a_borderline_answer_is_fine_only_on_a_borderline_sample(project):
    groups, config = [("OK,OK", 1), ("limit,limit", 1)], "classes: {good: OK, borderline: limit}"
    assert project.samples("label,prediction", *groups).evaluate(config)["samples"] == 1
    assert "a borderline class" in project.samples(
        "label,prediction", *groups, ("pit,limit", 1)
    ).error(config)


def test_inspected_lists_a_composite_id_as_a_path(project):
    project.files("lot,n,label\nL,1,NG\n", "lot,n,prediction\nL,2,NG\n").write(
        "all.txt", "L/1\nL\\2\nL/3\n"
    )
    results = project.evaluate(
        "labels: {path: labels.csv, id: [lot, n], missing: good}\ninspected: all.txt\n"
        "predictions: {path: predictions.csv, id: [lot, n], missing: pass}"
    )
    assert results["matrix"]["counts"] == [[1, 1], [1, 0]]


def test_no_pattern_is_offered_that_inspected_would_need(project):
    project.files().write("all.txt", "a.png\nb.png\nc.png\nd.png\n")
    assert "pattern" not in project.error("inspected: all.txt")
