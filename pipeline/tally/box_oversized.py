"""Predictions that fill over half of their image. They would cover a defect wherever it lay."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..inputs.boxes.image_sizes import Size
from ..inputs.boxes.outlines import Array
from .box_matching import TOLERANCE, BoxArrays, CoverageGrid

_MOST_OF_THE_IMAGE = 0.5
_LEAST_FILLED_BY_DEFECTS = 0.1


def oversized(
    labels: BoxArrays, predictions: BoxArrays, image_size: Callable[[int], Size | None]
) -> list[int]:
    """The places of the predictions that are too large to show where a defect is.

    `image_size` takes an image's number. It may have to open a file, so it is seldom called.
    """
    found = []
    defects = np.flatnonzero(~labels.is_whole_image)
    images = labels.image[defects]
    # Whatever the image's size, a box that fills over half of it starts before half of its own end.
    x1, y1, x2, y2 = predictions.corners
    suspects = np.flatnonzero((2 * x1 < x2) & (2 * y1 < y2))
    for box in suspects[np.isin(predictions.image[suspects], images)].tolist():
        image = predictions.image[box]
        if size := image_size(int(image)):
            own = defects[images.searchsorted(image) : images.searchsorted(image, "right")]
            if _is_oversized(predictions, box, size, labels, own):
                found.append(box)
    return found


def _is_oversized(
    predictions: BoxArrays, box: int, size: Size, labels: BoxArrays, defects: Array
) -> bool:
    """A prediction may fill most of its image if the labelled defects fill enough of it."""
    start, end = predictions.corners[:, box].reshape(2, 2).clip(0, size)
    area, limit = (end - start).prod(), (_MOST_OF_THE_IMAGE + TOLERANCE) * size[0] * size[1]
    if area > limit and box in predictions.outline:
        area *= predictions.bitmap(box).mean()
    if area <= limit:
        return False
    least = _LEAST_FILLED_BY_DEFECTS - TOLERANCE
    # Most defects are too small to fill that share even with their boxes, which is quick to see.
    if labels.sides[:, defects].prod(axis=0).sum() < least * area:
        return True
    within_image = replace(predictions, frames={box: size})
    return CoverageGrid(within_image, box, labels, defects).share(defects) < least
