"""Small JPEGs of a mistake's image. It imports Pillow, so import it only if there are pictures."""

import base64
import io
import os
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageOps

from ...inputs import files
from ...inputs.boxes.image_files import find_image, is_turned, open_image
from ...tally.model import Mistake
from ...wording.numbers import score
from .crops import Window, close_ups, in_pixels
from .drawing import BoxCaption, SvgLine, draw, frame_size
from .shrinking import SIDE, coloured, shrunk

# The size of all the pictures together, before base64 adds a third.
_BYTES = 2_200_000
_QUALITIES = (85, 65, 45)
# Bytes of memory. A huge image is decoded by itself, unless it is over the largest size, or the
# huge images before it have used up the allowance for all of them.
_HUGE = 110_000_000
_LARGEST = 800_000_000
_ALL_HUGE = 2_000_000_000


class Thumbnail(NamedTuple):
    """One picture in base64, with `lines` in a frame of `width` by `height`.

    For a heat map, `peak` is its score as text.
    """

    jpeg: str
    width: float
    height: float
    lines: list[SvgLine]
    names: list[BoxCaption]
    peak: str = ""


def with_file_names(
    folder: Path, mistakes: Sequence[Mistake], patterns: Sequence[str]
) -> list[Mistake]:
    """If a pattern cut an id from a file's name, it gives the mistake that name again."""
    if not patterns or all(find_image(folder, mistake.id) for mistake in mistakes):
        return list(mistakes)
    names_by_id = defaultdict(set)
    for name, pattern in product(
        files.members(folder, "folder") if folder.is_dir() else [], patterns
    ):
        if found := re.search(pattern, name):
            names_by_id[found[1]].add(name)
    # Of several files, any one might be another part's.
    known = {key: names.pop() for key, names in names_by_id.items() if len(names) == 1}
    return [replace(mistake, id=known.get(mistake.id, mistake.id)) for mistake in mistakes]


def thumbnails(folder: Path, mistakes: Sequence[Mistake]) -> list[list[Thumbnail]]:
    """The pictures of each mistake: the close-ups, the whole image, and the heat map.

    A mistake gets none if its image is absent, unreadable or too large.
    """

    def views(mistake: Mistake) -> list[Thumbnail]:
        # A decoder may raise anything on a damaged file, and no picture is worth a failed run.
        with suppress(Exception):
            return _thumbnails_of(folder, mistake, _BYTES // len(mistakes))
        return []

    threads = min(4, os.cpu_count() or 1)
    with warnings.catch_warnings(action="ignore"), ThreadPoolExecutor(threads) as pool:
        needs = [_decoded_bytes(folder, mistake) for mistake in mistakes]
        found: list[list[Thumbnail]] = [[] for _ in mistakes]
        allowance = _ALL_HUGE
        for index, need in enumerate(needs):
            if _HUGE < need <= min(_LARGEST, allowance):
                found[index], allowance = views(mistakes[index]), allowance - need
        usual = [index for index, need in enumerate(needs) if need <= _HUGE]
        for index, own in zip(usual, pool.map(views, [mistakes[i] for i in usual]), strict=True):
            found[index] = own
    return found


@contextmanager
def _opened(folder: Path, mistake: Mistake) -> Iterator[Image.Image]:
    # Two folders of sorted images are matched by file name, so the id has lost its class's folder.
    path = find_image(folder, mistake.id) or find_image(folder, f"{mistake.label}/{mistake.id}")
    if not path:
        raise FileNotFoundError
    with open_image(path) as image:
        if not mistake.boxes:
            image.draft(None, (SIDE, SIDE))
        yield image


def _decoded_bytes(folder: Path, mistake: Mistake) -> int:
    """The memory that decoding a mistake's image takes, or 0 if the image can't be opened."""
    with suppress(Exception), _opened(folder, mistake) as image:
        copies = 2 if is_turned(image) else 1
        return copies * image.width * image.height * _bytes_per_pixel(image.mode)
    return 0


def _bytes_per_pixel(mode: str) -> int:
    if mode in {"1", "L", "P"}:
        return 1
    return 2 if ";16" in mode else 4


def _thumbnails_of(folder: Path, mistake: Mistake, budget: int) -> list[Thumbnail]:
    """The pictures of one mistake: its close-ups, the whole image, and its heat map if it has one.

    The pictures share the `budget` of bytes equally.
    """
    with _opened(folder, mistake) as image:
        ImageOps.exif_transpose(image, in_place=True)
        boxes, whole = in_pixels(mistake.boxes, image.size), Window(0, 0, *image.size)
        windows = [*close_ups(boxes, whole), whole]
        pictures = shrunk(image, windows)
    budget //= len(windows) + 1 if mistake.heat_map else len(windows)
    views = [
        Thumbnail(_jpeg(picture, window, budget), *frame_size(window), *draw(boxes, window))
        for picture, window in zip(pictures, windows, strict=True)
    ]
    if mistake.heat_map:
        picture, peak = coloured(mistake.heat_map)
        labelled, _ = draw([box for box in boxes if box.role == "labels"], whole)
        jpeg = _jpeg(picture, whole, budget)
        text = score(peak, [mistake.heat_map.threshold])
        views.append(Thumbnail(jpeg, *frame_size(whole), labelled, [], text))
    return views


def _jpeg(image: Image.Image, window: Window, budget: int) -> str:
    """A JPEG in base64, with the window's proportions. It is made smaller until it fits the `budget` of bytes."""
    side = min(SIDE, max(window.size))
    while True:
        width, height = (max(1, round(side * length / max(window.size))) for length in window.size)
        image = image.resize((width, height), Image.Resampling.BICUBIC)
        for quality in _QUALITIES:
            encoded = io.BytesIO()
            image.save(encoded, "JPEG", quality=quality)
            if encoded.tell() <= budget or side < 32:
                return base64.b64encode(encoded.getvalue()).decode()
        side = side * 3 // 4
