"""Every recipe and every shipped config, gated, under one real `dvc repro`."""

import json
import subprocess
from contextlib import chdir
from pathlib import Path

import pytest
import yaml

from killgate.commands.init.stages import stages_text
from killgate.config import read_document

from ...support import ROOT, Project
from ..support import blocks, dvc_environment, page
from . import classifiers, detectors

FILES = classifiers.FILES | detectors.FILES
RECIPES = {
    section.partition("\n")[0]: found[0]
    for name in ("recipes", "boxes", "masks")
    for section in page(f"docs/{name}.md").split("\n## ")
    if (found := blocks(section, "yaml")) and "labels:" in found[0]
}
SHIPPED = sorted(path.relative_to(ROOT) for path in ROOT.glob("configs/*.yaml"))
GATES = "gates: {miss_kill_rate: {max: 2%}, overkill_rate: {max: 5%}}\n"
WRITTEN_BY_INIT = "written by init"


def lay_out(project, name):
    for path, content in FILES[name].items():
        project.write(path, content)
    project.write("config.yaml", RECIPES[name] + ("" if "\ngates:" in RECIPES[name] else GATES))
    return Path("config.yaml")


def write_with_init(project):
    """With the names that YAML's type rules would make one key, a date or another number."""
    project.write("run.csv", "label,prediction\n0,0\n0,false\n2027-03-31,01\n1.10,1\n")
    names = "predictions.names={0: 0, false: 1.10, 01: 0, 1: 1.10}"
    project.cli("init", "run.csv", "run.csv", "--good", "0", "--set", names)
    return Path("configs/report.yaml")


@pytest.fixture(scope="module")
def reproduced(tmp_path_factory):
    """Gives the results of a recipe or a config. Each has the stage that `init` would print."""
    root, stages, outputs = tmp_path_factory.mktemp("recipes"), {}, {}
    Project(root).copy_examples()
    for number, name in enumerate([*RECIPES, *SHIPPED, WRITTEN_BY_INIT]):
        project = Project(root if name in SHIPPED else root / str(number))
        project.folder.mkdir(exist_ok=True)
        with chdir(project.folder):
            if name in SHIPPED:
                config = name
            else:
                config = lay_out(project, name) if name in RECIPES else write_with_init(project)
            content = read_document(config).content
            stage = yaml.safe_load(stages_text(content, config))["stages"]["report"]
        stages[f"stage{number}"] = stage | {"wdir": project.folder.relative_to(root).as_posix()}
        outputs[name] = project.folder / content.get("output", "reports") / "results.json"
    (root / "dvc.yaml").write_text(yaml.safe_dump({"stages": stages}))
    variables = dvc_environment(tmp_path_factory.mktemp("dvc"))
    options = {"cwd": root, "env": variables, "capture_output": True, "text": True}
    subprocess.run(["dvc", "init", "--no-scm"], check=True, **options)
    done = subprocess.run(["dvc", "repro", "--keep-going"], check=False, **options)
    recorded = yaml.safe_load((root / "dvc.lock").read_text("utf-8"))["stages"]

    def results(name):
        assert f"stage{list(outputs).index(name)}" in recorded, done.stderr
        return json.loads(outputs[name].read_text("utf-8"))

    return results


@pytest.mark.parametrize("name", [*RECIPES, WRITTEN_BY_INIT])
def test_recipe(reproduced, name):
    results = reproduced(name)
    assert [results[key] for key in ("good", "overkilled", "defective", "missed")] == [2, 1, 2, 1]
    assert results["verdict"] == "fail"


@pytest.mark.parametrize("config", SHIPPED, ids=str)
def test_shipped_config(reproduced, config):
    assert reproduced(config)["samples"]


def test_every_recipe_with_files_is_on_a_page():
    assert FILES.keys() == RECIPES.keys()


@pytest.mark.parametrize(
    ("labels", "answers", "status"),
    [
        ("OK OK dent crack", "OK OK dent crack", 0),
        ("OK OK dent crack", "OK OK dent OK", 1),
        ("OK OK dent crack", "OK OK dent unsure", 1),
        ("OK OK dent crack", "OK OK dent", 2),
        ("OK OK dent", "OK OK dent", 1),
    ],
)
def test_golden_samples_pass_only_whole_and_right(project, labels, answers, status):
    project.write("config.yaml", RECIPES["Golden samples"])
    for name, column, cells in (("golden", "label", labels), ("check", "prediction", answers)):
        rows = "".join(f"{n},{cell}\n" for n, cell in enumerate(cells.split()))
        project.write(f"{name}.csv", f"id,{column}\n{rows}")
    assert project.cli("run", "config.yaml").exit_code == status
