"""Which appraisers, and which pairs of them, did not meet their gates."""

from collections import defaultdict
from collections.abc import Sequence

from ...results.gate import Gate
from ...results.run_results import RunResults
from ...results.verdict import STATUSES, UNMET
from ...wording.parts import Cell
from ...wording.words import Text, Words
from .records import is_of_a_pair, is_of_an_appraiser
from .results import StudyResults


class Standing:
    """A gate on a pair marks only that pair, since it can't show which of the two is at fault."""

    def __init__(self, say: Words, run: RunResults) -> None:
        self._say, appraisers = say, list(StudyResults.of(run).appraisers)
        self._unmet: dict[frozenset[str], list[Gate]] = defaultdict(list)
        for gate in run.gates:
            if gate.status in {*UNMET, "waived"}:
                self._unmet[frozenset(_whose(gate.path, appraisers))].append(gate)

    def name_cell(self, *appraisers: str) -> Cell:
        """The name of an appraiser or a pair, marked with the status of its worst gate."""
        name = " – ".join(appraisers)
        if not (gates := self._unmet[frozenset(appraisers)]):
            return Cell(name)
        worst = min(gates, key=lambda gate: (not gate.blocking, STATUSES.index(gate.status)))
        note: list[Text] = [self._say(f"status.{worst.status}")]
        if not worst.blocking:
            note.append(self._say("gates.not_blocking"))
        return Cell(name, self._say.join(note, ", "), mark=worst.status)


def _whose(path: Sequence[str], appraisers: Sequence[str]) -> Sequence[str]:
    if path[0] == "audit":
        return []
    if is_of_an_appraiser(path):
        return path[2:3]
    if is_of_a_pair(path):
        return path[2:]
    return appraisers if len(appraisers) == 1 else []
