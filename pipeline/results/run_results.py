"""All that `results.json` holds, as types."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..metrics.measurement import Tree
from .blocks import Audit, Block, BoxMetrics
from .gate import Gate
from .tuning import Tuning
from .verdict import Verdict, verdict

if TYPE_CHECKING:
    from .analysis import Design
    from .kind import TestKind
    from .settings import Settings

# The start of a hash that people compare.
SHORT_HASH = 10


@dataclass(frozen=True)
class Fingerprint:
    """What the results were made from. The maps give the SHA-256 of each path."""

    killgate: str
    config: str
    files: Mapping[str, str]
    images: Mapping[str, str]
    artifacts: Mapping[str, str] | None = None

    def document(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if value is not None}

    @property
    def short(self) -> str:
        """One short hash of it all, by which a signed page can be matched to an approval."""
        text = json.dumps(self.document(), sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()[:SHORT_HASH]


@dataclass(frozen=True, eq=False, repr=False)
class RunResults:
    """`tree` has every metric. Each analysis reads its own part of it, and the rest is typed here."""

    design: "Design"
    tree: Tree
    gates: Sequence[Gate]
    title: str | None
    metadata: Mapping[str, Any]
    labels_digest: str | None
    fingerprint: Fingerprint
    # killgate 0.2.0 and earlier didn't store these.
    settings: "Settings | None"

    @property
    def kind(self) -> "TestKind[Any]":
        return self.design.kind

    @cached_property
    def verdict(self) -> Verdict:
        return verdict(gate.status for gate in self.gates if gate.blocking)

    @cached_property
    def wordings(self) -> list[str]:
        """The sets of sentences that take the place of the usual ones. The first has priority."""
        own = [name for analysis in self.design.analyses for name in analysis.wordings(self)]
        return [*own, "masks"] if self.settings and self.settings.has_masks else own

    @cached_property
    def whole(self) -> Block:
        """The metrics of the whole run. They count what the kind of test counts, such as units."""
        return Block(self.tree)

    @cached_property
    def slices(self) -> dict[str, dict[str, Block]]:
        """By the name of the slice, and then by its value."""
        return {
            name: {value: Block(tree) for value, tree in values.items()}
            for name, values in self.tree.get("slices", {}).items()
        }

    @cached_property
    def other_models(self) -> dict[str, Block]:
        """The other models that were judged on the same samples, by their key in the results."""
        keys = (key for analysis in self.design.analyses for key in analysis.other_models)
        return {key: Block(self.tree[key]) for key in keys}

    @cached_property
    def other_blocks(self) -> dict[str, Block]:
        """What the tables show beside the whole run: other ways to count it, and other models."""
        return {key: Block(self.tree[key]) for key in self.kind.other_counts} | self.other_models

    @cached_property
    def boxes(self) -> BoxMetrics | None:
        return BoxMetrics(self.tree["boxes"]) if "boxes" in self.tree else None

    @property
    def threshold(self) -> float | None:
        """The candidate's threshold, if it has just one."""
        values = self.settings.thresholds.get("threshold", []) if self.settings else []
        return values[0] if len(values) == 1 else None

    @cached_property
    def tuning(self) -> Tuning | None:
        return Tuning(**self.tree["tuning"]) if "tuning" in self.tree else None

    @property
    def counts_each_defect(self) -> bool:
        """Whether a defect can be missed on a part that was rejected for something else."""
        return "lucky_catches" in self.whole or self.boxes is not None

    @cached_property
    def audit(self) -> Audit:
        return Audit(self.tree["audit"])
