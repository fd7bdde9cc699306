"""Lists the columns of a Parquet file under the names that the file gives them.

The engine's own list won't do. It renames `Label` to `Label_1` if there is a `label` too.
"""

from pathlib import Path
from typing import NamedTuple

from ...common.errors import KillgateError
from ...common.language import tr
from ...engine import DuckDB
from ...engine.duck import paths

# Two kinds of column that the engine's types don't tell apart from others.
HALF_FLOAT = "HALF"
OLD_INSTANT = "OLD INSTANT"


class ParquetColumn(NamedTuple):
    """A column of a file. Its `kind` is the engine's type, `HALF_FLOAT` or `OLD_INSTANT`."""

    name: str
    kind: str


def fields(engine: DuckDB, path: Path) -> tuple[ParquetColumn, ...]:
    """Gives the top-level columns, in the order of the file."""
    # Spark writes an instant as INT96. Other old writers give it no logical type.
    elements = engine.rows(
        f"""SELECT name, coalesce(num_children, 0), CASE
            WHEN starts_with(logical_type, 'Float16') THEN '{HALF_FLOAT}'
            WHEN type = 'INT96' OR logical_type IS NULL AND starts_with(converted_type, 'TIMESTAMP')
            THEN '{OLD_INSTANT}' ELSE coalesce(duckdb_type, '') END
        FROM parquet_schema({paths([path])}) WHERE column_id > 0 ORDER BY column_id"""
    )
    # The parts of a nested column follow it in the list.
    found, parts_to_come = [], 0
    for name, children, kind in elements:
        if parts_to_come:
            parts_to_come -= 1
        else:
            found.append(ParquetColumn(name, kind))
        parts_to_come += children
    return tuple(found)


def damaged(file: str) -> KillgateError:
    """The error that both engines give for a file that they can't read as Parquet."""
    return KillgateError(
        tr("{file} is damaged, or is not a Parquet file. Copy or write the file again.", file=file)
    )
