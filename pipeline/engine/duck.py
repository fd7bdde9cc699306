"""The embedded engine."""

import glob
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

import duckdb

from ..common import background, limits
from ..common.errors import KillgateError, disk_full
from ..common.language import tr
from . import sql
from .base import Engine, Relation, UnreadableRows

if TYPE_CHECKING:
    from numpy.typing import NDArray

T = TypeVar("T")
# Of 2,048 rows each.
_VECTORS_IN_A_BATCH = 2048
_STAGED_ROWS_IN_A_BATCH = 512
_SETTINGS = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "enable_external_file_cache": False,
    "preserve_insertion_order": False,
    "python_enable_replacements": False,
    "threads": 1,
}
_MACROS = """
    CREATE MACRO is_ascii(x) AS strlen(x) = length(x);
    CREATE MACRO parse_time(x, codes) AS try_strptime(x, codes);
    CREATE MACRO checksum(x) AS CAST(md5_number(x) & 2147483647 AS INTEGER)"""
# Opening a database takes a third of a small run, so an emptied one is kept for the next run.
_idle_databases: list[duckdb.DuckDBPyConnection] = []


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


class DuckDB(Engine):
    limits_cheaply = True

    def __init__(
        self,
        folder: Path,
        memory_limit: str | None,
        *,
        is_small: bool = False,
        timezone: str | None = None,
    ) -> None:
        """A run that `is_small` is quicker on one thread. Instants are shown in `timezone`, or UTC."""
        self._folder = folder
        self._is_limited = memory_limit is not None
        self._worker = ThreadPoolExecutor(1)
        self._serial = itertools.count()
        try:
            self._database = _idle_databases.pop()
        except IndexError:
            self._database = duckdb.connect(config=dict(_SETTINGS)).execute(_MACROS)
        self.connection = self._database.cursor()
        settings = [
            "SET enable_progress_bar = false",
            # By default both follow the machine: in Thailand, the year 2026 would be 2569.
            f"SET SESSION TimeZone = {sql.text(timezone or 'UTC')}",
            "SET SESSION Calendar = 'gregorian'",
            f"SET temp_directory = {sql.text(str(folder / 'spill'))}",
        ]
        settings += [] if is_small else ["RESET threads"]
        settings += [f"SET memory_limit = {sql.text(memory_limit)}"] if memory_limit else []
        self.rows("; ".join(settings))

    def close(self) -> None:
        # A database that has spilled keeps its folder, which is about to go.
        is_reusable = not self._is_limited and not (self._folder / "spill").exists()
        # Freeing gigabytes takes a while, in which the reports can be written.
        self._worker.submit(self._retire, is_reusable)
        self._worker.shutdown(wait=not is_reusable)

    def _retire(self, is_reusable: bool) -> None:
        self.connection.close()
        if is_reusable:
            # With no thread of its own, it can't upset a fork. If it was damaged, this raises.
            _idle_databases.append(self._database.execute("SET threads = 1"))
        else:
            self._database.close()

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        return self._run(lambda: self.connection.execute(sql).fetchall())

    def arrays(self, sql: str) -> dict[str, "NDArray[Any]"]:
        """A whole result, by column."""
        return cast(
            "dict[str, NDArray[Any]]", self._run(lambda: self.connection.execute(sql).fetchnumpy())
        )

    def batches(self, sql: str) -> Iterator[list["NDArray[Any]"]]:
        if not self._is_limited:
            # All the threads work on one large batch, but only one would work on a stream.
            yield list(self.arrays(sql).values())
            return
        stream = self._run(lambda: self.connection.execute(sql))
        while len(batch := self._run(lambda: stream.fetch_df_chunk(_VECTORS_IN_A_BATCH))):
            yield [column.to_numpy() for _, column in batch.items()]

    def keep(self, sql: str) -> Relation:
        name = self.new_name()
        self.rows(f"CREATE TEMP TABLE {name} AS {sql}")
        return name

    def keep_arrays(self, columns: dict[str, "NDArray[Any]"]) -> Relation:
        """The reverse of `arrays`, for numbers."""
        name = self.new_name()
        self.connection.register(name, columns)
        return self.keep(f"SELECT * FROM {name}")

    def _run(self, work: Callable[[], T]) -> T:
        # A thread that runs a query may not hear Ctrl-C until the query ends.
        query = self._worker.submit(work)
        try:
            return background.finish(query)
        except duckdb.Error as error:
            raise _explained(error) from None
        finally:
            while not query.done():
                self.connection.interrupt()
                wait([query], 0.05)

    def export(self, query: str, path: Path, *, header: bool = False) -> None:
        self.rows(f"COPY ({query}) TO {sql.text(str(path))} (FORMAT csv, HEADER {header})")

    def new_name(self) -> str:
        return f"staged_{next(self._serial)}"

    def new_file(self) -> Path:
        return self._folder / self.new_name()

    def stage(self, types: dict[str, str], rows: Iterable[Sequence[object]]) -> str:
        """Takes rows from Python without holding them in memory. Gives a name to select from."""
        path = self.new_file()
        with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
            file.writelines(_as_csv(itertools.chain([list(types)], rows)))
        longest = min(2 * limits.LINE_BYTES, max(path.stat().st_size, 2**16))
        # In parallel, the engine guesses where a line starts, and can lose its place among quotes.
        options = f"""header = true, new_line = '\\n', parallel = false,
            max_line_size = {longest}, buffer_size = {2 * longest}"""
        name = self.keep(f"SELECT * FROM {scan_csv([path], types, ',', options)}")
        path.unlink()
        return name


def _as_csv(rows: Iterator[Sequence[object]]) -> Iterator[str]:
    """Gives the rows as CSV text, in batches, with every cell in quotes.

    It is twice as quick as Python's `csv` module, which examines each character by itself.
    """
    while batch := list(itertools.islice(rows, _STAGED_ROWS_IN_A_BATCH)):
        columns = [
            ["" if cell is None else str(cell).replace('"', '""') for cell in column]
            for column in zip(*batch, strict=True)
        ]
        lines = map('","'.join, zip(*columns, strict=True))
        yield '"' + '"\n"'.join(lines) + '"\n'


def _explained(error: duckdb.Error) -> KillgateError:
    said = str(error).splitlines()[0]
    if isinstance(error, duckdb.OutOfMemoryException) and "max_temp_directory_size" not in str(
        error
    ):
        return KillgateError(
            tr(
                "killgate ran out of memory. Set a higher memory_limit in the config. If the "
                "config has no memory_limit, add one, as in memory_limit: 4GB. The engine said: "
                "{said}",
                said=said,
            )
        )
    # no message: this is the engine's own text.
    if isinstance(error, duckdb.OutOfMemoryException) or "No space left" in said:
        return KillgateError(disk_full())
    return UnreadableRows(said)
