"""What a run found. The reports only read it."""

from dataclasses import dataclass
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from ..config import Config
from ..gates.verdict import Verdict

# Not at run time, so that `gate` needs no NumPy.
if TYPE_CHECKING:
    from ..tally.model import Mistakes, Scores


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """`document` is all of `results.json`, and `evaluation["miss_kill_rate"]` reads it.

    The mistakes that were `found`, and the `scores`, are what it has no room for.
    """

    config: Config
    document: dict[str, Any]
    found: "Mistakes"
    scores: "Scores | None"
    scores_by: "dict[str, Scores]"
    # Holds the mistakes until they are written, and goes when the results do.
    scratch: TemporaryDirectory[str] | None = None

    @property
    def verdict(self) -> Verdict:
        found: Verdict = self.document["verdict"]
        return found

    def __getitem__(self, key: str) -> Any:
        return self.document[key]
