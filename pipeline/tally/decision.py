"""What a model decided for a row: SQL from its class, its score and the thresholds to a code."""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import median

from ..common.names import fold
from ..config import Predictions, Threshold
from ..engine import sql
from .classes import Classes
from .codebook import SliceValues
from .codes import ALWAYS_REJECTED, GOOD, NO_SCORE, NO_THRESHOLD, REJECT, REVIEW, is_good


@dataclass(frozen=True)
class SliceColumn:
    """The column `name` holds an index into `slice_values`. A bin is shown even if it has no samples."""

    name: str
    slice_values: SliceValues
    has_bins: bool = False


@dataclass(frozen=True)
class Model:
    """A model's keys, resolved against a run's classes and slices.

    Its SQL reads `code`, `defect_score` and `passed_as`, each with a `prefix`, and the slices' columns.
    """

    role: str
    keys: Predictions
    is_scored: bool
    names_classes: bool
    classes: Classes
    slices: Mapping[str, SliceColumn]

    @property
    def code(self) -> str:
        """The joined table's column of its decisions."""
        return "prediction" if self.role == "predictions" else self.role

    @property
    def defect_score(self) -> str:
        """The joined table's column of its defect scores, which rise with the chance of a defect."""
        return "defect_score" if self.role == "predictions" else f"{self.role}_defect_score"

    @property
    def thresholds(self) -> dict[str, Threshold]:
        """By the config's key. If the rows have no scores, their reader has applied the thresholds."""
        return self.keys.thresholds if self.is_scored else {}

    @property
    def reaches(self) -> str:
        """The SQL operator that is true if a defect score reaches a threshold."""
        return ">" if self.keys.at_threshold == "pass" else ">="

    def decision(self, prefix: str = "", unlabelled: str = "FALSE") -> str:
        """SQL for the code that the model gives a row.

        An `unlabelled` sample may have no value in the threshold's slice. It then gets the median threshold.
        """
        code, defect_score = f"{prefix}code", f"{prefix}defect_score"
        if not self.thresholds:
            return code
        limits = [self._limit(given, code, unlabelled) for given in self.thresholds.values()]
        # A box around a good class rejects nothing, however sure the detector is of it.
        harmless = f"WHEN {is_good(code)} THEN {code}" if self.keys.has_boxes else ""
        return f"""CASE {harmless}
            WHEN {sql.any_of(f"{limit} IS NULL" for limit in limits)} THEN {NO_THRESHOLD}
            WHEN {defect_score} {self.reaches} {limits[0]} THEN least({code}, {REJECT})
            WHEN {defect_score} {self.reaches} {limits[-1]} THEN {REVIEW}
            WHEN {is_good(code)} THEN {code}
            ELSE {prefix}passed_as END"""

    def on_a_threshold(self, prefix: str) -> str:
        limits = (self._limit(given, f"{prefix}code") for given in self.thresholds.values())
        return sql.any_of(f"{prefix}defect_score = {limit}" for limit in limits)

    def when_absent(self) -> tuple[str, str]:
        """The code and the defect score of a sample that the model's input lacks."""
        if self.keys.absent in {"error", "ignore"}:
            return "NULL", "NULL"
        if self.keys.absent == "pass":
            return str(GOOD), NO_SCORE
        return str(REJECT), ALWAYS_REJECTED

    def covered(self, threshold: Threshold) -> dict[int, float]:
        """The thresholds by the code of their class, or by their place in the slice."""
        by = self.slices.get(threshold.by)
        codes = (
            {fold(n): i for i, n in enumerate(by.slice_values.names)}
            if by
            else self.classes.prediction_codes
        )
        return {
            codes[fold(name)]: value
            for name, value in threshold.values.items()
            if fold(name) in codes
        }

    def _limit(self, threshold: Threshold, code: str, unlabelled: str = "FALSE") -> str:
        def as_defect_score(value: float) -> str:
            return sql.number(self.keys.sign * value)

        if not threshold.by:
            return as_defect_score(threshold.values[""])
        by = self.slices.get(threshold.by)
        limit = sql.case(
            by.name if by else code,
            {k: as_defect_score(v) for k, v in self.covered(threshold).items()},
        )
        middle = as_defect_score(median(threshold.values.values()))
        return f"coalesce({limit}, CASE WHEN {unlabelled} THEN {middle} END)"
