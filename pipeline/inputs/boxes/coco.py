"""COCO: a full file, or a list of results. The engine parses it, since it may be large."""

from dataclasses import dataclass, field
from pathlib import Path

from ...config import Input
from ...engine import DuckDB, UnreadableRows, sql
from ...engine.duck import paths
from ...errors import KillgateError, counted, fault, listed
from ..json_rows import check_list_is_closed, parse_json
from ..renaming import renaming
from ..text import copy_as_utf8, open_text
from .annotation import Size, size_of

_BOX = "image_id VARCHAR, file_name VARCHAR, category_id VARCHAR, bbox VARCHAR[], score VARCHAR"
_FULL = {
    "images": "STRUCT(id VARCHAR, file_name VARCHAR, width VARCHAR, height VARCHAR)[]",
    "categories": "STRUCT(id VARCHAR, name VARCHAR)[]",
    "annotations": f"STRUCT({_BOX})[]",
}


@dataclass
class CocoFile:
    """`boxes` names a table in the engine. A list of results has no images or categories."""

    path: Path
    boxes: str
    is_full: bool = False
    images: dict[str, str] = field(default_factory=dict)
    sizes: dict[str, Size] = field(default_factory=dict)
    categories: dict[str, str] = field(default_factory=dict)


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
    name = engine.new_name()
    types = dict(column.split() for column in _BOX.split(", "))
    engine.table(
        name, f"SELECT row_number() OVER () AS position, * FROM {_scan(copy, types, 'array')}"
    )
    return CocoFile(path, name)


def _parse_full(engine: DuckDB, path: Path, copy: Path) -> CocoFile:
    whole, name = engine.new_name(), engine.new_name()
    engine.table(whole, f"SELECT * FROM {_scan(copy, _FULL, 'unstructured')}")
    present = engine.rows(f"SELECT {', '.join(f'{key} IS NOT NULL' for key in _FULL)} FROM {whole}")
    if present != [(True, True, True)]:
        raise KillgateError(
            f"{path.as_posix()} is not a COCO file: it needs images, categories and annotations."
        )
    engine.table(
        name,
        f"""SELECT generate_subscripts(annotations, 1) AS position,
        unnest(annotations, max_depth := 2) FROM {whole}""",
    )
    images, categories = (
        engine.rows(f"SELECT unnest({key}, max_depth := 2) FROM {whole}")
        for key in ("images", "categories")
    )
    sizes = {image: size for _, image, *sides in images if (size := size_of(*sides))}
    return CocoFile(
        path, name, True, _by_id(path, "image", images), sizes, _by_id(path, "category", categories)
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
    x, y, width, height = (f"TRY_CAST(bbox[{n}] AS DOUBLE)" for n in range(1, 5))
    name = engine.new_name()
    engine.table(
        name,
        f"""
        SELECT {sql.text(file.path.as_posix())} AS file, position, {image} AS c0, k.name AS c1,
            bbox[1] AS c2, bbox[2] AS c3, CAST({x} + {width} AS VARCHAR) AS c4,
            CAST({y} + {height} AS VARCHAR) AS c5, score AS c6, image_id, category_id,
            coalesce(len(bbox), 0) AS bbox_length
        FROM {file.boxes} b
        LEFT JOIN {images} i ON i.key = {_whole("b.image_id")}
        LEFT JOIN {categories} k ON k.key = {_whole("b.category_id")}""",
    )
    known = listed(f"{key}: {value}" for key, value in (index.categories if index else {}).items())
    _refuse(
        engine,
        name,
        file,
        "c0 IS NULL",
        "image_id",
        "an unknown image",
        "use the ids of the COCO labels' images, or give each box a file_name.",
    )
    _refuse(
        engine,
        name,
        file,
        "c1 IS NULL",
        "category_id",
        "an unknown category",
        f"the categories are: {known}. If the model counts them another way (from 0 or from 1), "
        f"map its ids with {role}.names.",
    )
    _refuse(
        engine,
        name,
        file,
        "bbox_length <> 4",
        "bbox_length",
        "a bbox of the wrong length",
        "a bbox is [x, y, width, height].",
    )
    order = "coalesce(TRY_CAST(category_id AS DOUBLE), 0)"
    return f"SELECT file, position, c0, c1, c2, c3, c4, c5, c6, {order} AS tie_order FROM {name}"


def _whole(number: str) -> str:
    return f"CASE WHEN ends_with({number}, '.0') THEN left({number}, -2) ELSE {number} END"


def _refuse(
    engine: DuckDB, table: str, file: CocoFile, condition: str, shown: str, what: str, fix: str
) -> None:
    found = engine.rows(
        f"SELECT count(*) OVER (), position, {shown} FROM {table} WHERE {condition} ORDER BY 2 LIMIT 5"
    )
    if found:
        name = file.path.as_posix()
        examples = [f"{name}, box {position}: {shown} is {value}" for _, position, value in found]
        raise KillgateError(
            fault(f"{name}: {counted(found[0][0], 'box')} with {what}.", examples, fix)
        )
