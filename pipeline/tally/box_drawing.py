"""Chooses the boxes that the gallery draws on the pictures of the mistakes."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from ..engine import Relation, sql
from ..inputs.boxes.outlines import WHOLE_IMAGE
from ..inputs.boxes.reading import keeps_outlines
from .box_model import BoxRole, DrawnBox, HeatMap
from .box_placing import BEST_FIRST, detections_of, placed_boxes
from .boxes import BoxMatches
from .codes import REJECT, is_good, is_rejected
from .model import Mistake
from .samples import Samples

_ROLES: tuple[BoxRole, ...] = ("labels", "predictions")
_MOST_OF_A_ROLE = 50
_MOST_UNDER_THRESHOLD = 2
# A class of the whole image is drawn as a frame just inside the picture.
_WHOLE_IMAGE_FRAME = (0.04, 0.04, 0.96, 0.96)


def with_drawings(
    samples: Samples, matches: BoxMatches | None, mistakes: list[Mistake]
) -> list[Mistake]:
    """The mistakes, each with its boxes, and with its heat map if the model gave one."""
    config, rows = samples.join.config, detections_of(samples.join).rows
    placed = matches.boxes if matches else placed_boxes(samples.join, samples.joined)
    files = rows["predictions"].heat_maps if "predictions" in rows else {}
    ids = [mistake.id for mistake in mistakes]
    heat_maps = {i: HeatMap(*files[i], config.predictions.sign) for i in ids if i in files}
    has_review = config.has_review(config.predictions)
    boxes = defaultdict(list)
    for role in _ROLES:
        if role not in placed:
            continue
        for image, box in _read_boxes(samples, role, _choice(samples, matches, placed, role, ids)):
            # A heat map is shown itself, so its worst pixel under the threshold adds nothing.
            if box.is_counted or image not in heat_maps or has_review:
                boxes[image].append(box)
    small = {role: _images_with_small_boxes(samples, role, ids) for role in _ROLES}
    too_small = {image: [role for role in _ROLES if image in small[role]] for image in ids}
    return [
        replace(m, boxes=boxes[m.id], heat_map=heat_maps.get(m.id), too_small=too_small[m.id])
        for m in mistakes
    ]


def _images_with_small_boxes(samples: Samples, role: str, ids: list[str]) -> set[str]:
    """Those of the images on which the role has a box or a region under its minimum size."""
    read, rows = detections_of(samples.join).rows, samples.join.inputs.roles[role].image_rows
    found = set(read[role].below_size) if role in read else set()
    if rows and rows.small:
        query = f"SELECT id FROM {rows.small} WHERE id IN ({sql.texts(ids)})"
        found.update(image for (image,) in samples.engine.rows(query))
    return found


def _read_boxes(samples: Samples, role: BoxRole, chosen: str) -> Iterator[tuple[str, DrawnBox]]:
    """Each chosen box, with the id of its image."""
    config, sizes = samples.join.config, detections_of(samples.join).sizes
    found = samples.engine.rows(f"""
        SELECT id, own_code, defect_score, is_wrong, is_counted, is_share, outline, [x1, y1, x2, y2]
        FROM ({chosen}) ORDER BY {BEST_FIRST}""")
    for image, code, defect_score, is_wrong, is_counted, is_share, outline, corners in found:
        # As shares, boxes fit a picture that was resized after it was annotated.
        size = (1, 1) if is_share else sizes.frame(image)
        width, height = size or (1, 1)
        x1, y1, x2, y2 = corners
        box = DrawnBox(
            role=role,
            name=samples.classes.names.get(code, ""),
            corners=(x1 / width, y1 / height, x2 / width, y2 / height),
            is_share=size is not None,
            score=None if defect_score is None else config.predictions.sign * defect_score,
            is_matched=not is_wrong,
            outline=outline if keeps_outlines(config) else None,
            is_counted=is_counted,
        )
        if outline == WHOLE_IMAGE:
            box = box._replace(corners=_WHOLE_IMAGE_FRAME, is_share=True, outline=None)
        elif role == "labels" and not is_share:
            across, down = detections_of(samples.join).scale.of(image)
            length = math.hypot((x2 - x1) * across, (y2 - y1) * down)
            box = box._replace(length=(length, "mm" if config.mm_per_pixel else "px"))
        yield image, box


def _choice(
    samples: Samples,
    matches: BoxMatches | None,
    placed: dict[str, Relation],
    role: BoxRole,
    ids: list[str],
) -> str:
    """A query for the boxes of one role to draw on these images.

    If an image has too many, the missed defects and the false alarms are chosen first.
    Of the predictions under the threshold, the best that lie on a missed defect are drawn. If
    there are none, and the image has no other prediction, the best one is drawn.
    """
    other_side = "prediction" if role == "labels" else "label"
    is_counted = "TRUE" if role == "labels" else is_rejected("code")
    if matches:
        is_wrong = f"box IN (SELECT box FROM {matches.pairs} WHERE {other_side} IS NULL)"
        is_on_a_miss = f"""EXISTS (SELECT 1 FROM {matches.pairs} p JOIN {placed["labels"]} t USING (box)
            WHERE prediction IS NULL AND t.id = b.id
            AND t.x1 <= b.x2 AND b.x1 <= t.x2 AND t.y1 <= b.y2 AND b.y1 <= t.y2)"""
    else:
        # The other side is a table, so a box is wrong if that table calls its image good.
        is_good_image = is_good(f"min({other_side})")
        is_wrong = f"id IN (SELECT id FROM {samples.joined} GROUP BY id HAVING {is_good_image})"
        is_on_a_miss = "FALSE"
    defects = (
        f"SELECT * FROM {placed[role]} WHERE id IN ({sql.texts(ids)}) AND own_code <= {REJECT}"
    )
    return f"""
        SELECT * FROM (
            SELECT *, {is_wrong} AS is_wrong, {is_counted} AS is_counted,
                NOT ({is_counted}) AND {is_on_a_miss} AS is_near_miss
            FROM ({defects}) b
        ) QUALIFY row_number() OVER (
            PARTITION BY id, is_counted ORDER BY is_near_miss DESC, is_wrong DESC, {BEST_FIRST}
        ) <= CASE WHEN is_counted THEN {_MOST_OF_A_ROLE} WHEN is_near_miss THEN {_MOST_UNDER_THRESHOLD}
            WHEN NOT bool_or(is_counted) OVER (PARTITION BY id) THEN 1 END"""
