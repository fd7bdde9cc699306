"""Predictions that paint over half of their image. They would cover a defect wherever it lay."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..inputs.boxes.image_sizes import Size
from .box_matching import TOLERANCE, Array, Boxes, Grid

_MOST_OF_THE_IMAGE = 0.5
_LEAST_FILLED_BY_DEFECTS = 0.1


def painting(labels: Boxes, found: Boxes, image_size: Callable[[int], Size | None]) -> list[int]:
    """The numbers of the predictions that are too large to have found a defect.

    `image_size` takes an image's number. It may have to open a file, so it is asked seldom.
    """
    too_large = []
    defects = np.flatnonzero(~labels.whole)
    images = labels.image[defects]
    # Whatever the image's size, a box that fills over half of it starts before half of its own end.
    may_paint = (2 * found.corners[:2] < found.corners[2:]).all(axis=0)
    for box in np.flatnonzero(may_paint & np.isin(found.image, images)).tolist():
        image = found.image[box]
        if size := image_size(int(image)):
            own = defects[images.searchsorted(image) : images.searchsorted(image, "right")]
            if _paints(found, box, size, labels, own):
                too_large.append(box)
    return too_large


def _paints(found: Boxes, box: int, size: Size, labels: Boxes, defects: Array) -> bool:
    start, end = found.corners[:, box].reshape(2, 2).clip(0, size)
    area, limit = (end - start).prod(), (_MOST_OF_THE_IMAGE + TOLERANCE) * size[0] * size[1]
    if area > limit and box in found.outline:
        area *= found.bitmap(box).mean()
    if area <= limit:
        return False
    least = _LEAST_FILLED_BY_DEFECTS - TOLERANCE
    # Most defects are too small to fill that share even with their boxes, which is quick to see.
    if labels.sides[:, defects].prod(axis=0).sum() < least * area:
        return True
    return Grid(replace(found, frames={box: size}), box, labels, defects).share(defects) < least
