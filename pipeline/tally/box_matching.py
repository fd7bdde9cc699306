"""Which predictions touch and match which labelled defects: by overlap, or by coverage.

In this module, a single `label`, `prediction` or `box` is a place in the arrays of a `BoxArrays`.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple, Self

import numpy as np

from ..common.language import tr
from ..inputs.boxes import outlines
from ..inputs.boxes.image_sizes import Size
from ..inputs.boxes.outlines import Array

NO_MATCH = -1
# A share of exactly one half must not be lost to a float's last bit, nor two boxes joined by it.
TOLERANCE = 1e-9
# A label under hundreds of boxes is measured on an even grid, which is quicker than an exact one.
_MOST_CUTS = 512
_MOST_PAIRS = 100_000_000
_MOST_OVERLAPS = 100_000


class TooManyBoxes(Exception):
    """An image's boxes can't be compared in seconds. Has the image's number, and the limit in translated words."""


@dataclass(frozen=True)
class BoxArrays:
    """One input's boxes, sorted by image. Within an image, the best score comes first.

    `number` is each box's number in the engine, and `code` is its class. `corners` has the rows x1,
    y1, x2 and y2. A class that `is_whole_image` was given to the image, with no place.
    `outline` has the outline of each box that is more than a rectangle.

    `frames` has the size of a label's image. The part of the label outside it is not measured.
    `oversized` lists the predictions that fill so much of their image that they touch no defect.
    """

    number: Array
    image: Array
    code: Array
    corners: Array
    is_whole_image: Array
    outline: dict[int, str]
    frames: dict[int, Size] = field(default_factory=dict)
    oversized: list[int] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.number)

    @cached_property
    def sides(self) -> Array:
        """The widths, and the heights."""
        return np.asarray(self.corners[2:] - self.corners[:2])

    @cached_property
    def has_outline(self) -> Array:
        return self._flags(list(self.outline))

    @cached_property
    def may_touch(self) -> Array:
        """For each prediction, whether it shows where a defect is."""
        return np.asarray(~(self.is_whole_image | self._flags(self.oversized)))

    @cached_property
    def areas(self) -> Array:
        areas: Array = self.sides[0] * self.sides[1]
        for box in self.outline:
            areas[box] *= self.bitmap(box).mean()
        return areas

    def resolution(self, boxes: Array) -> Array:
        """How many pixels of the finest of these masks make one of the labels', across and down."""
        masks = [
            box for box in boxes.tolist() if outlines.is_a("pixels", self.outline.get(box, ""))
        ]
        each = [outlines.pixel_counts(self.outline[box]) / self.sides[:, box] for box in masks]
        return np.asarray(np.max([np.ones(2), *each], axis=0))

    def bitmap(self, box: int) -> outlines.Bitmap:
        return _bitmap(self.outline[box], *self.sides[:, box].tolist())

    def _flags(self, boxes: list[int]) -> Array:
        flags = np.zeros(len(self), bool)
        flags[boxes] = True
        return flags


_bitmap = lru_cache(8)(outlines.bitmap)


class Matching(NamedTuple):
    """How the predictions meet the labelled defects.

    For each label, `is_touched` says whether any prediction shares some area with it. `match` is
    the prediction that matches it, or `NO_MATCH`.
    For each prediction, `is_on_defect` is false if it is a false alarm.
    """

    is_touched: Array
    match: Array
    is_on_defect: Array

    @classmethod
    def empty(cls, labels: BoxArrays, predictions: BoxArrays) -> Self:
        return cls(
            is_touched=np.zeros(len(labels), bool),
            match=np.full(len(labels), NO_MATCH),
            is_on_defect=np.zeros(len(predictions), bool),
        )


class TouchingPairs(NamedTuple):
    """Pairs of a label and a prediction whose rectangles touch, and the area that they share."""

    label: Array
    prediction: Array
    shared_area: Array


def by_overlap(labels: BoxArrays, predictions: BoxArrays, iou: float) -> Matching:
    """Matches as COCO does with classes ignored: one to one, from the best score down."""
    result = Matching.empty(labels, predictions)
    by_outline = bool(labels.outline or predictions.outline)
    for label, prediction, shared in touching_pairs(labels, predictions, by_outline=by_outline):
        is_whole_image = labels.is_whole_image[label]
        has_outline = labels.has_outline[label] | predictions.has_outline[prediction]
        touches = np.ones(len(label), bool)
        for pair in np.flatnonzero(has_outline & ~is_whole_image):
            only = prediction[pair : pair + 1]
            share = CoverageGrid(labels, label[pair], predictions, only).share(only)
            shared[pair], touches[pair] = share * labels.areas[label[pair]], share > 0
        result.is_touched[label[touches]] = True

        union = labels.areas[label] + predictions.areas[prediction] - shared
        overlap = shared / np.maximum(union, 1e-300)
        is_free = result.match[label] == NO_MATCH
        is_close = (shared > 0) & (overlap >= iou - TOLERANCE)
        fitting = np.flatnonzero(is_free & ~is_whole_image & is_close)
        # Each prediction takes the label that it overlaps most. Among equals, COCO takes the last.
        fitting = fitting[np.lexsort((-fitting, -overlap[fitting], prediction[fitting]))]
        chosen = fitting[np.unique(prediction[fitting], return_index=True)[1]]
        for pairs in (chosen, is_free & is_whole_image):
            result.match[label[pairs]] = prediction[pairs]
        for pairs in (chosen, is_whole_image):
            result.is_on_defect[prediction[pairs]] = True
    return result


