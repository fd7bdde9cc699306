"""A run that was made in this process. The reports only read it."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from ..common.scratch import Scratch
from ..config import Config
from .document import StoredDocument, to_document
from .run_results import RunResults

# Not at run time, so that `gate` needs no NumPy.
if TYPE_CHECKING:
    from ..tally.model import Mistakes, Scores


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """The results of the `run`, and what `results.json` has no room for.

    That is the mistakes that were `found`, and the `scores`. If the threshold goes by a slice,
    `scores_by` has the scores of each of its values.
    """

    config: Config
    run: RunResults
    found: "Mistakes"
    scores: "Scores | None"
    scores_by: "dict[str, Scores]"
    # Holds the mistakes until they are written, and is removed when the evaluation is.
    scratch: Scratch | None = None

    @cached_property
    def document(self) -> StoredDocument:
        """The content of `results.json`."""
        return to_document(self.run)
