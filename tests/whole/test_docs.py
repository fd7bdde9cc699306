"""The docs' commands are run as they stand, and their links and keys are checked."""

import json
import re
import shlex
from typing import get_args

import pytest
from pydantic import BaseModel

from killgate.config import Config
from killgate.config.assumptions import SUSPICIONS
from killgate.config.rules import Limits
from killgate.config.schema import schema_text

from ..support import ROOT
from .support import blocks, page

PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/**/*.md")])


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


def sections_in(annotation):
    """The config's sections in a type such as `list[Column] | None`, and all those inside them."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        inner = [field.annotation for field in annotation.model_fields.values()]
        return {annotation}.union(*map(sections_in, inner))
    return set().union(*map(sections_in, get_args(annotation)))


def keys_on(name):
    """The keys that a page shows as code: `key`, `section.key`, or `key: value`."""
    text = page(f"docs/{name}")
    spans = re.findall(r"`([^`]+)`", re.sub(r"```.*?```", "", text, flags=re.DOTALL))
    alone = {span.rpartition(".")[2] for span in spans if re.fullmatch(r"[\w.]+", span)}
    return alone | set(re.findall(r"(\w+):", " ".join(spans)))


# `gates` is a tree of any depth, so the types of `Config` don't lead to its `Limits`.
SECTIONS = sorted(sections_in(Config) | sections_in(Limits), key=lambda section: section.__name__)
# The page that explains a section, where that is not config.md.
PAGE_OF_SECTION = {
    **dict.fromkeys(["Labels", "Predictions", "Attributes", "Column", "Threshold"], "inputs.md"),
    **dict.fromkeys(["Limits", "Waiver"], "gates.md"),
    **dict.fromkeys(["Tune", "TuningData"], "tuning.md"),
    "ClassColumn": "inputs.md",
    "Study": "study.md",
    "Keep": "plant-tables.md",
}


@pytest.mark.parametrize("section", SECTIONS, ids=lambda section: section.__name__)
def test_every_key_is_on_the_page_of_its_section(section):
    keys = {field.alias or name for name, field in section.model_fields.items()}
    assert keys - keys_on(PAGE_OF_SECTION.get(section.__name__, "config.md")) == set()


def test_no_section_escapes_the_check_of_its_keys():
    in_schema = json.loads(schema_text())["$defs"]
    names = {name for name, definition in in_schema.items() if "properties" in definition}
    assert names | {"Config", "Limits"} == {section.__name__ for section in SECTIONS}


def test_every_assumption_is_documented():
    assert set(SUSPICIONS) - keys_on("evidence.md") == set()


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", path.read_text("utf-8")):
        assert (path.parent / target).exists(), target
        if anchor:
            headings = re.findall(
                r"^#+ (.*)", (path.parent / target).read_text("utf-8"), re.MULTILINE
            )
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
