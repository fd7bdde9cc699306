"""Whether a file or a folder is in a box or mask format, and what it holds: for `init`."""

from collections.abc import Collection, Iterator
from pathlib import Path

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


def _sample(folder: Path, extensions: Collection[str]) -> list[Path]:
    """Files from all over a folder, since the first may all be of good parts."""
    names = files.walk(folder, extensions) if folder.is_dir() else []
    names = list(filter(describes_an_image, names))
    return [folder / name for name in names[:: len(names) // _SAMPLED + 1]]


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
    return bool(_sample(path, [".npy"])) or mask_values(path) is not None


def mask_values(folder: Path) -> list[str] | None:
    """The pixel values other than 0 in some files of a folder, as keys of `names`.

    None if the files don't look like masks.
    """
    import numpy as np

    from .pixels import BACKGROUND, read_mask

    seen: set[str] = set()
    for path in _sample(folder, FORMATS["mask"].extensions):
        try:
            array, as_key = read_mask(path).values()
        except KillgateError:
            return None
        values = np.unique(array)[: _MOST_CLASSES + 1].tolist()
        seen |= {as_key(value) if value else BACKGROUND for value in values}
        if len(seen) > _MOST_CLASSES:
            return None
    others = sorted(seen - {BACKGROUND}, key=lambda value: (len(value), value))
    return others if BACKGROUND in seen else None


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
        names = {entry.get("id"): entry.get("name") for entry in full.get("categories", [])}
        for box in full.get("annotations", []):
            yield str(names.get(box.get("category_id"), "")), box.get("score")
    else:
        parse = parse_voc if format_name == "voc" else parse_labelme
        yield from (
            (shape.class_name, shape.score) for shape in parse(text, path.as_posix()).shapes
        )
