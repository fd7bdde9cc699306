"""A failing run never passes because of one slip in its config.

These slips are left out. Each asks an honest but different question, which no tool could tell
from the one that was meant:
- A whole gate or its `confidence` is left out, or a limit is another valid number. For example,
  `max: 0.5` in place of `max: 0.5%` is a limit of 50%.
- `unit` names a coarser column, such as the lot. That asks whether each bad lot was rejected.
- The two `class` columns of one table are swapped. Only their names could show that.
- A threshold is wrong, and no gate limits the overkills. The model then really misses less.
- A glob takes in another test's samples, with ids of their own. That is a larger test.
"""

import shutil

import pytest

from .runs import RUNS
from .support import BLOCKED, outcome

# Each slip replaces the last place where the config has the first text.
OF_ANY_RUN = [
    ("max:", "min:"),
    ("%", ""),
    ("good: OK", "good: NG"),
    ("good: OK", "good: [OK, NG]"),
    ("good: OK", "good: OK\n  borderline: NG"),
    ("threshold: 0.5\n", "threshold: 50\n"),
    ("threshold: 0.5\n", "threshold: 0.5%\n"),
    ("higher_is: defect", "higher_is: good"),
    ("path: predictions.csv", "path: '*.csv'"),
    ("path: labels.csv", "path: 'labels*.csv'"),
    ("path: labels.csv", "path: predictions.csv"),
    ("path: labels.csv", "path: labels.csv\n  class: id"),
    (
        "path: predictions.csv\n  score: score\n  threshold: 0.5\n  higher_is: defect",
        "path: labels.csv\n  class: label",
    ),
]
OF_ONE_KIND = {
    "plain": [("gates:", "unit: label\ngates:"), ("gates:", "metadata:\n gates:")],
    "units": [("[lot, board]", wrong) for wrong in ("board", "label", "[]", "~")],
    "estimate": [("missing: estimate", f"missing: {wrong}") for wrong in ("good", "ignore")],
    "study": [
        ("appraiser: operator", "appraiser: id"),
        ("study:\n  appraiser: operator\n  trial: trial\n", ""),
        ("study:\n  appraiser: operator\n  trial: trial\n", "study: {}\n"),
    ],
    "baseline": [
        ("path: baseline.csv", "path: predictions.csv"),
        ("path: baseline.csv", "path: ./predictions*.csv"),
        ("path: baseline.csv", "path: old/predictions.csv"),
        ("threshold: 0.50", "threshold: 50"),
        ("threshold: 0.50", "threshold: 0.50%"),
    ],
}


def lay_out(project, kind):
    """Writes the run, and the backups that a wrong path may find."""
    RUNS[kind].write(project)
    shutil.copy("labels.csv", "labels (2).csv")
    project.write("old/predictions.csv", (project.folder / "predictions.csv").read_bytes())
    return RUNS[kind].config


def passing(project, configs):
    """The configs that aren't blocked. A run with no gate approves nothing, so it is blocked too."""
    return [
        config
        for config in configs
        if outcome(project.write("config.yaml", config)) not in {*BLOCKED, "ungated"}
    ]


@pytest.mark.parametrize("kind", RUNS)
def test_a_wrong_value(project, kind):
    config = lay_out(project, kind)
    slips = OF_ANY_RUN + OF_ONE_KIND[kind]
    assert all(right in config for right, _ in slips)
    assert not passing(project, (wrong.join(config.rsplit(right, 1)) for right, wrong in slips))


@pytest.mark.parametrize("kind", RUNS)
@pytest.mark.parametrize(
    "slip",
    [lambda line: "", lambda line: f"  {line}", lambda line: line.removeprefix("  ")],
    ids=["left out", "moved right", "moved left"],
)
def test_a_line_out_of_place(project, kind, slip):
    lines = lay_out(project, kind).splitlines(keepends=True)
    configs = [
        "".join([*lines[:n], slip(line), *lines[n + 1 :]])
        for n, line in enumerate(lines)
        if slip(line) != line and (slip(line) or "confidence" not in line)
    ]
    assert not passing(project, configs)


@pytest.mark.parametrize("kind", RUNS)
def test_the_last_line_is_cut_off_anywhere(project, kind):
    config = lay_out(project, kind).rstrip()
    start = config.rindex("\n") + config.rpartition("\n")[2].count(" ") + 1
    assert not passing(project, (config[:end] for end in range(start, len(config))))