def by_coverage(labels: BoxArrays, predictions: BoxArrays, coverage: float) -> Matching:
    """A label is matched if the predictions together cover enough of it."""
    result, near = Matching.empty(labels, predictions), defaultdict(list)
    for pairs in touching_pairs(labels, predictions, by_outline=True):
        for label, prediction in zip(pairs.label.tolist(), pairs.prediction.tolist(), strict=True):
            near[label].append(prediction)
    for label, listed in near.items():
        touching = np.array(listed)
        if labels.is_whole_image[label]:
            result.match[label] = touching[0]
        else:
            grid = CoverageGrid(labels, label, predictions, touching)
            if grid.by_pixel:
                touching = touching[[grid.touches(prediction) for prediction in listed]]
            if len(touching) and grid.share(touching) >= coverage - TOLERANCE:
                result.match[label] = _best_of_widest_class(grid, touching, predictions.code)
        result.is_touched[label] = len(touching) > 0
        result.is_on_defect[touching] = True
    return result


def all_touches(labels: BoxArrays, predictions: BoxArrays) -> tuple[Array, Array]:
    """The label and the prediction of every pair whose shapes touch."""
    found = [np.empty((2, 0), int)]
    by_outline = bool(labels.outline or predictions.outline)
    for label, prediction, _ in touching_pairs(labels, predictions, by_outline=by_outline):
        has_outline = labels.has_outline[label] | predictions.has_outline[prediction]
        touches = np.ones(len(label), bool)
        for pair in np.flatnonzero(has_outline & ~labels.is_whole_image[label]):
            grid = CoverageGrid(labels, label[pair], predictions, prediction[pair : pair + 1])
            touches[pair] = grid.touches(prediction[pair])
        found.append(np.array([label[touches], prediction[touches]]))
    label, prediction = np.concatenate(found, axis=1)
    return label, prediction


def _best_of_widest_class(grid: "CoverageGrid", touching: Array, codes: Array) -> int:
    """The first of the touching predictions that have the class which covers most of the label."""
    by_class = [touching[codes[touching] == code] for code in np.unique(codes[touching])]
    widest = max(by_class, key=grid.share) if len(by_class) > 1 else touching
    return int(widest[0])


def lying_on(labels: BoxArrays, predictions: BoxArrays, least_share: float) -> Array:
    """For each prediction, whether these labels together cover at least this share of it."""
    least = least_share - TOLERANCE
    lies_on = np.isin(predictions.image, labels.image[labels.is_whole_image])
    needed_area = least * predictions.sides.prod(axis=0)
    covered_at_most = np.zeros(len(predictions))
    near = defaultdict(list)
    for label, prediction, shared in touching_pairs(labels, predictions, by_outline=True):
        # Most rectangles are settled by their areas, which is far quicker than a grid.
        are_rectangles = ~(labels.has_outline[label] | predictions.has_outline[prediction])
        lies_on[prediction[are_rectangles & (shared >= needed_area[prediction])]] = True
        np.add.at(covered_at_most, prediction, shared)
        for one_label, box in zip(label.tolist(), prediction.tolist(), strict=True):
            near[box].append(one_label)
    is_undecided = ~lies_on & (predictions.has_outline | (covered_at_most >= needed_area))
    # In the order of the images, so that a label's bitmap is made once.
    for box in sorted(box for box in near if is_undecided[box]):
        beneath = np.array(near[box])
        lies_on[box] = CoverageGrid(predictions, box, labels, beneath).share(beneath) >= least
    return lies_on


def touching_pairs(
    labels: BoxArrays, predictions: BoxArrays, *, by_outline: bool
) -> Iterator[TouchingPairs]:
    """Gives the pairs in rounds. The first round has each image's best prediction, and so on.

    So an image with thousands of boxes never needs all its pairs in memory at once.
    Fewer pairs are allowed if the caller will compare them `by_outline`, which is slow.
    """
    label = np.arange(len(labels))
    prediction = predictions.image.searchsorted(labels.image, "left")
    end = predictions.image.searchsorted(labels.image, "right")
    pairs_on_image = (end - prediction) * np.bincount(labels.image)[labels.image]
    if pairs_on_image.max(initial=0) > _MOST_PAIRS:
        image = labels.image[pairs_on_image.argmax()]
        raise TooManyBoxes(image, tr("{limit:,} pairs of boxes", limit=_MOST_PAIRS))
    overlaps_on_image = np.zeros(labels.image.max(initial=0) + 1, int)
    while (has_more := prediction < end).any():
        if not has_more.all():
            label, prediction, end = label[has_more], prediction[has_more], end[has_more]
        pairs = _those_that_touch(labels, label, predictions, prediction)
        if by_outline:
            images = labels.image[pairs.label]
            np.add.at(overlaps_on_image, images, 1)
            if overlaps_on_image[images].max(initial=0) > _MOST_OVERLAPS:
                limit = tr("{limit:,} pairs of boxes that overlap", limit=_MOST_OVERLAPS)
                raise TooManyBoxes(overlaps_on_image.argmax(), limit)
        yield pairs
        prediction = prediction + 1


