"""COCO's boxes, with their ids turned into images and classes."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ...common.errors import KillgateError, fault, listed
from ...config import Predictions
from ...engine import sql
from ..canonical import CORNERS
from ..renaming import renaming
from . import outlines
from .coco_file import CocoFile, parse, refuse_boxes
from .image_sizes import ImageSizes, Size
from .outlines import Shape, around, numbers
from .reading import BoxRequest, BoxRows

# A box's image_id and file_name.
Mention = tuple[str | None, str | None]
_CORNERS = dict.fromkeys(CORNERS, "DOUBLE")


def read(request: BoxRequest) -> BoxRows:
    engine, role, files = request.engine, request.role, request.coco_labels
    if role != "labels":
        files = [parse(engine, role, request.source.codec, path) for path in request.paths]
    queries = []
    described: dict[str, str] = {}
    for file in files:
        listed_images = _listed_images(request, file)
        described |= dict.fromkeys(listed_images.values(), file.name)
        query, sizes = _query(request, file, listed_images)
        queries.append(query)
        request = replace(request, sizes=sizes)
    named = [name for file in files for name in file.categories.values()]
    return BoxRows(sql.union(queries), "box", described, request.sizes, named)


def _listed_images(request: BoxRequest, file: CocoFile) -> dict[str, str]:
    """The run's image for each of a full file's image ids."""
    places = {key: f"{file.name}, image {key}: {name}" for key, name in file.images.items()}
    fits = {places[key]: request.images.fitting(name) for key, name in file.images.items()}
    found = request.images.one_each(request.role, fits)
    return {key: found[place] for key, place in places.items()}


def _query(
    request: BoxRequest, file: CocoFile, listed_images: dict[str, str]
) -> tuple[str, ImageSizes]:
    engine = request.engine
    mentions = engine.rows(f"SELECT DISTINCT image_id, file_name FROM {file.boxes}")
    used = _used_categories(request, file)
    if file.is_full:
        images = {(key, name): listed_images.get(key) for key, name in mentions}
        classes, image_fix = file.categories, "list each image under images."
    else:
        images, classes = (
            _result_images(request, file, mentions),
            _result_classes(request, file, used),
        )
        image_fix = (
            "give each box the id of one of the COCO labels' images, or a file_name that fits "
            "exactly one image, with its folder if need be."
        )
    strays = [key for (key, _), image in images.items() if image is None]
    refuse_boxes(engine, file, "image_id", strays, "an unknown image", image_fix)
    category_fix = (
        f"the categories are: {listed(f'{key}: {name}' for key, name in classes.items())}. If the "
        f"model counts them another way (from 0 or from 1), map its ids with {request.role}.names."
    )
    unknown = list(used - classes.keys())
    refuse_boxes(engine, file, "category_id", unknown, "an unknown category", category_fix)

    stated = {i: size for k, i in listed_images.items() if (size := file.sizes.get(file.images[k]))}
    scales = {image: request.scale(image, size) for image, size in stated.items()}
    sizes = request.sizes.with_stated(stated, request.role)
    image_of = engine.stage(
        dict.fromkeys(("key", "name", "image"), "VARCHAR") | {"across": "DOUBLE", "down": "DOUBLE"},
        ((*mention, i, *scales.get(i or "", (1, 1))) for mention, i in images.items()),
    )
    class_of = engine.stage(dict.fromkeys(("category_id", "class"), "VARCHAR"), classes.items())
    boxes = f"""(SELECT * FROM {file.boxes} JOIN {class_of} USING (category_id) JOIN {image_of}
        ON key IS NOT DISTINCT FROM nullif(image_id, '') AND name IS NOT DISTINCT FROM nullif(file_name, ''))"""
    shapes, sizes = _shapes(replace(request, sizes=sizes), file, boxes)
    query = f"""
        SELECT {sql.text(file.name)} AS file, position, image, class,
            coalesce(x1, bbox[1]) * across AS x1, coalesce(x2, bbox[1] + bbox[3]) * across AS x2,
            coalesce(y1, bbox[2]) * down AS y1, coalesce(y2, bbox[2] + bbox[4]) * down AS y2,
            score, outline, coalesce(TRY_CAST(category_id AS DOUBLE), 0) AS tie_order
        FROM {boxes} LEFT JOIN {shapes} USING (position)"""
    return query, sizes


def _used_categories(request: BoxRequest, file: CocoFile) -> set[str]:
    return {key for (key,) in request.engine.rows(f"SELECT DISTINCT category_id FROM {file.boxes}")}


def _index(request: BoxRequest) -> CocoFile | None:
    """The labels that results refer to. The ids of several files could clash."""
    return request.coco_labels[0] if len(request.coco_labels) == 1 else None


def _result_images(
    request: BoxRequest, file: CocoFile, mentions: list[Any]
) -> dict[Mention, str | None]:
    """An image_id is the labels' id for COCO's tools, and the file's stem for Ultralytics."""
    assert isinstance(request.source, Predictions)
    index, fitting = _index(request), request.images.fitting
    ids = index.images if index else {}

    def only(images: list[str]) -> str | None:
        return images[0] if len(images) == 1 else None

    def by_id(key: str | None) -> str | None:
        return only(fitting(ids[key])) if key in ids else None

    def by_file_name(key: str | None, name: str) -> str | None:
        images = fitting(name)
        return only(images) or only([image for image in images if image == by_id(key)])

    keys = [key for key, name in mentions if not name]
    readings = {
        "id": [by_id(key) for key in keys],
        "name": [only(fitting(key or "")) for key in keys],
    }
    if not request.source.match_by and all(map(all, readings.values())):
        pairs = sorted(zip(keys, *readings.values(), strict=True))
        if apart := [f"image_id {k} is {i} by id, and {n} by name" for k, i, n in pairs if i != n]:
            fix = (
                f"set {request.role}.match_by to id if the model took its ids from the labels' "
                "file, as COCO's tools do; to name if they are the images' names, as Ultralytics' are."
            )
            raise KillgateError(
                fault(f"{file.name}: its image ids can be read in two ways.", apart, fix)
            )
    best: str = request.source.match_by or min(readings, key=lambda way: readings[way].count(None))
    chosen = dict(zip(keys, readings[best], strict=True))
    return {(key, name): by_file_name(key, name) if name else chosen[key] for key, name in mentions}


