"""The size specification: `min_area` and `min_length`."""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from ...common.errors import KillgateError, choices, fault, quoted
from ...common.language import tr
from ...common.names import fold
from ...config import Config, Predictions
from ...engine import Relation
from .. import where
from ..canonical import FAULTY
from ..renaming import renaming
from . import outlines
from .detections import Detections
from .outlines import WHOLE_IMAGE, Array

# 0.5 mm at 0.1 mm a pixel must be 5 pixels, whatever a float's last bit says.
_TOLERANCE = 1e-9


class MinimumSize(NamedTuple):
    """The smallest size that counts. Each limit is in pixels or in mm, and the other is then 0."""

    area: Any
    area_mm: Any
    length: Any
    length_mm: Any

    @property
    def needs_scale(self) -> bool:
        return bool(np.any(self.area_mm) or np.any(self.length_mm))

    def excludes(self, areas: Array, sides: Array, pixel: Array) -> Array:
        """For each box, whether it is too small. A measure that is NaN is never too small.

        `areas` and `sides` are in pixels. `pixel` has the width and the height of a pixel in mm.
        """
        measures = (
            areas,
            areas * pixel.prod(axis=-1),
            np.hypot(*sides.T),
            np.hypot(*(sides * pixel).T),
        )
        under = [own < limit * (1 - _TOLERANCE) for own, limit in zip(measures, self, strict=True)]
        return np.asarray(np.any(under, axis=0))


def minimum_size(config: Config, role: str, name: str) -> MinimumSize:
    """The minimum size that an input sets for the class with this name."""

    def in_pixels_and_mm(key: str) -> tuple[float, float]:
        sizes = {fold(of): size for of, size in getattr(config.inputs[role], key).items()}
        if not (size := sizes.get(fold(name), sizes.get(""))):
            return 0, 0
        return (0, float(size.value)) if size.unit else (float(size.value), 0)

    return MinimumSize(*in_pixels_and_mm("min_area"), *in_pixels_and_mm("min_length"))


def small_boxes(detections: Detections, role: str, rows: Relation) -> list[int]:
    """The `rowid` of each box in this table that is too small to count."""
    config, source = detections.config, detections.config.inputs[role]
    has_classes = not isinstance(source, Predictions) or source.names_defects
    boxes = detections.engine.arrays(f"""
        SELECT box, id, {"coalesce(class, '')" if has_classes else "''"} AS class,
            x2 - x1 AS width, y2 - y1 AS height, greatest(x2, y2) AS far_edge,
            coalesce(outline, '') AS outline
        FROM ({where.with_kept(f"SELECT rowid AS box, * FROM {rows}", source, None)})
        WHERE kept AND flaw < {FAULTY} AND outline IS DISTINCT FROM '{WHOLE_IMAGE}'""")
    names = renaming(source)
    spellings, class_of_box = np.unique(boxes["class"].astype(str), return_inverse=True)
    classes = [names.name_of(spelling) for spelling in spellings.tolist()]
    known = {*classes, *names.names.values(), *(config.classes.defects or [])}
    if role in detections.rows:
        known.update(detections.rows[role].declared_classes)
    _refuse_unknown_classes(config, role, known if has_classes else set())

    areas, sides = _areas_and_sides(detections, role, boxes)
    by_class = np.reshape([minimum_size(config, role, name) for name in classes], (-1, 4))
    minimums = MinimumSize(*by_class[class_of_box].T)
    pixels = detections.scale.of_each(boxes["id"]) if minimums.needs_scale else np.ones(2)
    small: list[int] = boxes["box"][minimums.excludes(areas, sides, pixels)].tolist()
    return small


def _areas_and_sides(
    detections: Detections, role: str, boxes: dict[str, Array]
) -> tuple[Array, Array]:
    """Each box's area, and its width and height, in pixels. They are NaN where they are unknown."""
    source = detections.config.inputs[role]
    sides = np.column_stack([boxes["width"], boxes["height"]])
    if source.format == "yolo":
        purpose = tr("to measure the defects in {role}", role=role)
        sides *= np.reshape([detections.sizes.required(i, purpose) for i in boxes["id"]], (-1, 2))
    elif not source.is_mask and 0 < boxes["far_edge"].max(initial=0) <= 1:
        summary = tr(
            "{role}: every coordinate is between 0 and 1, so the boxes don't seem to be "
            "measured in pixels. The minimum size is in pixels, so it would leave out every "
            "box.",
            role=role,
        )
        fixes = [
            tr("If the boxes are in a table, write their coordinates in pixels."),
            tr("To keep the coordinates between 0 and 1, save the boxes as YOLO files."),
        ]
        raise KillgateError(fault(summary, [], fixes))
    areas = sides.prod(axis=1)
    if source.min_area:
        for box in np.flatnonzero(boxes["outline"] != ""):
            areas[box] *= outlines.area_share(boxes["outline"][box], *sides[box])
    if role == "labels":
        # A defect that is marked by a line has no known area. One marked by points has no known size.
        is_line, is_point = (
            np.array([outlines.is_a(kind, outline) for outline in boxes["outline"]], bool)
            for kind in ("line", "point")
        )
        areas[is_line | is_point | (areas == 0)] = np.nan
        sides[is_point | ~sides.any(axis=1)] = np.nan
    return areas, sides


def _refuse_unknown_classes(config: Config, role: str, classes: Collection[str]) -> None:
    """A size for a misspelt class would never apply, so the boxes that the line drops would count."""
    known = set(map(fold, classes))
    for key, sizes in config.inputs[role].minimum_sizes.items():
        for name in sizes:
            if name and fold(name) not in known:
                raise KillgateError(
                    tr(
                        "{role}.{key}: {name} is not a class of {role}. {choices} If the class is "
                        "real but has no samples, list it in classes.defects. If this input "
                        "names no classes, give a single size for all defects.",
                        role=role,
                        key=key,
                        name=quoted(name),
                        choices=choices(name, sorted(classes)),
                    )
                )
