"""From the typed results to the content of `results.json`, and back."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from ..common.version import RESULTS_FORMAT
from ..metrics.measurement import Measurement, Tree
from ..metrics.record import ANY_NAME, Metric, Records, record_of
from .analysis import Design
from .gate import Gate
from .run_results import Fingerprint, RunResults
from .settings import Settings

StoredDocument = dict[str, Any]
# For a denominator, the keys that may hold it. A class has only `samples`.
_KEYS_OF_A_DENOMINATOR = {
    "samples": ["samples"],
    "good": ["good", "samples"],
    "defective": ["defective", "samples"],
    "labelled_defects": ["labelled"],
    "parts": ["parts"],
    "defective_parts": ["defective_parts"],
}


def to_document(results: RunResults) -> StoredDocument:
    # Imported here, so that `killgate gate` doesn't wait for NumPy.
    from ..metrics.series import as_document

    return {
        "format_version": RESULTS_FORMAT,
        "verdict": results.verdict,
        "title": results.title,
        "metadata": results.metadata,
        **as_document(results.tree),
        "gates": [gate.document() for gate in results.gates],
        "settings": results.settings and vars(results.settings),
        "labels_digest": results.labels_digest,
        "fingerprint": results.fingerprint.document(),
    }


def from_document(document: StoredDocument, design: Design) -> RunResults:
    def gate(entry: Mapping[str, Any]) -> Gate:
        record = record_of(design.records, entry["figure"])
        return Gate.from_document(entry, record, is_estimate=design.kind.estimates(record))

    return RunResults(
        design,
        _StoredTree(document, design.records, design.kind.estimates),
        list(map(gate, document["gates"])),
        document["title"],
        document["metadata"],
        document.get("labels_digest"),
        Fingerprint(**document["fingerprint"]),
        Settings(**document["settings"]) if "settings" in document else None,
    )


@dataclass(frozen=True, eq=False)
class _StoredTree(Tree):
    """Gives a `Measurement` for each stored value. Its record says where its counts are stored."""

    stored: Mapping[str, Any]
    records: Records
    is_estimate: Callable[[Metric], bool]

    def __getitem__(self, key: str) -> Any:
        value, record = self.stored[key], self.records.get(key) or self.records.get(ANY_NAME)
        if isinstance(record, Metric):
            return self._measurement(value, record)
        if record and isinstance(value, dict):
            return _StoredTree(value, record, self.is_estimate)
        return value

    def __iter__(self) -> Iterator[str]:
        return iter(self.stored)

    def __len__(self) -> int:
        return len(self.stored)

    def _measurement(self, value: float | None, record: Metric) -> Measurement:
        keys = _KEYS_OF_A_DENOMINATOR.get(record.out_of, [])
        n = next((self.stored[key] for key in keys if key in self.stored), None)
        k, is_estimate = self.stored.get(record.numerator or ""), self.is_estimate(record)
        exact = None if value is None else Fraction(value)
        if exact is not None and record.kind == "count":
            k = int(exact)
        elif exact is not None and record.kind == "rate" and n and not is_estimate:
            # A float is close enough to k/n to give k back, even where k was not stored.
            k = round(exact * n)
        return Measurement(record.kind, exact, k, n, is_estimate=is_estimate)
