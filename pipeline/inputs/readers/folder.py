"""Reads a folder of images as a table, and the list of all the samples (the key `inspected`)."""

import re
from collections.abc import Iterator
from pathlib import Path

from ...common.errors import KillgateError, fault
from ...common.formats import FORMATS
from ...common.language import tr, tr_count
from ...engine import DuckDB
from .. import files, table
from ..table import Cells, Request
from .text import bounded_lines, open_text
from .top_five import is_top_five_folder

_COLUMNS = ["id", "label", "prediction"]
# no message
_NOT_IMAGES = """aae bat cache cfg csv db doc docx dvc htm html ini ipynb json jsonl lnk log md md5
    ndjson ods onnx parquet pptx pt pth py sh sha256 toml tsv txt url xls xlsb xlsm xlsx xml xmp yaml
    yml"""
# These are skipped: files that are known to be no image, and the masks that MVTec AD 2 keeps among
# its samples.
_NOT_A_SAMPLE = re.compile(
    rf"\.({'|'.join(_NOT_IMAGES.split())})$|(^|/)(readme|licen[cs]e|_success|ground_truth/.*_mask\.\w+)$",
    re.IGNORECASE,
)


def no_place(_file: str, positions: list[int]) -> dict[int, str]:
    """Names no line for any position, because an image has no lines. It is a `Places` function."""
    return dict.fromkeys(positions, "")


def read(engine: DuckDB, request: Request) -> Cells:
    """Gives a row for each image. Its id is its path in the folder, and its class is its parent folder."""
    found = request.find(_COLUMNS, tr("The folder {path}", path=request.files[0].as_posix()))

    def rows() -> Iterator[list[object]]:
        for folder in request.files:
            top, prefix = folder.resolve().name, folder.as_posix()
            for name in _image_names(request.role, folder):
                parent = f"{top}/{name}".rsplit("/", 2)[-2]
                cells = (name, parent, parent)
                yield [f"{prefix}/{name}", 1, *(cells[index] for index in found.values())]

    return table.staged(engine, _COLUMNS, found, rows(), no_place)


def _image_names(role: str, folder: Path) -> list[str]:
    """Gives the images' paths inside a folder. A file that may be an image of unknown kind is refused."""
    path = folder.as_posix()
    if not folder.is_dir():
        raise KillgateError(
            tr(
                "{role}.path: {path} is not a folder. Give the folder that holds the images.",
                role=role,
                path=path,
            )
        )
    names = [name for name in files.walk(folder) if not _NOT_A_SAMPLE.search(name)]
    unknown = [name for name in names if not name.lower().endswith(FORMATS["folder"].extensions)]
    if len(unknown) == len(names) and is_top_five_folder(folder):
        summary = tr(
            "{role}: The folder '{folder}' holds no images. It holds a classifier's answers, as "
            "Ultralytics writes them.",
            role=role,
            folder=path,
        )
        fix = tr("To read them as the model's answers, set format: yolo_cls.")
        raise KillgateError(fault(summary, [], fix))
    if len(unknown) == len(names):
        raise KillgateError(
            tr(
                "{role}: The folder {folder} holds no images. If it holds tables or annotations, "
                "set {role}.format to their format, such as csv or yolo.",
                role=role,
                folder=path,
            )
        )
    if unknown:
        summary = tr_count(
            "{role}: killgate can't tell whether every file is a sample. There is {count:,} file "
            "of an unknown kind among the images.",
            "{role}: killgate can't tell whether every file is a sample. There are {count:,} "
            "files of an unknown kind among the images.",
            len(unknown),
            role=role,
        )
        fixes = [
            tr("If these files are not samples, move them out of the folder."),
            tr(
                "If they are samples, list all the samples in a file, and use that file in place of the folder."
            ),
        ]
        raise KillgateError(fault(summary, [f"{path}/{name}" for name in unknown], fixes))
    return names


def inspected_rows(path: Path) -> Iterator[tuple[str, int, str]]:
    """Gives the file, the line and the id of each sample in a folder of images, or in a list of ids."""
    file = path.as_posix()
    if path.is_dir():
        yield from ((f"{file}/{name}", 1, name) for name in _image_names("inspected", path))
        return
    with open_text(path) as text:
        for number, line in enumerate(bounded_lines(text, path), 1):
            if line.strip():
                yield file, number, line.rstrip("\n")


def read_inspected(engine: DuckDB, path: Path) -> Cells:
    return table.staged(
        engine, ["id"], ["id"], inspected_rows(path), no_place if path.is_dir() else table.lines
    )
