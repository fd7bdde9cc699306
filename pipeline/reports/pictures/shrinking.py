"""Small eight-bit copies of an image or a heat map, made with little memory beyond the image's."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from ...inputs.boxes.pixels import Array, as_written, in_units_of, read_mask
from ...tally.box_model import HeatMap
from .crops import Window

SIDE = 480
_BAND_PIXELS = 2**21
# The colours from the map's lowest value to the threshold, and from there to its highest value.
_COLD = np.linspace((10, 12, 40), (70, 150, 210), 128)
_HOT = np.linspace((255, 235, 110), (215, 30, 30), 128)


def shrunk(image: Image.Image, windows: Sequence[Window]) -> list[Image.Image]:
    """A small copy of each of these parts of an image."""
    parts = [_reduced(image, window) for window in windows]
    if parts[0].dtype != np.uint8:
        # A 12-bit camera fills little of 16 bits, so the image's own range is stretched.
        low, high = min(part.min() for part in parts), max(part.max() for part in parts)
        parts = [((part - low) * (255 / (high - low or 1))).round() for part in parts]
    return [Image.fromarray(part.astype(np.uint8)) for part in parts]


def _reduced(image: Image.Image, window: Window) -> Array:
    """Shrinks a window by a whole factor, one band of rows at a time."""
    factor = max(1, max(window.size) // (2 * SIDE))
    step = factor * max(1, _BAND_PIXELS // (factor * window.size[0]))
    bands = (
        image.crop(window._replace(top=top, bottom=min(top + step, window.bottom)))
        for top in range(window.top, window.bottom, step)
    )
    return np.vstack([np.asarray(_in_simple_mode(band).reduce(factor)) for band in bands])


def _in_simple_mode(image: Image.Image) -> Image.Image:
    """The image in a mode that can be shrunk: grey, RGB or floats."""
    if image.mode.startswith(("I", "F")):
        return Image.fromarray(np.nan_to_num(np.array(image, np.float32), posinf=0, neginf=0))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "grey"), image.convert("RGBA"))
    return image if image.mode in {"L", "RGB"} else image.convert("RGB")


def coloured(heat_map: HeatMap) -> tuple[Image.Image, float]:
    """A small picture of a heat map, and the map's score.

    The picture is blue under the threshold, and goes from yellow to red above it.
    """
    levels = read_mask(heat_map.path).levels(takes_colours=False)
    # Each block of pixels takes its worst value, so that a small hot spot stays visible.
    worst = np.maximum if heat_map.sign > 0 else np.minimum
    for axis, length in enumerate(levels.shape):
        levels = worst.reduceat(levels, np.arange(0, length, length // SIDE + 1), axis)
    over = heat_map.sign * (levels.astype(float) - in_units_of(levels, heat_map.threshold))
    shade = np.where(
        over < 0, 127 - 127 * over / (over.min() or 1), 128 + 127 * over / (over.max() or 1)
    )
    colours = np.vstack([_COLD, _HOT]).astype(np.uint8)[shade.astype(np.uint8)]
    return Image.fromarray(colours), as_written(levels, float(worst.reduce(levels, None)))
