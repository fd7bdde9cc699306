"""Writes box_mistakes.csv, which lists each missed or mistyped defect and each false alarm."""

from dataclasses import replace
from pathlib import Path

from ..common.formulas import guarded
from ..engine import Relation, sql
from ..inputs.boxes import outlines
from ..inputs.boxes.outlines import WHOLE_IMAGE
from ..inputs.boxes.reading import keeps_outlines
from ..inputs.canonical import CORNERS
from .box_drawing import with_drawings
from .box_placing import detections_of
from .boxes import BoxMatches
from .mistake_kinds import is_mistyped
from .mistakes import PICTURED
from .mistakes_file import spreadsheet_text
from .model import Mistakes
from .samples import Samples


def with_boxes(
    samples: Samples, matches: BoxMatches | None, mistakes: Mistakes, scratch: Path
) -> Mistakes:
    """Adds the boxes to draw, and the file of wrong boxes. `matches` is None if one side is a table."""
    pictured = mistakes.shown[:PICTURED] if samples.join.config.pictures else []
    drawn = with_drawings(samples, matches, pictured) if pictured else []
    file = _export(samples, matches, scratch / "box_mistakes.csv") if matches else None
    return replace(mistakes, shown=drawn + mistakes.shown[len(drawn) :], box_file=file)


def _export(samples: Samples, matches: BoxMatches, file: Path) -> Path:
    engine, config = detections_of(samples.join).engine, samples.join.config
    wrong = _wrong_boxes(matches)
    names = {code: sql.text(guarded(name)) for code, name in samples.classes.names.items()}
    own_class, own_join = sql.lookup("own_names", "own_code", names)
    predicted_class, predicted_join = sql.lookup("predicted_names", "prediction", names)
    columns = {
        "id": spreadsheet_text("id"),
        "kind": "kind",
        "class": own_class,
        "taken_for": f"CASE kind WHEN 'mistyped' THEN {predicted_class} END",
        # Adding 0 turns -0.0 into 0.0.
        "score": f"{config.predictions.sign} * defect_score + 0",
        "touched": "CASE WHEN kind = 'missed' THEN if(is_touched, 'yes', 'no') END",
        "unit": "if(is_share, '%', 'px')",
        **_measures(in_mm=bool(config.mm_per_pixel)),
    }
    # Short keys are sorted much faster.
    order = "kind_order, image, position, own_code, CAST(w.x1 AS FLOAT), CAST(w.y1 AS FLOAT)"
    engine.export(
        f"""SELECT {sql.named(columns)} FROM ({wrong}) w
        LEFT JOIN {_filled_shares(samples, wrong)} USING (kind_order, box)
        LEFT JOIN {_pixel_sizes(samples, wrong)} USING (id){own_join}{predicted_join} ORDER BY {order}""",
        file,
        header=True,
    )
    return file


def _wrong_boxes(matches: BoxMatches) -> str:
    """A query for the missed defects, the mistyped defects and the false alarms, with their `kind`."""
    kinds = {
        "missed": ("labels", "prediction IS NULL"),
        "mistyped": ("labels", is_mistyped(matches.counts.axes)),
        "false_alarm": ("predictions", "label IS NULL"),
    }
    return sql.union(
        f"""SELECT b.*, CAST({order} AS TINYINT) AS kind_order, '{kind}' AS kind, prediction, is_touched
        FROM {matches.pairs} JOIN {matches.boxes[role]} b USING (box) WHERE {condition}"""
        for order, (kind, (role, condition)) in enumerate(kinds.items())
    )


def _filled_shares(samples: Samples, boxes: str) -> Relation:
    """For each of these boxes that has an outline, the share of its rectangle that is `filled`."""
    engine = detections_of(samples.join).engine
    query = f"""SELECT kind_order, box, outline, x2 - x1, y2 - y1 FROM ({boxes})
        WHERE outline <> '{WHOLE_IMAGE}' AND NOT is_share"""
    outlined = engine.rows(query) if keeps_outlines(samples.join.config) else []
    return engine.stage(
        {"kind_order": "TINYINT", "box": "BIGINT", "filled": "DOUBLE"},
        ((order, box, outlines.area_share(*shape)) for order, box, *shape in outlined),
    )


def _pixel_sizes(samples: Samples, boxes: str) -> Relation:
    """For the image of each of these boxes, a pixel's size in mm, `across` and `down`."""
    detections = detections_of(samples.join)
    query = f"SELECT DISTINCT id FROM ({boxes}) WHERE NOT is_share"
    images = detections.engine.rows(query) if samples.join.config.mm_per_pixel else []
    return detections.engine.stage(
        {"id": "VARCHAR", "across": "DOUBLE", "down": "DOUBLE"},
        ((image, *map(float, detections.scale.of(image))) for (image,) in images),
    )


def _measures(*, in_mm: bool) -> dict[str, str]:
    """SQL for a box's corners, length and area.

    A box that is known only as shares of its image is given in percent, with no length or area.
    """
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
