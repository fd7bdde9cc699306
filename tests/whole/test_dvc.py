"""The stages, under real DVC."""

import csv
import json
import shutil
import subprocess
import zipfile
from contextlib import chdir
from pathlib import Path

import pytest
import yaml

from killgate.commands.init import stages
from killgate.config import read_document

from ..support import LABELS, PREDICTIONS, ROOT, WAIVER, stages_in
from .support import dvc_environment

pytestmark = pytest.mark.needs("git")


@pytest.fixture
def shell(project, tmp_path_factory):
    variables = dvc_environment(tmp_path_factory.mktemp("dvc"))

    def run(command, status=0):
        arguments = command.split()
        arguments[0] = shutil.which(arguments[0], path=variables["PATH"])
        done = subprocess.run(arguments, capture_output=True, text=True, env=variables, timeout=300)
        assert (done.returncode != 0) == bool(status), done.stdout + done.stderr
        return done.stdout + done.stderr * status

    for name in (".dvcignore", ".dvc/config", ".dvc/.gitignore"):
        project.write(name, (ROOT / name).read_bytes())
    run("git init -q")
    run("git config user.name test")
    run("git config user.email test@example.com")
    return run


def test_repro_metrics_plots_and_experiments(project, shell):
    for name in ("dvc.yaml", ".gitignore"):
        project.write(name, (ROOT / name).read_bytes())
    project.copy_examples()
    approval = project.reports / "approved.json"
    shell("dvc repro")
    assert approval.exists()
    assert list(json.loads(shell("dvc status --json"))) == ["gate"]
    assert "model.txt" in zipfile.ZipFile("release.zip").namelist()
    assert "miss_kill_ppm" in shell("dvc metrics show")
    shell("git add -A")
    shell("git commit -q -m first")

    model = project.folder / "examples/line/model.txt"
    model.write_text("from another branch")
    assert "is not the approved" in shell("dvc repro --single-item release", status=1)
    assert not (project.folder / "release.zip").exists()
    shell("git checkout examples")

    plots = json.loads(shell("dvc plots show --json"))
    assert not plots.get("errors")
    cells = plots["data"]["reports/plots/confusion.json"][0]["content"]["data"]["values"]
    assert sum(cell["count"] for cell in cells) == project.output("results.json")["samples"]
    days = plots["data"]["reports/trend/plots/trend.json"][0]["content"]["data"]["values"]
    assert {day["period"] for day in days if day["is_outside"]} == {"2026-11-17"}

    missed = project.output("metrics.json")["missed"]
    shell(
        "dvc exp run -S configs/report.yaml:tune.max_miss_kill=0.007"
        " -S configs/report.yaml:gates.miss_kill_rate.max=0.04"
    )
    change = json.loads(shell("dvc metrics diff --json"))["reports/metrics.json"]
    assert change["overkilled"]["diff"] < 0 < change["threshold"]["diff"]
    assert approval.exists()

    config = project.folder / "configs/report.yaml"
    config.write_text(config.read_text().replace("max_miss_kill: 0.007", "max_miss_kill: 0.2"))
    shell("dvc repro", status=1)
    assert not approval.exists()
    assert project.output("metrics.json")["missed"] > missed
    assert project.output("results.json")["verdict"] == "fail"
    assert "report:" not in shell("dvc status")
    shell("dvc checkout")
    assert not approval.exists()

    blocked = project.snapshot()
    project.write("examples/line/labels.csv", "id,label\n")
    shell("dvc repro", status=1)
    assert project.snapshot() == blocked


def set_up(project, config):
    """A config, with the stages and the .gitignore that init makes for it."""
    project.config(config)
    content = read_document("config.yaml").content
    project.write("dvc.yaml", stages.stages_text(content, Path("config.yaml")))
    stages.ignore_outputs(content)


def test_the_stages_that_init_prints_work_after_a_blocked_first_run(project, shell):
    project.files()
    printed = project.cli("init", "labels.csv", "predictions.csv", "--good", "OK").stdout
    project.write("dvc.yaml", stages_in(printed))
    shell("dvc repro", status=1)
    shell("git add -A")
    project.files(predictions=LABELS.replace("label", "prediction"))
    shell("dvc repro")
    assert project.output("approved.json")["verdict"] == "pass"
    shell("git add -A")
    assert "reports/" not in shell("git ls-files")
    assert not json.loads(shell("dvc plots show --json")).get("errors")


def test_the_stages_of_a_slice_of_time_have_its_charts(project, shell):
    project.samples("time,label,prediction", ("2026-11-01,OK,OK", 2), ("2026-11-02,NG,NG", 1))
    set_up(project, "slices: {day: {column: time, every: day}}\ngates: {missed: {max: 0}}")
    shell("dvc repro")
    shell("git add -A")
    assert "reports/" not in shell("git ls-files")
    [plot] = json.loads(shell("dvc plots show --json"))["data"]["reports/plots/trend.json"]
    assert plot["content"]["spec"]["encoding"]["x"]["field"] == "period"
    assert [point["value"] for point in plot["content"]["data"]["values"][:2]] == [0, 1]


