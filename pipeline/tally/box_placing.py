"""Each input's boxes on the run's images: as tables in the engine, and as arrays to compare."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from ..common.errors import KillgateError
from ..common.language import tr
from ..config import Config
from ..engine import DuckDB, Relation, sql
from ..inputs.boxes.detections import Detections
from ..inputs.boxes.outlines import WHOLE_IMAGE
from ..inputs.boxes.reading import keeps_outlines
from ..inputs.canonical import CORNERS
from ..inputs.loaded import BOX_COLUMNS
from .box_matching import BoxArrays, TooManyBoxes
from .join import Join

# A YOLO image of unknown size is compared as if it were this many pixels square.
NOMINAL_SIDE = 1000
# As in COCO: by falling score, then by category, then by the order in the file.
BEST_FIRST = "defect_score DESC, tie_order, file, position"


def detections_of(join: Join) -> Detections:
    assert join.inputs.detections
    return join.inputs.detections


def placed_boxes(join: Join, joined: Relation) -> dict[str, Relation]:
    """A table for each role that has boxes, and the table `images`.

    `images` has each image's `id`, its slices, and its number from 0 as `image`.

    Each box has its number as `box`, and its image's `id` and `image`. `own_code` is the class that
    its file gives it. `code` is what the model decided, so it is good if the score is under the
    threshold. The corners are pixels, unless the box `is_share`: a YOLO box on an image of unknown
    size keeps its shares of the image.
    """
    config, detections = join.config, detections_of(join)
    slices = [column.name for column in join.models["predictions"].slices.values()]
    columns = {"id": "id", "image": "CAST(row_number() OVER (ORDER BY id) - 1 AS INTEGER)"}
    columns |= {name: f"min({name})" for name in slices}
    images = detections.engine.keep(f"SELECT {sql.named(columns)} FROM {joined} GROUP BY id")
    placed = {"images": images}
    for role, source in config.inputs.items():
        if source.has_boxes:
            # A threshold may go by a slice, which a box takes from its image if its row lacks it.
            lacking = [name for name in slices if not join.inputs.roles[role].has(name)]
            own_images = f"(SELECT {', '.join(['id', 'image', *lacking])} FROM {images})"
            placed[role] = _boxes_on_images(join, role, own_images)
            if role != "labels" and config.has_boxes:
                _refuse_mixed_units(detections, placed["labels"], placed[role])
    return placed


def _boxes_on_images(join: Join, role: str, images: Relation) -> Relation:
    detections, model = detections_of(join), join.models.get(role)
    source = f"{join.coded(role, [*CORNERS, *BOX_COLUMNS])} AS a JOIN {images} USING (id)"
    columns = {name: name for name in ["id", "image", "defect_score", *CORNERS, *BOX_COLUMNS]}
    columns |= {
        "code": model.decision() if model else "a.code",
        "own_code": "a.code",
        "is_share": "FALSE",
        # The boxes are sorted by it, and a short key is sorted faster.
        "position": "CAST(position AS INTEGER)",
    }
    if join.config.inputs[role].format == "yolo":
        source += f" LEFT JOIN {_image_sizes(detections, join.inputs.roles[role].rows)} USING (id)"
        columns["is_share"] = "width IS NULL"
        for corner, side in zip(CORNERS, ("width", "height", "width", "height"), strict=True):
            columns[corner] = f"{corner} * coalesce({side}, 1)"
    table = detections.engine.keep(f"SELECT {sql.named(columns)} FROM {source}")
    return f"(SELECT rowid AS box, * FROM {table})"


def _image_sizes(detections: Detections, rows: Relation) -> Relation:
    """The `width` and the `height` of each `id` in these rows, where they are known."""
    engine, sizes = detections.engine, detections.sizes
    ids = engine.rows(f"SELECT DISTINCT id FROM {rows}") if sizes.has_any else []
    known = ((image, *size) for (image,) in ids if (size := sizes.of(image)))
    return engine.stage({"id": "VARCHAR", "width": "DOUBLE", "height": "DOUBLE"}, known)


def _refuse_mixed_units(detections: Detections, labels: Relation, predictions: Relation) -> None:
    """Shares of an image on one side can't be compared with pixels on the other."""
    has_place = f"outline IS DISTINCT FROM '{WHOLE_IMAGE}'"
    for (image,) in detections.engine.rows(f"""
        SELECT id FROM (SELECT DISTINCT id, is_share FROM {labels} WHERE {has_place}) a
        JOIN (SELECT DISTINCT id, is_share FROM {predictions} WHERE {has_place}) b USING (id)
        WHERE a.is_share <> b.is_share ORDER BY 1 LIMIT 1"""):
        detections.sizes.required(image, tr("to compare YOLO's relative boxes with pixels"))


def as_arrays(engine: DuckDB, config: Config, boxes: Relation, condition: str) -> BoxArrays:
    """The boxes that meet an SQL condition, in the order in which they are matched."""
    corners = sql.named({c: f"if(is_share, {NOMINAL_SIDE} * {c}, {c})" for c in CORNERS})
    found = engine.arrays(f"""
        SELECT box, image, code, {corners}, outline IS NOT DISTINCT FROM '{WHOLE_IMAGE}' AS is_whole_image
        FROM {boxes} WHERE {condition} ORDER BY image, {BEST_FIRST}""")
    outlines = {}
    if keeps_outlines(config):
        query = f"SELECT box, outline FROM {boxes} WHERE {condition} AND outline <> '{WHOLE_IMAGE}'"
        by_number = dict(engine.rows(query))
        places = enumerate(found["box"].tolist())
        outlines = {place: by_number[number] for place, number in places if number in by_number}
    return BoxArrays(
        number=found["box"],
        image=found["image"],
        code=found["code"],
        corners=np.array([found[corner] for corner in CORNERS]),
        is_whole_image=found["is_whole_image"],
        outline=outlines,
    )


@contextmanager
def naming_crowded_images(engine: DuckDB, boxes: Relation) -> Iterator[None]:
    """Turns `TooManyBoxes` into a message that names the image."""
    try:
        yield
    except TooManyBoxes as error:
        image, limit = error.args
        [(name,)] = engine.rows(f"SELECT id FROM {boxes} WHERE image = {image} LIMIT 1")
        raise KillgateError(
            tr(
                "{image} is over the limit of {limit}, so comparing its boxes would take too long. "
                "Check that these are the model's final boxes, and that they are in pixels.",
                image=name,
                limit=limit,
            )
        ) from None
