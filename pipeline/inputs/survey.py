"""What an input's rows hold: their classes and slice values, and whether any row is at fault."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..common import limits
from ..common.errors import KillgateError, fault, listed
from ..common.language import tr
from ..common.names import fold
from ..engine import Engine, Relation, sql
from .canonical import DECIMAL_POINT, FAULTY, MAYBE_THOUSANDS, Canonical
from .class_columns import describe_too_many_classes
from .needs import Extra, Needs
from .weight import Weight

# Enough rows to show that a column holds ids, and few enough to read at once.
_FIRST_ROWS = 30_000
# A value may have several spellings, but not many.
_MOST_SPELLINGS = 20 * limits.CLASSES
# Stands in the column `flaw` for a row that is not kept.
_LEFT_OUT = -1


@dataclass(frozen=True)
class Survey:
    """`values` counts the spellings in the rows that are kept, for `class` and each extra.

    In a table of counts, each row is counted as often as its count says.
    """

    rows: int
    left_out: int
    values: Mapping[str, Counter[str]]
    faulty: bool
    mixes_decimal_marks: bool

    @property
    def classes(self) -> Counter[str]:
        return self.values.get("class", Counter())


def survey(
    engine: Engine, needs: Needs, rows: Canonical, table: Relation, extras: Sequence[Extra]
) -> Survey:
    """`table` has all the rows, and the column `kept`."""
    keys = {extra.name: extra.key for extra in extras if extra.has_few_values}
    counted = [*keys, "class"] if "class" in rows.columns else list(keys)
    columns = {name: f"CASE WHEN kept THEN {name} END" for name in counted}
    columns["flaw"] = f"CASE WHEN kept THEN flaw ELSE {_LEFT_OUT} END"
    values = _count_values(engine, table, columns, needs.weight)
    if rows.spread:
        answers = rows.answers(f"(SELECT * FROM {table} AS a WHERE kept)")
        values |= _count_values(engine, answers, {"class": "class"}, needs.weight)
    for name, key in keys.items():
        limit_slice(key, values[name])
    _limit_classes(needs.role, rows, values.get("class", ()))

    flaws = values.pop("flaw")
    left_out = flaws.pop(_LEFT_OUT, 0)
    mixes_decimal_marks = DECIMAL_POINT in flaws and MAYBE_THOUSANDS in flaws
    return Survey(flaws.total(), left_out, values, FAULTY in flaws, mixes_decimal_marks)


def check_first_rows(
    engine: Engine, needs: Needs, rows: Canonical, extras: Sequence[Extra]
) -> None:
    """Refuses a column of ids or scores before a large file is read."""
    first_rows = f"(SELECT *, TRUE AS kept FROM ({rows.query}) AS a LIMIT {_FIRST_ROWS})"
    survey(engine, needs, rows, first_rows, extras)


def _count_values(
    engine: Engine, rows: Relation, columns: Mapping[str, str], weight: Weight
) -> dict[str, Counter[Any]]:
    """Counts the values of each column, NULL aside, in one pass over the rows.

    The counts are cut short only if a column has `_MOST_SPELLINGS`, which the caller refuses.
    """
    each_alone = ", ".join(f"({name})" for name in columns)
    selected = ", ".join([sql.named(columns), *weight.columns])
    found = engine.rows(f"""
        SELECT {weight.total()}, {", ".join(columns)} FROM (SELECT {selected} FROM {rows} AS a) AS b
        GROUP BY GROUPING SETS ({each_alone}) LIMIT {len(columns) * (_MOST_SPELLINGS + 1)}""")
    counts: dict[str, Counter[Any]] = {name: Counter() for name in columns}
    for count, *values in found:
        for name, value in zip(columns, values, strict=True):
            if value is not None:
                counts[name][value] = count
    return counts


def _limit_classes(role: str, rows: Canonical, spellings: Collection[str]) -> None:
    if _exceeds(spellings, limits.CLASSES):
        raise KillgateError(
            fault(
                describe_too_many_classes(role, rows.headings["class"]),
                [tr("It holds {values} and so on.", values=listed(sorted(spellings)[:3]))],
                [
                    tr(
                        "If the column holds ids or scores by mistake, set {role}.class to the column of classes.",
                        role=role,
                    ),
                    tr(
                        "If the model gives only a score, set the key score to this column, and set the key threshold."
                    ),
                ],
            )
        )


def _exceeds(spellings: Collection[str], limit: int) -> bool:
    many = len(spellings) > limit
    return many and (len(spellings) >= _MOST_SPELLINGS or len(set(map(fold, spellings))) > limit)


def limit_slice(key: str, spellings: Collection[str]) -> None:
    if _exceeds(spellings, limits.SLICE_VALUES):
        raise KillgateError(
            fault(
                tr(
                    "{key} has too many different values. It is over the limit of {limit:,} values in a slice.",
                    key=key,
                    limit=limits.SLICE_VALUES,
                ),
                [],
                [
                    tr("If the column holds ids, name a column with fewer values."),
                    tr(
                        "If only a piece of each id is the slice's value, add the key pattern to the "
                        "slice."
                    ),
                    tr(
                        "If the column holds numbers, group them into ranges. Add the key bins to "
                        "the slice, as in bins: [1, 5]."
                    ),
                ],
            )
        )
