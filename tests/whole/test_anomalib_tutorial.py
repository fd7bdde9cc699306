"""docs/tutorials/anomalib.md, followed from top to bottom with real Git and DVC.

anomalib is too large to install for a test, so a stand-in takes its place.
"""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from ..support import ROOT, Project
from .support import blocks, dvc_environment, page

pytestmark = [pytest.mark.needs("git"), pytest.mark.needs("bash")]
TUTORIAL = page("docs/tutorials/anomalib.md")
STAND_INS = Path(__file__).parent / "stand_ins"


def script_of(text):
    """Gives one shell script that saves each file of a page and runs each command, in order."""
    steps = re.findall(r"(?:Save this as\s`(\S+)`:\n\n)?```(\w+)\n(.*?)```", text, re.DOTALL)
    return "".join(
        f"mkdir -p $(dirname {name})\ncat > {name} <<'END'\n{code}END\n" if name else code
        for name, language, code in steps
        if name or language == "sh"
    )


def test_the_tutorial_and_then_a_baseline_from_its_tag(tmp_path):
    variables = dvc_environment(tmp_path / "cache") | {"PYTHONPATH": str(STAND_INS)}

    def shell(script, folder, fails=False):
        # `bash -e` doesn't stop at a failure on the left of `&&`.
        command = ["bash", "-ec", script.replace(" && ", "\n")]
        done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
        assert bool(done.returncode) == fails, done.stdout + done.stderr
        return done.stdout

    shutil.copytree(ROOT / "examples/anomalib", tmp_path / "killgate/examples/anomalib")
    printed = shell(script_of(TUTORIAL), tmp_path)
    plates = Project(tmp_path / "plates")
    first = plates.output("results.json")
    threshold = first["tuning"]["threshold"]
    assert (first["good"], first["defective"], first["tuning"]["samples"]) == (100, 100, 200)
    assert plates.output("approved.json")["verdict"] == "pass"
    assert re.search(r"\[small\].* 32\b", printed)
    assert shell("git status --porcelain", plates.folder) == ""

    # The experiment ran in another folder, and its ids must still be the same.
    compared = json.loads(shell("killgate compare v1 small --json", plates.folder))
    assert compared["runs"][1]["same_labels"]

    section = page("docs/dvc.md").partition("## The baseline from a tag")[2].partition("\n## ")[0]
    assert str(threshold) in shell(script_of(section), plates.folder)
    baseline = re.sub(r"\d+\.\d+", str(threshold), blocks(section, "yaml")[0])
    config = (plates.folder / "configs/report.yaml").read_text()
    plates.write("configs/report.yaml", config + baseline)
    plates.write("params.yaml", "image_size: 2\n")
    shell("dvc repro", plates.folder, fails=True)
    second = plates.output("results.json")
    assert (second["verdict"], second["baseline"]["missed"]) == ("fail", first["missed"])
    assert not (plates.reports / "approved.json").exists()
