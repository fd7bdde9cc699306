"""Ranking the scores of the view `counted`, in the engine. Equal scores stay together."""

import math

from ..config import Predictions
from ..engine import Engine, sql
from .classes import REJECT
from .model import CurvePoint, Ranking, ScoreBin, Scores

_BINS = 40
_STEPS_IN_A_BIN = 4
_FINITE = f"abs(risk) < {sql.number(float('inf'))}"


def rankings(engine: Engine, risk: str, sizes: dict[str, int]) -> dict[str, Ranking]:
    """Makes the table `ranked`: each risk that a defect has, with how it stands among the rest.

    One sort places every row, and from there only the defects, which are few, need to be kept.
    `caught` and `overkilled` are what a threshold at that risk rejects.
    """
    members = ", ".join(
        f"({n}, {sql.text(name)}, {size})" for n, (name, size) in enumerate(sizes.items())
    )
    engine.table("members", f"SELECT * FROM (VALUES {members}) AS a (number, member, size)")
    # Rows sort quicker under a number than under a name, and quicker still under nothing.
    several = len(sizes) > 1
    source = (
        "counted JOIN members USING (member)"
        if several
        else "(SELECT *, 0 AS number FROM counted) AS a"
    )
    falling = f"OVER ({'PARTITION BY number' if several else ''} ORDER BY {risk} DESC)"
    engine.table(
        "ranked",
        f"""
        SELECT member, risk, defective, caught, rejected - caught AS overkilled,
            above - caught + defective AS good_above
        FROM (
            SELECT member, risk, defective, above, CAST(round(reach * size) AS BIGINT) AS rejected,
                CAST(sum(defective) OVER (
                    PARTITION BY number ORDER BY risk DESC ROWS UNBOUNDED PRECEDING) AS BIGINT) AS caught
            FROM (
                SELECT number, risk, count(*) AS defective, min(place) - 1 AS above, min(reach) AS reach
                FROM (
                    SELECT number, {risk} AS risk, label < {REJECT} AS is_defect,
                        rank() {falling} AS place, cume_dist() {falling} AS reach
                    FROM {source}
                ) AS placed WHERE is_defect GROUP BY 1, 2
            ) AS levels JOIN members USING (number)
        ) AS totals""",
    )
    # Whole numbers and decimals add up the same in any order; doubles don't.
    found = engine.rows("""
        SELECT member, sum(defective * (good_above + overkilled)),
            sum(defective * CAST(CAST(caught AS DOUBLE) / (caught + overkilled) AS DECIMAL(18, 16)))
        FROM ranked GROUP BY 1""")
    return {member: Ranking(int(losses), float(precisions)) for member, losses, precisions in found}


def summary(engine: Engine, model: Predictions) -> Scores | None:
    """A histogram, and a few hundred exact points of the trade-off."""
    [(low, high, defective, always_good, always_caught)] = engine.rows(f"""
        SELECT min(CASE WHEN {_FINITE} THEN risk END), max(CASE WHEN {_FINITE} THEN risk END),
            count_if(label < {REJECT}), count_if(risk > 0 AND NOT {_FINITE} AND label > {REJECT}),
            count_if(risk > 0 AND NOT {_FINITE} AND label < {REJECT})
        FROM counted""")
    if low is None:
        return None
    # A threshold on another scale than the scores must be seen to be far from them.
    given = [t.values.values() for t in (model.threshold, model.review_threshold) if t]
    limits = [model.sign * value for values in given for value in values if math.isfinite(value)]
    low, high = min([low, *limits]), max([high, *limits])
    width = (high / _BINS - low / _BINS) or max(abs(low), 1) / 1000
    step = f"(risk / {sql.number(width)} - {sql.number(low / width)}) * {_STEPS_IN_A_BIN}"
    marked = (
        model.sign * model.threshold.values[""]
        if model.threshold and not model.threshold.by
        else low
    )
    steps = engine.rows(f"""
        SELECT CAST(least(floor({step}), {_BINS * _STEPS_IN_A_BIN - 1}) AS INTEGER), risk >= {sql.number(marked)},
            min(risk), count(*), count_if(label < {REJECT})
        FROM counted WHERE {_FINITE} GROUP BY 1, 2 ORDER BY 3 DESC""")

    rejected = (always_good, always_caught)
    points = {marked: rejected}
    totals = [[0, 0] for _ in range(_BINS if high > low else 1)]
    for number, is_rejected, risk, size, defects in steps:
        rejected = points[risk] = (rejected[0] + size - defects, rejected[1] + defects)
        if is_rejected:
            points[marked] = rejected
        totals[number // _STEPS_IN_A_BIN][0] += size - defects
        totals[number // _STEPS_IN_A_BIN][1] += defects
    # Even steps in the score are too coarse where the misses are few, which is where limits are.
    points |= {
        risk: (good, caught)
        for risk, good, caught in engine.rows(f"""
        SELECT max(risk), min(overkilled), min(caught) FROM ranked WHERE {_FINITE}
        GROUP BY floor(12 * ln(1 + {defective} - caught)), floor(40.0 * caught / {defective})""")
    }

    curve = [
        CurvePoint(model.sign * r + 0, good, defective - caught)
        for r, (good, caught) in points.items()
    ]
    edges = [model.sign * (low + index * width) for index in range(len(totals) + 1)]
    bins = [
        ScoreBin(min(edges[i : i + 2]), max(edges[i : i + 2]), *t) for i, t in enumerate(totals)
    ]
    return Scores(sorted(curve), sorted(bins))


def best_point(engine: Engine, least_caught: int) -> tuple[float, int, int] | None:
    """The highest risk of a defect that catches this many, with its overkills and its catches."""
    found = engine.rows(f"""
        SELECT risk, overkilled, caught FROM ranked WHERE {_FINITE} AND caught >= {least_caught}
        ORDER BY risk DESC LIMIT 1""")
    return (found[0][0], found[0][1], found[0][2]) if found else None
