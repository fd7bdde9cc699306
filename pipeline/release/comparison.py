"""What changed from one run to the next, besides the model."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from ..results.gate import Gate
from ..results.run_results import RunResults
from .history import Run


@dataclass(frozen=True)
class Step:
    """A run, against the one before. `same_labels` is None where stored results can't tell."""

    run: Run
    same_labels: bool | None = None
    gates_dropped: list[Gate] = field(default_factory=list)
    gates_added: list[Gate] = field(default_factory=list)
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


def _same_labels(one: RunResults, other: RunResults) -> bool | None:
    if _sizes(one) != _sizes(other):
        return False
    digests = [results.labels_digest or "" for results in (one, other)]
    methods = {digest.partition(":")[0] for digest in digests}
    return digests[0] == digests[1] if all(digests) and len(methods) == 1 else None


def _sizes(run: RunResults) -> tuple[int, int]:
    """The counts of good and defective samples. They change too if a defect is declared good."""
    samples = run.kind.single_samples(run)
    return samples.good, samples.defective


def _gates_only_in(one: RunResults, other: RunResults) -> list[Gate]:
    """The gates of one run that the other lacks, or has on other terms."""
    # The config's rules are compared, with their "*". But 0.1.0 stored neither them nor skip_below.
    has_rules = all(gate.skip_below is not None for gate in [*one.gates, *other.gates])

    def by_terms(run: RunResults) -> dict[object, Gate]:
        gates = (
            replace(gate, path=gate.rule) if has_rules else replace(gate, skip_below=None)
            for gate in run.gates
        )
        return {(g.path, g.side, g.limit, g.confidence, g.blocking, g.skip_below): g for g in gates}

    theirs = by_terms(other)
    return [gate for terms, gate in by_terms(one).items() if terms not in theirs]
