"""What the row work needs from an engine."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from ..common.errors import KillgateError

if TYPE_CHECKING:
    from numpy.typing import NDArray

# What a query can select from: the name of a kept table, or a query in brackets.
Relation = str


class UnreadableRows(KillgateError):
    """The engine stopped on a file's content."""


class Engine(Protocol):
    """Runs SQL in DuckDB's dialect, with three functions added.

    `is_ascii(text)` says whether a text is all ASCII. `checksum(text)` is a part of the text's
    MD5, as an integer that is small enough to be summed over many rows. `parse_time(text, codes)`
    gives the TIMESTAMP that a text shows by codes like %d/%m/%Y, or NULL if the text doesn't fit them.
    """

    # Whether a LIMIT stops a large query early, without gathering its rows in one place.
    limits_cheaply: bool

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        """The result of a query. Callers keep it small."""

    def has_rows(self, sql: str) -> bool:
        """Tells whether a query gives any row. It stops at the first one."""
        return bool(self.rows(f"{sql} LIMIT 1"))

    def keep(self, sql: str) -> str:
        """Runs a query and keeps its result in the engine. Gives a name to select from."""

    def batches(self, sql: str) -> Iterator[list["NDArray[Any]"]]:
        """The columns of a query of numbers with no NULL, in pieces that fit in memory."""

    def export(self, sql: str, path: Path) -> None:
        """Writes an ordered query as UTF-8 CSV, with no header."""
