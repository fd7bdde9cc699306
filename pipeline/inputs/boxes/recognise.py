"""Whether a file or a folder is in a box or mask format, from a glance at it."""

import re
from collections.abc import Collection
from pathlib import Path

from ...common.errors import KillgateError
from .. import files

_SAMPLED = 12
_MOST_CLASSES = 24
_YOLO_LINES = re.compile(rb"(\xef\xbb\xbf)?\s*\S+([ \t]+[-+.\de]+){4,}[ \t]*(\r|\n|$)")


def _sample(folder: Path, extensions: Collection[str]) -> list[Path]:
    """Files from all over a folder, since the first may all be of good parts."""
    names = files.walk(folder, extensions) if folder.is_dir() else []
    names = [name for name in names if not name.lower().endswith("classes.txt")]
    return [folder / name for name in names[:: len(names) // _SAMPLED + 1]]


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(2**20)


def is_coco(path: Path) -> bool:
    start = _start(path) if path.is_file() and path.suffix.lower() == ".json" else b""
    pairs = [(b"image_id", b"category_id"), (b"images", b"file_name"), (b"images", b"categories")]
    return any(all(b'"%s"' % key in start for key in pair) for pair in pairs)


def is_yolo(path: Path) -> bool:
    starts = [_start(file) for file in _sample(path, [".txt"])]
    return bool(starts) and all(_YOLO_LINES.match(start) for start in starts if start.strip())


def is_voc(path: Path) -> bool:
    return any(b"<annotation" in _start(file) for file in _sample(path, [".xml"]))


def is_labelme(path: Path) -> bool:
    return any(b'"shapes"' in _start(file) for file in _sample(path, [".json"]))


def is_mask(path: Path) -> bool:
    """Arrays, or images of a few values on a background. A heat map could be a photograph."""
    return bool(_sample(path, [".npy"])) or mask_values(path) is not None


def mask_values(folder: Path) -> list[str] | None:
    """The values in a sample, but 0, as `names` takes them; None if they aren't a mask's."""
    import numpy as np

    from .pixels import BACKGROUND, read_values

    seen: set[str] = set()
    for path in _sample(folder, [*files.IMAGE_EXTENSIONS, ".npy"]):
        try:
            array, spell = read_values(path, ())
        except KillgateError:
            return None
        values = np.unique(array)[: _MOST_CLASSES + 1].tolist()
        seen |= {spell(value) if value else BACKGROUND for value in values}
        if len(seen) > _MOST_CLASSES:
            return None
    others = sorted(seen - {BACKGROUND}, key=lambda value: (len(value), value))
    return others if BACKGROUND in seen else None
