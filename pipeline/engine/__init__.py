"""The engine that does the row work for `inputs` and `tally`."""

from .base import Engine, Relation, UnreadableRows
from .duck import DuckDB

__all__ = ["DuckDB", "Engine", "Relation", "UnreadableRows"]
