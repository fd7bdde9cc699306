"""Whether a file or a folder is in a box or mask format, and what it holds: for the set-up."""

from collections.abc import Collection, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from ...common.errors import KillgateError
from ...common.formats import FORMATS
from .. import files
from ..readers.json_records import parse_json
from ..readers.text import open_text
from .annotation import parse_labelme, parse_voc
from .reading import describes_an_image
from .signatures import SIGNATURES, START_BYTES, is_annotation, start_of

_SAMPLED = 12
_MOST_CLASSES = 24


def sample_of(paths: list[Path]) -> list[Path]:
    """Files from all over a folder, since the first may all be of good parts."""
    return paths[:: len(paths) // _SAMPLED + 1]


def _sample(folder: Path, extensions: Collection[str]) -> list[Path]:
    names = files.walk(folder, extensions) if folder.is_dir() else []
    return sample_of([folder / name for name in filter(describes_an_image, names)])


def is_coco(path: Path) -> bool:
    start = start_of(path) if path.is_file() and path.suffix.lower() == ".json" else b""
    # In a large file, the list of images may fill the whole start, so no other list is seen.
    second_key = b"file_name" if len(start) == START_BYTES else b"annotations"
    pairs = [(b"image_id", b"category_id"), (b"images", b"categories"), (b"images", second_key)]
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
    """True for arrays, and for images of a few values on a background.

    A heat map that is saved as an image is not recognised, since it looks like a photograph.
    """
    sampled = _sample(path, FORMATS["mask"].extensions)
    return bool(_sample(path, [".npy"])) or values_in_masks(sampled) is not None


def values_in_masks(paths: list[Path]) -> list[str] | None:
    """The values other than 0, as `names` takes them. It gives None if they aren't a mask's."""
    from .pixels import BACKGROUND

    seen: set[str] = set()
    for path in paths:
        found = _values_in_file(path.resolve(), path.stat().st_mtime_ns)
        if found is None or len(seen := seen | found) > _MOST_CLASSES:
            return None
    others = sorted(seen - {BACKGROUND}, key=lambda value: (len(value), value))
    return others if BACKGROUND in seen else None


@lru_cache(maxsize=100_000)
def _values_in_file(path: Path, _changed_at: int) -> frozenset[str] | None:
    """The set-up looks at the masks again after each answer, so this remembers them."""
    import numpy as np

    from .pixels import BACKGROUND, read_mask

    try:
        array, as_key = read_mask(path).values()
    except KillgateError:
        return None
    values = np.unique(array)[: _MOST_CLASSES + 1].tolist()
    return frozenset(as_key(value) if value else BACKGROUND for value in values)


def classes_and_scores(format_name: str, path: Path, codec: str) -> Iterator[tuple[str, object]]:
    """The class, as written, and the score of each box in one file. COCO's results have no class name."""
    with open_text(path, codec) as file:
        text = file.read()
    if format_name == "yolo":
        for fields in filter(None, map(str.split, text.splitlines())):
            yield fields[0], None if len(fields) % 2 else fields[-1]
    elif format_name == "coco":
        content = parse_json(text, path)
        full = content if isinstance(content, dict) else {"annotations": content}
        names = {str(entry.get("id")): entry.get("name") for entry in _entries(full, "categories")}
        for box in _entries(full, "annotations"):
            yield str(names.get(str(box.get("category_id")), "")), box.get("score")
    else:
        parse = parse_voc if format_name == "voc" else parse_labelme
        yield from (
            (shape.class_name, shape.score) for shape in parse(text, path.as_posix()).shapes
        )


def _entries(coco: dict[str, Any], key: str) -> list[dict[str, Any]]:
    """The objects in one list of a COCO file. If the file has anything else there, the run says so."""
    found = coco.get(key)
    return [entry for entry in found if isinstance(entry, dict)] if isinstance(found, list) else []
