"""The boxes that went wrong: all of them in a file, and those of the pictured mistakes to draw."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from ..engine import Relation, sql
from ..inputs.boxes import outlines
from ..inputs.boxes.outlines import WHOLE_IMAGE
from ..inputs.boxes.reading import keeps_outlines
from ..inputs.canonical import CORNERS
from .box_model import Box, BoxRole, HeatMap
from .box_placing import BEST_FIRST, detections_of, placed_boxes
from .boxes import BoxMatches
from .codes import REJECT, is_good, is_rejected
from .mistake_kinds import is_mistyped
from .mistakes import PICTURED
from .mistakes_file import guarded, spreadsheet_text
from .model import Mistake, Mistakes
from .samples import Samples

_DRAWN_OF_A_SIDE = 50
_DRAWN_UNDER_THRESHOLD = 2


def with_boxes(
    samples: Samples, matches: BoxMatches | None, mistakes: Mistakes, scratch: Path
) -> Mistakes:
    """`matches` is None where only one side has boxes."""
    pictured = mistakes.shown[:PICTURED] if samples.join.config.pictures else []
    drawn = _with_drawings(samples, matches, pictured) if pictured else []
    file = _export(samples, matches, scratch / "box_mistakes.csv") if matches else None
    return replace(mistakes, shown=drawn + mistakes.shown[len(drawn) :], box_file=file)


def _export(samples: Samples, matches: BoxMatches, file: Path) -> Path:
    engine, config = detections_of(samples.join).engine, samples.join.config
    kinds = {
        "missed": ("labels", "prediction IS NULL"),
        "mistyped": ("labels", is_mistyped(matches.counts.axes)),
        "false_alarm": ("predictions", "label IS NULL"),
    }
    wrong = sql.union(
        f"""SELECT b.*, CAST({place} AS TINYINT) AS place, '{kind}' AS kind, prediction, is_touched
        FROM {matches.pairs} JOIN {matches.boxes[role]} b USING (box) WHERE {condition}"""
        for place, (kind, (role, condition)) in enumerate(kinds.items())
    )
    shaped = engine.rows(f"""SELECT place, box, outline, x2 - x1, y2 - y1 FROM ({wrong})
        WHERE {keeps_outlines(config)} AND outline <> '{WHOLE_IMAGE}' AND NOT is_share""")
    shares = engine.stage(
        {"place": "INTEGER", "box": "BIGINT", "filled": "DOUBLE"},
        ((place, box, outlines.area_share(*shape)) for place, box, *shape in shaped),
    )
    pixels = _pixel_sizes(samples, wrong)
    names = {code: sql.text(guarded(name)) for code, name in samples.classes.names.items()}
    name, named = sql.lookup("own_names", "own_code", names)
    other, others = sql.lookup("other_names", "prediction", names)
    columns = {
        "id": spreadsheet_text("id"),
        "kind": "kind",
        "class": name,
        "taken_for": f"CASE kind WHEN 'mistyped' THEN {other} END",
        "score": f"{config.predictions.sign} * defect_score + 0",
        "touched": "CASE WHEN kind = 'missed' THEN if(is_touched, 'yes', 'no') END",
        "unit": "if(is_share, '%', 'px')",
        **_measures(in_mm=bool(config.mm_per_pixel)),
    }
    # Short keys are sorted much faster.
    engine.export(
        f"""SELECT {", ".join(f"{value} AS {key}" for key, value in columns.items())}
        FROM ({wrong}) w LEFT JOIN {shares} USING (place, box) LEFT JOIN {pixels} USING (id){named}{others}
        ORDER BY place, image, position, own_code, CAST(w.x1 AS FLOAT), CAST(w.y1 AS FLOAT)""",
        file,
        header=True,
    )
    return file


def _pixel_sizes(samples: Samples, boxes: str) -> Relation:
    """For the image of each of these boxes, a pixel's size in mm, `across` and `down`."""
    detections, query = (
        detections_of(samples.join),
        f"SELECT DISTINCT id FROM ({boxes}) WHERE NOT is_share",
    )
    images = detections.engine.rows(query) if samples.join.config.mm_per_pixel else []
    return detections.engine.stage(
        {"id": "VARCHAR", "across": "DOUBLE", "down": "DOUBLE"},
        ((image, *map(float, detections.scale.of(image))) for (image,) in images),
    )


