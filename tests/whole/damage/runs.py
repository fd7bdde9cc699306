"""A synthetic failing run of each kind. In each, the model misses too many defects.

A table is a list of rows, and each row is a dict. The rows with a miss come last.
"""

import random
from typing import NamedTuple

from ...support import csv_text

LABELS, SCORES = ("id", "label"), ("id", "score")
INPUTS = """\
classes:
  good: OK
predictions:
  path: predictions.csv
  score: score
  threshold: 0.5
  higher_is: defect
labels:
  path: labels.csv
"""


class Run(NamedTuple):
    """`files` gives the columns of each file."""

    config: str
    rows: list[dict[str, object]]
    files: dict[str, tuple[str, ...]]

    def write(self, project):
        for name in self.files:
            self.write_file(project, name, self.rows)
        project.write("config.yaml", self.config)

    def write_file(self, project, name, rows):
        """The baseline's scores get the heading score. An unlabelled part has no row of labels."""
        columns = self.files[name]
        body = [[row[column] for column in columns] for row in rows]
        header = ["score" if column == "old" else column for column in columns]
        project.write(name, csv_text([header, *(cells for cells in body if None not in cells)]))


def _parts(right_good=60, right_defects=30, misses=10):
    rng = random.Random(0)

    def score(is_rejected):
        return round(rng.uniform(0.6, 0.9) if is_rejected else rng.uniform(0.1, 0.4), 3)

    kinds = [("OK", False)] * right_good + [("NG", True)] * right_defects + [("OK", True)] * 2
    rng.shuffle(kinds)
    return [
        {"id": f"p{n}", "label": label, "score": score(is_rejected), "old": score(label == "NG")}
        for n, (label, is_rejected) in enumerate(kinds + [("NG", False)] * misses)
    ]


def _gates(on_misses, on_overkills="overkill_rate:\n    max: 20%"):
    return f"gates:\n  {on_overkills}\n  {on_misses}\n"


def plain():
    gates = _gates("miss_kill_rate:\n    max: 5%")
    return Run(INPUTS + gates, _parts(), {"labels.csv": LABELS, "predictions.csv": SCORES})


def units():
    """Each board has 4 views. The views would meet the limit at 95% confidence, but the boards don't."""
    rows = [
        part | {"id": f"{part['id']}-{view}", "lot": f"L{n % 2}", "board": n // 2}
        for n, part in enumerate(_parts(misses=2))
        for view in range(4)
    ]
    gates = _gates("miss_kill_rate:\n    max: 14%\n    confidence: 95%")
    files = {"labels.csv": (*LABELS, "lot", "board"), "predictions.csv": SCORES}
    return Run(f"{INPUTS}slices: lot\nunit: [lot, board]\n{gates}", rows, files)


def estimate():
    """A twentieth of the accepted parts were audited, so the 2 misses stand for 40."""
    unaudited = [{"id": f"u{n}", "label": None, "score": 0.2} for n in range(62 * 19)]
    gates = _gates(
        "miss_kill_rate:\n    max: 15%\n    confidence: 95%",
        "overkill_rate:\n    max: 20%\n    confidence: 95%",
    )
    rows = unaudited + _parts(right_defects=60, misses=2)
    files = {"labels.csv": LABELS, "predictions.csv": SCORES}
    return Run(f"{INPUTS}  missing: estimate\n{gates}", rows, files)


def study():
    """Only Wu misses defects. The three appraisers together would meet the limit."""
    rows = [
        part | {"operator": who, "trial": trial, "score": part["score" if who == "Wu" else "old"]}
        for part in _parts(right_good=20, right_defects=16, misses=4)
        for who in ("Chen", "Lin", "Wu")
        for trial in (1, 2)
    ]
    gates = _gates(
        "study:\n    appraisers:\n      '*':\n        overkill_rate: {max: 20%}\n"
        "        miss_kill_rate:\n          max: 10%",
        "samples:\n    min: 100",
    )
    keys = "study:\n  appraiser: operator\n  trial: trial\n"
    files = {
        "labels.csv": (*LABELS, "operator", "trial"),
        "predictions.csv": (*SCORES, "operator", "trial"),
    }
    return Run(INPUTS + keys + gates, rows, files)


def baseline():
    keys = (
        "baseline:\n  path: baseline.csv\n  score: score\n  threshold: 0.50\n  higher_is: defect\n"
    )
    gates = _gates("change:\n    newly_missed:\n      max: 1")
    files = {"labels.csv": LABELS, "predictions.csv": SCORES, "baseline.csv": ("id", "old")}
    return Run(INPUTS + keys + gates, _parts(), files)


RUNS = {make.__name__: make() for make in (plain, units, estimate, study, baseline)}
