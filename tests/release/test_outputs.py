"""What a run writes, and what it leaves when it can't."""

import csv
import errno
import hashlib
import io
import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import pytest
from scipy.stats import beta

from killgate.release import fingerprint, storage
from killgate.wording import numbers

from ..support import LABELS, csv_text, environment

OLD_APPROVAL = json.dumps({"verdict": "pass", "fingerprint": {"killgate": "0.1.0"}}, indent=2)
OUTPUTS = {
    "junit.xml",
    "metrics.json",
    "mistakes.csv",
    "plots/confusion.json",
    "plots/confusion.vega.json",
    "plots/kill_rates.json",
    "plots/tradeoff.json",
    "report.html",
    "report.md",
    "results.json",
}


@pytest.fixture
def approved(project):
    project.files().config("gates: {missed: {max: 1}}")
    project.cli("run", "config.yaml")
    assert project.cli("gate", "config.yaml").exit_code == 0
    return project


def without_approval(project):
    return {path: data for path, data in project.snapshot().items() if path.name != "approved.json"}


def test_the_same_inputs_give_the_same_bytes_in_any_folder(project, monkeypatch):
    written = []
    for name in ("one", "two"):
        copy = type(project)(project.folder / name).copy_examples()
        monkeypatch.chdir(copy.folder)
        assert copy.process("run").returncode == 0
        written.append(
            {p.relative_to(copy.reports).as_posix(): data for p, data in copy.snapshot().items()}
        )
    assert set(written[0]) == {*OUTPUTS, storage.LOCK}
    assert written[0] == written[1]


def test_results_and_metrics(project):
    project.samples("label,prediction", ("OK,OK", 4999), ("OK,pit", 1))
    project.evaluate(
        "classes: {good: OK, defects: pit}\ngates: {overkill_rate: {max: 100ppm}}"
    ).write()
    results, metrics = project.output("results.json"), project.output("metrics.json")
    assert results["format_version"] == 1
    assert (
        results["fingerprint"]["files"]["labels.csv"]
        == hashlib.sha256(Path("labels.csv").read_bytes()).hexdigest()
    )
    assert results["gates"] == [
        {
            "figure": ["overkill_rate"],
            "max": 0.0001,
            "confidence": None,
            "blocking": True,
            "kind": "rate",
            "value": 0.0002,
            "k": 1,
            "n": 5000,
            "bound": None,
            "status": "fail",
            "more_needed": None,
            "to_audit": None,
            "rule": ["overkill_rate"],
            "unit": "ppm",
            "skip_below": 0,
            "proof": pytest.approx(beta.ppf(0.95, 2, 4999)),
            "doubt": None,
            "waiver": None,
        }
    ]
    assert (metrics["verdict"], metrics["overkill_ppm"], metrics["miss_kill_ppm"]) == (
        "fail",
        200,
        None,
    )
    assert metrics["classes"]["pit"] == {"miss_kill_rate": None, "f1": 0}
    assert "[" not in json.dumps(metrics)
    assert "NaN" not in (project.reports / "results.json").read_text()


def test_mistakes_open_in_excel_as_text(project):
    ids = ["=HYPERLINK(1)", "+a", "-a", "@a", "-12", '線,"1"']
    project.files(
        csv_text(
            [["id", "label", "=lot"], ["ok", "OK", ""], *([name, "=bad", "@x"] for name in ids)]
        ),
        csv_text(
            [
                ["id", "prediction", "score"],
                ["ok", "=bad", 0.75],
                *([name, "OK", -0.5] for name in ids),
            ]
        ),
    )
    project.evaluate("predictions: {path: predictions.csv, score: score}\nslices: ['=lot']").write()
    content = (project.reports / "mistakes.csv").read_bytes()
    assert content.startswith(b"\xef\xbb\xbf")
    header, *rows = csv.reader(io.StringIO(content.decode("utf-8-sig")))
    assert header == ["id", "kind", "label", "prediction", "score", "'=lot"]
    assert [row[0] for row in rows] == [
        "'+a",
        "-12",
        "'-a",
        "'=HYPERLINK(1)",
        "'@a",
        '線,"1"',
        "ok",
    ]
    assert rows[0][1:] == ["missed", "'=bad", "OK", "-0.5", "'@x"]
    assert rows[-1][1:] == ["overkilled", "OK", "'=bad", "0.75", "(blank)"]