def test_a_file_that_is_not_in_deps_cannot_change_unnoticed(project, shell):
    gates = "gates: {change: {newly_missed: {max: 0}}}"
    set_up(project.files(), gates)
    project.config(f"{gates}\nbaseline: {{path: old.csv}}")
    project.write("old.csv", PREDICTIONS.replace("b,NG", "b,OK"))
    shell("dvc repro")
    project.write("old.csv", PREDICTIONS.replace("c,OK", "c,NG"))
    said = shell("dvc repro", status=1)
    assert ("old.csv changed" in said, "deps" in said) == (True, True)
    assert not (project.reports / "approved.json").exists()


def test_three_releases_are_compared_by_tag(project, shell):
    labels = "id,label\na,OK\nb,NG\nc,NG\nd,NG\n"
    for tag, passed, gate, status in [
        ("v1", "abc", "max: 0", 1),
        ("v2", "ac", f"max: 0, {WAIVER}", 0),
        ("v3", "ac", "max: 1", 0),
    ]:
        rows = "".join(f"{name},{'OK' if name in passed else 'NG'}\n" for name in "abcd")
        project.files(labels, f"id,prediction\n{rows}").write("model.onnx", tag)
        set_up(project, f"artifacts: [model.onnx]\ngates: {{missed: {{{gate}}}}}")
        shell("dvc repro", status)
        verified = project.cli("verify", "reports/approved.json", "model.onnx")
        assert verified.exit_code == 2 * status
        for command in ("add -A", f"commit -qm {tag}", f"tag {tag}"):
            shell(f"git {command}")

    compared = json.loads(shell("killgate compare v1 v2 v3 --json"))
    assert [
        [run[key] for key in ("name", "verdict", "missed", "same_labels", "same_limits")]
        for run in compared["runs"]
    ] == [
        ["v1", "fail", 2, None, None],
        ["v2", "waived", 1, True, True],
        ["v3", "pass", 1, True, False],
    ]
    assert compared["always_missed"] == ["c"]
    assert "DEV-41" in project.output("compare.html")
    (project.folder / "deep").mkdir()
    with chdir("deep"):
        assert "WAIVED" in shell("killgate compare v1 v2 --output ../reports")
    assert "'v9' is not a folder" in shell("killgate compare v1 v9", status=1)

    shell("git checkout -q v2")
    shell("dvc checkout")
    assert project.cli("verify", "reports/approved.json", "model.onnx").exit_code == 1
    assert project.cli("gate", "config.yaml").exit_code == 0
    assert project.cli("verify", "reports/approved.json", "model.onnx").exit_code == 0


def test_experiments_are_ranked_by_overkill_each_at_its_own_threshold(project, shell):
    """The better model's scores are all high, so it would lose at one fixed threshold of 0.5."""

    def write_scores(good, defects):
        for split, shift in [("val", 0), ("test", 0.001)]:
            rows = [*(f"OK,{s + shift}" for s in good), *(f"NG,{s + shift}" for s in defects)]
            lines = [f"{split}{number},{row}" for number, row in enumerate(rows)]
            project.write(f"{split}.csv", "\n".join(["id,label,score", *lines]))

    write_scores([0.1, 0.1, 0.3, 0.3], [0.2, 0.6])
    set_up(
        project,
        """labels: {path: test.csv}
predictions: {path: test.csv, score: score}
tune: {max_miss_kill: 0, data: {labels: {path: val.csv}, predictions: {path: val.csv}}}
gates: {missed: {max: 0}, overkill_rate: {max: 30%}}""",
    )
    assert "deps: [test.csv, val.csv]" in Path("dvc.yaml").read_text()
    for command in ("git add -A", "git commit -qm first", "dvc exp run report -n worse"):
        shell(command)
    write_scores([0.6, 0.6, 0.7, 0.85], [0.8, 0.9])
    shell("dvc exp run report -n better")
    table = csv.DictReader(shell("dvc exp show --csv --sort-by overkill_rate").splitlines())
    ranked = [
        [row[key] for key in ("Experiment", "threshold", "overkill_rate", "missed")]
        for row in table
        if row["Experiment"]
    ]
    assert ranked == [["better", "0.8", "0.25", "0"], ["worse", "0.2", "0.5", "0"]]

    for command in (["tune", "config.yaml"], ["compare", "reports", "reports"]):
        assert project.cli(*command).exit_code == 0
    assert "reports/" not in shell("git status --porcelain --untracked-files")


def test_deps_hold_every_path_and_gitignore_loses_no_line(project):
    project.write("a.csv", "")
    content = {
        "labels": {"path": ["*.csv", "lots/*/b.csv"], "names": "names.txt"},
        "predictions": {"path": "???", "names": ["OK", "NG"]},
        "baseline": {"path": "old\\線 1.csv"},
        "attributes": {"path": "001"},
        "inspected": "images",
        "artifacts": ["model.onnx"],
        "output": "out: 1",
    }
    report = yaml.safe_load(stages.stages_text(content, Path("c.yaml")))["stages"]["report"]
    wanted = "a.csv,lots,names.txt,old/線 1.csv,001,images,model.onnx"
    assert report["deps"] == wanted.split(",")
    assert "out: 1/results.json" in report["outs"][0]

    ignore = project.write(".gitignore", "*.pt")
    for _ in range(2):
        stages.ignore_outputs(content)
    lines = ignore.read_text().splitlines()
    assert (lines[0], lines.count("/out: 1/approved.json")) == ("*.pt", 1)
