"""Whether a file or a folder is in a box or mask format, and what it holds: for `init`."""

from collections.abc import Collection, Iterator
from pathlib import Path

from ...common.errors import KillgateError
from ...common.formats import FORMATS
from .. import files
from ..readers.json_records import parse_json
from ..readers.text import open_text
from .annotation import parse_labelme, parse_voc
from .reading import is_of_an_image
from .signatures import GLANCE, SIGNATURES, is_annotation, start_of

_SAMPLED = 12
_MOST_CLASSES = 24


def _sample(folder: Path, extensions: Collection[str]) -> list[Path]:
    """Files from all over a folder, since the first may all be of good parts."""
    names = files.walk(folder, extensions) if folder.is_dir() else []
    names = list(filter(is_of_an_image, names))
    return [folder / name for name in names[:: len(names) // _SAMPLED + 1]]


def is_coco(path: Path) -> bool:
    start = start_of(path) if path.is_file() and path.suffix.lower() == ".json" else b""
    # A large file's images may fill all that is read of it.
    beside = b"file_name" if len(start) == GLANCE else b"annotations"
    pairs = [(b"image_id", b"category_id"), (b"images", b"categories"), (b"images", beside)]
    return any(all(b'"%s"' % key in start for key in pair) for pair in pairs)


def is_yolo(path: Path) -> bool:
    starts = [start_of(file) for file in _sample(path, [".txt"])]
    return bool(starts) and all(
        SIGNATURES["yolo"].search(start) for start in starts if start.strip()
    )


def is_voc(path: Path) -> bool:
    return any(map(is_annotation, _sample(path, [".xml"])))


def is_labelme(path: Path) -> bool:
    return any(map(is_annotation, _sample(path, [".json"])))


def is_mask(path: Path) -> bool:
    """Arrays, or images of a few values on a background. A heat map could be a photograph."""
    return bool(_sample(path, [".npy"])) or mask_values(path) is not None


def mask_values(folder: Path) -> list[str] | None:
    """The values in a sample, but 0, as `names` takes them; None if they aren't a mask's."""
    import numpy as np

    from .pixels import BACKGROUND, read_picture

    seen: set[str] = set()
    for path in _sample(folder, FORMATS["mask"].extensions):
        try:
            array, spell = read_picture(path).values()
        except KillgateError:
            return None
        values = np.unique(array)[: _MOST_CLASSES + 1].tolist()
        seen |= {spell(value) if value else BACKGROUND for value in values}
        if len(seen) > _MOST_CLASSES:
            return None
    others = sorted(seen - {BACKGROUND}, key=lambda value: (len(value), value))
    return others if BACKGROUND in seen else None


def marks(format_name: str, path: Path, codec: str) -> Iterator[tuple[str, object]]:
    """The class, as written, and the score of each box in one file. COCO's results name none."""
    with open_text(path, codec) as file:
        text = file.read()
    if format_name == "yolo":
        for fields in filter(None, map(str.split, text.splitlines())):
            yield fields[0], None if len(fields) % 2 else fields[-1]
    elif format_name == "coco":
        content = parse_json(text, path)
        full = content if isinstance(content, dict) else {"annotations": content}
        names = {entry.get("id"): entry.get("name") for entry in full.get("categories", [])}
        for box in full.get("annotations", []):
            yield str(names.get(box.get("category_id"), "")), box.get("score")
    else:
        parse = parse_voc if format_name == "voc" else parse_labelme
        yield from ((mark.name, mark.score) for mark in parse(text, path.as_posix()).marks)
