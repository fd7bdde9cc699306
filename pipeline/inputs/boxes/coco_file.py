"""Parses a full COCO file, or a list of results: in the engine, since it may be large."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...common.errors import EXAMPLES, KillgateError, counted, fault
from ...common.language import tr, tr_later
from ...engine import DuckDB, Relation, UnreadableRows
from ...engine.duck import paths
from ..readers.json_records import parse_json
from ..readers.json_rows import as_digits, check_list_is_closed, plain_json
from ..readers.text import open_text
from .image_sizes import Size

_BOX = {
    **dict.fromkeys(("image_id", "file_name", "category_id", "score"), "VARCHAR"),
    "bbox": "DOUBLE[]",
    **dict.fromkeys(("segmentation", "poly", "attributes"), "JSON"),
}
_FULL = {
    "images": "STRUCT(id VARCHAR, file_name VARCHAR, width VARCHAR, height VARCHAR)[]",
    "categories": "STRUCT(id VARCHAR, name VARCHAR)[]",
    "annotations": f"STRUCT({', '.join(map(' '.join, _BOX.items()))})[]",
}


@dataclass(frozen=True)
class CocoFile:
    """A full COCO file, or a list of results, which has no images and no categories.

    `boxes` names a table in the engine. `images` and `categories` give the name for each id.
    `sizes` has the size for each image id, where the file gives a usable one. `image_table` has
    the images in the engine too, with the columns `image_id` and `file_name`.
    """

    name: str
    boxes: str
    is_full: bool = False
    images: dict[str, str] = field(default_factory=dict)
    sizes: dict[str, Size] = field(default_factory=dict)
    categories: dict[str, str] = field(default_factory=dict)
    image_table: Relation = ""


def parse(engine: DuckDB, role: str, codec: str, path: Path) -> CocoFile:
    copy = plain_json(engine, path, codec, role)
    with copy.open("rb") as file:
        is_list = file.read(2**16).lstrip().startswith(b"[")
    try:
        return (_parse_results if is_list else _parse_full)(engine, path, copy)
    except UnreadableRows as error:
        with open_text(path, codec, role) as text:
            parse_json(text.read(), path)
        said = str(error).replace(str(copy.absolute()), path.as_posix())
        raise KillgateError(
            tr("{path} is not in COCO's form: {reason}", path=path.as_posix(), reason=said)
        ) from None


def _scan(copy: Path, types: dict[str, str], shape: str) -> str:
    columns = ", ".join(f"{name}: '{kind}'" for name, kind in types.items())
    largest = 2**24 if shape == "array" else min(max(copy.stat().st_size + 1, 2**24), 2**32 - 1)
    return f"""read_json({paths([copy])}, columns = {{{columns}}}, format = '{shape}', records = true,
        hive_partitioning = false, compression = 'uncompressed', maximum_object_size = {largest})"""


def _keep_boxes(engine: DuckDB, query: str) -> str:
    return engine.keep(f"""
        SELECT position, nullif({as_digits("image_id")}, '') AS image_id,
            nullif(file_name, '') AS file_name, score, bbox,
            {as_digits("category_id")} AS category_id, json_extract_string(attributes, '$.rotation') AS rotation,
            coalesce('[' || poly || ']', nullif(segmentation, '[]')) AS shape
        FROM ({query})""")


def _parse_results(engine: DuckDB, path: Path, copy: Path) -> CocoFile:
    check_list_is_closed(copy)
    query = f"SELECT row_number() OVER () AS position, * FROM {_scan(copy, _BOX, 'array')}"
    return CocoFile(path.as_posix(), _keep_boxes(engine, query))


def _parse_full(engine: DuckDB, path: Path, copy: Path) -> CocoFile:
    whole = engine.keep(f"SELECT * FROM {_scan(copy, _FULL, 'unstructured')}")
    present = engine.rows(f"SELECT {', '.join(f'{key} IS NOT NULL' for key in _FULL)} FROM {whole}")
    if present != [(True, True, True)]:
        raise KillgateError(
            tr(
                "{path} is not a COCO file: it needs images, categories and annotations.",
                path=path.as_posix(),
            )
        )
    boxes = _keep_boxes(
        engine,
        f"""SELECT generate_subscripts(annotations, 1) AS position,
        unnest(annotations, max_depth := 2) FROM {whole}""",
    )
    images = engine.keep(f"""
        SELECT {as_digits("id")} AS image_id, file_name,
            TRY_CAST(width AS DOUBLE) AS width, TRY_CAST(height AS DOUBLE) AS height
        FROM (SELECT unnest(images, max_depth := 2) FROM {whole})""")
    image_names = engine.rows(f"SELECT image_id, file_name FROM {images}")
    category_names = engine.rows(
        f"SELECT {as_digits('id')}, name FROM (SELECT unnest(categories, max_depth := 2) FROM {whole})"
    )
    return CocoFile(
        name=path.as_posix(),
        boxes=boxes,
        is_full=True,
        images=_names_by_id(path, tr_later("image"), image_names),
        sizes=_sizes_by_id(engine, images),
        categories=_names_by_id(path, tr_later("category"), category_names),
        image_table=images,
    )


def _names_by_id(path: Path, noun: str, entries: list[tuple[str, ...]]) -> dict[str, str]:
    found: dict[str, str] = {}
    for key, name in entries:
        if key is None or not name or key in found:
            message = (
                tr_later("{path}: the {entry} with id {key} is there twice.")
                if key in found
                else tr_later("{path}: the {entry} with id {key} lacks its id or its name.")
            )
            raise KillgateError(tr(message, path=path.as_posix(), entry=tr(noun), key=key))
        found[key] = name
    return found


def _sizes_by_id(engine: DuckDB, images: Relation) -> dict[str, Size]:
    """Tools write 0, or nothing, where they don't know the size."""
    found = engine.arrays(f"""SELECT image_id, width, height FROM {images}
        WHERE width > 0 AND height > 0 AND isfinite(width + height)""")
    sizes = zip(found["width"].tolist(), found["height"].tolist(), strict=True)
    return dict(zip(found["image_id"].tolist(), sizes, strict=True))


def refuse_boxes(
    engine: DuckDB, file: CocoFile, column: str, values: list[Any], what: str, fix: str
) -> None:
    """Stops at the boxes whose `column` has one of these values, if there are any."""
    if not values:
        return
    wanted = engine.stage({"wanted": "VARCHAR"}, ([value] for value in values))
    [(count, first)] = engine.rows(f"""
        SELECT count(*), min((position, {column}), {EXAMPLES}) FROM {file.boxes}
        SEMI JOIN {wanted} ON nullif({column}, '') IS NOT DISTINCT FROM wanted""")
    examples = [
        tr(
            "{file}, box {number}: {column} is {value}",
            file=file.name,
            number=n,
            column=column,
            value=value or tr("absent"),
        )
        for n, value in first
    ]
    raise KillgateError(
        fault(
            tr(
                "{file} has {boxes} with {what}.",
                file=file.name,
                boxes=counted(count, "box"),
                what=what,
            ),
            examples,
            fix,
        )
    )
