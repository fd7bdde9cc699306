"""The docs' commands are run as they stand, and their links and keys are checked."""

import re
import shlex

import pytest
from pydantic import BaseModel

from killgate import config

from .support import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def page(name):
    return (ROOT / name).read_text("utf-8")


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def test_the_demo_passes_and_each_set_blocks_it(project):
    project.copy_examples()
    shell = "".join(blocks(page("README.md"), "sh"))
    commands = re.findall(r"^(?:\S*/)?killgate ((?:run|gate|tune).*)", shell, re.MULTILINE)
    assert any("--set" in command for command in commands)
    for command in commands:
        status = project.cli(*shlex.split(command, comments=True)).exit_code
        assert status == ("--set" in command), command


def test_the_gates_example_is_valid(project):
    demo = page("configs/report.yaml").partition("\ngates:")[0]
    results = project.copy_examples().evaluate(
        f"{demo}\n{blocks(page('docs/gates.md'), 'yaml')[0]}"
    )
    assert len(results.gates) == 15


def test_every_key_is_documented():
    code = " ".join(re.findall(r"`+([^`]+)`+", "".join(map(page, PAGES))))
    sections = [
        m for m in vars(config).values() if isinstance(m, type) and issubclass(m, BaseModel)
    ]
    keys = {f.alias or name for section in sections for name, f in section.model_fields.items()}
    assert keys - set(re.findall(r"\w+", code)) == set()


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", path.read_text("utf-8")):
        assert (path.parent / target).exists(), target
        if anchor:
            headings = re.findall(
                r"^#+ (.*)", (path.parent / target).read_text("utf-8"), re.MULTILINE
            )
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
