"""The embedded engine."""

import csv
import glob
import itertools
from collections.abc import Iterable, Sequence
from concurrent.futures import wait
from pathlib import Path
from typing import Any

import duckdb

from ..common import background, limits
from ..common.errors import DISK_FULL, KillgateError
from . import sql
from .base import UnreadableRows

_MACROS = "CREATE MACRO is_ascii(x) AS strlen(x) = length(x)"


def paths(files: Iterable[Path]) -> str:
    """DuckDB takes any path as a glob, and one that starts with ~ as in the home folder."""
    return f"[{sql.texts(glob.escape(str(file.absolute())) for file in files)}]"


def file_name(files: Iterable[Path]) -> str:
    """In a scan of several files, the name of a row's own, as the config wrote it."""
    names = [file.as_posix() for file in files]
    if len(names) == 1:
        return sql.text(names[0])
    return f"[{sql.texts(names)}][CAST(file_index AS BIGINT) + 1]"


def scan_csv(files: Iterable[Path], types: dict[str, str], separator: str, options: str) -> str:
    """The whole dialect is stated: sniffing drops rows without a word."""
    columns = ", ".join(f"{name}: '{kind}'" for name, kind in types.items())
    return f"""read_csv({paths(files)}, columns = {{{columns}}}, delim = {sql.text(separator)},
        quote = '"', escape = '"', comment = '', auto_detect = false, strict_mode = true,
        hive_partitioning = false, {options})"""


class DuckDB:
    def __init__(self, folder: Path, memory_limit: str | None) -> None:
        self._folder = folder
        self._serial = itertools.count()
        settings: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "enable_external_file_cache": False,
            "preserve_insertion_order": False,
            "python_enable_replacements": False,
            "temp_directory": str(folder / "spill"),
        }
        if memory_limit:
            settings["memory_limit"] = memory_limit
        self.connection = duckdb.connect(config=settings)
        self.rows(f"SET enable_progress_bar = false; {_MACROS}")

    def close(self) -> None:
        self.connection.close()

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        # A thread that runs a query may not hear Ctrl-C until the query ends.
        query = background.start(lambda: self.connection.execute(sql).fetchall())
        try:
            return background.finish(query)
        except duckdb.Error as error:
            raise _explained(error) from None
        finally:
            while not query.done():
                self.connection.interrupt()
                wait([query], 0.05)

    def keep(self, sql: str) -> str:
        name = self.new_name()
        self.rows(f"CREATE TEMP TABLE {name} AS {sql}")
        return name

    def view(self, name: str, sql: str) -> None:
        self.rows(f"CREATE OR REPLACE TEMP VIEW {name} AS {sql}")

    def table(self, name: str, sql: str) -> None:
        self.rows(f"CREATE OR REPLACE TEMP TABLE {name} AS {sql}")

    def export(self, query: str, path: Path) -> None:
        self.rows(f"COPY ({query}) TO {sql.text(str(path))} (FORMAT csv, HEADER false)")

    def new_name(self) -> str:
        return f"staged_{next(self._serial)}"

    def new_file(self) -> Path:
        return self._folder / self.new_name()

    def stage(self, types: dict[str, str], rows: Iterable[Sequence[object]]) -> str:
        """Takes rows from Python without holding them in memory. Gives a name to select from."""
        path, name = self.new_file(), self.new_name()
        with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
            writer = csv.writer(file, quoting=csv.QUOTE_ALL, lineterminator="\n")
            writer.writerow(types)
            writer.writerows(rows)
        longest = min(2 * limits.LINE_BYTES, max(path.stat().st_size, 2**16))
        # In parallel, the engine guesses where a line starts, and can lose its place among quotes.
        options = f"""header = true, new_line = '\\n', parallel = false,
            max_line_size = {longest}, buffer_size = {2 * longest}"""
        self.table(name, f"SELECT * FROM {scan_csv([path], types, ',', options)}")
        path.unlink()
        return name


def _explained(error: duckdb.Error) -> KillgateError:
    said = str(error).splitlines()[0]
    if isinstance(error, duckdb.OutOfMemoryException) and "max_temp_directory_size" not in str(
        error
    ):
        return KillgateError(
            f"Out of memory: raise memory_limit, or set one if there is none. {said}"
        )
    if isinstance(error, duckdb.OutOfMemoryException) or "No space left" in said:
        return KillgateError(DISK_FULL)
    return UnreadableRows(said)
