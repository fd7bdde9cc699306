"""One pass over an input: how many rows, which classes, and whether any row is at fault."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from ..common import limits
from ..common.errors import KillgateError, fault, listed
from ..common.names import fold
from ..config import Config
from ..engine import Engine, sql
from .canonical import Shape

# Enough rows to show that a column holds ids, and few enough to read at once.
_GLANCE = 30_000
# A class may have several spellings, but not many.
_MOST_SPELLINGS = 20 * limits.CLASSES


@dataclass(frozen=True)
class Survey:
    rows: int
    left_out: int
    classes: Counter[str]
    faulty: bool
    mixes_decimal_marks: bool
    keys_are_clean: bool


def survey(engine: Engine, config: Config, shape: Shape) -> Survey:
    query = shape.query()
    _glance(engine, config, shape, f"SELECT * FROM ({query}) AS a WHERE kept LIMIT {_GLANCE}")
    name = "CASE WHEN kept THEN class END" if shape.has("class") else "NULL"
    style = "score_style" if shape.has("score_style") else "0"
    cleaned = sql.any_of(f"{key} <> {cell}" for key, cell in shape.uncleaned.items())
    counts = ", ".join(
        f"count(CASE WHEN {c} THEN 1 END)"
        for c in ("faulty", f"{style} = 1", f"{style} = 2", cleaned)
    )
    groups = engine.rows(f"""
        SELECT kept, {name} AS name, count(*), {counts}
        FROM ({query}) AS a GROUP BY 1, 2 LIMIT {_MOST_SPELLINGS + 2}""")
    kept = [group[1:] for group in groups if group[0]]
    classes = Counter({name: count for name, count, *_ in kept if name is not None})
    _limit_classes(shape, classes)
    rows, faulty, points, thousands, changed = (
        sum(group[n] for group in kept) for n in range(1, 6)
    )
    left_out = sum(group[2] for group in groups) - rows
    return Survey(rows, left_out, classes, bool(faulty), bool(points and thousands), not changed)


def _glance(engine: Engine, config: Config, shape: Shape, first_rows: str) -> None:
    """Refuses a column of ids or scores before the whole file is grouped by it."""
    slices = {f"slice_{index}": name for index, name in enumerate(config.slices)}
    columns = [name for name in ["class", *slices] if shape.has(name)]
    if not columns:
        return
    counts = ", ".join(f"count(DISTINCT {name})" for name in columns)
    distinct = engine.rows(f"SELECT {counts} FROM ({first_rows}) AS a")[0]
    for column, count in zip(columns, distinct, strict=True):
        if column in slices:
            limit_slice(slices[column], count)
        elif count > limits.CLASSES:
            names = engine.rows(
                f"SELECT DISTINCT class FROM ({first_rows}) AS a WHERE class IS NOT NULL"
            )
            _limit_classes(shape, [name for (name,) in names])


def _limit_classes(shape: Shape, spellings: Iterable[str]) -> None:
    names = sorted(spellings)
    if len(names) >= _MOST_SPELLINGS or len(set(map(fold, names))) > limits.CLASSES:
        raise KillgateError(
            fault(
                f"{shape.role}: the column {shape.headings['class']} is over the limit of "
                f"{limits.CLASSES:,} classes.",
                [f"It holds {listed(names[:3])} and so on."],
                f"is it a column of ids or scores? Set {shape.role}.class to the column of "
                "classes, or give a score with score and threshold.",
            )
        )


def limit_slice(name: str, values: int) -> None:
    if values > limits.SLICE_VALUES:
        raise KillgateError(
            f"slices.{name} is over the limit of {limits.SLICE_VALUES:,} values in a slice. Is it "
            "a column of ids or scores? Name a coarser column, or take a part with a pattern."
        )
