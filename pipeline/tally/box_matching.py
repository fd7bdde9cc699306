"""Which predictions touch and match which labelled defects: by overlap, or by coverage."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..inputs.boxes import outlines

Array = NDArray[Any]
# A share of exactly one half must not be lost to a float's last bit, nor two boxes joined by it.
TOLERANCE = 1e-9
# A label under hundreds of boxes is measured on an even grid, which is quicker than an exact one.
_MOST_CUTS = 512
_MOST_PAIRS = 100_000_000
_MOST_OVERLAPS = 100_000


class Crowded(Exception):
    """Has the number of an image whose boxes can't be compared in seconds, and the limit in words."""


@dataclass(frozen=True)
class Boxes:
    """One input's boxes, by image and then in the order in which they choose or are chosen.

    `box` numbers them, and `corners` has the rows x1, y1, x2, y2. `whole` marks a class that is said of a whole image.
    `frames` has the width and height of a label's image, if no prediction can reach beyond them.
    `painting` numbers the predictions that are too large to have found a defect.
    """

    box: Array
    image: Array
    code: Array
    corners: Array
    whole: Array
    outline: dict[int, str]
    frames: dict[int, tuple[float, float]] = field(default_factory=dict)
    painting: list[int] = field(default_factory=list)

    @cached_property
    def sides(self) -> Array:
        return np.asarray(self.corners[2:] - self.corners[:2])

    @cached_property
    def outlined(self) -> Array:
        return np.isin(np.arange(len(self.image)), list(self.outline))

    @cached_property
    def areas(self) -> Array:
        areas: Array = self.sides.prod(axis=0)
        for box in self.outline:
            areas[box] *= self.bitmap(box).mean()
        return areas

    def fineness(self, boxes: Array) -> Array:
        """How many of these masks' own pixels make one of the labels' pixels, across and down."""
        masks = [
            box for box in boxes.tolist() if outlines.is_a("pixels", self.outline.get(box, ""))
        ]
        each = [outlines.pixel_counts(self.outline[box]) / self.sides[:, box] for box in masks]
        return np.asarray(np.max([np.ones(2), *each], axis=0))

    def bitmap(self, box: int) -> outlines.Bitmap:
        return _bitmap(self.outline[box], *self.sides[:, box].tolist())


_bitmap = lru_cache(8)(outlines.bitmap)


class Matching(NamedTuple):
    """For each label, whether it is `touched`, and its `match` among the predictions, or -1.

    For each prediction, whether it lies `on_defect`.
    """

    touched: Array
    match: Array
    on_defect: Array

    @classmethod
    def none(cls, labels: Boxes, found: Boxes) -> "Matching":
        truths, boxes = len(labels.image), len(found.image)
        return cls(np.zeros(truths, bool), np.full(truths, -1), np.zeros(boxes, bool))


def by_overlap(labels: Boxes, found: Boxes, iou: float) -> Matching:
    """As COCO matches with classes ignored: one to one, each prediction in its turn."""
    result = Matching.none(labels, found)
    for truths, boxes, shared in _meetings(
        labels, found, by_shape=bool(labels.outline or found.outline)
    ):
        whole = labels.whole[truths]
        touching = np.ones(len(truths), bool)
        for n in np.flatnonzero((labels.outlined[truths] | found.outlined[boxes]) & ~whole):
            share = Grid(labels, truths[n], found, boxes[n : n + 1]).share(boxes[n : n + 1])
            shared[n], touching[n] = share * labels.areas[truths[n]], share > 0
        result.touched[truths[touching]] = True
        overlap = shared / np.maximum(labels.areas[truths] + found.areas[boxes] - shared, 1e-300)
        free = result.match[truths] < 0
        fits = np.flatnonzero(free & ~whole & (shared > 0) & (overlap >= iou - TOLERANCE))
        # Among equal overlaps, COCO takes the last label.
        fits = fits[np.lexsort((-fits, -overlap[fits], boxes[fits]))]
        chosen = fits[np.unique(boxes[fits], return_index=True)[1]]
        for pairs in (chosen, free & whole):
            result.match[truths[pairs]] = boxes[pairs]
        for pairs in (chosen, whole):
            result.on_defect[boxes[pairs]] = True
    return result


