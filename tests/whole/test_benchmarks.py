"""A new rule of evidence can refuse a benchmark's config. So the suites run here, on few rows."""

import subprocess
import sys
from pathlib import Path

import pytest

ON_FEW_ROWS = """
import sys
from pathlib import Path
from benchmarks import __main__ as suites, data, timing

data.HOME = Path(sys.argv[2])
suites.MILLION = 100_000
suites.compare = lambda title, jobs, repeats=None: timing.compare(title, jobs, 1)
suites.SUITES[sys.argv[1]]()
"""


@pytest.mark.parametrize(
    ("suite", "jobs"), [("decisions", 5), ("line", 3), ("retests", 5), ("tuning", 3)]
)
def test_every_job_of_a_suite_runs(tmp_path, suite, jobs):
    done = subprocess.run(
        [sys.executable, "-c", ON_FEW_ROWS, suite, tmp_path],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    # The first job is the one that the others are compared with.
    assert sum("×" in row for row in done.stdout.splitlines()) == jobs - 1
