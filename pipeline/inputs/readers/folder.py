"""A folder of images as a table, and the list of all the samples (`inspected`)."""

from collections.abc import Iterator
from pathlib import Path

from ...common.errors import KillgateError
from ...engine import DuckDB
from .. import files, table
from ..table import Cells, Request
from .text import bounded_lines, open_text

_COLUMNS = ["id", "label", "prediction"]


def no_place(_file: str, positions: list[int]) -> dict[int, str]:
    return dict.fromkeys(positions, "")


def read(engine: DuckDB, request: Request) -> Cells:
    found = request.find(_COLUMNS, f"The folder {request.files[0].as_posix()}")

    def rows() -> Iterator[list[object]]:
        for folder in request.files:
            top, prefix = folder.resolve().name, folder.as_posix()
            for name in _images(request.role, folder):
                parent = f"{top}/{name}".rsplit("/", 2)[-2]
                cells = (name, parent, parent)
                yield [f"{prefix}/{name}", 1, *(cells[index] for index in found.values())]

    return table.staged(engine, _COLUMNS, found, rows(), no_place)


def _images(role: str, folder: Path) -> list[str]:
    if not folder.is_dir():
        raise KillgateError(f"{role}.path: {folder.as_posix()} is not a folder.")
    if not (names := files.members(folder, "folder")):
        raise KillgateError(
            f"{role}: the folder {folder.as_posix()} holds no images. If it holds tables or "
            f"annotations, say which with the key format."
        )
    return names


def inspected_rows(path: Path) -> Iterator[tuple[str, int, str]]:
    """The file, the line and the id of each sample."""
    file = path.as_posix()
    if path.is_dir():
        yield from ((f"{file}/{name}", 1, name) for name in _images("inspected", path))
        return
    with open_text(path) as text:
        for number, line in enumerate(bounded_lines(text, path), 1):
            if line.strip():
                yield file, number, line.rstrip("\n")


def read_inspected(engine: DuckDB, path: Path) -> Cells:
    return table.staged(
        engine, ["id"], ["id"], inspected_rows(path), no_place if path.is_dir() else table.lines
    )
