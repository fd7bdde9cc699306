"""With no ids, nothing else shows that a copy of a file or a sheet has been read beside it."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress

from ...common.errors import KillgateError, fault
from ...common.language import tr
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
            tr(
                "{role}: Some sheets have the same content, so their parts would count twice.",
                role=labels.role,
            ),
            [" = ".join(names) for names in copies],
            [
                tr(
                    "If a sheet is a copy, remove it, or list only the other sheets in "
                    "{role}.sheet.",
                    role=labels.role,
                ),
                tr(
                    "If the sheets really are of different parts, add a column that names each "
                    "part, and set id to that column."
                ),
            ],
        )
    elif copies:
        yield fault(
            tr(
                "{role}: Some files have the same content, so their parts would count twice.",
                role=labels.role,
            ),
            [" = ".join(names) for names in copies],
            [
                tr(
                    "If a file is a copy, remove it, or change {role}.path so that it leaves the "
                    "copy out.",
                    role=labels.role,
                ),
                tr(
                    "If the files really are of different parts, add a column that names each "
                    "part, and set id to that column."
                ),
                tr("If each file is one part, set id: $file in both labels and predictions."),
            ],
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
