"""What an input's rows hold: their classes and slice values, and whether any row is at fault."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from ..common import limits
from ..common.errors import KillgateError, fault, listed
from ..common.names import fold
from ..engine import Engine, Relation, sql
from .canonical import DECIMAL_POINT, FAULTY, MAYBE_THOUSANDS, Canonical
from .needs import Extra

# Enough rows to show that a column holds ids, and few enough to read at once.
_FIRST_ROWS = 30_000
# A value may have several spellings, but not many.
_MOST_SPELLINGS = 20 * limits.CLASSES


@dataclass(frozen=True)
class Survey:
    """`values` counts the spellings in the rows that are kept, for `class` and each extra."""

    rows: int
    left_out: int
    values: Mapping[str, Counter[str]]
    faulty: bool
    mixes_decimal_marks: bool

    @property
    def classes(self) -> Counter[str]:
        return self.values.get("class", Counter())


def survey(
    engine: Engine, role: str, rows: Canonical, table: Relation, extras: Sequence[Extra]
) -> Survey:
    """`table` has all the rows, and the column `kept`."""
    marked = f"(SELECT CASE WHEN kept THEN flaw ELSE -1 END AS flaw FROM {table} AS a)"
    flaws = f"SELECT 'flaw', CAST(flaw AS VARCHAR), n FROM ({_counts('flaw', marked)}) AS b"
    kept = f"(SELECT * FROM {table} AS a WHERE kept)"
    values = _values(engine, role, rows, kept, extras, flaws)
    found = values.pop("flaw", Counter())
    left_out = found.pop("-1", 0)
    has = {flaw: str(flaw) in found for flaw in (FAULTY, DECIMAL_POINT, MAYBE_THOUSANDS)}
    mixed = has[DECIMAL_POINT] and has[MAYBE_THOUSANDS]
    return Survey(found.total(), left_out, values, has[FAULTY], mixed)


def check_first_rows(engine: Engine, role: str, rows: Canonical, extras: Sequence[Extra]) -> None:
    """Refuses a column of ids or scores before a large file is read."""
    _values(engine, role, rows, f"(SELECT * FROM ({rows.query}) AS a LIMIT {_FIRST_ROWS})", extras)


def _counts(column: str, rows: Relation) -> str:
    return f"""SELECT {column}, count(*) AS n FROM {rows} AS a WHERE {column} IS NOT NULL
        GROUP BY 1 LIMIT {_MOST_SPELLINGS}"""


def _values(
    engine: Engine, role: str, rows: Canonical, kept: Relation, extras: Sequence[Extra], *more: str
) -> dict[str, Counter[str]]:
    keys = {extra.name: extra.key for extra in extras if not extra.is_key}
    columns = dict.fromkeys(keys, kept) | (
        {"class": rows.answers(kept)} if rows.has("class") else {}
    )
    queries = [
        f"SELECT '{name}', * FROM ({_counts(name, of)}) AS b" for name, of in columns.items()
    ]
    values: dict[str, Counter[str]] = defaultdict(Counter, {name: Counter() for name in columns})
    for name, value, count in engine.rows(sql.union([*queries, *more])) if queries or more else []:
        values[name][value] = count
    for name, key in keys.items():
        limit_slice(key, values[name])
    if _exceeds(values.get("class", ()), limits.CLASSES):
        raise KillgateError(
            fault(
                f"{role}: the column {rows.headings['class']} is over the limit of "
                f"{limits.CLASSES:,} classes.",
                [f"It holds {listed(sorted(values['class'])[:3])} and so on."],
                f"is it a column of ids or scores? Set {role}.class to the column of "
                "classes, or give a score with score and threshold.",
            )
        )
    return dict(values)


def _exceeds(spellings: Collection[str], limit: int) -> bool:
    many = len(spellings) > limit
    return many and (len(spellings) >= _MOST_SPELLINGS or len(set(map(fold, spellings))) > limit)


def limit_slice(key: str, spellings: Collection[str]) -> None:
    if _exceeds(spellings, limits.SLICE_VALUES):
        raise KillgateError(
            f"{key} is over the limit of {limits.SLICE_VALUES:,} values in a slice. Is it a column "
            "of ids or numbers? Name a coarser column, take a part with a pattern, or cut it with bins."
        )
