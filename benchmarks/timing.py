"""Times whole processes in turn, so that a busy machine slows each alike."""

import json
import os
import statistics
import subprocess
import sys
import time
import timeit
from dataclasses import dataclass, field, replace
from pathlib import Path

from .data import HOME, ROLES, cached

RIVALS = Path(__file__).with_name("rivals.py")
# In an environment of their own: Evidently needs an older pandas, and PyArrow would change ours.
OTHERS = {
    "bare_polars": "polars",
    "pandas_with_pyarrow": "pandas pyarrow",
    "pycm": "pycm pandas",
    "evidently": "evidently>=0.7,<0.8 pandas<3",
    "faster_coco_eval": "faster-coco-eval",
    "hotcoco": "hotcoco",
}
# The checkouts that `--against` names. Each job of killgate is also run in these.
CHECKOUTS = []
THROUGH_THE_API = """
import sys, time, pandas as pd, killgate
frames = {role: pd.read_csv(f"{role}.csv") for role in sys.argv[2:]}
start = time.perf_counter()
killgate.evaluate(sys.argv[1], **frames).write()
if frames:
    print(time.perf_counter() - start)
"""


@dataclass
class Job:
    name: str
    folder: Path
    command: list
    results: Path | None = None
    status: int = 0
    seconds: list = field(default_factory=list)
    cpu_seconds: list = field(default_factory=list)
    megabytes: float = 0
    printed: str = ""
    counts: dict = field(default_factory=dict)

    def run(self):
        start = time.perf_counter()
        process = subprocess.Popen(
            self.command,
            cwd=self.folder,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        self.printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        elapsed = time.perf_counter() - start
        if process.returncode != self.status:
            sys.exit(f"{self.name} exited with {process.returncode}:\n{self.printed}")
        timed_itself = THROUGH_THE_API in self.command and self.printed
        self.seconds.append(float(self.printed) if timed_itself else elapsed)
        unit = 2**20 if sys.platform == "darwin" else 2**10
        self.megabytes = max(self.megabytes, usage.ru_maxrss / unit)
        self.cpu_seconds.append(usage.ru_utime + usage.ru_stime)
        self.counts = self._read_counts()

    @property
    def figures(self):
        """The median time, the median CPU time and the peak memory."""
        return statistics.median(self.seconds), statistics.median(self.cpu_seconds), self.megabytes

    def in_checkout(self, checkout):
        """The same job for another copy of killgate, or None if this job doesn't run killgate."""
        if str(RIVALS) in self.command:
            return None
        command = [checkout / ".venv/bin/python", *self.command[1:]]
        name = f"{self.name}, in {checkout.name}"
        return replace(self, name=name, command=command, seconds=[], cpu_seconds=[])

    def _read_counts(self):
        if self.results:
            results = json.loads(self.results.read_text("utf-8"))
            matched = {"matched": results["boxes"]["matched"]} if "boxes" in results else {}
            return {key: results[key] for key in ("overkilled", "missed")} | matched
        return json.loads(self.printed.splitlines()[-1]) if str(RIVALS) in self.command else {}


def classes(defects=4, prefix="defect_"):
    return {"good": "OK", "defects": [f"{prefix}{number}" for number in range(defects)]}


def files(extension, **keys):
    return {role: {"path": f"{role}{extension}", **keys} for role in ROLES}


def _config(name, folder, keys):
    slug = "".join(filter(str.isalnum, name))
    config = {
        "labels": {"path": "labels.csv"},
        "predictions": {"path": "predictions.csv"},
        "classes": classes(),
        "gates": {"miss_kill_rate": {"max": "99%"}},
        "output": f"reports/{slug}",
    }
    (folder / f"{slug}.yaml").write_text(json.dumps(config | keys))
    return f"{slug}.yaml", folder / config["output"] / "results.json"


def cli(name, folder, status=0, **keys):
    config, results = _config(name, folder, keys)
    command = [sys.executable, "-m", "killgate", "run", config]
    return Job(name, folder, command, None if status else results, status)


def api(name, folder, frames=(), **keys):
    """With DataFrames, only the call is timed: their owner has pandas and the data loaded."""
    config, results = _config(name, folder, keys)
    return Job(name, folder, [sys.executable, "-c", THROUGH_THE_API, config, *frames], results)


def rival(name, folder):
    def install(home):
        subprocess.run([sys.executable, "-m", "venv", home], check=True)
        subprocess.run([home / "bin/pip", "install", "--quiet", *OTHERS[name].split()], check=True)

    python = cached(f"venv_{name}", install) / "bin/python" if name in OTHERS else sys.executable
    return Job(name.replace("_", " "), folder, [python, str(RIVALS), name])


def compare(title, jobs, repeats=3):
    """Prints each job's time and memory as ratios to the first's. Jobs on one folder must agree."""
    pairs = [(job, twin) for job in jobs for path in CHECKOUTS if (twin := job.in_checkout(path))]
    every_job = [*jobs, *(twin for _, twin in pairs)]
    for _ in range(repeats):
        for job in every_job:
            job.run()
    agreed = {}
    for job in every_job:
        for key, count in job.counts.items():
            if agreed.setdefault((job.folder, "unit" in job.name, key), count) != count:
                sys.exit(f"{job.name} disagrees on {key} in {job.folder.relative_to(HOME)}")
    print(f"\n| {title} | seconds | peak MB | against | time | CPU time | memory |")
    print("|---|--:|--:|---|--:|--:|--:|")
    for job in jobs:
        _print_row(job, jobs[0])
    for job, twin in pairs:
        _print_row(job, twin)


def _print_row(job, other):
    seconds, _, megabytes = job.figures
    ratios = [_ratio(own, theirs) for own, theirs in zip(job.figures, other.figures, strict=True)]
    against = [""] * 4 if job is other else [other.name, *ratios]
    print(f"| {job.name} | {seconds:.2f} | {megabytes:,.0f} | {' | '.join(against)} |", flush=True)


def _ratio(own, other):
    return f"{own / other:.2f}×" if own >= other / 2 else f"1/{other / own:.1f}"


def compare_calls(title, calls, repeats=41):
    """Like `compare`, for functions in this process, once each is warm."""
    seconds = {name: [] for name in calls}
    for _ in range(repeats):
        for name, call in calls.items():
            seconds[name].append(timeit.timeit(call, number=1))
    medians = {name: statistics.median(times) for name, times in seconds.items()}
    print(f"\n| {title} | ms | time against the first |\n|---|--:|--:|")
    for name, median in medians.items():
        print(f"| {name} | {1000 * median:.1f} | {median / next(iter(medians.values())):.1f}× |")
