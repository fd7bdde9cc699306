"""Matches predicted boxes to labelled ones, as COCO does with classes ignored."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from ..config import Config
from ..engine import DuckDB, sql
from ..inputs.canonical import CORNERS, attributes
from ..inputs.loading import Inputs
from .classes import BORDERLINE, REJECT, Axes
from .coding import Coding
from .decision import decision
from .join import coded
from .model import Box, BoxCounts, BoxRole, Mistakes

# An overlap of exactly one half must not be lost to a float's last bit.
_TOLERANCE = 1e-9
_DRAWN_ON_ONE_IMAGE = 100


def match_boxes(config: Config, inputs: Inputs, coding: Coding, axes: Axes) -> BoxCounts:
    assert inputs.detections
    engine = inputs.detections.engine
    for role in ("labels", "predictions"):
        engine.table(f"{role}_boxes", _boxes(config, inputs, coding, role))
    pairs = _pair_off(engine.rows(_candidates(config.iou)))
    staged = engine.stage({"found": "BIGINT", "truth": "BIGINT"}, pairs)
    # A box on a borderline mark is neither a find nor a false alarm.
    engine.table(
        "box_matches",
        f"""
        SELECT coalesce(t.id, p.id) AS id, t.code AS label, p.code AS prediction, t.box AS truth, p.box AS found
        FROM labels_boxes t LEFT JOIN {staged} m ON m.truth = t.box
        FULL JOIN predictions_boxes p ON m.found = p.box
        WHERE t.code IS DISTINCT FROM {BORDERLINE}""",
    )
    engine.view("missed_box_images", "SELECT id FROM box_matches WHERE prediction IS NULL")
    cells = engine.rows("SELECT label, prediction, count(*) FROM box_matches GROUP BY 1, 2")
    [(defective, lucky)] = engine.rows(f"""
        SELECT count(*), count(*) FILTER (rejected AND NOT matched) FROM (
            SELECT bool_or(prediction <= {REJECT}) AS rejected,
                bool_or(label IS NOT NULL AND prediction IS NOT NULL) AS matched
            FROM box_matches GROUP BY id HAVING count(label) > 0)""")
    # A detector's image takes its most severe box, which could hide a box with no type.
    untyped = not axes.typed or any(prediction == REJECT for _, prediction, _ in cells)
    return BoxCounts(
        Axes.of(coding.classes, untyped=untyped, has_review=False), cells, lucky, defective
    )


def _boxes(config: Config, inputs: Inputs, coding: Coding, role: str) -> str:
    """The boxes that count, each with a number."""
    assert inputs.detections
    rows = coded(config, inputs, coding, role, f", {', '.join(CORNERS)}, tie_order, file, position")
    source, code, counts = f"({rows}) {role}", "code", f"code < {REJECT} OR code = {BORDERLINE}"
    if role == "predictions":
        shape = inputs.roles[role].shape
        columns = [name for name in attributes(config) if name != "unit"]
        values = "".join(f", min({name}) AS {name}" for name in columns)
        if values:
            source += f" LEFT JOIN (SELECT id{values} FROM joined GROUP BY id) image USING (id)"
        slices = {
            n: f"{role if shape.has(c) else 'image'}.{c}"
            for n, c in zip(config.slices, columns, strict=True)
        }
        code = decision(config, coding.classes, role, slices)
        counts = f"code BETWEEN 0 AND {REJECT}"
    relative = role in inputs.detections.relative
    sides = dict(zip(CORNERS, ["width", "height"] * 2, strict=True))
    corners = ", ".join(
        f"{c} * coalesce({side}, 1) AS {c}" if relative else c for c, side in sides.items()
    )
    return f"""
        SELECT id, code, risk, {corners}, {relative} AND width IS NULL AS relative,
            tie_order, file, position, row_number() OVER () AS box
        FROM (SELECT {role}.* REPLACE ({code} AS code) FROM {source}) LEFT JOIN image_sizes USING (id)
        WHERE {counts}"""


def _as_listed(table: str) -> str:
    """COCO breaks ties by category, then by the order in the file."""
    return f"({table}.tie_order, {table}.file, {table}.position)"


def _candidates(iou: float) -> str:
    """Each prediction's choices, best first. Among equal overlaps, COCO takes the last label."""
    return f"""
        SELECT found, truth FROM (
            SELECT p.box AS found, t.box AS truth, t.code = {BORDERLINE} AS borderline,
                p.risk, {_as_listed("p")} AS found_order, {_as_listed("t")} AS truth_order,
                (least(p.x2, t.x2) - greatest(p.x1, t.x1)) * (least(p.y2, t.y2) - greatest(p.y1, t.y1)) AS shared,
                shared / ((p.x2 - p.x1) * (p.y2 - p.y1) + (t.x2 - t.x1) * (t.y2 - t.y1) - shared) AS iou
            FROM predictions_boxes p JOIN labels_boxes t
            ON p.id = t.id AND p.x1 < t.x2 AND t.x1 < p.x2 AND p.y1 < t.y2 AND t.y1 < p.y2
        ) WHERE shared > 0 AND iou >= {sql.number(iou - _TOLERANCE)}
        ORDER BY risk DESC, found_order, borderline, iou DESC, truth_order DESC"""


def _pair_off(candidates: Iterable[tuple[int, ...]]) -> list[tuple[int, int]]:
    found_by_truth: dict[int, int] = {}
    last_paired = None
    for found, truth in candidates:
        if found != last_paired and truth not in found_by_truth:
            found_by_truth[truth] = last_paired = found
    return [(found, truth) for truth, found in found_by_truth.items()]


def with_boxes(engine: DuckDB, config: Config, mistakes: Mistakes, axes: Axes) -> Mistakes:
    """Adds its boxes to each mistake that is shown: the unmatched ones first, if there are many."""
    ids = sql.texts(mistake.id for mistake in mistakes.shown) or "NULL"
    boxes = defaultdict(list)
    sides: dict[BoxRole, tuple[str, str]] = {
        "labels": ("truth", "found"),
        "predictions": ("found", "truth"),
    }
    order = f"risk DESC, {_as_listed('b')}"
    for role, (own, other) in sides.items():
        for image, code, risk, relative, matched, x1, y1, x2, y2 in engine.rows(f"""
            SELECT b.id, code, risk, relative, {other} IS NOT NULL AS matched, x1, y1, x2, y2
            FROM {role}_boxes b JOIN box_matches ON {own} = box WHERE b.id IN ({ids})
            QUALIFY row_number() OVER (PARTITION BY b.id ORDER BY matched, {order}) <= {_DRAWN_ON_ONE_IMAGE}
            ORDER BY {order}"""):
            name = axes.classes.names.get(code) or axes.columns[axes.column_of[code]]
            score = None if risk is None else config.predictions.sign * risk
            boxes[image].append(Box(role, name, (x1, y1, x2, y2), relative, score, matched))
    return replace(mistakes, shown=[replace(m, boxes=boxes[m.id]) for m in mistakes.shown])
