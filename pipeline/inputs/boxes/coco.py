"""COCO: a full file, or a list of results. The engine parses it, since it may be large."""

from dataclasses import dataclass, field
from pathlib import Path

from ...common.errors import EXAMPLES, KillgateError, Problems, counted, fault, listed
from ...config import Input
from ...engine import DuckDB, UnreadableRows, sql
from ...engine.duck import paths
from ..readers.json_rows import as_digits, check_list_is_closed, parse_json
from ..readers.text import copy_as_utf8, open_text
from ..renaming import renaming
from ..selection import Check
from .annotation import Size, size_of

_BOX = "image_id VARCHAR, file_name VARCHAR, category_id VARCHAR, bbox DOUBLE[], score VARCHAR"
_FULL = {
    "images": "STRUCT(id VARCHAR, file_name VARCHAR, width VARCHAR, height VARCHAR)[]",
    "categories": "STRUCT(id VARCHAR, name VARCHAR)[]",
    "annotations": f"STRUCT({_BOX})[]",
}


@dataclass
class CocoFile:
    """`boxes` names a table in the engine. A list of results has no images or categories."""

    name: str
    boxes: str
    is_full: bool = False
    images: dict[str, str] = field(default_factory=dict)
    sides: list[tuple[str, ...]] = field(default_factory=list)
    categories: dict[str, str] = field(default_factory=dict)

    def sizes(self) -> dict[str, Size]:
        return {image: size for _, image, *sides in self.sides if (size := size_of(*sides))}


def parse(engine: DuckDB, role: str, source: Input, path: Path) -> CocoFile:
    with open_text(path, source.codec, role) as text:
        copy = copy_as_utf8(text, engine.new_file())
    with copy.open("rb") as file:
        is_list = file.read(2**16).lstrip().startswith(b"[")
    try:
        return (_parse_results if is_list else _parse_full)(engine, path, copy)
    except UnreadableRows as error:
        parse_json(copy.read_text("utf-8"), path)
        said = str(error).replace(str(copy), path.as_posix())
        raise KillgateError(f"{path.as_posix()} is not in COCO's form: {said}") from None


def _scan(copy: Path, types: dict[str, str], shape: str) -> str:
    columns = ", ".join(f"{name}: '{kind}'" for name, kind in types.items())
    largest = 2**24 if shape == "array" else min(max(copy.stat().st_size + 1, 2**24), 2**32 - 1)
    return f"""read_json({paths([copy])}, columns = {{{columns}}}, format = '{shape}', records = true,
        hive_partitioning = false, maximum_object_size = {largest})"""


def _parse_results(engine: DuckDB, path: Path, copy: Path) -> CocoFile:
    check_list_is_closed(copy)
    types = dict(column.split() for column in _BOX.split(", "))
    name = engine.keep(
        f"SELECT row_number() OVER () AS position, * FROM {_scan(copy, types, 'array')}"
    )
    return CocoFile(path.as_posix(), name)


def _parse_full(engine: DuckDB, path: Path, copy: Path) -> CocoFile:
    whole = engine.keep(f"SELECT * FROM {_scan(copy, _FULL, 'unstructured')}")
    present = engine.rows(f"SELECT {', '.join(f'{key} IS NOT NULL' for key in _FULL)} FROM {whole}")
    if present != [(True, True, True)]:
        raise KillgateError(
            f"{path.as_posix()} is not a COCO file: it needs images, categories and annotations."
        )
    name = engine.keep(
        f"""SELECT generate_subscripts(annotations, 1) AS position,
        unnest(annotations, max_depth := 2) FROM {whole}""",
    )
    images, categories = (
        engine.rows(f"SELECT unnest({key}, max_depth := 2) FROM {whole}")
        for key in ("images", "categories")
    )
    return CocoFile(
        path.as_posix(),
        name,
        True,
        _by_id(path, "image", images),
        images,
        _by_id(path, "category", categories),
    )


def _by_id(path: Path, noun: str, entries: list[tuple[str, ...]]) -> dict[str, str]:
    found: dict[str, str] = {}
    for written, name, *_ in entries:
        key = written and written.removesuffix(".0")
        if key is None or not name or key in found:
            cause = "is there twice" if key in found else "lacks its id or its name"
            raise KillgateError(f"{path.as_posix()}: the {noun} with id {key} {cause}.")
        found[key] = name
    return found


def box_query(
    engine: DuckDB, role: str, source: Input, file: CocoFile, labels: CocoFile | None
) -> str:
    """The columns of `BOX_COLUMNS`, with image and category ids turned into names."""
    index = file if file.is_full else labels
    renamed = {key: key for key in renaming(source).names if not file.is_full}
    pair = {"key": "VARCHAR", "name": "VARCHAR"}
    images = engine.stage(pair, (index.images if index else {}).items())
    categories = engine.stage(pair, ((index.categories if index else {}) | renamed).items())
    # Ultralytics writes a file's stem as the id, and a stem of digits could be any image's id.
    by_stem = "CASE WHEN TRY_CAST(b.image_id AS DOUBLE) IS NULL THEN b.image_id END"
    agreed = (
        "CASE WHEN b.file_name IS NULL OR ends_with(i.name, '/' || b.file_name) THEN i.name END"
    )
    image = "i.name" if file.is_full else f"coalesce({agreed}, b.file_name, {by_stem})"
    name = engine.keep(
        f"""
        SELECT {sql.text(file.name)} AS file, position, {image} AS c0, k.name AS c1,
            bbox[1] AS c2, bbox[2] AS c3, bbox[1] + bbox[3] AS c4, bbox[2] + bbox[4] AS c5, score AS c6,
            coalesce(TRY_CAST(category_id AS DOUBLE), 0) AS tie_order, image_id, category_id, bbox
        FROM {file.boxes} b
        LEFT JOIN {images} i ON i.key = {as_digits("b.image_id")}
        LEFT JOIN {categories} k ON k.key = {as_digits("b.category_id")}""",
    )
    _refuse_strays(engine, role, name, file.name, index.categories if index else {})
    return f"SELECT * EXCLUDE (image_id, category_id, bbox) FROM {name}"


def _refuse_strays(
    engine: DuckDB, role: str, boxes: str, file: str, categories: dict[str, str]
) -> None:
    known = listed(f"{key}: {name}" for key, name in categories.items())
    image_fix = "use the ids of the COCO labels' images, or give each box a file_name."
    category_fix = (
        f"the categories are: {known}. If the model counts them another way (from 0 or from 1), "
        f"map its ids with {role}.names."
    )
    checks = [
        Check("an unknown image", "image_id", "image_id", "c0 IS NULL", image_fix),
        Check("an unknown category", "category_id", "category_id", "c1 IS NULL", category_fix),
        Check(
            "a bad bbox",
            "bbox",
            "bbox",
            "len(bbox) IS DISTINCT FROM 4",
            "a bbox is [x, y, width, height].",
        ),
    ]
    [counts] = engine.rows(
        f"SELECT {', '.join(f'count_if({c.condition})' for c in checks)} FROM {boxes}"
    )
    problems = Problems()
    for check, count in zip(checks, counts, strict=True):
        if count:
            found = engine.rows(
                f"SELECT position, {check.shown} FROM {boxes} WHERE {check.condition} ORDER BY 1 LIMIT {EXAMPLES}"
            )
            examples = [
                f"{file}, box {n}: {check.column} is {'absent' if v is None else v}"
                for n, v in found
            ]
            problems.append(
                fault(f"{file}: {counted(count, 'box')} with {check.what}.", examples, check.fix)
            )
    problems.stop_if_any()