def _measures(*, in_mm: bool) -> dict[str, str]:
    """Shares of an image are given in per cent, and have no length or area."""
    width, height = "if(is_share, NULL, x2 - x1)", "(y2 - y1)"
    length = f"sqrt({width} * {width} + {height} * {height})"
    area = f"{width} * {height} * coalesce(filled, 1)"
    pixels = {c: f"{c} * if(is_share, 100, 1)" for c in CORNERS} | {"length": length, "area": area}
    # A decimal is written in half the time of a double.
    measures = {key: f"TRY_CAST({value} AS DECIMAL(18, 2))" for key, value in pixels.items()}
    if in_mm:
        squares = f"pow({width} * across, 2) + pow({height} * down, 2)"
        measures["length_mm"] = f"round(sqrt({squares}), 6)"
        measures["area_mm2"] = f"round({area} * across * down, 9)"
    return {key: f"if(outline = '{WHOLE_IMAGE}', NULL, {value})" for key, value in measures.items()}


def _with_drawings(
    samples: Samples, matches: BoxMatches | None, pictured: list[Mistake]
) -> list[Mistake]:
    config, detections = samples.join.config, detections_of(samples.join)
    placed = matches.boxes if matches else placed_boxes(samples.join, samples.joined)
    heat_maps = detections.rows["predictions"].heat_maps if "predictions" in detections.rows else {}
    names, boxes = samples.classes.names, defaultdict(list)
    roles: tuple[BoxRole, ...] = ("labels", "predictions")
    for role in filter(placed.__contains__, roles):
        query = _drawn(samples, matches, placed, role, [mistake.id for mistake in pictured])
        for (
            image,
            code,
            defect_score,
            matched,
            counted,
            is_share,
            outline,
            x1,
            y1,
            x2,
            y2,
        ) in detections.engine.rows(query):
            if not counted and image in heat_maps and not config.has_review(config.predictions):
                continue
            # As shares, boxes fit a picture that was resized after it was annotated.
            size = (1, 1) if is_share else detections.sizes.frame(image)
            width, height = size or (1, 1)
            corners = (x1 / width, y1 / height, x2 / width, y2 / height)
            if outline == WHOLE_IMAGE:
                corners, size, outline = (0.04, 0.04, 0.96, 0.96), (1, 1), None
            score = None if defect_score is None else config.predictions.sign * defect_score
            shape = outline if keeps_outlines(config) else None
            boxes[image].append(
                Box(role, names.get(code, ""), corners, bool(size), score, matched, shape, counted)
            )
    return [
        replace(
            m,
            boxes=boxes[m.id],
            heat_map=HeatMap(*heat_maps[m.id], config.predictions.sign)
            if m.id in heat_maps
            else None,
        )
        for m in pictured
    ]


def _drawn(
    samples: Samples,
    matches: BoxMatches | None,
    placed: dict[str, Relation],
    role: str,
    ids: list[str],
) -> str:
    """The wrong boxes first. Of those under the threshold: the best on a missed defect, else the best."""
    own = f"(SELECT * FROM {placed[role]} WHERE id IN ({sql.texts(ids)}) AND own_code <= {REJECT})"
    other, near = "prediction" if role == "labels" else "label", "FALSE"
    counted = "TRUE" if role == "labels" else is_rejected("code")
    if matches:
        wrong = f"box IN (SELECT box FROM {matches.pairs} WHERE {other} IS NULL)"
        near = f"""EXISTS (SELECT 1 FROM {matches.pairs} p JOIN {placed["labels"]} t USING (box)
            WHERE prediction IS NULL AND t.id = b.id
            AND t.x1 <= b.x2 AND b.x1 <= t.x2 AND t.y1 <= b.y2 AND b.y1 <= t.y2)"""
    else:
        wrong = (
            f"id IN (SELECT id FROM {samples.joined} GROUP BY id HAVING {is_good(f'min({other})')})"
        )
    return f"""
        SELECT id, own_code, defect_score, NOT wrong, counted, is_share, outline, {", ".join(CORNERS)} FROM (
            SELECT *, {wrong} AS wrong, {counted} AS counted, NOT ({counted}) AND {near} AS near FROM {own} b
        ) QUALIFY row_number() OVER (PARTITION BY id, counted ORDER BY near DESC, wrong DESC, {BEST_FIRST})
            <= CASE WHEN counted THEN {_DRAWN_OF_A_SIDE} WHEN near THEN {_DRAWN_UNDER_THRESHOLD}
                WHEN NOT bool_or(counted) OVER (PARTITION BY id) THEN 1 END
        ORDER BY {BEST_FIRST}"""
