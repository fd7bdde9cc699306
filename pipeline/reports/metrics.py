"""The few metrics by which runs are ranked: in `metrics.json`, `compare` and experiment trackers."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from ..metrics.record import Shown, shown_in
from ..metrics.records import BLOCK, CLASS
from ..results.run_results import RunResults


def metrics(run: RunResults) -> dict[str, Any]:
    whole, always = run.whole, shown_in(BLOCK, Shown.METRICS_FILE)
    counts_first = sorted(always, key=lambda name: always[name].kind != "count")
    if_defined = shown_in(BLOCK, Shown.METRICS_FILE_IF_DEFINED)
    names = [*counts_first, *(name for name in if_defined if whole.value(name) is not None)]
    found: dict[str, Any] = {"verdict": run.verdict, **{name: whole.value(name) for name in names}}
    # DVC shows five decimals, so a small rate would read as 0.
    for kill in ("overkill", "miss_kill"):
        rate = whole.value(f"{kill}_rate")
        found[f"{kill}_ppm"] = None if rate is None else round(rate * 10**6, 6)
    if run.threshold is not None:
        found["threshold"] = run.threshold
    found["classes"] = {
        name: {key: own.value(key) for key in shown_in(CLASS, Shown.METRICS_FILE) if key in own}
        for name, own in whole.classes.items()
    }
    return found


def flat_metrics(run: RunResults) -> dict[str, float]:
    """Only the numbers, under names that MLflow takes and that DVCLive can use for a file."""
    whole = metrics(run)
    names = distinct(re.sub(r"[^\w. -]", "_", name) for name in whole["classes"])
    for name, own in zip(names, whole["classes"].values(), strict=True):
        whole |= {f"classes.{name}.{key}": value for key, value in own.items()}
    return {key: value for key, value in whole.items() if isinstance(value, int | float)}


def distinct(names: Iterable[str]) -> Iterator[str]:
    """The names, with a number after each that came before."""
    taken: set[str] = set()
    for name in names:
        numbered, number = name, 1
        while numbered in taken:
            number += 1
            numbered = f"{name} - {number}"
        taken.add(numbered)
        yield numbered
