"""The input formats. To add one, write its reader and add a line to `FORMATS`."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any, Literal

# no message
_IMAGES = """avif bmp dcm dib dng exr gif hdr heic heif hobj j2k jfif jp2 jpe jpeg jpg jxl mpo pbm pcx
    pfm pgm png pnm ppm ras raw tga tif tiff webp"""
IMAGE_EXTENSIONS = frozenset(f".{name}" for name in _IMAGES.split())


@dataclass(frozen=True)
class Format:
    """One input format.

    `reader` names the function that reads it, inside `killgate.inputs`. `recogniser` names a
    function that tells `init` whether a path is in this format. A table needs none, since its
    extension tells. `is_folder` says that an input is a whole folder, with a file for each image.
    """

    name: str
    holds: Literal["table", "images", "classes", "boxes", "masks"]
    extensions: tuple[str, ...]
    reader: str
    recogniser: str = ""
    is_folder: bool = False

    @property
    def is_annotation(self) -> bool:
        """Tells whether the format holds boxes or masks, and so has no columns."""
        return self.holds in {"boxes", "masks"}

    def function(self, which: Literal["reader", "recogniser"]) -> Any:
        """Imports the reader or the recogniser. A run loads only the readers that it uses."""
        return resolve_name(f"killgate.inputs.{getattr(self, which)}")


_TEXT = (".csv", ".tsv", ".txt", ".gz")
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_IMAGES_IN_ORDER = tuple(sorted(IMAGE_EXTENSIONS))
FORMATS = {
    record.name: record
    for record in (
        Format("csv", "table", _TEXT, "readers.delimited:read"),
        Format("parquet", "table", (".parquet", ".pq"), "readers.typed:read_parquet"),
        Format("json", "table", (".json",), "readers.json_rows:read"),
        Format("jsonl", "table", (".jsonl", ".ndjson"), "readers.json_rows:read"),
        Format("excel", "table", _WORKBOOKS, "readers.excel:read"),
        # It comes after csv and excel, so that no extension alone chooses it.
        Format("matrix", "table", (*_TEXT, *_WORKBOOKS), "readers.matrix.reader:read"),
        Format("folder", "images", _IMAGES_IN_ORDER, "readers.folder:read", is_folder=True),
        Format(
            "yolo_cls",
            "classes",
            (".txt",),
            "readers.top_five:read",
            "readers.top_five:is_top_five_folder",
            is_folder=True,
        ),
        Format("coco", "boxes", (".json",), "boxes.coco:read", "boxes.recognise:is_coco"),
        Format(
            "yolo",
            "boxes",
            (".txt",),
            "boxes.yolo:read",
            "boxes.recognise:is_yolo",
            is_folder=True,
        ),
        Format(
            "voc",
            "boxes",
            (".xml",),
            "boxes.annotation:read_voc",
            "boxes.recognise:is_voc",
            is_folder=True,
        ),
        Format(
            "labelme",
            "boxes",
            (".json",),
            "boxes.annotation:read_labelme",
            "boxes.recognise:is_labelme",
            is_folder=True,
        ),
        Format(
            "mask",
            "masks",
            (*_IMAGES_IN_ORDER, ".npy"),
            "boxes.masks:read",
            "boxes.recognise:is_mask",
            is_folder=True,
        ),
    )
}

# Each key that says how to read a file, with the formats on which it has an effect.
READING_KEYS = {
    "encoding": ("csv", "json", "jsonl", "yolo_cls", "coco", "yolo", "voc", "labelme"),
    "separator": ("csv",),
    "header": ("csv", "excel"),
    "skip": ("csv", "excel"),
    "skip_last": ("csv", "excel"),
    "sheet": ("excel",),
    "records": ("json", "jsonl"),
}


def without_image_extension(name: str) -> str:
    """Only a known extension is taken off, so that part.v2 is not taken for part."""
    start, dot, extension = name.rpartition(".")
    return (start if dot + extension.lower() in IMAGE_EXTENSIONS else name).removeprefix("./")
