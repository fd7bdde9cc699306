"""The stages, under real DVC."""

import json
import shutil
import subprocess

import pytest

from .support import ROOT, environment

pytestmark = pytest.mark.needs("git")


@pytest.fixture
def shell(project, tmp_path_factory):
    variables = environment(
        DVC_NO_ANALYTICS="1",
        DVC_SITE_CACHE_DIR=str(tmp_path_factory.mktemp("dvc")),
        **{
            f"GIT_{who}_{key}": value
            for who in ("AUTHOR", "COMMITTER")
            for key, value in [("NAME", "test"), ("EMAIL", "test@example.com")]
        },
    )

    def run(command, status=0):
        arguments = command.split()
        arguments[0] = shutil.which(arguments[0], path=variables["PATH"])
        done = subprocess.run(arguments, capture_output=True, text=True, env=variables, timeout=300)
        assert (done.returncode != 0) == bool(status), done.stdout + done.stderr
        return done.stdout

    for name in (".gitignore", ".dvcignore", ".dvc/config", ".dvc/.gitignore"):
        project.write(name, (ROOT / name).read_bytes())
    run("git init -q")
    run("git config user.name test")
    run("git config user.email test@example.com")
    return run


def test_repro_metrics_plots_and_experiments(project, shell):
    project.copy_examples().write("dvc.yaml", (ROOT / "dvc.yaml").read_bytes())
    approval = project.reports / "approved.json"
    shell("dvc repro")
    assert approval.exists()
    assert "up to date" in shell("dvc status")
    assert "miss_kill_ppm" in shell("dvc metrics show")
    shell("git add -A")
    shell("git commit -q -m first")

    plots = json.loads(shell("dvc plots show --json"))
    assert not plots.get("errors")
    cells = plots["data"]["reports/plots/confusion.json"][0]["content"]["data"]["values"]
    assert sum(cell["count"] for cell in cells) == project.output("results.json")["samples"]

    missed = project.output("metrics.json")["missed"]
    shell("dvc exp run -S configs/report.yaml:predictions.threshold=0.45")
    change = json.loads(shell("dvc metrics diff --json"))["reports/metrics.json"]
    assert change["overkilled"]["diff"] > 0
    assert approval.exists()

    config = project.folder / "configs/report.yaml"
    config.write_text(config.read_text().replace("threshold: 0.45", "threshold: 0.9"))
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


def test_the_stages_that_init_prints_work(project, shell):
    project.files(predictions="id,prediction\na,OK\nb,OK\nc,NG\nd,NG\n")
    printed = project.cli("init", "labels.csv", "predictions.csv", "--good", "OK").stdout
    project.write("dvc.yaml", printed[printed.index("stages:") : printed.index("The outputs")])
    shell("dvc repro")
    assert project.output("approved.json")["verdict"] == "pass"