def _those_that_touch(
    labels: BoxArrays, label: Array, predictions: BoxArrays, prediction: Array
) -> TouchingPairs:
    """Any prediction touches a label of the whole image."""
    area = np.ones(len(label))
    # One axis at a time, since the first axis leaves few pairs for the second.
    for axis in (0, 1):
        start, end = labels.corners[axis][label], labels.corners[axis + 2][label]
        shared = np.minimum(end, predictions.corners[axis + 2][prediction])
        shared -= np.maximum(start, predictions.corners[axis][prediction])
        # A labelled point, or a line along the other axis, has no length to share.
        meets = (shared > TOLERANCE) | ((start == end) & (shared >= 0))
        meets = (meets & predictions.may_touch[prediction]) | labels.is_whole_image[label]
        label, prediction, area = label[meets], prediction[meets], area[meets] * shared[meets]
    return TouchingPairs(label, prediction, area)


class CoverageGrid:
    """Measures how much of one box, the `target`, some `other` boxes cover.

    The target is cut into cells at the edges of the others. If any of them has an outline, it is
    also cut `by_pixel`.
    """

    def __init__(self, targets: BoxArrays, target: int, others: BoxArrays, near: Array) -> None:
        self._others = others
        self.by_pixel = bool(targets.has_outline[target] or others.has_outline[near].any())
        resolution = np.zeros(2)
        if self.by_pixel:
            resolution = np.maximum(targets.resolution(np.array([target])), others.resolution(near))
        if (targets.sides[:, target] * resolution).prod() > outlines.MOST_PIXELS * (1 + TOLERANCE):
            limit = tr("{limit:,} pixels in a defect", limit=outlines.MOST_PIXELS)
            raise TooManyBoxes(targets.image[target], limit)
        ends = targets.corners[:, target].reshape(2, 2)
        if target in targets.frames:
            ends = ends.clip(0, targets.frames[target])
        xs, self._widths = cells_along(ends[:, 0], others.corners[0::2, near], resolution[0])
        ys, self._heights = cells_along(ends[:, 1], others.corners[1::2, near], resolution[1])
        # Rows first, as in a bitmap.
        self._middles = ys, xs
        self._target = np.zeros((len(ys), len(xs)), bool)
        place, cells = self._filled(targets, target)
        self._target[place] = cells
        self._area = self._area_of(self._target)

    def touches(self, other: int) -> bool:
        place, cells = self._filled(self._others, other)
        return bool(self._target[place].any(where=cells))

    def share(self, others: Array) -> float:
        """The share of the target that these boxes cover together."""
        covered = np.zeros_like(self._target)
        for other in others.tolist():
            place, cells = self._filled(self._others, other)
            covered[place] = True if cells is True else covered[place] | cells
        return self._area_of(covered & self._target) / (self._area or 1)

    def _area_of(self, cells: Array) -> float:
        return float(np.einsum("ij,j->i", cells, self._widths) @ self._heights)

    def _filled(self, boxes: BoxArrays, box: int) -> tuple[tuple[slice, ...], Array | bool]:
        """The cells in a box's rectangle, and which of those its outline fills; True for all."""
        place, cells = [], boxes.bitmap(box) if box in boxes.outline else None
        for axis, middles in enumerate(self._middles):
            start, end = boxes.corners[1 - axis :: 2, box].tolist()
            place.append(slice(middles.searchsorted(start), middles.searchsorted(end, "right")))
            if cells is not None:
                cells = outlines.cells_at(cells, middles[place[-1]], start, end, axis)
        return tuple(place), True if cells is None else cells


def cells_along(ends: Array, cuts: Array, resolution: float) -> tuple[Array, Array]:
    """The middle and the length of each cell along one side of a box.

    `resolution` is how many pixels of the finest mask make one of the labels', or 0 for rectangles.
    """
    start, end = ends
    if start == end:
        return np.array([start]), np.ones(1)
    cuts = np.unique(cuts[(start < cuts) & (cuts < end)])
    if len(cuts) > _MOST_CUTS:
        cuts = np.linspace(start, end, _MOST_CUTS)
    pixels = [np.arange(np.ceil(start * n), end * n) / n for n in {1, resolution} if resolution]
    edges = np.unique(np.concatenate([ends, cuts, *pixels]))
    # Two edges that differ only in a float's last bits would leave a sliver, where shapes seem to touch.
    edges = edges[np.diff(edges, prepend=-np.inf) > TOLERANCE * min(1, end - start)]
    return (edges[:-1] + edges[1:]) / 2, np.diff(edges)
