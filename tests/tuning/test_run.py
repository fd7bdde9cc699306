"""A run with a section `tune`."""

import json
import random

import pandas as pd
import pytest

import killgate

from ..support import csv_text

SPLITS = [
    *[("NG,val,0.41", 1), ("NG,val,0.9", 9), ("OK,val,0.1", 9), ("OK,val,0.5", 1)],
    *[("NG,test,0.3", 1), ("NG,test,0.8", 9), ("OK,test,0.2", 8), ("OK,test,0.45", 2)],
]
ONE_FILE = """\
labels: {path: labels.csv, where: {split: test}}
predictions: {path: predictions.csv, score: score}
tune: {max_miss_kill: 0, data: {labels: {where: {split: val}}}}
"""
TWO_FILES = """\
labels: {path: test.csv}
predictions: {path: test.csv, score: score}
tune: {max_miss_kill: 0, data: {labels: {path: val.csv}, predictions: {path: val.csv}}}
"""
GATES = "gates: {miss_kill_rate: {max: 10%}, overkill_rate: {max: 20%}}\n"


@pytest.fixture
def split(project):
    return project.samples("label,split,score", *SPLITS)


def two_files(project, val, test, header="id,label,score"):
    project.write("val.csv", "\n".join([header, *val.split()]))
    project.write("test.csv", "\n".join([header, *test.split()]))
    return project


def test_the_threshold_reaches_every_output_and_the_approval(split):
    split.write("model.onnx", "weights")
    split.config(f"{ONE_FILE}{GATES}artifacts: model.onnx\nlanguage: [en, zh-TW]")
    assert "Threshold 0.41, chosen on 20 other samples" in split.cli("run", "config.yaml").stdout
    results = split.output("results.json")
    assert (results["samples"], results["missed"], results["overkilled"]) == (20, 1, 2)
    assert results["tuning"] == {
        **{"threshold": 0.41, "review_threshold": None, "by": None},
        **{"samples": 20, "defective": 10, "missed": 0, "overkilled": 1},
    }
    assert split.output("metrics.json")["threshold"] == 0.41
    assert killgate.load("reports").metrics["threshold"] == 0.41
    assert "20 other samples, 10 of them defective" in split.output("report.html")
    assert "閾值的選定依據" in split.output("report.html")
    assert split.cli("gate", "config.yaml").exit_code == 0
    assert split.output("approved.json")["thresholds"]["threshold"] == 0.41
    verified = split.cli("verify", "reports/approved.json", "model.onnx").stdout
    assert ("threshold: 0.41" in verified, "20 other parts" in verified) == (True, True)


def test_the_command_takes_its_data_and_its_limits_from_the_section(split):
    split.config(ONE_FILE + GATES)
    assert json.loads(split.cli("tune", "config.yaml", "--json").stdout)["threshold"] == 0.41
    assert killgate.tune("config.yaml", max_miss_kill="10%").threshold == 0.9
    assert "--max-miss-kill" in split.cli("tune", "config.yaml", "--set", "tune=null").stderr


@pytest.mark.parametrize("seed", range(8))
def test_a_tuned_run_is_the_command_and_then_a_plain_run(project, seed):
    rng, sign = random.Random(seed), [1, -1][seed % 2]
    rows = [
        [n, ["OK", "NG"][bad], part, f"{part}{n // 3}", "AB"[n % 2], sign * score]
        for part, first in [("val", 0), ("test", 300)]
        for n, bad in enumerate(rng.choices([0, 0, 1], k=150), first)
        for score in [rng.randrange(20) + 8 * bad]
    ]
    project.write("run.csv", csv_text([["id", "label", "split", "board", "line", "score"], *rows]))
    model = {"path": "run.csv", "score": "score", "higher_is": ["defect", "good"][seed % 2]}
    model["at_threshold"] = rng.choice(["pass", "reject"])
    limits = {"max_miss_kill": "10%", "by": rng.choice([None, "line"])}
    limits["max_overkill"] = rng.choice([None, "10%"])
    config = {"classes": {"good": "OK"}, "slices": "line", "unit": rng.choice([None, "board"])}

    def on(part, **keys):
        labels = {"path": "run.csv", "where": {"split": part}}
        return config | {"labels": labels, "predictions": model | keys}

    by_hand = killgate.tune(on("val"), **limits)
    plain = killgate.evaluate(
        on("test", threshold=by_hand.threshold, review_threshold=by_hand.review_threshold)
    )
    data = {"labels": {"where": {"split": "val"}}}
    tuned = killgate.evaluate(on("test") | {"tune": limits | {"data": data}})
    assert (tuned["matrix"], tuned["slices"]) == (plain["matrix"], plain["slices"])
    assert tuned["tuning"] == {key: by_hand.document[key] for key in tuned["tuning"]}
    values = set(by_hand.threshold["values"].values()) if limits["by"] else {by_hand.threshold}
    assert tuned.metrics.get("threshold") == (min(values) if len(values) == 1 else None)


