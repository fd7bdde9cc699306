"""Small JPEGs of a mistake's image. Only imported when there are pictures, for Pillow's sake."""

import base64
import ctypes
import io
import logging
import os
import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps

from ...inputs import files
from ...tally.model import Mistake
from .crops import Outline, Window, close_ups, in_pixels, outlines

_SIDE = 480
# For all the pictures together, before base64 adds a third.
_BYTES = 2_200_000
_QUALITIES = (85, 65, 45)
# Not every format that Pillow knows: it would hand PostScript to another program.
_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "PPM", "TIFF", "WEBP", "JPEG2000", "AVIF")
_ENDINGS = ("", ".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".PNG", ".JPG", ".BMP")


class View(NamedTuple):
    """A picture, and the boxes to draw over it in a frame of `width` by `height`."""

    jpeg: str
    width: float
    height: float
    outlines: list[Outline]


def thumbnails(folder: Path, mistakes: Sequence[Mistake]) -> list[list[View]]:
    """Each mistake's views; none where its image is absent or can't be read."""
    _hush_decoders()

    def views(mistake: Mistake) -> list[View]:
        found = (files.inside(folder, mistake.id + ending) for ending in _ENDINGS)
        path = next(filter(None, found), None)
        # A decoder may raise anything on a damaged file, and no picture is worth a failed run.
        with suppress(Exception):
            return _views(path, mistake, _BYTES // len(mistakes)) if path else []
        return []

    threads = min(4, os.cpu_count() or 1)
    with warnings.catch_warnings(action="ignore"), ThreadPoolExecutor(threads) as pool:
        return list(pool.map(views, mistakes))


@cache
def _hush_decoders() -> None:
    """Damaged TIFFs are reported on the terminal, by Pillow's log and by libtiff itself."""
    logging.getLogger("PIL").addHandler(logging.NullHandler())
    with suppress(OSError, AttributeError):
        ctypes.CDLL(import_module("PIL._imaging").__file__).TIFFSetErrorHandler(None)


def _views(path: Path, mistake: Mistake, budget: int) -> list[View]:
    with Image.open(path, formats=_FORMATS) as opened:
        if not mistake.boxes:
            opened.draft(None, (_SIDE, _SIDE))
        ImageOps.exif_transpose(opened, in_place=True)
        image = _eight_bit(opened)
        boxes = in_pixels(mistake.boxes, image.size)
        whole = Window(0, 0, *image.size)
        windows = [*close_ups(boxes, whole), whole]
        return [
            View(
                _jpeg(image if window is whole else image.crop(window), budget // len(windows)),
                *window.frame,
                outlines(boxes, window, named=window is windows[0] or window is not whole),
            )
            for window in windows
        ]


def _eight_bit(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        # A 12-bit camera fills little of 16 bits, so the image's own range is stretched.
        levels = np.nan_to_num(np.array(image, dtype=np.float32), copy=False, posinf=0, neginf=0)
        levels -= levels.min()
        levels *= 255 / (levels.max() or 1)
        return Image.fromarray(levels.round().astype(np.uint8))
    if image.has_transparency_data:
        return Image.alpha_composite(
            Image.new("RGBA", image.size, "grey"), image.convert("RGBA")
        ).convert("RGB")
    return image if image.mode in {"L", "RGB"} else image.convert("RGB")


def _jpeg(image: Image.Image, budget: int) -> str:
    side = min(_SIDE, max(image.size))
    while True:
        width, height = (max(1, round(side * length / max(image.size))) for length in image.size)
        image = image.resize((width, height), Image.Resampling.BICUBIC, reducing_gap=2)
        for quality in _QUALITIES:
            encoded = io.BytesIO()
            image.save(encoded, "JPEG", quality=quality, comment=b"")
            if encoded.tell() <= budget or side < 32:
                return base64.b64encode(encoded.getvalue()).decode()
        side = side * 3 // 4
