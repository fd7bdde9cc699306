"""The tutorials, followed as they are written, in each language."""

import re
import shlex

import pytest

import killgate
from killgate.wording.numbers import percent

from .test_docs import blocks, page

IN_EACH_LANGUAGE = pytest.mark.parametrize("suffix", ["", ".zh-TW", ".zh-CN"])


def commands(text):
    return map(
        shlex.split, re.findall(r"^killgate (.*)", "".join(blocks(text, "sh")), re.MULTILINE)
    )


@IN_EACH_LANGUAGE
def test_the_monthly_check(project, suffix):
    text = page(f"docs/tutorials/monthly-check{suffix}.md")
    project.copy_examples().write("monthly.yaml", blocks(text, "yaml")[0])
    done = [project.cli(*command) for command in commands(text)]
    assert [each.exit_code for each in done] == [0, 0, 0]
    assert "1,549" in done[1].stdout and "1,549" in text
    results = project.output("results.json")
    assert all(
        f"{results[key]:,}" in re.findall(r"\d[\d,]*", text)
        for key in ("missed", "defective", "overkilled", "good")
    )
    [day] = results["trend"]["day"]["reject_rate"]["outside"]
    assert day in text and "camera = C2" in project.output("report.md")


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