@pytest.mark.parametrize(
    ("override", "said"),
    [
        ("predictions.threshold=0.5", "tune chooses the threshold"),
        ("predictions.review_threshold=0.5", "remove review_threshold"),
        ("predictions.score=", "Set predictions.score"),
        ("tune.data=", "tune.data: This key is required"),
        ("tune.data={}", "share 20 samples"),
        ("tune.data.labels.where.split=[val, test]", "'s0020'"),
        ("tune.data.labels.where=~", "share 20 samples"),
        ("tune.data.classes={good: NG}", "unknown key"),
        ("tune.data.labels.pth=a.csv", "In the tuning data: "),
        ("tune.data.labels.path=a.csv", "In the tuning data: "),
        ("tune.data.predictions.higher_is=good", "must be the same"),
        ("tune.confidence=95%", "limit of 0"),
        ("tune={max_miss_kill: 1%, confidence: 95%, data: {}}", "at least 299"),
        ("tune.max_overkill=0", "review_rate"),
        ("tune.by=lot", "tune.by: The name 'lot' is not in"),
        ("tune.by=class", "boxes and defect_columns"),
        ("labels.missing=estimate", "estimate"),
        ("gates.tuning.missed.max=0", "a group of values"),
    ],
)
def test_refusals(split, override, said):
    assert said in split.error(ONE_FILE + GATES, overrides=[override])


@pytest.mark.parametrize(
    ("gate", "is_enough"),
    [
        ("overkill_rate: {max: 50%, blocking: false}", False),
        ("auroc: {min: 50%}", False),
        ("classes: {NG: {recall: {min: 50%}}}", False),
        ("classes: {OK: {precision: {min: 50%}}}", False),
        ("reject_rate: {min: 1%}", False),
        ("reject_rate: {max: 60%}", True),
        ("classes: {OK: {recall: {min: 50%}}}", True),
        ("accuracy: {min: 50%}", True),
    ],
)
def test_a_gate_must_fail_a_model_that_rejects_everything(split, gate, is_enough):
    done = split.config(f"{ONE_FILE}gates: {{missed: {{max: 1}}, {gate}}}").cli(
        "run", "config.yaml"
    )
    assert (done.exit_code, "overkill_rate" in done.stderr) == (
        (0, False) if is_enough else (2, True)
    )


def test_a_unit_in_both_splits_is_refused(project):
    rows = ["NG,val,B1,0.6", "OK,val,B2,0.1", "NG,test,B1,0.7", "OK,test,B3,0.2"]
    project.samples("label,split,board,score", *((row, 1) for row in rows))
    said = project.error(f"{ONE_FILE}unit: board")
    assert ("share 1 unit" in said, "'B1'" in said) == (True, True)


def test_a_unit_whose_images_are_split_between_two_files_is_refused(project):
    project.write("val.csv", "id,label,score,board\na,NG,0.6,B1\nb,OK,0.1,B2\n")
    project.write("test.csv", "id,label,score,board\nc,NG,0.7,B1\nd,OK,0.2,B3\n")
    said = project.error(f"{TWO_FILES}unit: board")
    assert ("share 1 unit" in said, "'B1'" in said) == (True, True)
    assert project.evaluate(f"{TWO_FILES}unit: [$file, board]").metrics["threshold"] == 0.6


def test_units_may_start_again_in_a_file_whose_ids_do(project):
    project.write("val.csv", "id,label,score,board\n1,NG,0.6,B1\n2,OK,0.1,B2\n")
    project.write("test.csv", "id,label,score,board\n1,NG,0.7,B1\n2,OK,0.2,B2\n")
    assert project.evaluate(f"{TWO_FILES}unit: board").metrics["threshold"] == 0.6


@pytest.mark.parametrize(
    ("val", "test"),
    [
        ("SN1001 SN1002", "SN1001 SN1002"),
        ("B1 B2", "B2 B3"),
        ("0104-01 0104-02", "0104-01 0104-03"),
    ],
)
def test_ids_that_start_again_do_not_hide_a_serial_number_in_both_files(project, val, test):
    val = "1,NG,0.6,{} 2,OK,0.1,{}".format(*val.split())
    test = "1,NG,0.7,{} 2,OK,0.2,{}".format(*test.split())
    said = two_files(project, val, test, "id,label,score,board").error(f"{TWO_FILES}unit: board")
    assert "Split the data by unit" in said
    assert "Only in that case, add $file to unit" in said


