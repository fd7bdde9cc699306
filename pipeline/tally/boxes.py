"""Matches a run's predicted boxes and regions to its labelled ones, and counts them."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..common.errors import KillgateError
from ..config import Config
from ..engine import DuckDB, Relation
from ..inputs.boxes.detections import Detections
from ..inputs.boxes.images import Size
from ..inputs.boxes.outlines import WHOLE_IMAGE
from ..inputs.boxes.reading import keeps_outlines
from ..inputs.canonical import CORNERS
from .box_matching import Array, Boxes, Crowded, Matching, by_coverage, by_overlap
from .box_model import BoxCounts
from .box_painting import painting
from .classes import Axes
from .codes import BORDERLINE, GOOD, REJECT, REVIEW, is_good, is_rejected
from .samples import Samples

_COVERAGE_OF_MASKS = 0.1
# A YOLO image of unknown size is compared as if it were this many pixels square.
_NOMINAL_SIDE = 1000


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
    config, detections = samples.join.config, detections_of(samples)
    engine, boxes = detections.engine, placed_boxes(samples)
    labels = _side(engine, config, boxes["labels"], f"NOT {is_good('code')}")
    labelled = engine.rows(f"SELECT DISTINCT image, id, is_share FROM {boxes['labels']}")
    ids = {number: image for number, image, _ in labelled}
    in_shares = {number for number, _, is_share in labelled if is_share}

    def image_size(number: int) -> Size | None:
        if number in in_shares:
            return _NOMINAL_SIDE, _NOMINAL_SIDE
        return detections.images.size(ids[number])

    def matched(role: str) -> tuple[Boxes, Matching, Array]:
        """Also gives the labels that are touched: a person looks at a box in the review band."""
        _refuse_mixed_units(detections, boxes["labels"], boxes[role])
        by_mask = config.models[role].is_mask and "coverage" in _rule(config)
        ours = _framed(detections, labels, ids) if by_mask else labels
        found, result = _match(engine, config, ours, boxes[role], is_rejected("code"), image_size)
        if not config.has_review(config.models[role]):
            return found, result, result.touched
        reviewed = _match(engine, config, labels, boxes[role], f"code = {REVIEW}", image_size)[1]
        return found, result, result.touched | reviewed.touched

    found, result, touched = matched("predictions")
    is_defect, is_matched = labels.code != BORDERLINE, result.match >= 0
    is_false = ~(result.on_defect | result.on_borderline)
    columns: dict[str, tuple[Array, Array | int]] = {
        "image": (labels.image, found.image),
        "label": (labels.code, -1),
        "prediction": (np.concatenate([found.code, [-1]])[result.match], found.code),
        "box": (labels.box, found.box),
        "touched": (touched, False),
    }
    rows = engine.keep_arrays({
        name: np.concatenate([ours[is_defect], np.broadcast_to(theirs, len(is_false))[is_false]])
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
    defective = np.unique(labels.image[is_defect])
    lucky = np.setdiff1d(
        np.intersect1d(defective, found.image), labels.image[is_defect & is_matched]
    )
    predicted = Counter(found.code[result.on_defect | is_false].tolist())
    # A detector's image takes its most severe box, which could hide a box with no type.
    untyped = not samples.axes["predictions"].typed or REJECT in predicted
    measured = is_defect & labels.sides.any(axis=0) & (not in_shares)
    pixels = detections.mm.of_each(ids[number] for number in labels.image[measured].tolist())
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
    sizes = (detections.images.known_size(ids[number]) for number in labels.image.tolist())
    return replace(labels, frames={place: size for place, size in enumerate(sizes) if size})


def _rule(config: Config) -> dict[str, float]:
    if keeps_outlines(config) and "iou" not in config.model_fields_set:
        return {"coverage": float(config.coverage or _COVERAGE_OF_MASKS)}
    return {"iou": config.iou}


def detections_of(samples: Samples) -> Detections:
    assert samples.join.inputs.detections
    return samples.join.inputs.detections


def placed_boxes(samples: Samples) -> dict[str, Relation]:
    """The boxes of each role that has any, and the `images`, which have an `id` and a number.

    A box has its number, its image's, its own class as `named` and the model's decision as `code`.
    Its corners are pixels, unless it `is_share`: YOLO's, on an image of unknown size.
    """
    config, detections = samples.join.config, detections_of(samples)
    engine, roles = detections.engine, samples.join.inputs.roles
    slices = [column.name for column in samples.slices.values()]
    images = engine.keep(f"""
        SELECT id, row_number() OVER (ORDER BY id) AS image {"".join(f", min({s}) AS {s}" for s in slices)}
        FROM {samples.joined} GROUP BY id""")
    placed = {"images": images}
    for role, source in config.inputs.items():
        if not source.has_boxes:
            continue
        is_yolo, model = source.format == "yolo", samples.models.get(role)
        rows = _rows(samples, role, images)
        own = list(filter(roles[role].has, slices))
        sides = dict(zip(CORNERS, ["width", "height"] * 2, strict=True))
        corners = ", ".join(
            f"{c} * coalesce({side}, 1) AS {c}" if is_yolo else c for c, side in sides.items()
        )
        table = engine.keep(f"""
            SELECT id, image, {model.decision() if model else "a.code"} AS code, a.code AS named,
                defect_score, {corners},
                {"width IS NULL" if is_yolo else "FALSE"} AS is_share, outline, tie_order, file, position
            FROM {rows} AS a JOIN (SELECT * {f"EXCLUDE ({', '.join(own)})" * bool(own)} FROM {images}) USING (id)
            {f"LEFT JOIN {detections.sizes(roles[role].rows)} USING (id)" if is_yolo else ""}""")
        placed[role] = f"(SELECT rowid AS box, * FROM {table})"
    return placed


def _rows(samples: Samples, role: str, images: Relation) -> Relation:
    """A heat map whose threshold goes by a slice gave only its score, and can be cut only now."""
    columns, model = (
        [*CORNERS, "outline", "tie_order", "file", "position"],
        samples.models.get(role),
    )
    by = model and next((t.by for t in model.thresholds.values() if t.by), None)
    if not (model and model.keys.is_mask and by):
        return samples.join.coded(role, columns)
    detections, column = detections_of(samples), samples.slices[by]
    places = detections.engine.rows(
        f"SELECT id, {column.name} FROM {images} WHERE {column.name} IS NOT NULL"
    )
    rows = detections.read_rows(role, {image: column.slice_values.names[n] for image, n in places})
    return f"""(SELECT image AS id, {REJECT} AS code, {GOOD} AS passed_as, {", ".join(columns)},
        {model.keys.sign} * CAST(score AS DOUBLE) AS defect_score FROM ({rows.query}))"""


def _refuse_mixed_units(detections: Detections, labels: Relation, found: Relation) -> None:
    placed = f"outline IS DISTINCT FROM '{WHOLE_IMAGE}'"
    for (image,) in detections.engine.rows(f"""
        SELECT id FROM (SELECT DISTINCT id, is_share FROM {labels} WHERE {placed}) a
        JOIN (SELECT DISTINCT id, is_share FROM {found} WHERE {placed}) b USING (id)
        WHERE a.is_share <> b.is_share ORDER BY 1 LIMIT 1"""):
        detections.images.needed_size(image, "to compare YOLO's relative boxes with pixels")


def _side(engine: DuckDB, config: Config, boxes: Relation, condition: str) -> Boxes:
    """COCO takes boxes by falling score, and breaks ties by category, then by the order in the file."""
    corners = ", ".join(
        f"CASE WHEN is_share THEN {_NOMINAL_SIDE} * {c} ELSE {c} END AS {c}" for c in CORNERS
    )
    found = engine.arrays(f"""
        SELECT box, image, code, {corners}, outline IS NOT DISTINCT FROM '{WHOLE_IMAGE}' AS whole
        FROM {boxes} WHERE {condition} ORDER BY image, defect_score DESC, tie_order, file, position""")
    outlines = {}
    if keeps_outlines(config):
        texts = dict(
            engine.rows(
                f"SELECT box, outline FROM {boxes} WHERE {condition} AND outline <> '{WHOLE_IMAGE}'"
            )
        )
        outlines = {n: texts[box] for n, box in enumerate(found["box"].tolist()) if box in texts}
    places = np.array([found[corner] for corner in CORNERS])
    return Boxes(found["box"], found["image"], found["code"], places, found["whole"], outlines)


def _match(
    engine: DuckDB,
    config: Config,
    labels: Boxes,
    boxes: Relation,
    condition: str,
    image_size: Callable[[int], Size | None],
) -> tuple[Boxes, Matching]:
    found = _side(engine, config, boxes, condition)
    try:
        found = replace(found, painting=painting(labels, found, image_size))
        if coverage := _rule(config).get("coverage"):
            return found, by_coverage(labels, found, coverage)
        return found, by_overlap(labels, found, config.iou)
    except Crowded as crowded:
        image, limit = crowded.args
        [(name,)] = engine.rows(f"SELECT id FROM {boxes} WHERE image = {image} LIMIT 1")
        raise KillgateError(
            f"{name} is over the limit of {limit}. Are these the model's final boxes, in pixels?"
        ) from None
