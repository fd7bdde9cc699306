"""A mask's file as an array: of levels for a heat map, or of values that stand for classes."""

import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageOps

from ...common.errors import KillgateError, fault
from ...common.language import tr
from .image_files import open_image
from .outlines import Array as Array
from .outlines import limit_pixels

BACKGROUND = "0"
_COLOUR = re.compile("#[0-9a-f]{6}")
_GREY = 0x010101
_TIFF_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")


class PixelValues(NamedTuple):
    """A mask with one number a pixel. `as_key` writes such a number as a key of `names`.

    0 is usually the background.
    """

    array: Array
    as_key: Callable[[Any], str]

    def keys_of(self, marked: Array) -> dict[float, str]:
        """The key for each number that the `marked` pixels have."""
        return {number: self.as_key(number) for number in np.unique(self.array[marked]).tolist()}


def pixel_key(key: str) -> str:
    """A folded key of `names`, as `PixelValues.as_key` would write it."""
    return _colour(int(key[1:], 16)) if is_colour(key) else key


def channels(value: str) -> list[int]:
    """The red, green and blue of a colour or a grey, as `pixel_key` writes it."""
    packed = int(value[1:], 16) if is_colour(value) else int(value) * _GREY
    return list(packed.to_bytes(3))


def is_colour(key: str) -> bool:
    return bool(_COLOUR.fullmatch(key))