def test_hostile_names_stay_text_in_sql_xml_and_the_terminal(project):
    name = "x'); DROP TABLE joined; --<a>&[bold]\x1b[2J{}\\"
    project.files(
        csv_text([["id", "label", "lot"], ["a", "OK", name], [name, name, name]]),
        csv_text([["id", "prediction"], ["a", name], [name, "OK"]]),
    )
    project.config(
        "slices: [lot]\ngates: {classes: {'*': {missed: {max: 0}}}, samples: {min: 1}, good: {min: 5, blocking: false}}"
    )
    done = project.cli("run", "config.yaml")
    assert done.exit_code == 1
    assert "[bold]\\x1b[2J" in done.output
    assert project.output("results.json")["classes"][name]["missed"] == 1
    suite = ElementTree.parse(project.reports / "junit.xml").find("testsuite")
    assert [[child.tag for child in case] for case in suite] == [["failure"], [], ["skipped"]]
    assert (suite.get("tests"), suite.get("failures")) == ("3", "1")
    assert "<a>&" in suite[0].get("name")


@pytest.mark.parametrize(
    ("value", "limit", "text"),
    [
        (0, None, "0%"),
        (1e-9, None, "0.00000010%"),
        (0.999999, None, "99.9999%"),
        (1, None, "100.00%"),
        (0.05, 0.05, "5.00%"),
        (3 / 32, 0.09375, "9.375%"),
        (0.0500004, 0.05, "5.00004%"),
        (0.04999, 0.05, "4.999%"),
        (0.01234, 0.01233, "1.234%"),
    ],
)
def test_a_rate_has_the_digits_that_tell_it_from_zero_and_from_its_limit(value, limit, text):
    assert numbers.percent(value, [limit] if limit else []) == text


@pytest.mark.parametrize("damage", ["labels.csv", "config.yaml"])
def test_a_failed_run_withdraws_the_approval_and_keeps_the_reports(approved, damage):
    before = without_approval(approved)
    approved.write(damage, "id: [\n")
    done = approved.cli("run", "config.yaml")
    assert (done.exit_code, approved.snapshot()) == (2, before)
    assert "are old" in done.stderr


KILLED_AT = """
import os, sys
from killgate.commands import cli
from killgate.release import storage
owner, name, calls = {"write": (storage, "_write"), "move": (os, "replace")}[sys.argv[1]] + (int(sys.argv[2]),)
original = getattr(owner, name)
def dying(*arguments):
    global calls
    if (calls := calls - 1) < 0:
        os._exit(9)
    original(*arguments)
setattr(owner, name, dying)
cli.app(["run", "config.yaml"])
"""


@pytest.mark.parametrize(("step", "calls"), [("write", 2), ("move", 2), ("move", len(OUTPUTS) - 1)])
def test_a_run_that_is_killed_while_writing_approves_nothing_and_breaks_nothing(
    approved, step, calls
):
    old = without_approval(approved)
    approved.write("labels.csv", LABELS.replace("b,OK", "b,NG"))
    command = [sys.executable, "-c", KILLED_AT, step, str(calls)]
    assert subprocess.run(command, env=environment(TMPDIR=str(approved.folder))).returncode == 9
    killed = {path: path.read_bytes() for path in old}
    assert killed[approved.reports / "results.json"] == old[approved.reports / "results.json"]
    assert not (approved.reports / "approved.json").exists()
    assert approved.cli("gate", "config.yaml").exit_code == 2
    approved.cli("run", "config.yaml")
    new = approved.snapshot()
    assert set(new) == set(old)
    assert all(killed[path] in (old[path], new[path]) for path in old)


def test_a_file_that_excel_holds_open_loses_nothing(approved, monkeypatch):
    def replace(source, target, original=Path.replace):
        if target.name == "mistakes.csv":
            raise PermissionError(errno.EACCES, "Access is denied")
        return original(source, target)

    before = without_approval(approved)
    approved.write("labels.csv", LABELS.replace("b,OK", "b,NG"))
    monkeypatch.setattr(Path, "replace", replace)
    done = approved.cli("run", "config.yaml")
    assert (done.exit_code, approved.snapshot()) == (2, before)
    assert "mistakes.csv can't be written" in done.stderr
    assert "Excel" in done.stderr


def test_a_full_disk_loses_nothing(approved, monkeypatch):
    def write(path, _parts):
        path.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")

    before = without_approval(approved)
    monkeypatch.setattr(storage, "_write", write)
    done = approved.cli("run", "config.yaml")
    assert (done.exit_code, approved.snapshot()) == (2, before)
    assert "disk is full" in done.stderr


def test_other_peoples_files_are_not_touched(project):
    notes = [project.write(f"reports/{name}", "mine") for name in ("notes.md", "plots/loss.json")]
    project.files().config()
    assert project.cli("run", "config.yaml").exit_code == 0
    assert [path.read_text() for path in notes] == ["mine", "mine"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("metrics.json", '{"loss": 0.1}'),
        ("results.json", '[{"image_id": 1}]'),
        ("report.md", "# Our kind of report"),
        ("plots/tradeoff.json", '[{"x": 1}]'),
        ("approved.json", '{"verdict": "pass", "signed_by": "QA"}'),
        ("mistakes.csv", "id,what kind of mistake\n"),
    ],
)
def test_someone_elses_file_under_one_of_our_names_is_not_replaced(project, name, content):
    project.files().config().write(f"reports/{name}", content)
    done = project.cli("run", "config.yaml")
    assert (done.exit_code, project.snapshot()) == (2, {project.reports / name: content.encode()})
    assert "not written by killgate" in done.stderr


