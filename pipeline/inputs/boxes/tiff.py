"""A TIFF with one number a pixel, as it is stored.

Pillow inverts some of these files, swaps the bytes of others, and can't open several more kinds.
"""

import logging
import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
import tifffile

from ...common.language import tr
from .outlines import Array, limit_pixels

_JPEG = {tifffile.COMPRESSION.OJPEG, tifffile.COMPRESSION.JPEG}
# For each value of the tag Orientation: the quarter turns to the left, and whether to mirror then.
_UPRIGHT = {
    2: (0, True),
    3: (2, False),
    4: (2, True),
    5: (3, True),
    6: (3, False),
    7: (1, True),
    8: (1, False),
}

# Otherwise tifffile reports a damaged file on the terminal.
logging.getLogger("tifffile").addHandler(logging.NullHandler())


class StoredPixels(NamedTuple):
    array: Array
    palette: Array | None
    is_jpeg: bool


def read_tiff(path: Path) -> StoredPixels | None:
    """None if a pixel has several channels, and so is a colour."""
    with tifffile.TiffFile(path) as file:
        page = file.pages.first
        if len(file.pages) > 1 or page.imagedepth > 1:
            raise ValueError(tr("it has several pages"))
        if page.samplesperpixel > 1:
            return None
        limit_pixels(page.size)
        if page.dtype is None or page.dtype.kind not in "biuf" or not page.size:
            raise ValueError(tr("it doesn't hold one plain number for each pixel"))
        # tifffile would fill the absent parts with 0, and so hide their defects.
        if min(len(page.dataoffsets), len(page.databytecounts)) < math.prod(page.chunked):
            raise ValueError(tr("some of its pixels are missing"))
        array = page.asarray().reshape(page.imagelength, page.imagewidth)
        turns, is_mirrored = _UPRIGHT.get(page.tags.valueof("Orientation", 1), (0, False))
        colours = page.colormap if page.photometric == tifffile.PHOTOMETRIC.PALETTE else None
        array = np.rot90(array, turns)
        return StoredPixels(
            np.fliplr(array) if is_mirrored else array,
            None if colours is None else (colours.T >> 8).astype(np.uint8),
            page.compression in _JPEG,
        )
