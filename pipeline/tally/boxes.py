"""Matches predicted boxes to labelled ones, as COCO does with classes ignored."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from ..engine import Relation, sql
from ..inputs.canonical import CORNERS
from .box_model import Box, BoxRole
from .classes import Axes
from .codes import BORDERLINE, REJECT
from .model import BoxCounts, Mistakes
from .samples import Samples

# An overlap of exactly one half must not be lost to a float's last bit.
_TOLERANCE = 1e-9
_DRAWN_ON_ONE_IMAGE = 100


class Matches(NamedTuple):
    """`touched` (by role) and `missed` have the `id` and `label` of labelled boxes."""

    counts: BoxCounts
    touched: dict[str, Relation]
    missed: Relation
    boxes: dict[str, Relation]
    pairs: Relation


def match_boxes(samples: Samples) -> Matches:
    inputs = samples.join.inputs
    assert inputs.detections
    engine = inputs.detections.engine
    sizes = inputs.detections.find_sizes(
        inputs.roles["labels"].rows, inputs.roles["predictions"].rows
    )
    boxes = {role: engine.keep(_boxes(samples, role, sizes)) for role in ("labels", "predictions")}
    pairs = _pair_off(engine.rows(_candidates(boxes, samples.join.config.iou)))
    staged = engine.stage({"found": "BIGINT", "truth": "BIGINT"}, pairs)
    # A box on a borderline mark is neither a find nor a false alarm.
    matches = engine.keep(f"""
        SELECT coalesce(t.id, p.id) AS id, t.code AS label, p.code AS prediction, t.box AS truth, p.box AS found
        FROM {boxes["labels"]} t LEFT JOIN {staged} m ON m.truth = t.box
        FULL JOIN {boxes["predictions"]} p ON m.found = p.box
        WHERE t.code IS DISTINCT FROM {BORDERLINE}""")
    cells = engine.rows(f"SELECT label, prediction, count(*) FROM {matches} GROUP BY 1, 2")
    [(defective, lucky)] = engine.rows(f"""
        SELECT count(*), count(*) FILTER (rejected AND NOT matched) FROM (
            SELECT bool_or(prediction <= {REJECT}) AS rejected,
                bool_or(label IS NOT NULL AND prediction IS NOT NULL) AS matched
            FROM {matches} GROUP BY id HAVING count(label) > 0)""")
    # A detector's image takes its most severe box, which could hide a box with no type.
    untyped = not samples.axes["predictions"].typed or any(found == REJECT for _, found, _ in cells)
    counts = BoxCounts(
        Axes.of(samples.classes, untyped=untyped, has_review=False), cells, lucky, defective
    )
    return Matches(
        counts, {}, f"(SELECT id, label FROM {matches} WHERE prediction IS NULL)", boxes, matches
    )


def _boxes(samples: Samples, role: str, sizes: Relation) -> str:
    """The boxes that count, each with a number."""
    inputs = samples.join.inputs
    assert inputs.detections
    rows = samples.join.coded(role, [*CORNERS, "tie_order", "file", "position"])
    source, code, counts = f"{rows} own", "code", f"code < {REJECT} OR code = {BORDERLINE}"
    if role == "predictions":
        lacking = [s.name for s in samples.slices.values() if not inputs.roles[role].has(s.name)]
        if values := "".join(f", min({name}) AS {name}" for name in lacking):
            source += f" LEFT JOIN (SELECT id{values} FROM {samples.joined} GROUP BY id) USING (id)"
        code, counts = samples.models[role].decision(), f"code BETWEEN 0 AND {REJECT}"
    relative = role in inputs.detections.relative
    sides = dict(zip(CORNERS, ["width", "height"] * 2, strict=True))
    corners = ", ".join(
        f"{c} * coalesce({side}, 1) AS {c}" if relative else c for c, side in sides.items()
    )
    return f"""
        SELECT id, code, risk, {corners}, {relative} AND width IS NULL AS relative,
            tie_order, file, position, row_number() OVER () AS box
        FROM (SELECT own.* REPLACE ({code} AS code) FROM {source}) LEFT JOIN {sizes} USING (id)
        WHERE {counts}"""


def _as_listed(table: str) -> str:
    """COCO breaks ties by category, then by the order in the file."""
    return f"({table}.tie_order, {table}.file, {table}.position)"


def _candidates(boxes: dict[str, Relation], iou: float) -> str:
    """Each prediction's choices, best first. Among equal overlaps, COCO takes the last label."""
    return f"""
        SELECT found, truth FROM (
            SELECT p.box AS found, t.box AS truth, t.code = {BORDERLINE} AS borderline,
                p.risk, {_as_listed("p")} AS found_order, {_as_listed("t")} AS truth_order,
                (least(p.x2, t.x2) - greatest(p.x1, t.x1)) * (least(p.y2, t.y2) - greatest(p.y1, t.y1)) AS shared,
                shared / ((p.x2 - p.x1) * (p.y2 - p.y1) + (t.x2 - t.x1) * (t.y2 - t.y1) - shared) AS iou
            FROM {boxes["predictions"]} p JOIN {boxes["labels"]} t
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


def with_boxes(samples: Samples, matches: Matches, mistakes: Mistakes) -> Mistakes:
    """Adds its boxes to each mistake that is shown: the unmatched ones first, if there are many."""
    assert samples.join.inputs.detections
    engine, config, axes = (
        samples.join.inputs.detections.engine,
        samples.join.config,
        matches.counts.axes,
    )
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
            FROM {matches.boxes[role]} b JOIN {matches.pairs} ON {own} = box WHERE b.id IN ({ids})
            QUALIFY row_number() OVER (PARTITION BY b.id ORDER BY matched, {order}) <= {_DRAWN_ON_ONE_IMAGE}
            ORDER BY {order}"""):
            name = axes.classes.names.get(code) or axes.columns[axes.column_of[code]]
            score = None if risk is None else config.predictions.sign * risk
            boxes[image].append(Box(role, name, (x1, y1, x2, y2), relative, score, matched))
    return replace(mistakes, shown=[replace(m, boxes=boxes[m.id]) for m in mistakes.shown])