def _result_classes(request: BoxRequest, file: CocoFile, used: set[str]) -> dict[str, str]:
    """By category id, the class, or the value that the input's `names` turns into it."""
    own, labels, index = renaming(request.source), request.config.labels, _index(request)
    listing = own.names if own.closed else {}
    if not own.names and labels.format == "yolo":
        listing = renaming(labels).names
    if listing and set(listing) == set(map(str, range(len(listing)))):
        first = _first_id(request.role, file, listing, used)
        return {str(int(key) + first): key if own.names else listing[key] for key in listing}
    if index and not own.names:
        _refuse_shifted(request, file, index, used)
    return (index.categories if index else {}) | {key: key for key in own.names}


def _first_id(role: str, file: CocoFile, names: dict[str, str], used: set[str]) -> int:
    if "0" in used or not used:
        return 0
    if str(len(names)) in used:
        return 1
    maps = [
        f"from {first}: {{{', '.join(f'{int(key) + first}: {name}' for key, name in names.items())}}}"
        for first in (0, 1)
    ]
    summary = f"{file.name}: its categories may count from 0, or from 1 as Ultralytics' do."
    raise KillgateError(fault(summary, maps, f"set {role}.names to the map that the model has."))


def _refuse_shifted(request: BoxRequest, file: CocoFile, index: CocoFile, used: set[str]) -> None:
    """Roboflow lists an unused parent first, and a model trained on the rest counts from 0."""
    ids = sorted(filter(str.isdecimal, index.categories), key=int)
    labelled = _used_categories(request, index)
    if ids and ids[0] in used - labelled and ids[-1] in labelled - used:
        lowest, highest = (f"{key} ({index.categories[key]})" for key in (ids[0], ids[-1]))
        summary = (
            f"{file.name}: its category ids look shifted. {lowest} is predicted but never "
            f"labelled, and {highest} is labelled but never predicted."
        )
        fix = f"map each of the model's ids to its class with {request.role}.names."
        raise KillgateError(fault(summary, [], fix))


def _shapes(request: BoxRequest, file: CocoFile, boxes: str) -> tuple[str, ImageSizes]:
    """A table with the position, corners and outline of each box that is more than its bbox.

    Also gives the request's sizes, with those of the RLE masks.
    """
    found = request.engine.rows(f"""
        SELECT position, image, across, down, bbox, rotation, shape FROM {boxes}
        WHERE len(bbox) IS DISTINCT FROM 4 OR TRY_CAST(rotation AS DOUBLE) <> 0
            OR ({request.needs_outlines} AND shape IS NOT NULL) ORDER BY 1""")
    rle_sizes: dict[str, Size] = {}

    def segmentation(written: Any, image: str, scale: Size) -> Shape | None:
        if not (written and isinstance(written, dict)):
            return _polygons(written)
        height, width = written["size"]
        if not (shape := outlines.run_lengths(written["counts"], height, width)):
            return None
        first_rle = rle_sizes.setdefault(image, (width, height))
        # RLE is a mask, so it must fill its image once the file's scale has been applied.
        across, down = request.sizes.of(image) or first_rle
        return shape.scaled(across / width / scale[0], down / height / scale[1])

    def rows() -> Iterator[tuple[object, ...]]:
        for position, image, across, down, bbox, rotation, written in found:
            try:
                shape = segmentation(json.loads(written or "null"), image, (across, down))
                corners, outline = shape or _rotated(bbox, rotation)
            except (KeyError, TypeError, ValueError, OverflowError):
                raise KillgateError(
                    f"{file.name}, box {position} has no shape that can be read. A bbox is [x, y, "
                    "width, height]; a segmentation is a list of polygons, or RLE."
                ) from None
            yield position, *corners, outline

    table = request.engine.stage({"position": "BIGINT", **_CORNERS, "outline": "VARCHAR"}, rows())
    return table, request.sizes.with_masks(rle_sizes)


def _rotated(bbox: list[float], rotation: str | None) -> Shape:
    x, y, width, height = numbers(bbox)
    return outlines.rotated(around([x, y, x + width, y + height]), *numbers([rotation or 0]))


def _polygons(written: Any) -> Shape | None:
    """A segmentation is a list of polygons. Some tools write one polygon without that list."""
    parts = list(filter(None, written or []))
    if not parts:
        return None
    return outlines.polygons(parts if isinstance(parts[0], list) else [written])