def _colour(packed: int) -> str:
    """A colour as a key. A grey is written as its level, so it has one key however it is stored."""
    return str(packed // _GREY) if packed % _GREY == 0 else f"#{packed:06x}"


def _number(value: float) -> str:
    return str(int(value)) if value == int(value) else f"{value:g}"


def in_units_of(levels: Array, threshold: float) -> float:
    """A threshold, rounded to the type of a map's numbers.

    As a float32, 0.3 differs a little from Python's 0.3. It must still lie on a threshold of 0.3.
    """
    with np.errstate(over="ignore"):
        return float(levels.dtype.type(threshold)) if levels.dtype.kind == "f" else threshold


def as_written(levels: Array, level: float) -> float:
    """The reverse of `in_units_of`: the shortest decimal that gives this level."""
    if levels.dtype.kind == "f":
        level = float(str(levels.dtype.type(level)))
    # Adding 0 turns -0.0 into 0.0.
    return level + 0


def original_lines(lines: Array, original: int, enlarged: int) -> Array:
    """For some rows or columns of an enlarged mask, the original's nearest row or column."""
    return np.asarray((2 * lines + 1) * original // (2 * enlarged))


def brightest(colours: Array) -> Array:
    """Each pixel's brightest channel."""
    red, green, blue = np.moveaxis(colours, 2, 0)
    return np.asarray(np.maximum(np.maximum(red, green), blue))


class MaskPixels(NamedTuple):
    """A decoded mask. `array` has rows of numbers or of colours. The numbers may point into a `palette`.

    A palette's fourth column, if it has one, is the opacity.
    """

    file: str
    array: Array
    palette: Array | None = None
    is_lossy: bool = False
    has_clear_pixels: bool = False

    @property
    def is_grey(self) -> bool:
        return self.array.ndim == 2 and self.palette is None

    def levels(self, *, takes_colours: bool) -> Array:
        """The numbers that the file stores. A coloured pixel's level is its brightest channel."""
        if self.palette is not None and self.has_clear_pixels:
            return np.where(self.palette[self.array, 3] > 0, self.array, 0)
        if self.array.ndim == 2:
            return self.array
        if not takes_colours and (self.array != self.array[..., :1]).any():
            summary = tr(
                "{file} is in colour, so a pixel has no single value to compare with a threshold.",
                file=self.file,
            )
            fixes = [
                tr("If it is a heat map, save the raw scores as a grey image or a .npy file."),
                tr(
                    "If it is a mask with a colour for each class, give each colour's class "
                    "under the key `names`."
                ),
            ]
            raise KillgateError(fault(summary, [], fixes))
        return brightest(self.array)

    def colours(self) -> Array:
        """The red, green and blue of each pixel."""
        if self.palette is not None:
            return np.asarray(self.palette[self.array, :3])
        if self.is_grey:
            return np.broadcast_to(self.array[..., None], (*self.array.shape, 3))
        return self.array

    def values(self, names: Collection[str] = (), *, zero_is_named: bool = False) -> PixelValues:
        """One number for each pixel.

        `names` are the folded keys of the config's `names`. If they are all colours, a palette image
        is read by its colours. Otherwise it is read by its indexes.
        """
        array, palette = self.array, self.palette
        if array.ndim == 3:
            return PixelValues(_packed(array), _colour)
        by_index = not all(map(is_colour, names))
        if palette is None or by_index or not palette[:, :3].any():
            return PixelValues(array, _number)
        colours = [_colour(colour) for colour in _packed(palette).tolist()]
        # PaddleSeg's background is the first colour, though it isn't black. An optimiser, on the
        # other hand, may put a defect's colour first.
        if colours[0] != BACKGROUND and (
            zero_is_named
            or colours[0] in map(pixel_key, names)
            or all(map(str.isdigit, colours))
            or any(colours[i] == BACKGROUND for i in np.flatnonzero(np.bincount(array.ravel())))
        ):
            return PixelValues(array + np.uint32(1), lambda value: colours[value - 1])
        return PixelValues(array, colours.__getitem__)


def _packed(colours: Array) -> Array:
    red, green, blue = (colours[..., channel].astype(np.uint32) for channel in range(3))
    return red << 16 | green << 8 | blue


def read_mask(path: Path) -> MaskPixels:
    try:
        pixels = _decode(path)
        if pixels.array.dtype.kind == "f" and not np.isfinite(pixels.array).all():
            raise ValueError(tr("it holds NaN or infinity"))
    # A decoder may raise anything on a damaged file.
    except Exception as error:
        # Only these errors have a text that is meant for people. A KeyError may say just "0".
        if isinstance(error, (ValueError, OSError)):
            cause = str(error).partition(". ")[0].rstrip(".")
        else:
            cause = tr("its content is damaged")
        summary = tr("{path} can't be read as a mask: {cause}.", path=path.as_posix(), cause=cause)
        fixes = [
            tr("If the file is damaged or cut off, copy it or export it again."),
            tr(
                "Otherwise, save it with one number for each pixel: as a grey PNG, a TIFF with one "
                "page, or a .npy array of numbers."
            ),
        ]
        raise KillgateError(fault(summary, [], fixes)) from None
    is_boolean = pixels.array.dtype == bool
    return pixels._replace(array=pixels.array.astype(np.uint8)) if is_boolean else pixels


def _decode(path: Path) -> MaskPixels:
    if path.suffix.lower() == ".npy":
        return MaskPixels(path.as_posix(), _array(path))
    with path.open("rb") as file:
        start = file.read(16)
    if start.startswith(_TIFF_STARTS):
        from .tiff import read_tiff

        if stored := read_tiff(path):
            return MaskPixels(
                path.as_posix(), stored.array, stored.palette, is_lossy=stored.is_jpeg
            )
    return _image(path, is_lossy_webp=start[8:] == b"WEBPVP8 ")


def _array(path: Path) -> Array:
    # Unlike numpy.load, this opens no pickle and no archive, and reads only the header at first.
    array = np.lib.format.open_memmap(path, mode="r")
    sides = list(array.shape)
    while len(sides) > 2 and 1 in sides:
        sides.remove(1)
    if len(sides) != 2 or not array.size or array.dtype.kind not in "biuf":
        raise ValueError(
            tr(
                "it holds {type} of shape {shape}, not one number for each pixel",
                type=array.dtype,
                shape=array.shape,
            )
        )
    limit_pixels(array.size)
    return np.array(array).reshape(sides)


def _image(path: Path, *, is_lossy_webp: bool) -> MaskPixels:
    with open_image(path) as image:
        limit_pixels(image.width * image.height)
        if getattr(image, "is_animated", False):
            raise ValueError(tr("it has several pages"))
        if image.mode.startswith("RGB") and ";16" in str(getattr(image, "tile", "")):
            raise ValueError(tr("it has 16 bits in each of several channels"))
        is_lossy = (
            is_lossy_webp or image.format == "JPEG" or image.info.get("compression") == "jpeg"
        )
        ImageOps.exif_transpose(image, in_place=True)
        palette, has_clear_pixels = None, False
        if image.mode == "P":
            array, palette = np.asarray(image), _palette(image)
            has_clear_pixels = image.has_transparency_data and not palette[array, 3].all()
        elif len(image.getbands()) == 1:
            array = np.asarray(image.convert("L") if image.mode == "1" else image)
        else:
            array, has_clear_pixels = _colours(image)
        return MaskPixels(path.as_posix(), array, palette, is_lossy, has_clear_pixels)


def _palette(image: Image.Image) -> Array:
    """The red, green, blue and opacity of all 256 indexes. A transparent colour becomes black."""
    image.apply_transparency()
    colours = image.getpalette("RGBA") or []
    palette = np.array(colours + [0, 0, 0, 255] * (256 - len(colours) // 4), np.uint8).reshape(
        256, 4
    )
    return np.where(palette[:, 3:] > 0, palette, 0)


def _colours(image: Image.Image) -> tuple[Array, bool]:
    """The colours with each transparent pixel as 0, and whether there were such pixels.

    A black image with some transparency is drawn in its alpha channel. If every pixel is transparent
    but the colours differ, the program that drew them ignored the alpha channel.
    """
    colours = np.asarray(image.convert("RGB"))
    if "A" not in image.getbands():
        return colours, False
    alpha = np.asarray(image.getchannel("A"))
    if alpha.min() < 255 and not colours.any():
        return alpha, True
    if not alpha.any() and (colours != colours[0, 0]).any():
        return colours, False
    return np.where(alpha[..., None] > 0, colours, 0), not alpha.all()
