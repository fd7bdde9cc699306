"""Faults that show only after the join: a sample with no verdict, no slice or no single unit."""

from collections.abc import Iterator

from ..common.errors import KillgateError, counted, fault, listed
from ..common.names import fold
from ..config import Config
from ..engine import Engine, sql
from ..inputs.loading import Inputs
from .classes import BORDERLINE
from .coding import Coding
from .decision import COLUMNS, NO_THRESHOLD, by_class


def unsettled_problems(
    engine: Engine, config: Config, inputs: Inputs, coding: Coding
) -> Iterator[str]:
    for role in config.models:
        yield from _without_threshold(engine, config, inputs, coding, role)
        yield from _called_borderline(engine, inputs, coding, role)
    if not config.unit:
        return
    [(count,)] = engine.rows("SELECT count(*) FROM judged WHERE unit IS NULL")
    if count:
        yield fault(
            f"unit: {counted(count, 'sample')} with a blank unit: the input with that column lacks them.",
            [],
            "put the column in an input that lists all samples, or cut it from the id with a pattern.",
        )
    if config.has_repeats:
        split = engine.rows(
            "SELECT id FROM judged GROUP BY id HAVING min(unit) <> max(unit) ORDER BY id LIMIT 5"
        )
        if split:
            names = listed(name for (name,) in split)
            yield fault(
                f"unit: an id is in two units: {names}.", [], "add the unit's column to id."
            )


def refuse_slices_of_rejects(config: Config, inputs: Inputs) -> None:
    """The misses that a log of rejects lacks would all fall outside the slices that are gated."""
    for index, name in enumerate(config.slices):
        holders = [
            role for role, loaded in inputs.roles.items() if loaded.shape.has(f"slice_{index}")
        ]
        if holders == ["predictions"]:
            summary = (
                f"slices.{name}: only the predictions have this column, and they lack some samples."
            )
            raise KillgateError(
                fault(
                    summary,
                    [],
                    "put the column in the labels, or cut it from the id with a pattern.",
                )
            )


def _called_borderline(engine: Engine, inputs: Inputs, coding: Coding, role: str) -> Iterator[str]:
    """Such an answer does no harm on a borderline sample, but on another it is no verdict."""
    if engine.rows(f"SELECT 1 FROM judged WHERE {COLUMNS[role][0]} = {BORDERLINE} LIMIT 1"):
        values = [value for value, code in coding.codes[role].items() if code == BORDERLINE]
        fix = (
            "some of these samples aren't borderline, so say what the answer means: list it in "
            f"classes.reject or classes.review too, or map it to a good class with {role}.names."
        )
        yield from inputs.roles[role].cell_problem(
            "class", "a borderline class", f"class IN ({sql.texts(values)})", fix
        )


def _without_threshold(
    engine: Engine, config: Config, inputs: Inputs, coding: Coding, role: str
) -> Iterator[str]:
    model = config.models[role]
    slices = {name: f"slice_{index}" for index, name in enumerate(config.slices)}
    for key, threshold in {
        "threshold": model.threshold,
        "review_threshold": model.review_threshold,
    }.items():
        if not threshold or not threshold.by:
            continue
        fix = f"add it to {role}.{key}.values."
        what = f"a {threshold.by} that has no {key}"
        if by_class(threshold, slices):
            given = {coding.classes.prediction_codes.get(fold(name)) for name in threshold.values}
            lacking = [v for v, code in coding.codes[role].items() if code not in given]
            if lacking:
                yield from inputs.roles[role].cell_problem(
                    "class", what, f"class IN ({sql.texts(lacking)})", fix
                )
            continue
        column = slices[threshold.by]
        lacking = [
            value
            for (value,) in engine.rows(f"""SELECT DISTINCT {column} FROM judged
            WHERE {COLUMNS[role][0]} = {NO_THRESHOLD} AND {column} NOT IN ({sql.texts(threshold.values)})
            ORDER BY 1 LIMIT 100""")
        ]
        if lacking:
            holder = next(loaded for loaded in inputs.roles.values() if loaded.shape.has(column))
            examples = holder.examples(
                f"{column} IN ({sql.texts(lacking)})", column, holder.shape.headings[column]
            )
            yield fault(f"{role}: samples with {what}: {listed(lacking)}.", examples, fix)
