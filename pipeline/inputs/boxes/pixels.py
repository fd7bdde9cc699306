"""A mask's file as an array: of levels for a heat map, or of values that stand for classes."""

import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from ...common.errors import KillgateError
from .image_files import open_image
from .outlines import MOST_PIXELS

Array = NDArray[Any]
BACKGROUND = "0"
_COLOUR = re.compile("#[0-9a-f]{6}")
_GREY = 0x010101


class Values(NamedTuple):
    """`spell` writes one of the array's values as a key of `names`. 0 is the background."""

    array: Array
    spell: Callable[[Any], str]


def pixel_key(key: str) -> str:
    """A folded key of `names`, as `Values.spell` would write it."""
    return _colour(int(key[1:], 16)) if _COLOUR.fullmatch(key) else key


def _colour(packed: int) -> str:
    """A grey is its level, so that it is one value however the file stores it."""
    return str(packed // _GREY) if packed % _GREY == 0 else f"#{packed:06x}"


def _number(value: float) -> str:
    return str(int(value)) if value == int(value) else f"{value:g}"


def read_levels(path: Path, *, takes_colours: bool) -> Array:
    """A coloured pixel's level is its brightest channel."""
    array, palette = _decode(path)
    if palette is not None:
        array = palette[array]
    if array.ndim == 2:
        return array
    red, green, blue = np.moveaxis(array, 2, 0)
    if not takes_colours and ((red != green) | (green != blue)).any():
        raise KillgateError(
            f"{path.as_posix()} is in colour, so it has no one value to hold against a threshold. "
            "Save a heat map's own values, as grey or .npy; for a mask in colours, use names."
        )
    brightest: Array = np.maximum(np.maximum(red, green), blue)
    return brightest


def read_values(path: Path, names: Collection[str]) -> Values:
    """`names` are the folded keys of `names`, which say how to take a palette image."""
    array, palette = _decode(path)
    if array.ndim == 3:
        return Values(_packed(array), _colour)
    by_index = any(not _COLOUR.fullmatch(key) for key in names)
    if palette is None or by_index or not palette.any():
        return Values(array, _number)
    colours = [_colour(colour) for colour in _packed(palette).tolist()]
    # PaddleSeg's background is the first colour, though it isn't black. An optimiser, on the
    # other hand, may put a defect's colour first.
    if colours[0] != BACKGROUND and (
        colours[0] in map(pixel_key, names)
        or all(map(str.isdigit, colours))
        or any(colours[i] == BACKGROUND for i in np.flatnonzero(np.bincount(array.ravel())))
    ):
        return Values(array + np.uint16(1), lambda value: colours[value - 1])
    return Values(array, colours.__getitem__)


def _packed(colours: Array) -> Array:
    red, green, blue = (colours[..., channel].astype(np.uint32) for channel in range(3))
    return red << 16 | green << 8 | blue


def _decode(path: Path) -> tuple[Array, Array | None]:
    """Rows of values or of colours, and the palette if the values point into one."""
    try:
        array, palette = (_array(path), None) if path.suffix.lower() == ".npy" else _image(path)
        if array.dtype.kind == "f" and not np.isfinite(array).all():
            raise ValueError("it holds NaN or infinity")
    # A decoder may raise anything on a damaged file.
    except Exception as error:
        cause = str(error).partition(". ")[0].rstrip(".")
        raise KillgateError(f"{path.as_posix()} can't be read as a mask: {cause}.") from None
    return (array.astype(np.uint8) if array.dtype == bool else array), palette


def _array(path: Path) -> Array:
    # Unlike numpy.load, this opens no pickle and no archive, and reads only the header at first.
    array = np.lib.format.open_memmap(path, mode="r")
    sides = list(array.shape)
    while len(sides) > 2 and 1 in sides:
        sides.remove(1)
    if len(sides) != 2 or not array.size or array.dtype.kind not in "biuf":
        raise ValueError(f"it holds {array.dtype} of shape {array.shape}, not one number a pixel")
    _limit(array.size)
    return np.array(array).reshape(sides)


def _image(path: Path) -> tuple[Array, Array | None]:
    with open_image(path) as image:
        _limit(image.width * image.height)
        if getattr(image, "is_animated", False):
            raise ValueError("it has several pages")
        if image.mode.startswith("RGB") and ";16" in str(getattr(image, "tile", "")):
            raise ValueError("it has 16 bits in each of several channels; save one channel")
        ImageOps.exif_transpose(image, in_place=True)
        if image.mode == "P":
            image.apply_transparency()
            colours = image.getpalette("RGBA") or []
            palette = np.array(colours + [0] * (1024 - len(colours)), np.uint8).reshape(256, 4)
            return np.asarray(image), palette[:, :3] * (palette[:, 3:] > 0)
        if len(image.getbands()) == 1:
            return np.asarray(image.convert("L") if image.mode == "1" else image), None
        return _colours(image), None


def _colours(image: Image.Image) -> Array:
    """Clear pixels are the background, unless the drawing left them all clear."""
    colours = np.asarray(image.convert("RGB"))
    if "A" not in image.getbands():
        return colours
    alpha = np.asarray(image.getchannel("A"))
    if alpha.min() < 255 and not colours.any():
        return alpha
    unused = not alpha.any() and (colours != colours[0, 0]).any()
    return colours if unused else colours * (alpha > 0)[..., None]


def _limit(pixels: int) -> None:
    if pixels > MOST_PIXELS:
        raise ValueError(f"it is over the limit of {MOST_PIXELS:,} pixels")
