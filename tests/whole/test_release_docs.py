"""docs/release.md and the Python example, followed from top to bottom."""

import json
import re
import shlex

from scipy.stats import binom

from .support import blocks, commands, page

PAGE = page("docs/release.md")


def test_every_command_does_what_the_page_says(project):
    project.copy_examples()
    assert {c.split()[0] for c in commands(PAGE)} == {
        "plan",
        "tune",
        "run",
        "gate",
        "verify",
        "compare",
    }
    for command in commands(PAGE):
        done = project.cli(*shlex.split(command, comments=True))
        assert done.exit_code == ("# blocked" in command), (command, done.stderr)
    results = project.output("results.json")
    assert f"misses {results['missed']} of {results['defective']} defects" in PAGE


def test_the_commands_on_the_page_about_tuning(project):
    project.copy_examples()
    shown = commands(page("docs/tuning.md"))
    assert [project.cli(*command.split()).exit_code for command in shown] == [0, 0, 0]


def test_the_table_of_sample_sizes(project):
    rows = re.findall(r"^\| ([\d.]+)% \|(.*)\|$", PAGE, re.MULTILINE)
    assert len(rows) == 4
    for limit, cells in rows:
        for part, cell in zip([0, 0.25, 0.5], cells.replace(",", "").split("|"), strict=True):
            options = ["--max", f"{limit}%", "--expect", f"{float(limit) * part}%", "--json"]
            planned = json.loads(project.cli("plan", *options).stdout)
            assert list(planned.values()) == list(map(int, re.findall(r"\d+", cell)))
    assert f"only {binom.cdf(0, 149, 0.01):.0%} of the time" in PAGE


def test_the_python_example(project, capsys):
    project.copy_examples()
    names = {}
    exec(blocks(page("docs/outputs.md"), "python")[0], names)
    assert capsys.readouterr().out.startswith("pass")
    assert (names["tuned"].threshold, names["results"].verdict) == (0.5, "pass")
