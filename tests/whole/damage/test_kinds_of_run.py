"""A failing run with units, an estimate, a study or a baseline never passes with a damaged file.

These are left out, since the damaged files are those of an honest test:
- An estimate whose labels lose the rows of the misses. That is an audit that found no defect.
- A study that loses every row of its worst appraiser. That is a study of the others.
- An estimate whose predictions lose unaudited parts. That is a smaller month of production.
"""

import random

import pytest

from .runs import RUNS
from .support import BLOCKED, outcome


def is_missed(row):
    return row["label"] == "NG" and row["score"] < 0.5


def in_misses(column, value):
    return lambda rows: [row | {column: value} if is_missed(row) else row for row in rows]


def everywhere(column, change):
    return lambda rows: [row | {column: change(row[column])} for row in rows]


def shuffled_and_cut(rows):
    return random.Random(0).sample(rows, len(rows))[: len(rows) // 2]


OF_ANY_FILE = {
    "no rows": lambda rows: [],
    "the misses are cut off": lambda rows: [row for row in rows if not is_missed(row)],
    "only the rejects": lambda rows: [row for row in rows if row["score"] > 0.5],
    "half of the rows": shuffled_and_cut,
    "the right rows again": lambda rows: [row for row in rows if not is_missed(row)] * 4 + rows,
}
# With each: the kind of run, the file, and the damage.
CASES = {
    f"{kind}, {name}: {what}": (kind, name, damage)
    for kind in ("units", "estimate", "study", "baseline")
    for name in RUNS[kind].files
    for what, damage in OF_ANY_FILE.items()
    if (kind, name, what) != ("estimate", "labels.csv", "the misses are cut off")
}
CASES |= {
    f"units: the missed boards are {value!r}": ("units", "labels.csv", in_misses("board", value))
    for value in ("", "#N/A", "2.02701E+11", "202701000000")
}
CASES |= {
    f"study: the misses are by {value!r}": (
        "study",
        "predictions.csv",
        in_misses("operator", value),
    )
    for value in ("", "WU ", "Wu.", "Chen")
}
CASES |= {
    "units: all are rounded": ("units", "labels.csv", everywhere("board", lambda _: "2.02E+11")),
    "study: one name": ("study", "predictions.csv", everywhere("operator", lambda _: "admin")),
    "baseline: per cent": ("baseline", "baseline.csv", everywhere("old", lambda s: s * 100)),
    "baseline: shrunk": ("baseline", "baseline.csv", everywhere("old", lambda s: s / 100)),
    "baseline: reversed": ("baseline", "baseline.csv", everywhere("old", lambda s: 1 - s)),
}


@pytest.mark.parametrize("kind", RUNS)
def test_each_run_is_judged_and_blocked_before_it_is_damaged(project, kind):
    RUNS[kind].write(project)
    assert outcome("config.yaml") in {"fail", "inconclusive"}


@pytest.mark.parametrize("case", CASES)
def test_damage_never_makes_a_pass(project, case):
    kind, name, damage = CASES[case]
    run = RUNS[kind]
    run.write(project)
    run.write_file(project, name, damage(run.rows))
    assert outcome("config.yaml") in BLOCKED
