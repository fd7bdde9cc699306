"""What a run found. The reports only read it."""

from dataclasses import dataclass, field
from functools import cached_property
from tempfile import TemporaryDirectory
from typing import Any, Self

from ..common.version import RESULTS_FORMAT
from ..config import Config
from ..figures.compute import compute
from ..figures.figure import as_document
from ..gates.judge import Gate, check_gates
from ..gates.verdict import Verdict, verdict
from ..release.fingerprint import Fingerprint
from ..tally.model import Tally


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """`evaluation["miss_kill_rate"]` reads `results.json`."""

    config: Config
    tally: Tally
    figures: dict[str, Any]
    checked: list[Gate]
    fingerprint: Fingerprint
    # Holds the mistakes until they are written, and goes when the results do.
    scratch: TemporaryDirectory[str] | None = field(default=None)

    @classmethod
    def of(
        cls,
        config: Config,
        tally: Tally,
        fingerprint: Fingerprint,
        scratch: TemporaryDirectory[str] | None = None,
    ) -> Self:
        figures = compute(config, tally)
        return cls(config, tally, figures, check_gates(config, figures), fingerprint, scratch)

    @cached_property
    def verdict(self) -> Verdict:
        return verdict(gate.status for gate in self.checked if gate.rule.blocking)

    @cached_property
    def document(self) -> dict[str, Any]:
        """All of `results.json`."""
        return {
            "format_version": RESULTS_FORMAT,
            "verdict": self.verdict,
            "title": self.config.title,
            "metadata": self.config.metadata,
            **as_document(self.figures),
            "gates": [gate.document() for gate in self.checked],
            "fingerprint": self.fingerprint,
        }

    def __getitem__(self, key: str) -> Any:
        return self.document[key]
