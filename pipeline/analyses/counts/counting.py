"""Counts the parts in a table of counts. The rows' weights do that work, in `inputs/weight.py`."""

from pathlib import Path

from ...tally.counter import SampleCounter
from ...tally.model import Mistakes


class PartCounter(SampleCounter):
    def mistakes(self, scratch: Path) -> Mistakes:
        """A row is many parts, so there is no single mistake to list."""
        return Mistakes(["id", "kind", "label", "prediction"])

    def labels_digest(self) -> None:
        """Two tables with the same counts may still be of different parts."""
        return

    def own_audit(self) -> dict[str, int]:
        rows = self.samples.join.inputs.roles["labels"].rows
        [(count,)] = self.samples.engine.rows(f"SELECT count(*) FROM {rows} AS a")
        return {"rows_of_counts": count}
