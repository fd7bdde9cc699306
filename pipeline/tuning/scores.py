"""The scores of the tuning samples, in one form for every kind of model."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from ..common.errors import fault
from ..common.language import tr
from ..common.names import fold
from ..config import Threshold
from ..engine import Relation, sql
from ..tally.codes import ALWAYS_REJECTED, NO_SCORE, is_defect, is_good
from ..tally.ranking import Ranking, rank
from ..tally.samples import Samples
from .thresholds import NoThreshold


class Outcomes(NamedTuple):
    """What some thresholds do with the tuning samples, or with their units."""

    samples: int
    defective: int
    missed: int
    overkilled: int


@dataclass(frozen=True)
class TuningScores:
    """`rows` have `label`, `slice_value`, `defect_score` and `catch_score`, and the unit's key if any.

    `slice_value` says which threshold applies to the row, and `names` has the name of each.
    A good sample is rejected by its `defect_score`. A defective one is caught by its `catch_score`.
    The two differ for a detector, whose highest box may lie beside the defect.
    `counts_for_choice` is SQL for the rows on which their threshold is chosen.
    """

    samples: Samples
    rows: Relation
    names: Mapping[int, str]
    counts_for_choice: str = "TRUE"

    def rankings(self) -> dict[str, Ranking]:
        """A ranking for each threshold that is to be chosen, by its name."""
        engine, key = self.samples.engine, self.samples.unit_key
        rolled = f"(SELECT slice_value, label, catch_score AS score FROM {self.rows} AS a)"
        if key:
            rolled = engine.keep(f"""
                SELECT slice_value, min(label) AS label, CASE WHEN {is_defect("min(label)")}
                    THEN max(catch_score) ELSE max(defect_score) END AS score
                FROM {self.rows} AS a WHERE {self.counts_for_choice} GROUP BY slice_value, {key}""")
        rankings = rank(engine, rolled, "score", list(self.names))
        return {self.names[slice_value]: ranking for slice_value, ranking in rankings.items()}

    def outcomes(self, threshold: Threshold, review_threshold: Threshold | None) -> Outcomes:
        key = self.samples.unit_key
        verdicts = f"""(
            SELECT *, {self._reaches("catch_score", review_threshold or threshold)} AS is_caught,
                {self._reaches("defect_score", threshold)} AS is_rejected FROM {self.rows} AS a)"""
        if key:
            verdicts = f"""(
                SELECT min(label) AS label, bool_or(is_caught) AS is_caught,
                    bool_or(is_rejected) AS is_rejected FROM {verdicts} AS b GROUP BY {key})"""
        [counts] = self.samples.engine.rows(f"""
            SELECT count(*), count_if({is_defect("label")}),
                count_if({is_defect("label")} AND NOT is_caught),
                count_if({is_good("label")} AND is_rejected) FROM {verdicts} AS c""")
        return Outcomes(*counts)

    def _reaches(self, score: str, threshold: Threshold) -> str:
        model = self.samples.models["predictions"]
        limits = {
            slice_value: sql.number(model.keys.sign * threshold.values[name])
            for slice_value, name in self.names.items()
        }
        return f"({score} {model.reaches} {sql.case('slice_value', limits)})"


def tuning_scores(samples: Samples, by: str | None) -> TuningScores:
    """`by` is a slice's name or `class`, if each of its values is to get its own threshold."""
    if by == "class" and by not in samples.slices:
        return _by_class(samples)
    rows = f"(SELECT *, defect_score AS catch_score FROM {samples.judged} AS j)"
    if samples.placed:
        from .detectors import with_catch_scores

        rows = with_catch_scores(samples)
    if not by:
        return TuningScores(samples, f"(SELECT *, 0 AS slice_value FROM {rows} AS r)", {0: ""})
    column = samples.slices[by]
    present = samples.engine.rows(f"SELECT DISTINCT {column.name} FROM {samples.judged} AS j")
    names = {place: column.slice_values.names[place] for (place,) in sorted(present)}
    return TuningScores(
        samples, f"(SELECT *, {column.name} AS slice_value FROM {rows} AS r)", names
    )


def _by_class(samples: Samples) -> TuningScores:
    """Each sample has a row for each class, with the model's score for that class.

    The threshold of a class is chosen on the samples with that defect, and on the good samples.
    """
    classes, key = _classes_to_tune(samples), samples.unit_key
    predicted = samples.join.sides["predictions"].rows
    caught = "coalesce(p.defect_score, j.score_without_a_row)"
    touches = ""
    if samples.placed:
        from .detectors import touching_boxes

        boxes = samples.placed.boxes["predictions"]
        predicted = f"(SELECT id, own_code AS code, defect_score FROM {boxes})"
        caught = f"coalesce(t.defect_score, {NO_SCORE})"
        touches = f"""LEFT JOIN {touching_boxes(samples)} AS t
            ON t.id = j.id AND t.label = j.label AND t.code = c.code"""
    # With `missing: reject`, a sample that has no row is rejected at every threshold.
    labelled = f"""(
        SELECT DISTINCT id, {key} AS part, label,
            CASE WHEN defect_score = {ALWAYS_REJECTED} THEN {ALWAYS_REJECTED}
                ELSE {NO_SCORE} END AS score_without_a_row,
            min(label) OVER (PARTITION BY {key}) AS worst_label
        FROM {samples.judged} AS a)"""
    codes = ", ".join(f"({code})" for code in classes)
    rows = samples.engine.keep(f"""
        SELECT j.part AS {key}, j.label, j.worst_label, c.code AS slice_value,
            coalesce(p.defect_score, j.score_without_a_row) AS defect_score, {caught} AS catch_score
        FROM {labelled} AS j CROSS JOIN (VALUES {codes}) AS c (code)
        LEFT JOIN (SELECT id, code, max(defect_score) AS defect_score FROM {predicted} AS b GROUP BY id, code) AS p
            ON p.id = j.id AND p.code = c.code
        {touches}""")
    return TuningScores(samples, rows, classes, f"label = slice_value OR {is_good('worst_label')}")


def _classes_to_tune(samples: Samples) -> dict[int, str]:
    """The run's defects, by code. Each defect that the model can report must be among the labels."""
    join, classes = samples.join, samples.join.codebook.classes
    labelled = samples.engine.rows(
        f"SELECT DISTINCT label FROM {samples.judged} AS a WHERE {is_defect('label')}"
    )
    found = {code: classes.defects[code] for (code,) in sorted(labelled)}
    lists = classes.lists
    settled = [*found.values(), *lists.good, *lists.borderline, *lists.reject, *lists.review]
    named = [*classes.defects.values(), *join.inputs.roles["predictions"].renaming.names.values()]
    if lacking := [name for name in named if fold(name) not in set(map(fold, settled))]:
        raise NoThreshold(*map(_no_defect_of, lacking))
    if not found:
        raise NoThreshold(
            tr(
                "The tuning data has no defect, so no threshold can be chosen. Add defective samples."
            )
        )
    return found


def _no_defect_of(name: str) -> str:
    summary = tr(
        "class {name}: the tuning data has no defect of this class, so its threshold can't be "
        "chosen.",
        name=repr(name),
    )
    fixes = [
        tr("To get a threshold for each class, add samples with this defect."),
        tr("If you have no such samples, choose one threshold for all classes."),
    ]
    return fault(summary, [], fixes)
