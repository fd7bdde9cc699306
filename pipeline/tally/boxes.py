"""Matches a run's predicted boxes and regions to its labelled ones, and counts them."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..config import Config
from ..engine import DuckDB, Relation
from ..inputs.boxes.detections import Detections
from ..inputs.boxes.image_sizes import Size
from ..inputs.boxes.reading import keeps_outlines
from .box_matching import Array, Boxes, Matching, by_coverage, by_overlap
from .box_model import BoxCounts
from .box_painting import painting
from .box_placing import NOMINAL_SIDE, as_arrays, detections_of, explained_crowds
from .classes import Axes
from .codes import REJECT, REVIEW, is_defect, is_rejected
from .samples import Samples

_COVERAGE_OF_MASKS = 0.1


class Matches(NamedTuple):
    """`touched`, by model, has the `id` and `label` of each defect that one of its boxes touches.

    `pairs` has a row for each labelled defect and each false alarm: its `id`, its `label` and
    `prediction` (NULL for the background), its number among its side's `boxes`, and `touched`.
    """

    counts: BoxCounts
    touched: dict[str, Relation]
    pairs: Relation
    boxes: dict[str, Relation]


def match_boxes(samples: Samples) -> Matches:
    config, detections = samples.join.config, detections_of(samples.join)
    assert samples.placed
    engine, boxes = detections.engine, samples.placed.boxes
    labels = as_arrays(engine, config, boxes["labels"], is_defect("code"))
    labelled = engine.rows(f"SELECT DISTINCT image, id, is_share FROM {boxes['labels']}")
    ids = {number: image for number, image, _ in labelled}
    in_shares = {number for number, _, is_share in labelled if is_share}

    def image_size(number: int) -> Size | None:
        if number in in_shares:
            return NOMINAL_SIDE, NOMINAL_SIDE
        return detections.sizes.of(ids[number])

    def matched(role: str) -> tuple[Boxes, Matching, Array]:
        """Also gives the labels that are touched: a person looks at a box in the review band."""
        by_mask = config.models[role].is_mask and "coverage" in _rule(config)
        ours = _framed(detections, labels, ids) if by_mask else labels
        found, result = _match(engine, config, ours, boxes[role], is_rejected("code"), image_size)
        if not config.has_review(config.models[role]):
            return found, result, result.touched
        reviewed = _match(engine, config, labels, boxes[role], f"code = {REVIEW}", image_size)[1]
        return found, result, result.touched | reviewed.touched

    found, result, touched = matched("predictions")
    is_matched = result.match >= 0
    is_false = ~(result.on_defect | np.isin(found.box, samples.placed.on_borderline))
    columns: dict[str, tuple[Array, Array | int]] = {
        "image": (labels.image, found.image),
        "label": (labels.code, -1),
        "prediction": (np.concatenate([found.code, [-1]])[result.match], found.code),
        "box": (labels.box, found.box),
        "touched": (touched, False),
    }
    rows = engine.keep_arrays({
        name: np.concatenate([ours, np.broadcast_to(theirs, len(is_false))[is_false]])
        for name, (ours, theirs) in columns.items()
    })  # fmt: skip
    pairs = f"""(SELECT id, nullif(label, -1) AS label, nullif(prediction, -1) AS prediction, box, touched
        FROM {rows} JOIN {boxes["images"]} USING (image))"""
    touches = {"predictions": f"(SELECT DISTINCT id, label FROM {pairs} WHERE touched)"}
    if "baseline" in boxes:
        hits = engine.keep_arrays({"box": labels.box[matched("baseline")[2]]})
        touches["baseline"] = (
            f"(SELECT DISTINCT id, code AS label FROM {boxes['labels']} SEMI JOIN {hits} USING (box))"
        )

    # A box on a borderline mark is neither a find nor a false alarm, but does reject its image.
    defective = np.unique(labels.image)
    lucky = np.setdiff1d(np.intersect1d(defective, found.image), labels.image[is_matched])
    predicted = Counter(found.code[result.on_defect | is_false].tolist())
    # A detector's image takes its most severe box, which could hide a box with no type.
    untyped = not samples.axes["predictions"].typed or REJECT in predicted
    measured = labels.sides.any(axis=0) & (not in_shares)
    pixels = detections.scale.of_each(ids[number] for number in labels.image[measured].tolist())
    counts = BoxCounts(
        Axes.of(samples.classes, untyped=untyped, has_review=False),
        engine.rows(f"SELECT label, prediction, count(*) FROM {pairs} GROUP BY 1, 2"),
        predicted,
        len(lucky),
        len(defective),
        np.hypot(*(labels.sides[:, measured] * pixels.T)),
        "mm" if config.mm_per_pixel else "px",
        is_matched[measured],
        _rule(config),
    )
    return Matches(counts, touches, pairs, boxes)


def _framed(detections: Detections, labels: Boxes, ids: dict[int, str]) -> Boxes:
    """No mask can cover the part of a label that hangs over the image's edge."""
    sizes = (detections.sizes.frame(ids[number]) for number in labels.image.tolist())
    return replace(labels, frames={place: size for place, size in enumerate(sizes) if size})


def _rule(config: Config) -> dict[str, float]:
    if keeps_outlines(config) and "iou" not in config.model_fields_set:
        return {"coverage": float(config.coverage or _COVERAGE_OF_MASKS)}
    return {"iou": config.iou}


def _match(
    engine: DuckDB,
    config: Config,
    labels: Boxes,
    boxes: Relation,
    condition: str,
    image_size: Callable[[int], Size | None],
) -> tuple[Boxes, Matching]:
    found = as_arrays(engine, config, boxes, condition)
    with explained_crowds(engine, boxes):
        found = replace(found, painting=painting(labels, found, image_size))
        if coverage := _rule(config).get("coverage"):
            return found, by_coverage(labels, found, coverage)
        return found, by_overlap(labels, found, config.iou)
