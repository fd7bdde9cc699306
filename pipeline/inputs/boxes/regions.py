"""A mask's regions: the 8-connected pixels of one class."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
from scipy import ndimage

from . import outlines
from .outlines import Bitmap, Shape
from .pixels import Array, original_lines

_EIGHT_WAYS = np.ones((3, 3), bool)


class Patch(NamedTuple):
    """A mask without its blank rows and columns, which are most of it.

    `rows` and `columns` say where in the whole mask each of those that are left lies. `pixel` is
    the width and the height of one of its pixels, in the labels' pixels.
    """

    values: Array
    rows: Array
    columns: Array
    pixel: tuple[float, float]

    @classmethod
    def of(cls, values: Array, marked: Array, size: tuple[int, int]) -> Self:
        """`size` is the label's width and height.

        A smaller mask is enlarged to it by nearest neighbour. A larger mask keeps all its pixels.
        """
        width, height = max(size[0], values.shape[1]), max(size[1], values.shape[0])
        rows, source_rows = _lines_to_keep(marked.max(axis=1), height)
        columns, source_columns = _lines_to_keep(marked.max(axis=0), width)
        pixel = size[0] / width, size[1] / height
        return cls(values[source_rows][:, source_columns], rows, columns, pixel)


def _lines_to_keep(marked: Array, length: int) -> tuple[Array, Array]:
    """The rows or columns to keep of a mask that is enlarged to this `length`.

    `marked` says which of the original lines hold a marked pixel. Gives each kept line's place in
    the enlarged mask, and its place in the original.
    """
    source = original_lines(np.arange(length), len(marked), length)
    keep = marked[source]
    # A blank line stays after each marked one, so that regions stay apart.
    keep[1:] |= keep[:-1].copy()
    return np.flatnonzero(keep), source[keep]


class Regions:
    """The regions that the `chosen` pixels of a patch form.

    `areas` has a value for each region, and `sides` a width and a height, in the labels' pixels.
    """

    def __init__(self, patch: Patch, chosen: Bitmap) -> None:
        self._patch = patch
        self._numbers, count = ndimage.label(chosen, _EIGHT_WAYS)
        self._places = ndimage.find_objects(self._numbers) if count else []
        sides = [(along.stop - along.start, down.stop - down.start) for down, along in self._places]
        self.areas = np.bincount(self._numbers[chosen], minlength=1)[1:] * np.prod(patch.pixel)
        self.sides = np.reshape(sides, (-1, 2)) * patch.pixel

    def shapes(self, wanted: Bitmap) -> Iterator[tuple[Shape, float]]:
        """Each wanted region, with its highest value."""
        values, rows, columns, pixel = self._patch
        for index in np.flatnonzero(wanted).tolist():
            down, along = place = self._places[index]
            own = self._numbers[place] == index + 1
            shape = outlines.pixels(own, int(columns[along.start]), int(rows[down.start]))
            yield shape.scaled(*pixel), float(values[place][own].max())
