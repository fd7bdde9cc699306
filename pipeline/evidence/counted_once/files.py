"""With no ids, nothing else shows that a copy of a file or a sheet has been read beside it."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress

from ...common.errors import KillgateError, fault
from ...common.names import fold
from ...config import SHEET_COLUMN
from ...inputs.loaded import Loaded
from ...inputs.table import ROW_ID
from ...tally.samples import Samples


def files_read_twice(samples: Samples) -> Iterator[str]:
    inputs = samples.join.inputs
    labels = inputs.leading
    if labels.cells.has_own_ids or not (copies := _equal_files(labels)):
        return
    # Two short files can agree by chance in the columns that are used, and differ in another.
    times_named = Counter(map(fold, labels.cells.header))
    if others := [
        name for name in inputs.unused_columns[labels.role] if times_named[fold(name)] == 1
    ]:
        # If the files don't all have those columns, what was found so far stands.
        with suppress(KillgateError):
            copies = _equal_files(inputs.read_again(labels.role, others))
    if copies and labels.needs.source.has_several_sheets:
        yield fault(
            f"{labels.role}: some sheets have the same content, so their parts would count twice.",
            [" and ".join(names) for names in copies],
            "remove each copy, or list only the other sheets in sheet. If the sheets really are of "
            "different parts, add a column that names each part, and set id to it.",
        )
    elif copies:
        yield fault(
            f"{labels.role}: some files have the same content, so their parts would count twice.",
            [" and ".join(names) for names in copies],
            "remove each copy, or narrow the path so that it leaves the copies out. If the files "
            "really are of different parts, add a column that names each part, and set id to it. "
            "If each file is one part, set id: $file in both labels and predictions.",
        )


def _equal_files(loaded: Loaded) -> list[list[str]]:
    """The sets of files, or of sheets, that have the same cells in the same order."""
    engine, rows = loaded.engine, f"({loaded.cells.sql})"
    origin = loaded.cells.origin
    [(first, last)] = engine.rows(f"SELECT min({origin}), max({origin}) FROM {rows} AS a")
    if first == last:
        return []
    row_number = f"substring({ROW_ID}, length({origin}) + 1)"
    columns = [
        column
        for heading, column in loaded.cells.columns.items()
        if column != ROW_ID and heading != SHEET_COLUMN
    ]
    cells = ", ".join([row_number, *(f"coalesce(CAST({c} AS VARCHAR), '')" for c in columns)])
    by_content = defaultdict(list)
    for file, *content in engine.rows(f"""
        SELECT {origin}, count(*), sum(checksum(concat_ws(chr(31), {cells})))
        FROM {rows} AS a GROUP BY {origin} ORDER BY {origin}"""):
        by_content[tuple(content)].append(file)
    return [names for names in by_content.values() if len(names) > 1]
