"""YOLO: a text file for each image. The engine parses the lines, since they may be very many."""

from pathlib import Path

from ...common.errors import EXAMPLES, KillgateError, Problems, counted, fault, quoted
from ...common.language import tr
from ...config import Config, document
from ...engine import sql
from .reading import BoxRequest, BoxRows


def read(request: BoxRequest) -> BoxRows:
    images, engine = request.images_by_file(), request.engine
    texts = engine.stage(
        dict.fromkeys(("file", "image", "text"), "VARCHAR"),
        ((file, image, _with_plain_spaces(request.text(file))) for file, image in images.items()),
    )
    is_model, keypoints = request.role != "labels", _keypoint_numbers(request.config, request.role)
    # Coordinates come in pairs, so a number that is left over is the score.
    scored = f"{is_model} AND (len(fields) - {keypoints}) % 2 = 0"
    points = f"fields[2:{5 if keypoints else 'coordinates + 1'}]"
    checks = _checks(is_model, keypoints)
    faults = " ".join(f"WHEN {condition} THEN {n}" for n, (condition, *_) in enumerate(checks))
    lines = engine.keep(f"""
        SELECT file, position, image, fields[1] AS class, points, score,
            CASE {faults} END AS fault, CASE WHEN fault IS NOT NULL THEN line END AS line
        FROM (
            SELECT *, CASE WHEN {scored} THEN fields[-1] END AS score,
                len(fields) - 1 - CAST(score IS NOT NULL AS INTEGER) AS coordinates,
                TRY_CAST({points} AS DOUBLE[]) AS points
            FROM (SELECT *, string_split(line, ' ') AS fields FROM (
                SELECT file, image, unnest(lines) AS line, generate_subscripts(lines, 1) AS position
                FROM (SELECT *, string_split(text, chr(10)) AS lines FROM {texts})
            ) WHERE line <> '')
        )""")
    _refuse_faults(request, lines, checks)
    corners = ", ".join(
        f"""CASE WHEN is_box THEN points[{axis}] {sign} points[{axis + 2}] / 2
            ELSE list_{end}(points[{axis}:-1:2]) END AS {name}"""
        for name, axis, sign, end in (
            ("x1", 1, "-", "min"), ("y1", 2, "-", "min"), ("x2", 1, "+", "max"), ("y2", 2, "+", "max")
        )
    )  # fmt: skip
    # A segmenter writes a thin contour as two points, which look like a box. Like Ultralytics,
    # this takes every line of a file for a contour if one of them is.
    with_polygons = f"SELECT file FROM {lines} WHERE len(points) > 4"
    outline = """CASE WHEN NOT is_box
        THEN concat('["', if(len(points) = 4, 'line', 'polygon'), '", [', to_json(points), ']]') END"""
    query = f"""SELECT file, position, image, class, {corners}, score, {outline} AS outline,
        0 AS tie_order FROM (SELECT *, file NOT IN ({with_polygons}) AS is_box FROM {lines})"""
    return BoxRows(query, "line", {image: file for file, image in images.items()}, request.sizes)


def _with_plain_spaces(text: str) -> str:
    """The text with one kind of line end, and one space between fields."""
    return "\n".join(map(" ".join, map(str.split, text.splitlines())))


def _checks(is_model: bool, keypoints: int) -> list[tuple[str, str, str]]:
    """Each fault of a line: its condition, what it is and its fix. A line has the first that fits."""
    form = tr(
        "A line must have a class, then x y w h or a polygon's points. Only a prediction ends with a score."
    )
    wrong_count = "coordinates < 4 OR coordinates % 2 = 1"
    if keypoints:
        form = tr(
            "A line must have a class, x y w h and {keypoints} numbers for kpt_shape. A prediction adds its score.",
            keypoints=keypoints,
        )
        wrong_count = f"coordinates <> {4 + keypoints}"
    pose = tr(
        "If the files have the keypoints of a pose model, set this input's `names` to the path "
        "of that model's data.yaml, which has kpt_shape."
    )
    fields_fix = form if keypoints else f"{form} {pose}"
    # The corners of a rotated box may lie well over the edge.
    margin = "CASE WHEN len(points) = 4 THEN 0.01 ELSE 0.5 END"
    has_track_id = f"""TRY_CAST(score AS DOUBLE) NOT BETWEEN 0 AND 1
        OR ({is_model} AND len(fields) = 7 AND score IS NULL AND TRY_CAST(fields[7] AS DOUBLE) >= 1
            AND NOT contains(fields[7], '.') AND points[5] <= 1)"""
    return [
        (
            f"contains(fields[1], '.') AND regexp_matches(line, {sql.text('^[01][.][0-9][0-9] ')})"
            " AND (len(fields) < 5 OR TRY_CAST(fields[2] AS DOUBLE) IS NULL)",
            tr("a probability and a class, as Ultralytics writes for a classifier"),
            tr("These files hold no boxes. Set format: yolo_cls."),
        ),
        (wrong_count, tr("the wrong number of fields"), fields_fix),
        (
            has_track_id,
            tr("a last field that is not a score from 0 to 1"),
            tr("If the last field is a track id, save the boxes with predict, not with track."),
        ),
        (
            "list_count(points) < len(points) OR NOT isfinite(list_sum(points))",
            tr("a coordinate that isn't a finite number"),
            tr("Write numbers with a decimal point, and spaces between them."),
        ),
        (
            f"list_min(points) < -{margin} OR list_max(points) > 1 + {margin}",
            tr("a coordinate outside the image"),
            tr(
                "YOLO coordinates must be from 0 to 1, not pixels. Divide each by the image's width or height. {pose}",
                pose=pose,
            ),
        ),
    ]


def _refuse_faults(request: BoxRequest, lines: str, checks: list[tuple[str, str, str]]) -> None:
    problems = Problems()
    for number, count, first in request.engine.rows(f"""
        SELECT fault, count(*), min((file, position, line), {EXAMPLES}) FROM {lines}
        WHERE fault IS NOT NULL GROUP BY 1 ORDER BY 1"""):
        _, what, fix = checks[number]
        examples = [
            tr("{file}, line {line}: {text}", file=file, line=position, text=quoted(line))
            for file, position, line in first
        ]
        problems.append(
            fault(
                tr(
                    "{role}: killgate found {rows} with {what}.",
                    role=request.role,
                    rows=counted(count, "line"),
                    what=what,
                ),
                examples,
                fix,
            )
        )
    problems.stop_if_any()


def _keypoint_numbers(config: Config, role: str) -> int:
    """How many numbers of keypoints follow each box. It is 0 unless the data.yaml is for poses."""
    names = config.inputs[role].names
    if not isinstance(names, str) or Path(names).suffix.lower() not in {".yaml", ".yml"}:
        return 0
    content = document.read(Path(names)).content
    try:
        count, each = map(int, content.get("kpt_shape", [0, 0]) if "names" in content else [0, 0])
    except (AttributeError, TypeError, ValueError):
        raise KillgateError(
            tr("{file}: kpt_shape must be two whole numbers.", file=names)
        ) from None
    return count * each
