"""Columns from `name=value` folders, as Spark, Hive and PyArrow write them. Plain SQL, for any engine."""

from collections.abc import Callable
from dataclasses import replace
from urllib.parse import unquote

from ...common.errors import KillgateError, fault, quoted
from ...common.names import fold
from ...engine import sql
from ..table import Cells, Request

_BLANK = "__HIVE_DEFAULT_PARTITION__"


def with_folder_columns(
    request: Request, files: list[str], read: Callable[[Request], Cells]
) -> Cells:
    """What `read` gives, and the wanted columns that only the files' folders have.

    `files` are named as in the column `file`.
    """
    values = {file: _folder_values(file) for file in files}
    offered = dict.fromkeys(name for found in values.values() for name in found)
    wanted = request.needed | request.optional
    either = {name: key for name, key in wanted.items() if fold(name) in offered}
    needed = {name: key for name, key in request.needed.items() if name not in either}
    cells = read(replace(request, needed=needed, optional=request.optional | either))
    own = set(map(fold, cells.header))
    cells = replace(cells, header=[*cells.header, *(name for name in offered if name not in own)])
    added = {fold(name): f"folder{n}" for n, name in enumerate(either) if not cells.has(name)}
    if not added:
        return cells
    for file, found in values.items():
        for name in added.keys() - found.keys():
            summary = (
                f"{file} has no column {quoted(name)}, which other files have from their folder."
            )
            raise KillgateError(fault(summary, [], f"move it into a folder named {name}=..."))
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
    """By folded name. Of two folders with one name, the inner one counts."""
    pairs = (folder.split("=", 1) for folder in file.split("/")[:-1] if "=" in folder[1:])
    return {fold(unquote(name)): "" if value == _BLANK else unquote(value) for name, value in pairs}