def test_boards_that_were_not_read_are_not_in_both_files(project):
    val, test = "1,NG,0.6,SN5 2,OK,0.1,NOREAD", "1,NG,0.7,SN6 2,OK,0.2,NOREAD"
    two_files(project, val, test, "id,label,score,board")
    assert project.evaluate(f"{TWO_FILES}unit: board").metrics["threshold"] == 0.6


def test_a_copy_of_a_test_with_no_ids_is_refused(project):
    rows = " ".join(f"{'NG' if n > 15 else 'OK'},0.{n}" for n in range(10, 30))
    assert "looks like a copy" in two_files(project, rows, rows, "label,score").error(TWO_FILES)
    two_files(project, rows, rows.replace("0.29", "0.3"), "label,score")
    assert project.evaluate(TWO_FILES).metrics["threshold"] == 0.16


@pytest.mark.parametrize("command", ["run", "tune"])
def test_tuning_predictions_with_the_labels_of_the_test_are_refused(project, command):
    two_files(project, "1,OK,0.1 2,NG,0.6", "1,NG,0.7 2,OK,0.2")
    project.config(TWO_FILES.replace("labels: {path: val.csv}, ", ""))
    said = project.cli(command, "config.yaml")
    assert (said.exit_code, "tune.data.labels.path" in said.stderr) == (2, True)


def test_across_files_only_the_same_id_with_a_rare_score_is_the_same_sample(project):
    two_files(project, "1,NG,0.6 2,OK,0 3,OK,0", "1,NG,0.7 2,OK,0 3,NG,0.5")
    assert project.evaluate(TWO_FILES)["missed"] == 1
    two_files(project, "1,NG,0.6 2,OK,0.1", "1,NG,0.6 2,OK,0.2")
    assert "share 1 sample, with the same id and the same score" in project.error(TWO_FILES)


def test_a_changed_tuning_file_makes_the_results_stale(project):
    two_files(project, "1,NG,0.6 2,OK,0.1", "1,NG,0.7 2,OK,0.2").config(TWO_FILES + GATES)
    assert [project.cli(name, "config.yaml").exit_code for name in ("run", "gate")] == [0, 0]
    project.write("val.csv", "id,label,score\n1,NG,0.9\n2,OK,0.1\n")
    assert "val.csv changed" in project.cli("gate", "config.yaml").stderr


def test_the_tuning_data_needs_only_the_slice_that_the_threshold_goes_by(project):
    project.write("val.csv", "id,label,score,line\n1,NG,0.6,A\n2,OK,0.1,A\n")
    project.write("test.csv", "id,label,score,line,lot\n1,NG,0.7,A,x\n2,OK,0.2,B,x\n")
    config = f"{TWO_FILES}slices: [lot, line]"
    assert project.evaluate(config).metrics["threshold"] == 0.6
    assert "to the tuning data" in project.error(config, overrides=["tune.by=line"])


def test_from_python_the_tuning_data_is_in_the_frame_or_in_its_own_file(project):
    rows = [cells.split(",") for cells, count in SPLITS for _ in range(count)]
    frame = pd.DataFrame(rows, columns=["label", "split", "score"])
    assert project.evaluate(ONE_FILE, labels=frame, predictions=frame).metrics["threshold"] == 0.41
    two_files(project, "1,NG,0.6 2,OK,0.1", "")
    results = project.evaluate(TWO_FILES, labels=["NG", "OK", "NG"], scores=[0.5, 0.1, 0.7])
    assert (results.metrics["threshold"], results["missed"]) == (0.6, 1)


@pytest.mark.parametrize(
    ("scores", "threshold", "warns"),
    [
        ("0.1 0.538217 0.9", "0.538217", True),
        ("0.1234567 0.5 0.9123456", "0.5", True),
        ("0.1234567 0.538217 0.9123456", "0.5", False),
        ("0.1234 0.53821 0.9123", "0.53821", False),
    ],
)
def test_page_one_doubts_a_threshold_on_a_precise_score(project, scores, threshold, warns):
    rows = zip(["OK", "NG", "NG"], scores.split(), strict=True)
    project.samples("label,score", *((",".join(row), 1) for row in rows))
    project.config(f"predictions: {{path: predictions.csv, score: score, threshold: {threshold}}}")
    project.cli("run", "config.yaml")
    assert ("may have been chosen on these samples" in project.output("report.html")) == warns