def test_an_input_that_changes_during_the_run_is_refused(project, monkeypatch):
    def frame_digests(_frames):
        project.write("labels.csv", LABELS + "e,NG\n")
        return {}

    monkeypatch.setattr(fingerprint, "frame_digests", frame_digests)
    assert "labels.csv changed during the run" in project.files().error()


FOLDER_LABELS = "labels: {path: truth}\npredictions: {path: model.csv}\n"


def with_class_folders(project):
    for name in ["truth/NG/a.png", "old/b.png", "new/b.png"]:
        project.write(name, "")
    (project.folder / "truth/OK").symlink_to("../old")
    project.write("model.csv", "id,prediction\nNG/a.png,NG\nOK/b.png,OK\n")
    return project.config(FOLDER_LABELS + "gates: {missed: {max: 0}}")


def test_an_image_added_during_the_run_is_refused(project, monkeypatch):
    def frame_digests(_frames):
        project.write("truth/NG/c.png", "")
        return {}

    monkeypatch.setattr(fingerprint, "frame_digests", frame_digests)
    done = with_class_folders(project).cli("run", "config.yaml")
    assert (done.exit_code, "truth changed during the run" in done.stderr) == (2, True)


def test_a_repointed_class_folder_makes_the_results_stale(project):
    assert with_class_folders(project).cli("run", "config.yaml").exit_code == 0
    assert project.cli("gate", "config.yaml").exit_code == 0
    (project.folder / "truth/OK").unlink()
    (project.folder / "truth/OK").symlink_to("../new")
    done = project.cli("gate", "config.yaml")
    assert (done.exit_code, "truth" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    "damage", ["output: out\noutput: out\n", "gates: [\noutput: 'out' # here\n"]
)
def test_a_config_that_is_no_yaml_still_loses_its_approval(project, damage):
    approval = project.write("out/approved.json", OLD_APPROVAL)
    project.write("config.yaml", damage)
    assert (project.cli("run", "config.yaml").exit_code, approval.exists()) == (2, False)


def test_a_run_killed_between_the_moves_leaves_nothing_to_approve(approved):
    """The config and the files are still those of the old results; only the reports are not."""
    script = KILLED_AT.replace('"config.yaml"', '"config.yaml", "--set", "gates.missed.max=0"')
    command = [sys.executable, "-c", script, "move", "2"]
    assert subprocess.run(command, env=environment(TMPDIR=str(approved.folder))).returncode == 9
    done = approved.cli("gate", "config.yaml")
    assert (done.exit_code, "report.html was edited, or is from" in done.stderr) == (2, True)
    assert not (approved.reports / "approved.json").exists()


def test_runs_into_one_folder_take_turns(project):
    project.files()
    runs = [project.evaluate(f"gates: {{missed: {{max: {most}}}}}") for most in (0, 1)]
    for _ in range(10):
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda results: results.write(), runs))
        for name, digest in project.output("results.json")["outputs"].items():
            assert hashlib.sha256((project.reports / name).read_bytes()).hexdigest() == digest


def test_gate_needs_no_plots(approved):
    shutil.rmtree(approved.reports / "plots")
    assert approved.cli("gate", "config.yaml").exit_code == 0


def test_junit_names_differ_and_an_ungated_run_has_a_test(project):
    def cases(config):
        project.evaluate(config).write()
        suite = ElementTree.parse(project.reports / "junit.xml").find("testsuite")
        return {case.get("name"): [child.tag for child in case] for case in suite}

    project.files()
    twice = "gates: {classes: {'*': {missed: {max: 0, blocking: false}}, NG: {missed: {max: 0}}}}"
    assert sorted(cases(twice).values()) == [["failure"], ["skipped"]]
    assert list(cases("").values()) == [["skipped"]]


def test_box_mistakes_go_when_the_run_has_no_boxes(project):
    project.copy_examples().files().cli("run", "configs/boxes.yaml", "--output", "reports")
    assert project.output("box_mistakes.csv").startswith("id,kind,class")
    project.evaluate().write()
    assert not (project.reports / "box_mistakes.csv").exists()
    theirs = project.write("reports/box_mistakes.csv", "mine")
    project.evaluate().write()
    assert theirs.read_text() == "mine"


def test_writing_withdraws_an_approval_given_meanwhile(approved):
    approved.evaluate("gates: {missed: {max: 0}}").write()
    assert not (approved.reports / "approved.json").exists()


def test_rounding_does_not_double_the_gap_to_a_limit():
    assert numbers.percent(1001 / 20000, [0.05]) == "5.005%"
    assert numbers.percent(1001 / 20000) == "5.01%"
