"""What an approval says, and what `verify` makes of it."""

import json
import shutil

import pytest

from ..support import WAIVER

CONFIG = f"""\
predictions: {{path: predictions.csv, score: score, threshold: 0.5, at_threshold: pass}}
artifacts: [model.onnx, assets]
gates:
  missed: {{max: 0, {WAIVER}}}
  overkilled: {{max: 0, blocking: false}}
"""
APPROVAL = "line/approved.json"


@pytest.fixture
def deployed(project):
    """The approval and the artifacts under other names, with no config or data beside them."""
    project.files(predictions="id,score\na,0\nb,1\nc,0\nd,1\n").config(CONFIG)
    project.write("model.onnx", "weights")
    project.write("assets/sub/mean.txt", "0.5")
    for verb in ("run", "gate"):
        assert project.cli(verb, "config.yaml", "--set", "title=Line 2").exit_code == 0
    for old, new in {"reports": "line", "model.onnx": "current.onnx", "assets": "extra"}.items():
        shutil.move(old, new)
    for name in ("config.yaml", "labels.csv", "predictions.csv"):
        (project.folder / name).unlink()
    return project


def test_the_approval_lists_what_it_rests_on(deployed):
    approval = json.loads((deployed.folder / APPROVAL).read_text())
    assert approval["verdict"] == "waived"
    assert approval["thresholds"] == {
        "threshold": 0.5,
        "higher_is": "defect",
        "at_threshold": "pass",
    }
    assert [gate["waiver"]["reason"] for gate in approval["waivers"]] == ["DEV-41"]
    assert [gate["figure"] for gate in approval["failed_advisory_gates"]] == [["overkilled"]]
    assert approval["overrides"] == {"title": "Line 2"}
    suite = (deployed.folder / "line/junit.xml").read_text()
    assert ("DEV-41" in suite, "<failure" in suite) == (True, False)


def test_the_same_content_is_approved_under_any_name(deployed):
    done = deployed.cli("verify", APPROVAL, "current.onnx", "extra")
    assert (done.exit_code, "PASS" in done.stdout) == (0, False)
    assert all(said in done.stdout for said in ("WAIVED", "DEV-41", "threshold: 0.5"))


def replace(project, old, new):
    project.write(APPROVAL, (project.folder / APPROVAL).read_text().replace(old, new))


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda p: p.write("current.onnx", "junk"), "current.onnx is not the approved model.onnx"),
        (lambda p: p.write("extra/new.txt", ""), "extra is not the approved assets"),
        (lambda p: shutil.rmtree("extra/sub"), "no file"),
        (lambda p: (p.folder / "current.onnx").unlink(), "no file"),
        (lambda p: replace(p, "2099", "2020"), "expired on 2020-12-31"),
        (lambda p: replace(p, '"artifacts"', '"other"'), "names no model"),
    ],
)
def test_anything_else_is_not(deployed, change, said):
    change(deployed)
    done = deployed.cli("verify", APPROVAL, "current.onnx", "extra")
    assert (done.exit_code, said in done.stderr) == (1, True), done.stderr


@pytest.mark.parametrize(
    "paths", ["", "current.onnx", "extra current.onnx", "current.onnx extra extra"]
)
def test_each_artifact_needs_its_path_in_order(deployed, paths):
    assert deployed.cli("verify", APPROVAL, *paths.split()).exit_code == 1


@pytest.mark.parametrize("name", ["absent.json", "line", "line/results.json", "current.onnx"])
def test_only_an_approval_is_read_as_one(deployed, name):
    done = deployed.cli("verify", name, "current.onnx", "extra")
    assert (done.exit_code, "killgate gate" in done.stderr) == (2, True)
