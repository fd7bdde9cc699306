"""With boxes or masks on both sides, a borderline mark excuses only its own place."""

from ..engine import Relation
from ..inputs.boxes.outlines import WHOLE_IMAGE, Array
from .box_matching import lying_on
from .box_model import PlacedBoxes
from .box_placing import as_arrays, detections_of, naming_crowded_images
from .codes import BORDERLINE, GOOD, NO_SCORE, is_good, is_rejected
from .decision import Model
from .join import Join

_LEAST_SHARE_ON_BORDERLINE = 0.5


def excuse_borderline_marks(
    join: Join, joined: Relation, boxes: dict[str, Relation]
) -> tuple[Relation, PlacedBoxes]:
    """Makes an image good if it has only borderline marks, and drops the predictions on those marks.

    Gives the changed joined rows, and the boxes that still count.
    """
    engine = detections_of(join).engine
    # A borderline label of the whole image has no place, so its image stays borderline.
    good_images = engine.keep(f"""
        SELECT id FROM {join.coded("labels", ["outline"])} GROUP BY id HAVING min(code) = {BORDERLINE}
            AND NOT bool_or(code = {BORDERLINE} AND outline IS NOT DISTINCT FROM '{WHOLE_IMAGE}')""")
    label = f"CASE WHEN label = {BORDERLINE} AND id IN (SELECT id FROM {good_images}) THEN {GOOD} ELSE label END"
    joined = f"(SELECT * REPLACE (CAST({label} AS SMALLINT) AS label) FROM {joined})"
    on_borderline = {
        role: _boxes_on_borderline(join, boxes, role) for role in join.models if role in boxes
    }
    counted = dict(boxes)
    for role, numbers in on_borderline.items():
        excused = engine.keep(f"""SELECT id, box FROM {boxes[role]}
            SEMI JOIN {engine.keep_arrays({"box": numbers})} USING (box) SEMI JOIN {good_images} USING (id)""")
        counted[role] = f"(SELECT * FROM {boxes[role]} ANTI JOIN {excused} USING (box))"
        joined = _decided_again(joined, join.models[role], excused, counted[role])
    before, after = (
        f"SELECT DISTINCT id FROM {own['predictions']} WHERE {is_rejected('code')}"
        for own in (boxes, counted)
    )
    [(excused_images,)] = engine.rows(f"SELECT count(*) FROM ({before} EXCEPT {after})")
    placed = PlacedBoxes(counted, on_borderline["predictions"].tolist(), excused_images)
    return engine.keep(f"SELECT * FROM {joined}"), placed


def _boxes_on_borderline(join: Join, boxes: dict[str, Relation], role: str) -> Array:
    """The numbers of a model's boxes that lie on borderline marks, whatever their scores."""
    engine, is_borderline = detections_of(join).engine, f"code = {BORDERLINE}"
    # A heat map's worst pixel under the threshold stands for all the rest of the map. It must stay.
    shows_nothing = is_good("code" if join.models[role].keys.is_mask else "own_code")
    is_suspect = f"NOT {shows_nothing} AND image IN (SELECT image FROM {boxes['labels']} WHERE {is_borderline})"
    borderline = as_arrays(engine, join.config, boxes["labels"], is_borderline)
    predictions = as_arrays(engine, join.config, boxes[role], is_suspect)
    with naming_crowded_images(engine, boxes[role]):
        numbers: Array = predictions.number[
            lying_on(borderline, predictions, _LEAST_SHARE_ON_BORDERLINE)
        ]
    return numbers


def _decided_again(
    joined: Relation, model: Model, excused: Relation, counted: Relation
) -> Relation:
    """Gives each image that has an `excused` box the verdict and the score of its `counted` boxes."""
    worst = f"""(
        SELECT id, coalesce(min(code), {GOOD}) AS worst_code,
            coalesce(max(defect_score), {NO_SCORE}) AS worst_score
        FROM (SELECT DISTINCT id FROM {excused}) LEFT JOIN {counted} USING (id) GROUP BY id)"""
    # Both functions skip the NULL of an image that has no excused box.
    columns = [f"CAST(greatest({model.code}, worst_code) AS SMALLINT) AS {model.code}"]
    if model.is_scored:
        columns.append(f"least({model.defect_score}, worst_score) AS {model.defect_score}")
    return f"(SELECT a.* REPLACE ({', '.join(columns)}) FROM {joined} AS a LEFT JOIN {worst} USING (id))"