def by_coverage(labels: Boxes, found: Boxes, coverage: float) -> Matching:
    """A label is matched if the predictions together cover enough of it."""
    result, near = Matching.none(labels, found), defaultdict(list)
    for truths, boxes, _ in _meetings(labels, found, by_shape=True):
        for truth, box in zip(truths.tolist(), boxes.tolist(), strict=True):
            near[truth].append(box)
    for truth, listed in near.items():
        boxes = np.array(listed)
        if labels.whole[truth]:
            result.match[truth] = boxes[0]
        else:
            grid = Grid(labels, truth, found, boxes)
            if grid.by_pixel:
                boxes = boxes[[grid.touches(box) for box in listed]]
            if len(boxes) and grid.share(boxes) >= coverage - TOLERANCE:
                codes = found.code[boxes]
                classes = [boxes[codes == code] for code in np.unique(codes)]
                result.match[truth] = (max(classes, key=grid.share) if classes[1:] else boxes)[0]
        result.touched[truth] = len(boxes) > 0
        result.on_defect[boxes] = True
    return result


def lying_on(marks: Boxes, found: Boxes, least_share: float) -> Array:
    """For each prediction, whether the marks together cover at least this share of it."""
    least, lies = least_share - TOLERANCE, np.isin(found.image, marks.image[marks.whole])
    needed, at_most = least * found.sides.prod(axis=0), np.zeros(len(found.image))
    near = defaultdict(list)
    for places, boxes, shared in _meetings(marks, found, by_shape=True):
        # Most plain boxes are settled by their areas, which is far quicker than a grid.
        are_plain = ~(marks.outlined[places] | found.outlined[boxes])
        lies[boxes[are_plain & (shared >= needed[boxes])]] = True
        np.add.at(at_most, boxes, shared)
        for place, box in zip(places.tolist(), boxes.tolist(), strict=True):
            near[box].append(place)
    may_lie = ~lies & (found.outlined | (at_most >= needed))
    # In the order of the images, so that a mark's bitmap is made once.
    for box in sorted(filter(may_lie.__getitem__, near)):
        own = np.array(near[box])
        lies[box] = Grid(found, box, marks, own).share(own) >= least
    return lies


def _meetings(
    labels: Boxes, found: Boxes, *, by_shape: bool
) -> Iterator[tuple[Array, Array, Array]]:
    """The labels and predictions whose boxes touch, and the area that the boxes share.

    Each turn has one prediction of every image, so a pile of boxes never needs all its pairs at once.
    Fewer pairs are allowed if each will be compared `by_shape`.
    """
    truths = np.arange(len(labels.image))
    boxes, ends = (np.searchsorted(found.image, labels.image, side) for side in ("left", "right"))
    crowds = (ends - boxes) * np.bincount(labels.image)[labels.image]
    if crowds.max(initial=0) > _MOST_PAIRS:
        raise Crowded(labels.image[crowds.argmax()], f"{_MOST_PAIRS:,} pairs of boxes")
    overlaps = np.zeros(labels.image.max(initial=0) + 1, int)
    paints = np.isin(np.arange(len(found.image)), found.painting)
    while (left := boxes < ends).any():
        truths, boxes, ends = truths[left], boxes[left], ends[left]
        ours, theirs = labels.corners.take(truths, 1), found.corners.take(boxes, 1)
        shared = np.minimum(ours[2:], theirs[2:]) - np.maximum(ours[:2], theirs[:2])
        # A labelled point or level line has no area to share, but can be held.
        held = (ours[2:] == ours[:2]) & (shared >= 0)
        meet = ((shared > TOLERANCE) | held).all(axis=0) & ~found.whole[boxes]
        meet &= ~paints[boxes]
        meet |= labels.whole[truths]
        if by_shape:
            np.add.at(overlaps, images := labels.image[truths[meet]], 1)
            if overlaps[images].max(initial=0) > _MOST_OVERLAPS:
                raise Crowded(overlaps.argmax(), f"{_MOST_OVERLAPS:,} pairs of boxes that overlap")
        yield truths[meet], boxes[meet], shared[:, meet].prod(axis=0)
        boxes = boxes + 1


