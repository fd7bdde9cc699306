"""What changed from one run to the next, besides the model."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from .history import Run
from .stored import Document

_TERMS = ("max", "min", "confidence", "blocking")


@dataclass(frozen=True)
class Step:
    """A run, against the one before. `same_labels` is None where stored results can't tell."""

    run: Run
    same_labels: bool | None = None
    gates_dropped: list[Document] = field(default_factory=list)
    gates_added: list[Document] = field(default_factory=list)
    is_first: bool = False

    @property
    def same_limits(self) -> bool | None:
        return None if self.is_first else not (self.gates_dropped or self.gates_added)


def steps(runs: Sequence[Run]) -> list[Step]:
    return [Step(runs[0], is_first=True)] + [
        Step(
            run,
            _same_labels(before.results, run.results),
            _gates_only_in(before.results, run.results),
            _gates_only_in(run.results, before.results),
        )
        for before, run in pairwise(runs)
    ]


def always_missed(runs: Sequence[Run]) -> dict[str, str] | None:
    """The ids that every run missed, with their last labels. None if a run's list is lost."""
    lists = [run.missed for run in runs if run.missed is not None]
    if len(lists) < len(runs):
        return None
    return {name: lists[-1][name] for name in sorted(set(lists[0]).intersection(*lists))}


def _same_labels(one: Document, other: Document) -> bool | None:
    if _sizes(one) != _sizes(other):
        return False
    digests = [results.get("labels_digest") or "" for results in (one, other)]
    methods = {digest.partition(":")[0] for digest in digests}
    return digests[0] == digests[1] if all(digests) and len(methods) == 1 else None


def _sizes(results: Document) -> tuple[int, int]:
    """The counts of good and defective samples. They change too if a defect is declared good."""
    samples = results.get("per_sample", results)
    return samples["good"], samples["defective"]


def _gates_only_in(one: Document, other: Document) -> list[Document]:
    """The gates of one run that the other lacks, or has on other terms."""
    # By the config's rules, with their "*", unless a run is from 0.1.0, which didn't store them.
    path = "rule" if all("rule" in gate for gate in one["gates"] + other["gates"]) else "figure"

    def by_terms(results: Document) -> dict[object, Document]:
        return {
            (*gate[path], *map(gate.get, _TERMS), path == "rule" and gate["skip_below"]): (
                gate | {"figure": gate[path]}
            )
            for gate in results["gates"]
        }

    theirs = by_terms(other)
    return [gate for terms, gate in by_terms(one).items() if terms not in theirs]
