"""Each input's boxes on the run's images: as tables in the engine, and as arrays to compare."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from ..common.errors import KillgateError
from ..config import Config
from ..engine import DuckDB, Relation
from ..inputs.boxes.detections import Detections
from ..inputs.boxes.outlines import WHOLE_IMAGE
from ..inputs.boxes.reading import keeps_outlines
from ..inputs.canonical import CORNERS
from .box_matching import Boxes, Crowded
from .join import Join

# A YOLO image of unknown size is compared as if it were this many pixels square.
NOMINAL_SIDE = 1000


def detections_of(join: Join) -> Detections:
    assert join.inputs.detections
    return join.inputs.detections


def placed_boxes(join: Join, joined: Relation) -> dict[str, Relation]:
    """The boxes of each role that has any, and the `images`, which have an `id` and a number.

    A box has its number, its image's, its own class as `named` and the model's decision as `code`.
    Its corners are pixels, unless it `is_share`: YOLO's, on an image of unknown size.
    """
    config, detections = join.config, detections_of(join)
    engine, roles = detections.engine, join.inputs.roles
    slices = [column.name for column in join.models["predictions"].slices.values()]
    images = engine.keep(f"""
        SELECT id, row_number() OVER (ORDER BY id) AS image {"".join(f", min({s}) AS {s}" for s in slices)}
        FROM {joined} GROUP BY id""")
    placed = {"images": images}
    for role, source in config.inputs.items():
        if not source.has_boxes:
            continue
        is_yolo, model = source.format == "yolo", join.models.get(role)
        rows = join.coded(role, [*CORNERS, "outline", "tie_order", "file", "position"])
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
            {f"LEFT JOIN {_image_sizes(detections, roles[role].rows)} USING (id)" if is_yolo else ""}""")
        placed[role] = f"(SELECT rowid AS box, * FROM {table})"
        if model and config.has_boxes:
            _refuse_mixed_units(detections, placed["labels"], placed[role])
    return placed


def _image_sizes(detections: Detections, rows: Relation) -> Relation:
    """The `width` and the `height` of each `id` in these rows, where they are known."""
    engine, sizes = detections.engine, detections.sizes
    ids = engine.rows(f"SELECT DISTINCT id FROM {rows}") if sizes.has_any else []
    known = ((image, *size) for (image,) in ids if (size := sizes.of(image)))
    return engine.stage({"id": "VARCHAR", "width": "DOUBLE", "height": "DOUBLE"}, known)


def _refuse_mixed_units(detections: Detections, labels: Relation, found: Relation) -> None:
    placed = f"outline IS DISTINCT FROM '{WHOLE_IMAGE}'"
    for (image,) in detections.engine.rows(f"""
        SELECT id FROM (SELECT DISTINCT id, is_share FROM {labels} WHERE {placed}) a
        JOIN (SELECT DISTINCT id, is_share FROM {found} WHERE {placed}) b USING (id)
        WHERE a.is_share <> b.is_share ORDER BY 1 LIMIT 1"""):
        detections.sizes.required(image, "to compare YOLO's relative boxes with pixels")


def as_arrays(engine: DuckDB, config: Config, boxes: Relation, condition: str) -> Boxes:
    """COCO takes boxes by falling score, and breaks ties by category, then by the order in the file."""
    corners = ", ".join(
        f"CASE WHEN is_share THEN {NOMINAL_SIDE} * {c} ELSE {c} END AS {c}" for c in CORNERS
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


@contextmanager
def explained_crowds(engine: DuckDB, boxes: Relation) -> Iterator[None]:
    """Names the image that has too many boxes to compare."""
    try:
        yield
    except Crowded as crowded:
        image, limit = crowded.args
        [(name,)] = engine.rows(f"SELECT id FROM {boxes} WHERE image = {image} LIMIT 1")
        raise KillgateError(
            f"{name} is over the limit of {limit}. Are these the model's final boxes, in pixels?"
        ) from None
