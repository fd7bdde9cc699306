"""The key `where`, which says which rows of an input are kept."""

from collections.abc import Iterable

from ..common.errors import KillgateError, listed, quoted
from ..common.language import tr
from ..common.names import fold
from ..config import Labels, Reading
from ..engine import Engine, Relation
from .canonical import Canonical
from .cleaning import is_blank
from .loaded import Loaded


def matches_in(places: Iterable[int]) -> str:
    """SQL for a row that has a wanted value in these columns of `where`, which count from 0."""
    return "(" + " AND ".join([f"where_{place} IS NOT NULL" for place in places] or ["TRUE"]) + ")"


def matches_all(source: Reading) -> str:
    return matches_in(range(len(source.where)))


def with_kept(query: str, source: Reading, left_out_ids: Relation | None) -> str:
    """Adds the column `kept`. `left_out_ids` are those that the labels' `where` leaves out."""
    matches = matches_all(source)
    if not left_out_ids:
        return f"SELECT *, {matches} AS kept FROM ({query}) AS a"
    # This input's `where` must not hide that a sample has no label.
    no_row_matches = f"NOT bool_or({matches}) OVER (PARTITION BY a.id)" if source.where else "FALSE"
    stays = f"unlabelled AND ({matches} OR {no_row_matches})"
    return f"""SELECT a.*, CASE WHEN b.id IS NULL THEN {matches} ELSE {stays} END AS kept
        FROM ({query}) AS a LEFT JOIN {left_out_ids} AS b ON a.id = b.id"""


def refuse_unmatched_values(
    engine: Engine, role: str, source: Reading, rows: Canonical, table: Relation
) -> None:
    """A misspelt value would leave its rows out unnoticed. `table` is the copy of the `rows`."""
    wanted = [
        (index, column, place, value)
        for index, (column, values) in enumerate(source.where.items())
        for place, value in enumerate(values)
        if fold(value) not in map(fold, values[:place]) and not (value == "*" and values[1:])
    ]
    # Of the attributes, only the samples' rows are here, and one that is left out is an error anyway.
    if not wanted or role == "attributes":
        return
    counts = ", ".join(f"count_if(where_{index} = {place})" for index, _, place, _ in wanted)
    [found] = engine.rows(f"SELECT {counts} FROM {table}")
    problems = [
        tr(
            "{role}.where: No row has {value} in the column {column}. Check the spelling of the "
            "value, and that the file is complete. The column has these values: {values}.",
            role=role,
            value=quoted(value),
            column=column,
            values=listed(_commonest_first(engine, rows, f"where_{index}_text")),
        )
        for (index, column, _, value), count in zip(wanted, found, strict=True)
        if not count
    ]
    if problems:
        raise KillgateError(*problems)


def _commonest_first(engine: Engine, rows: Canonical, cell: str) -> list[str]:
    found = engine.rows(f"""SELECT {cell}, count(*) FROM ({rows.query}) AS a
        WHERE NOT {is_blank(cell)} GROUP BY 1 ORDER BY 2 DESC, 1""")
    return [value for value, _ in found]


def count_left_out_for_a_blank(labels: Loaded, source: Labels) -> int:
    """The rows that `where` leaves out only because a cell is blank. "*" asks for just that."""
    is_kept_or_unknown = [
        f"where_{index} IS NOT NULL"
        if "*" in values
        else f"(where_{index} IS NOT NULL OR where_{index}_is_blank)"
        for index, values in enumerate(source.where.values())
    ]
    if not labels.survey.left_out or not is_kept_or_unknown:
        return 0
    condition = " AND ".join(["NOT kept", *is_kept_or_unknown])
    total = labels.needs.weight.total()
    [(count,)] = labels.engine.rows(f"SELECT {total} FROM {labels.table} AS a WHERE {condition}")
    return int(count)
