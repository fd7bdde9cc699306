"""The size specification: `min_area` and `min_length`."""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from ...common.errors import KillgateError, choices, quoted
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
_KEYS = ("min_area", "min_length")


class Least(NamedTuple):
    """The smallest size that counts. Each limit is in pixels or in mm, and the other is then 0."""

    area: Any
    area_mm: Any
    length: Any
    length_mm: Any

    @property
    def needs_scale(self) -> bool:
        return bool(np.any(self.area_mm) or np.any(self.length_mm))

    def excludes(self, areas: Array, sides: Array, pixel: Array) -> Array:
        """`sides` are in pixels, and `pixel` has a pixel's sides in mm. NaN excludes nothing."""
        measures = (
            areas,
            areas * pixel.prod(axis=-1),
            np.hypot(*sides.T),
            np.hypot(*(sides * pixel).T),
        )
        under = [own < limit * (1 - _TOLERANCE) for own, limit in zip(measures, self, strict=True)]
        return np.asarray(np.any(under, axis=0))


def least(config: Config, role: str, name: str) -> Least:
    def in_pixels_and_mm(key: str) -> tuple[float, float]:
        sizes = {fold(of): size for of, size in getattr(config.inputs[role], key).items()}
        if not (size := sizes.get(fold(name), sizes.get(""))):
            return 0, 0
        return (0, float(size.value)) if size.unit else (float(size.value), 0)

    return Least(*in_pixels_and_mm("min_area"), *in_pixels_and_mm("min_length"))


def small_boxes(detections: Detections, role: str, rows: Relation) -> list[int]:
    """The `rowid` of each box in this table that is too small to count."""
    engine, config = detections.engine, detections.config
    named = detections.rows[role].declared_classes if role in detections.rows else ()
    source = config.inputs[role]
    names, is_typed = renaming(source), not isinstance(source, Predictions) or source.names_defects
    boxes = engine.arrays(f"""
        SELECT box, id, {"coalesce(class, '')" if is_typed else "''"} AS class, x2 - x1 AS width, y2 - y1 AS height,
            greatest(x2, y2) AS reach,
            coalesce(outline, '') AS outline
        FROM ({where.with_kept(f"SELECT rowid AS box, * FROM {rows}", source, None)})
        WHERE kept AND flaw < {FAULTY} AND outline IS DISTINCT FROM '{WHOLE_IMAGE}'""")
    values, places = np.unique(boxes["class"].astype(str), return_inverse=True)
    classes = [names.apply(value) or value for value in values.tolist()]
    declared = [*named, *names.names.values(), *(config.classes.defects or [])]
    _refuse_unknown_classes(config, role, {*classes, *declared} if is_typed else set())

    sides = np.column_stack([boxes["width"], boxes["height"]])
    if source.format == "yolo":
        sides *= np.reshape(
            [detections.sizes.required(i, f"for the sizes of {role}") for i in boxes["id"]], (-1, 2)
        )
    elif not source.is_mask and 0 < boxes["reach"].max(initial=0) <= 1:
        raise KillgateError(
            f"{role}: every box lies within one pixel, so the size would leave them all out. "
            "Are they shares of the image? Write them in pixels, or as YOLO files."
        )
    areas = sides.prod(axis=1)
    for box in np.flatnonzero(boxes["outline"] != "") if source.min_area else []:
        areas[box] *= outlines.area_share(boxes["outline"][box], *sides[box])
    if role == "labels":
        # A defect that is marked by a line has no area to judge it by, and by points no size.
        lines, points = (
            np.array([outlines.is_a(kind, outline) for outline in boxes["outline"]], bool)
            for kind in ("line", "point")
        )
        areas[lines | points | (areas == 0)] = np.nan
        sides[points | ~sides.any(axis=1)] = np.nan
    by_class = np.reshape([least(config, role, name) for name in classes], (-1, 4))
    limits = Least(*by_class[places].T)
    pixels = detections.scale.of_each(boxes["id"]) if limits.needs_scale else np.ones(2)
    small: list[int] = boxes["box"][limits.excludes(areas, sides, pixels)].tolist()
    return small


def _refuse_unknown_classes(config: Config, role: str, classes: Collection[str]) -> None:
    """A misspelt class would keep all that the line drops."""
    known = set(map(fold, classes))
    for key in _KEYS:
        for name in getattr(config.inputs[role], key):
            if name and fold(name) not in known:
                raise KillgateError(
                    f"{role}.{key}: {quoted(name)} is not a class of {role}. "
                    f"{choices(name, sorted(classes))} For a model that names no class, give one "
                    "size. If the class is real but has no samples, list it in classes.defects."
                )
