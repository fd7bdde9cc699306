"""What changed from one run to the next, besides the model."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from ..results.blocks import KILLS, Block
from ..results.gate import Gate
from ..results.run_results import RunResults
from .history import Run


@dataclass(frozen=True)
class Step:
    """A run, against the one before. `same_labels` and `same_counting` are None where stored results can't tell."""

    run: Run
    same_labels: bool | None = None
    gates_dropped: list[Gate] = field(default_factory=list)
    gates_added: list[Gate] = field(default_factory=list)
    same_counting: bool | None = None
    # The old and the new text of each key that changed what is counted.
    counting_changes: dict[str, tuple[str | None, str | None]] = field(default_factory=dict)
    # The kill rates that are higher than in the run before, by more than chance.
    clearly_worse: list[str] = field(default_factory=list)
    before: Run | None = None

    @property
    def is_first(self) -> bool:
        return self.before is None

    @property
    def same_limits(self) -> bool | None:
        return None if self.is_first else not (self.gates_dropped or self.gates_added)


def steps(runs: Sequence[Run]) -> list[Step]:
    return [Step(runs[0]), *(_step(before, run) for before, run in pairwise(runs))]


def _step(before: Run, run: Run) -> Step:
    old, new = before.results, run.results
    changes = new.settings.changes_from(old.settings) if old.settings and new.settings else {}
    if old.settings and new.settings:
        same_counting: bool | None = not changes and old.kind is new.kind
    else:
        same_counting = False if _counts_differently(old, new) else None
    return Step(
        run,
        _same_labels(old, new),
        _gates_only_in(old, new),
        _gates_only_in(new, old),
        same_counting,
        changes,
        [
            rate
            for rate in KILLS
            if same_counting is not False and _rose_clearly(old.whole, new.whole, rate)
        ],
        before,
    )


def _counts_differently(one: RunResults, other: RunResults) -> bool:
    """For results with no settings: whether the same samples make other units or other groups."""
    if one.kind is not other.kind:
        return True
    groups = one.whole.groups.keys() & other.whole.groups.keys()

    def sizes(run: RunResults) -> list[int]:
        return [run.whole.samples, *(run.whole.groups[name].count("samples") for name in groups)]

    return _sizes(one) == _sizes(other) and sizes(one) != sizes(other)


def _rose_clearly(before: Block, now: Block, rate: str) -> bool:
    """Whether the 95% interval of the rise lies above 0. Newcombe's method makes it from the two intervals."""
    old, new = before.value(rate), now.value(rate)
    old_ends, new_ends = before.interval(rate), now.interval(rate)
    if old is None or new is None or not (old_ends and new_ends):
        return False
    return new - old > math.hypot(new - new_ends[0], old_ends[1] - old)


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
