"""The one roll-up, for units, for ids with several rows and for images with boxes; and its counts."""

from collections import Counter
from dataclasses import dataclass, replace

from ..common.errors import KillgateError
from ..config import Config
from ..engine import Engine
from ..inputs.loading import Inputs
from .classes import BORDERLINE, REJECT, Axes, Classes
from .decision import COLUMNS
from .model import Counts, Pairs
from .scores import rankings


@dataclass(frozen=True)
class View:
    """A way to count `judged`: rolled up by `key` if there is one, within each `member`."""

    key: str | None
    member: str = "''"

    @classmethod
    def of_samples(cls, config: Config) -> "View":
        return cls("id" if config.has_repeats else None)

    @classmethod
    def of_units(cls, config: Config) -> "View":
        return cls("unit") if config.unit else cls.of_samples(config)

    def within(self, column: str) -> "View":
        return replace(self, member=column)

    def rolled(self, columns: dict[str, str]) -> str:
        """`columns` maps a column to the aggregate that gives its worst value."""
        if not self.key:
            return f"SELECT {self.member} AS member, {', '.join(columns)} FROM judged"
        worst = ", ".join(f"{aggregate} AS {name}" for name, aggregate in columns.items())
        return f"SELECT {self.member} AS member, {worst} FROM judged GROUP BY 1, {self.key}"


def worst(*columns: str) -> dict[str, str]:
    return {name: f"{'max' if name.endswith('risk') else 'min'}({name})" for name in columns}


def model_axes(engine: Engine, config: Config, classes: Classes, role: str) -> Axes:
    model, code = config.models[role], COLUMNS[role][0]
    untyped, typed = not model.names_defects, 0
    if not untyped and (model.threshold or model.missing == "reject" or config.classes.reject):
        [(plain, typed)] = engine.rows(
            f"SELECT count_if({code} = {REJECT}), count_if({code} < {REJECT}) FROM judged"
        )
        untyped = bool(plain or (config.classes.reject and not typed))
    return Axes.of(
        classes, untyped=untyped, has_review=config.has_review(model), names_some=bool(typed)
    )


def count(engine: Engine, inputs: Inputs, axes: Axes, role: str, view: View) -> Counts:
    """Leaves `counted` behind, which are the samples or units, and with scores `ranked`."""
    code, risk = COLUMNS[role]
    scored = inputs.roles[role].shape.has("score")
    columns = worst("label", code, *([risk] if scored else []))
    if view.key:
        on_defects = {"on_defects": f"min(CASE WHEN label < {REJECT} THEN {code} END)"}
        engine.table("rolled", view.rolled(columns | on_defects))
    engine.view("counted", "SELECT * FROM rolled" if view.key else view.rolled(columns))
    cells = engine.rows(f"SELECT member, label, {code}, count(*) FROM counted GROUP BY 1, 2, 3")
    if not cells:
        raise KillgateError("No sample is left to judge: every one is borderline or has no label.")
    sizes: Counter[str] = Counter()
    for member, *_, size in cells:
        sizes[member] += size
    counts = Counts(axes, cells, rankings=rankings(engine, risk, sizes) if scored else None)
    if view.key:
        counts = _with_carried_defects(engine, counts, code, view)
    if view.key == "unit":
        luck = f"on_defects > {BORDERLINE} AND {code} < {BORDERLINE}"
        lucky = engine.rows(f"SELECT member, count(*) FROM rolled WHERE {luck} GROUP BY 1")
        counts = replace(counts, lucky=dict(lucky))
    return counts


def _with_carried_defects(engine: Engine, counts: Counts, code: str, view: View) -> Counts:
    """A defect is missed if every sample that shows it was passed, whatever became of its unit."""
    engine.table(
        "carried",
        f"""
        SELECT {view.member} AS member, {view.key} AS carrier, label, min({code}) > {BORDERLINE} AS missed
        FROM judged WHERE label < {REJECT} GROUP BY 1, 2, 3""",
    )
    carried = engine.rows(
        "SELECT member, label, count(*), count_if(missed) FROM carried GROUP BY 1, 2"
    )
    groups = counts.axes.classes.groups.values()
    pairs = ", ".join(
        f"({defect}, {index})" for index, group in enumerate(groups) for defect in group
    )
    pooled = (
        engine.rows(f"""
        SELECT member, pool, count(*), count_if(missed) FROM (
            SELECT member, pool, bool_or(missed) AS missed
            FROM carried JOIN (VALUES {pairs}) AS pools (defect, pool) ON label = defect
            GROUP BY member, pool, carrier
        ) AS a GROUP BY 1, 2""")
        if pairs
        else []
    )
    return replace(counts, carried=carried, pooled=pooled)


def missed(code: str) -> str:
    return f"(label < {REJECT} AND {code} > {BORDERLINE})"


def overkilled(code: str) -> str:
    return f"(label > {BORDERLINE} AND {code} <= {REJECT})"


def pairs(engine: Engine, view: View) -> Pairs:
    changes = ", ".join(
        f"count_if({wrong(now)} AND NOT {wrong(before)})"
        for wrong in (missed, overkilled)
        for now, before in (("prediction", "baseline"), ("baseline", "prediction"))
    )
    rolled = view.rolled(worst("label", "prediction", "baseline"))
    return Pairs(*engine.rows(f"SELECT {changes} FROM ({rolled}) AS a")[0])
