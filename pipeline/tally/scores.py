"""Ranking the scores, in the engine. Equal scores stay together."""

from ..config import Predictions
from ..engine import Engine, sql
from .classes import BORDERLINE, REJECT
from .model import CurvePoint, Ranking, ScoreBin, Scores

_BINS = 40
_FINITE = f"abs(risk) < {sql.number(float('inf'))}"


def rankings(engine: Engine, source: str, risk: str) -> dict[str, Ranking]:
    """Makes the table `ranked`: each risk, with the samples at it, and at it or above."""
    running = "OVER (PARTITION BY member ORDER BY risk DESC ROWS UNBOUNDED PRECEDING)"
    engine.table(
        "ranked",
        f"""
        SELECT *, CAST(sum(good) {running} AS BIGINT) AS good_above,
            CAST(sum(defective) {running} AS BIGINT) AS defective_above
        FROM (
            SELECT member, {risk} AS risk, count(CASE WHEN label > {BORDERLINE} THEN 1 END) AS good,
                count(CASE WHEN label < {REJECT} THEN 1 END) AS defective
            FROM {source} GROUP BY 1, 2
        ) AS a""",
    )
    # Whole numbers and decimals add up the same in any order; doubles don't.
    found = engine.rows("""
        SELECT member, sum(good * (2 * defective_above - defective)),
            sum(CASE WHEN defective > 0 THEN defective * CAST(
                CAST(defective_above AS DOUBLE) / (defective_above + good_above) AS DECIMAL(18, 16)) END)
        FROM ranked GROUP BY 1""")
    return {
        member: Ranking(int(wins), float(precisions or 0)) for member, wins, precisions in found
    }


def summary(engine: Engine, model: Predictions) -> Scores | None:
    """A few hundred exact points of the whole run's `ranked` table, and a histogram."""
    [(low, high, good, defective)] = engine.rows(f"""
        SELECT min(CASE WHEN {_FINITE} THEN risk END), max(CASE WHEN {_FINITE} THEN risk END),
            max(good_above), max(defective_above) FROM ranked""")
    if low is None:
        return None
    width = (high / _BINS - low / _BINS) or 1.0
    place = f"(risk / {sql.number(width)} - {sql.number(low / width)})"
    # A point wherever the score, or a count on a plain or a log scale, has moved a step.
    steps = engine.rows(f"""
        SELECT least(floor(2 * {place}), {2 * _BINS - 1}), max(risk), min(good_above), min(defective_above),
            sum(good), sum(defective)
        FROM ranked WHERE {_FINITE}
        GROUP BY 1, floor(100.0 * (good_above + defective_above) / {good + defective}),
            floor(8 * ln(1 + good_above)), floor(12 * ln(1 + {defective} - defective_above))""")
    points = {risk: (overkilled, caught) for _, risk, overkilled, caught, *_ in steps}
    if model.threshold and not model.threshold.by:
        risk = model.sign * model.threshold.values[""]
        [(overkilled, caught)] = engine.rows(
            f"SELECT max(good_above), max(defective_above) FROM ranked WHERE risk >= {sql.number(risk)}"
        )
        points[risk] = (overkilled or 0, caught or 0)
    curve = [CurvePoint(model.sign * r + 0, o, defective - c) for r, (o, c) in points.items()]

    totals = [[0, 0] for _ in range(_BINS if high > low else 1)]
    for half, *_, goods, defects in steps:
        totals[int(half) // 2][0] += int(goods)
        totals[int(half) // 2][1] += int(defects)
    edges = [model.sign * (low + index * width) for index in range(len(totals) + 1)]
    bins = [
        ScoreBin(min(edges[i : i + 2]), max(edges[i : i + 2]), *t) for i, t in enumerate(totals)
    ]
    return Scores(sorted(curve), sorted(bins))


def best_point(engine: Engine, most_missed: int) -> tuple[float, int, int] | None:
    """The highest risk of a defect that misses no more than this, with its overkills and misses."""
    missed = "(SELECT max(defective_above) FROM ranked) - defective_above"
    found = engine.rows(f"""
        SELECT risk, good_above, {missed} FROM ranked
        WHERE defective > 0 AND {_FINITE} AND {missed} <= {most_missed}
        ORDER BY risk DESC LIMIT 1""")
    return (found[0][0], found[0][1], found[0][2]) if found else None
