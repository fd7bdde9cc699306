"""What a run found. The reports only read it."""

from dataclasses import dataclass
from tempfile import TemporaryDirectory
from typing import Any, Self

from ..common.version import RESULTS_FORMAT
from ..config import Config
from ..gates.verdict import Verdict, verdict
from ..tally.model import Mistakes, Scores, Tally


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """`document` is all of `results.json`, and `evaluation["miss_kill_rate"]` reads it.

    The mistakes that were `found`, and the `scores`, are what it has no room for.
    """

    config: Config
    document: dict[str, Any]
    found: Mistakes
    scores: Scores | None
    # Holds the mistakes until they are written, and goes when the results do.
    scratch: TemporaryDirectory[str] | None = None

    @classmethod
    def of(
        cls,
        config: Config,
        tally: Tally,
        fingerprint: dict[str, Any],
        scratch: TemporaryDirectory[str] | None = None,
    ) -> Self:
        # Here, so that `gate` can show stored results without NumPy.
        from ..figures.compute import compute
        from ..figures.figure import as_document
        from ..gates.judge import check_gates

        figures = compute(config, tally)
        gates = check_gates(config, figures)
        document = {
            "format_version": RESULTS_FORMAT,
            "verdict": verdict(gate.status for gate in gates if gate.rule.blocking),
            "title": config.title,
            "metadata": config.metadata,
            **as_document(figures),
            "gates": [gate.document() for gate in gates],
            "fingerprint": fingerprint,
        }
        return cls(config, document, tally.mistakes, tally.scores, scratch)

    @property
    def verdict(self) -> Verdict:
        found: Verdict = self.document["verdict"]
        return found

    def __getitem__(self, key: str) -> Any:
        return self.document[key]
