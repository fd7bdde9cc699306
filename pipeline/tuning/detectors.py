"""With boxes or masks on both sides, only a prediction that touches a defect catches its image."""

from ..engine import Relation
from ..tally.boxes import touching_predictions
from ..tally.codes import NO_SCORE
from ..tally.samples import Samples


def touching_boxes(samples: Samples) -> Relation:
    """For each image `id` and each `label` on it, the highest `defect_score` that touches it.

    There is a row for each predicted class, `code`.
    """
    return f"""(
        SELECT id, label, code, max(defect_score) AS defect_score
        FROM {touching_predictions(samples)} GROUP BY id, label, code)"""


def with_catch_scores(samples: Samples) -> Relation:
    """The judged rows, with the `catch_score` at which a prediction touches the row's defect."""
    rows = samples.judged
    if samples.join.config.predictions.is_mask:
        from .heat_maps import peaks

        touches, outside_marks = peaks(samples)
        rows = f"""(
            SELECT j.* REPLACE (coalesce(o.defect_score, j.defect_score) AS defect_score)
            FROM {rows} AS j LEFT JOIN {outside_marks} AS o USING (id))"""
    else:
        touches = touching_predictions(samples)
    best = f"(SELECT id, label, max(defect_score) AS score FROM {touches} GROUP BY id, label)"
    return samples.engine.keep(f"""
        SELECT j.*, coalesce(t.score, {NO_SCORE}) AS catch_score
        FROM {rows} AS j LEFT JOIN {best} AS t USING (id, label)""")
