"""The tutorials, followed as they are written, in each language."""

import re
import shlex

import pandas as pd
import pytest
import yaml

import killgate
from killgate.wording.numbers import percent

from ..support import ROOT
from .support import blocks, commands, page

IN_EACH_LANGUAGE = pytest.mark.parametrize("suffix", ["", ".zh-TW", ".zh-CN"])


@IN_EACH_LANGUAGE
def test_the_monthly_check(project, suffix):
    text = page(f"docs/tutorials/monthly-check{suffix}.md")
    project.copy_examples().write("monthly.yaml", blocks(text, "yaml")[0])
    done = [project.cli(*shlex.split(command)) for command in commands(text)]
    assert [each.exit_code for each in done] == [0, 0, 0]
    assert "1,549" in done[1].stdout and "1,549" in text
    results = project.output("results.json")
    assert all(
        f"{results[key]:,}" in re.findall(r"\d[\d,]*", text)
        for key in ("missed", "defective", "overkilled", "good")
    )
    [day] = results["trend"]["day"]["reject_rate"]["outside"]
    assert day in text and "camera = C2" in project.output("report.md")


def run_with_sections(project, text, block):
    """Runs the monthly check after replacing the sections that a later block of YAML shows."""
    configs = [yaml.safe_load(each) for each in blocks(text, "yaml")]
    project.write("monthly.yaml", yaml.safe_dump(configs[0] | configs[block]))
    done = project.cli("run", "monthly.yaml")
    assert done.exit_code == 0, done.output
    return project.output("results.json")


@IN_EACH_LANGUAGE
def test_the_monthly_check_with_a_plants_own_headers(project, suffix):
    text = page(f"docs/tutorials/monthly-check{suffix}.md")
    own = yaml.safe_load(blocks(text, "yaml")[1])
    parts = pd.read_csv(ROOT / "examples/trend/parts.csv")
    parts = parts[["id", "time", "camera", "label", "prediction"]]
    for column, role in (("label", "labels"), ("prediction", "predictions")):
        parts[column] = parts[column].map({name: word for word, name in own[role]["names"].items()})
    parts.columns = re.findall(r"^\| (序.*) \|$", text, re.MULTILINE)[0].split(" | ")
    parts.to_csv(project.folder / "plant.csv", index=False)
    results = run_with_sections(project, text, 1)
    assert (results["missed"], results["overkilled"], results["good"]) == (6, 111, 5888)


@IN_EACH_LANGUAGE
def test_the_monthly_check_with_an_audit_of_the_accepted_parts(project, suffix):
    parts = pd.read_csv(ROOT / "examples/trend/parts.csv")
    accepted = parts[parts.prediction == "OK"]
    parts.loc[accepted.index.difference(accepted.sample(1549, random_state=0).index), "label"] = ""
    parts.to_csv(project.folder / "audited.csv", index=False)
    results = run_with_sections(project, page(f"docs/tutorials/monthly-check{suffix}.md"), 2)
    assert results["estimate"]["passed"]["labelled"] == 1549


def test_the_table_of_bounds_on_the_page_of_ideas():
    text = page("docs/ideas.md")
    rows = re.findall(r"^\| (\d+) \| (\d+) \| (\S+) \| (\S+) \| `(\w+)`", text, re.MULTILINE)
    assert len(rows) == 4
    for defective, missed, rate, bound, verdict in rows:
        counts = [[970, 30], [int(missed), int(defective) - int(missed)]]
        gates = {"miss_kill_rate": {"max": "2%", "confidence": "95%"}}
        [gate] = killgate.from_counts(counts, good=0, gates=gates)["gates"]
        assert (percent(gate["value"]), percent(gate["bound"]), gate["status"]) == (
            rate,
            bound,
            verdict,
        )
