"""The few figures by which runs are ranked: in `metrics.json`, `compare` and experiment trackers."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from ..release.stored import Document

_COUNTS = ("samples", "good", "defective", "overkilled", "missed", "mistyped", "reviewed")
_RATES = ("overkill_rate", "miss_kill_rate", "review_rate", "accuracy", "defect_f1", "macro_f1")
_OF_A_CLASS = ("overkill_rate", "miss_kill_rate", "f1")


def metrics(results: Document) -> dict[str, Any]:
    found = {key: results[key] for key in ("verdict", *_COUNTS, *_RATES)}
    if results["auroc"] is not None:
        found["auroc"] = results["auroc"]
    # DVC shows five decimals, so a small rate would read as 0.
    for kill in ("overkill", "miss_kill"):
        rate = results[f"{kill}_rate"]
        found[f"{kill}_ppm"] = None if rate is None else round(rate * 10**6, 6)
    found["classes"] = {
        name: {key: figures[key] for key in _OF_A_CLASS if key in figures}
        for name, figures in results["classes"].items()
    }
    return found


def flat_metrics(results: Document) -> dict[str, float]:
    """Only the numbers, under names that MLflow takes and that DVCLive can use for a file."""
    whole = metrics(results)
    names = distinct(re.sub(r"[^\w. -]", "_", name) for name in whole["classes"])
    for name, figures in zip(names, whole["classes"].values(), strict=True):
        whole |= {f"classes.{name}.{key}": value for key, value in figures.items()}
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
