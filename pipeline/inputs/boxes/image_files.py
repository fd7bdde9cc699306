"""Opens images, for masks, sizes and the gallery alike. Importing this imports Pillow."""

import ctypes
import logging
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import IO

from PIL import ExifTags, Image

from ...common.formats import IMAGE_EXTENSIONS
from .. import files
from .outlines import MOST_PIXELS

# Not every format that Pillow knows: it would hand PostScript to another program.
_FORMATS = ("PNG", "JPEG", "BMP", "DIB", "GIF", "PPM", "TIFF", "WEBP", "JPEG2000", "AVIF")
_EXTENSIONS = ".png .jpg .bmp .jpeg .tif .tiff .webp .gif .pgm .ppm .jfif .jp2 .avif"
_ENDINGS = ["", *_EXTENSIONS.split(), *_EXTENSIONS.upper().split()]
_QUARTER_TURNS = {5, 6, 7, 8}

# Pillow's own limit is under a line-scan image. Whoever decodes one keeps to MOST_PIXELS.
Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS and max(Image.MAX_IMAGE_PIXELS, MOST_PIXELS)
# Damaged TIFFs are reported on the terminal, by Pillow's log and by libtiff itself.
logging.getLogger("PIL").addHandler(logging.NullHandler())
with suppress(OSError, AttributeError):
    ctypes.CDLL(import_module("PIL._imaging").__file__).TIFFSetErrorHandler(None)


def open_image(file: Path | IO[bytes]) -> Image.Image:
    return Image.open(file, formats=_FORMATS)


def find_image(folder: Path, name: str) -> Path | None:
    """The file of an id, which may lack its extension."""
    endings = [""] if Path(name).suffix.lower() in IMAGE_EXTENSIONS else _ENDINGS
    return next(filter(None, (files.inside(folder, name + ending) for ending in endings)), None)


def is_turned(image: Image.Image) -> bool:
    """Whether its EXIF swaps its sides, as detectors do. Pillow has swapped a TIFF's already."""
    # Asked for EXIF that it hasn't seen, Pillow would decode a whole PNG.
    tags = image.getexif() if "exif" in image.info else Image.Exif()
    return tags.get(ExifTags.Base.Orientation) in _QUARTER_TURNS


def image_size(path: Path) -> tuple[int, int] | None:
    """From the file's header; None if it has none that can be read."""
    with suppress(OSError, ValueError, Image.DecompressionBombError), open_image(path) as image:
        return (image.height, image.width) if is_turned(image) else image.size
    return None
