"""Adds columns from folders named like `lot=L1`, as Spark, Hive and PyArrow write them.

The SQL is plain, so it runs on any engine.
"""

from collections.abc import Callable
from dataclasses import replace
from urllib.parse import unquote

from ...common.errors import KillgateError, fault, quoted
from ...common.language import tr
from ...common.names import fold
from ...engine import sql
from ..table import Cells, Request

_BLANK = "__HIVE_DEFAULT_PARTITION__"


def with_folder_columns(
    request: Request, files: list[str], read: Callable[[Request], Cells]
) -> Cells:
    """Reads the files with `read`, and adds each wanted column that only their folders give.

    `files` are the names that the column `file` holds.
    """
    values = {file: _folder_values(file) for file in files}
    folder_names = dict.fromkeys(name for found in values.values() for name in found)
    may_be_in_folder = {
        name: key for name, key in request.wanted.items() if fold(name) in folder_names
    }
    needed = {name: key for name, key in request.needed.items() if name not in may_be_in_folder}
    cells = read(replace(request, needed=needed, optional=request.optional | may_be_in_folder))
    file_headings = set(map(fold, cells.header))
    cells = replace(
        cells, header=[*cells.header, *(name for name in folder_names if name not in file_headings)]
    )
    added = {
        fold(name): f"folder{n}" for n, name in enumerate(may_be_in_folder) if not cells.has(name)
    }
    if not added:
        return cells
    for file, found in values.items():
        for name in added.keys() - found.keys():
            summary = tr(
                "{file} has no column {name}. The other files get that column from the name of their folder.",
                file=file,
                name=quoted(name),
            )
            fix = tr(
                "Move the file into a folder named {name}=..., like the other files.", name=name
            )
            raise KillgateError(fault(summary, [], fix))
    rows = ", ".join(
        f"({sql.texts([file, *(found[name] for name in added)])})" for file, found in values.items()
    )
    join = f"JOIN (VALUES {rows}) AS folders(file, {', '.join(added.values())}) USING (file)"
    return replace(
        cells,
        columns=cells.columns | added,
        sql=f"SELECT * FROM ({cells.sql}) AS cells {join}",
        numbered=f"SELECT * FROM ({cells.numbered}) AS cells {join}",
        is_clean=False,
    )


def _folder_values(file: str) -> dict[str, str]:
    """Gives the values in a file's path, by folded name. Of two folders with one name, the inner counts."""
    pairs = (folder.split("=", 1) for folder in file.split("/")[:-1] if "=" in folder[1:])
    return {fold(unquote(name)): "" if value == _BLANK else unquote(value) for name, value in pairs}