class Grid:
    """A label's box, cut into cells at the edges of the predictions, and of pixels if need be."""

    def __init__(self, labels: Boxes, truth: int, found: Boxes, boxes: Array) -> None:
        self._found = found
        self.by_pixel = by_pixel = bool(labels.outlined[truth] or found.outlined[boxes].any())
        fineness = (
            np.maximum(labels.fineness(np.array([truth])), found.fineness(boxes))
            if by_pixel
            else np.zeros(2)
        )
        if (labels.sides[:, truth] * fineness).prod() > outlines.MOST_PIXELS * (1 + TOLERANCE):
            raise Crowded(labels.image[truth], f"{outlines.MOST_PIXELS:,} pixels in a defect")
        ends = labels.corners[:, truth].reshape(2, 2)
        if truth in labels.frames:
            ends = ends.clip(0, labels.frames[truth])
        # Down first, as in a bitmap.
        self._middles, self._lengths = zip(
            *(
                _cells(ends[:, axis], found.corners[axis::2, boxes], fineness[axis])
                for axis in (1, 0)
            ),
            strict=True,
        )
        self._label = np.zeros([len(middles) for middles in self._middles], bool)
        place, cells = self._filled(labels, truth)
        self._label[place] = cells
        self._area = self._measure(self._label)

    def touches(self, box: int) -> bool:
        place, cells = self._filled(self._found, box)
        return bool(self._label[place].any(where=cells))

    def share(self, boxes: Array) -> float:
        """The share of the label that these predictions cover."""
        covered = np.zeros_like(self._label)
        for box in boxes.tolist():
            place, cells = self._filled(self._found, box)
            covered[place] = True if cells is True else covered[place] | cells
        return self._measure(covered & self._label) / (self._area or 1)

    def _measure(self, cells: Array) -> float:
        return float(np.einsum("ij,j->i", cells, self._lengths[1]) @ self._lengths[0])

    def _filled(self, side: Boxes, box: int) -> tuple[tuple[slice, ...], Array | bool]:
        """The cells in a shape's box, and which of them it fills."""
        place, cells = [], side.bitmap(box) if box in side.outline else None
        for axis, middles in enumerate(self._middles):
            start, end = side.corners[1 - axis :: 2, box].tolist()
            place.append(slice(middles.searchsorted(start), middles.searchsorted(end, "right")))
            if cells is not None:
                cells = outlines.cells_at(cells, middles[place[-1]], start, end, axis)
        return tuple(place), True if cells is None else cells


def _cells(ends: Array, cuts: Array, fineness: float) -> tuple[Array, Array]:
    """The middle and the length of each cell along one side of a label.

    `fineness` is how many pixels of the finer side make one of the labels', or 0 for plain boxes.
    """
    start, end = ends
    if start == end:
        return np.array([start]), np.ones(1)
    cuts = np.unique(cuts[(start < cuts) & (cuts < end)])
    if len(cuts) > _MOST_CUTS:
        cuts = np.linspace(start, end, _MOST_CUTS)
    pixels = [np.arange(np.ceil(start * n), end * n) / n for n in {1, fineness} if fineness]
    edges = np.unique(np.concatenate([ends, cuts, *pixels]))
    # Two edges that differ only in a float's last bits would leave a sliver, where shapes seem to touch.
    edges = edges[np.diff(edges, prepend=-np.inf) > TOLERANCE * min(1, end - start)]
    return (edges[:-1] + edges[1:]) / 2, np.diff(edges)
