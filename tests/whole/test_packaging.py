"""An installed killgate, away from this repository."""

import ast
import shutil
import subprocess
import sys
from collections import defaultdict

import pytest

from ..support import ROOT, environment

SHOWS_ITS_HOME = "import killgate.commands.cli as cli; print(cli.__file__); cli.main()"


def call(*command, **options):
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, timeout=600, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    for name in ("pipeline", "templates"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, folder)
    return folder


def test_the_wheel_runs_the_demo_with_only_its_own_dependencies(project, source):
    call(sys.executable, "-m", "build", "--wheel", "--outdir", "dist", source)
    call(sys.executable, "-m", "venv", "--without-pip", "fresh")
    scripts = next(
        path for path in (project.folder / "fresh").iterdir() if path.name in ("bin", "Scripts")
    )
    [wheel] = project.folder.glob("dist/*.whl")
    python = shutil.which("python", path=scripts)
    call(
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--no-compile",
        "-c",
        ROOT / "constraints.txt",
        wheel,
    )
    # A DVC repository may well have folders with the names that ours have here.
    project.copy_examples().write("pipeline/__init__.py", "raise ImportError")
    project.write("templates/__init__.py", "raise ImportError")
    assert "PASS" in call(scripts / "killgate", "run")
    assert "Approved" in call(scripts / "killgate", "gate")
    spark = subprocess.run(
        [scripts / "killgate", "run", "--set", "engine=spark"], capture_output=True, text=True
    )
    assert (spark.returncode, "killgate[spark]" in spark.stderr) == (2, True)


@pytest.mark.needs("git")
def test_an_install_from_git_runs_the_demo(project, source):
    call("git", "init", "-q", cwd=source)
    call("git", "add", "-A", cwd=source)
    call(
        "git",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.com",
        "commit",
        "-qm",
        "all",
        cwd=source,
    )
    site = project.folder / "site"
    call(
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--target",
        site,
        f"git+{source.as_uri()}",
    )
    project.copy_examples()
    printed = call(
        sys.executable, "-c", SHOWS_ITS_HOME, "run", env=environment(PYTHONPATH=str(site))
    )
    assert printed.startswith(str(site))
    assert "PASS" in printed


def test_no_class_or_type_alias_has_the_name_of_another():
    meanings = defaultdict(dict)
    for path in (ROOT / "pipeline").rglob("*.py"):
        for node in ast.parse(path.read_text("utf-8")).body:
            if isinstance(node, ast.ClassDef):
                meanings[node.name.lstrip("_")][ast.dump(node)] = path.name
            elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
                name = node.targets[0].id.lstrip("_")
                if name[:1].isupper() and not name.isupper():
                    meanings[name][ast.dump(node.value)] = path.name
    assert {name: list(found.values()) for name, found in meanings.items() if len(found) > 1} == {}
