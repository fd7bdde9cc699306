"""COCO's boxes, with their ids turned into images and classes."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ...common.errors import KillgateError, fault, listed
from ...common.formats import without_image_extension
from ...common.language import tr
from ...config import Predictions
from ...engine import Relation, sql
from ..canonical import CORNERS
from ..renaming import renaming
from . import outlines
from .coco_file import CocoFile, refuse_boxes
from .image_sizes import ImageSizes, Size
from .outlines import Shape, around, numbers
from .reading import BoxRequest, BoxRows

# How a box names its image: its image_id and its file_name.
Mention = tuple[str | None, str | None]
_CORNERS = dict.fromkeys(CORNERS, "DOUBLE")


def read(request: BoxRequest) -> BoxRows:
    files = request.coco_files[request.role]
    queries = []
    file_of_image: dict[str, str] = {}
    sizes = request.sizes
    for file in files:
        images = _listed_images(request, file)
        file_of_image |= dict.fromkeys(images.values(), file.name)
        query, sizes = _read_file(replace(request, sizes=sizes), file, images)
        queries.append(query)
    categories = [name for file in files for name in file.categories.values()]
    return BoxRows(sql.union(queries), "box", file_of_image, sizes, categories)


def _listed_images(request: BoxRequest, file: CocoFile) -> dict[str, str]:
    """The run's image for each image id of a full file."""
    images = request.images
    found = {key: image for key, name in file.images.items() if (image := images.only(name))}
    if len(set(found.values())) < len(file.images):
        fits = {
            tr("{file}, image {key}: {name}", file=file.name, key=key, name=name): images.fitting(
                name
            )
            for key, name in file.images.items()
        }
        raise images.mismatch(request.role, fits)
    return found


def _read_file(
    request: BoxRequest, file: CocoFile, listed_images: dict[str, str]
) -> tuple[str, ImageSizes]:
    """A query for one file's boxes. Also gives the request's sizes, with those that the file adds."""
    if file.is_full:
        with_images = _with_listed_images(request, file, listed_images)
    else:
        with_images = _with_result_images(request, file)
    class_of = _classes(request, file)
    stated = {listed_images[key]: size for key, size in file.sizes.items()}
    boxes = f"""(
        SELECT a.*, class, tie_order, coalesce(across, 1) AS across, coalesce(down, 1) AS down
        FROM {with_images} a JOIN {class_of} USING (category_id)
        LEFT JOIN {_scales(request, stated)} USING (image))"""
    with_stated = replace(request, sizes=request.sizes.with_stated(stated, request.role))
    shapes, sizes = _shapes(with_stated, file, boxes)
    query = f"""
        SELECT {sql.text(file.name)} AS file, position, image, class,
            coalesce(x1, bbox[1]) * across AS x1, coalesce(x2, bbox[1] + bbox[3]) * across AS x2,
            coalesce(y1, bbox[2]) * down AS y1, coalesce(y2, bbox[2] + bbox[4]) * down AS y2,
            score, outline, tie_order
        FROM {boxes} LEFT JOIN {shapes} USING (position)"""
    return query, sizes


def _with_listed_images(
    request: BoxRequest, file: CocoFile, listed_images: dict[str, str]
) -> Relation:
    """The boxes of a full file, each with its `image`."""
    engine = request.engine
    # Few images have another name in the run than in the file, so only those go to the engine.
    renamed = engine.stage(
        {"image_id": "VARCHAR", "image": "VARCHAR"},
        ((key, image) for key, image in listed_images.items() if image != file.images[key]),
    )
    images = f"""(SELECT image_id, coalesce(image, file_name) AS image
        FROM {file.image_table} LEFT JOIN {renamed} USING (image_id))"""
    boxes = f"(SELECT * FROM {file.boxes} LEFT JOIN {images} USING (image_id))"
    _refuse_unknown_images(
        request, file, boxes, tr('In the COCO file, add each of these images to the list "images".')
    )
    return boxes


def _with_result_images(request: BoxRequest, file: CocoFile) -> Relation:
    """The boxes of a list of results, each with its `image`."""
    engine = request.engine
    mentions = engine.rows(f"SELECT DISTINCT image_id, file_name FROM {file.boxes}")
    images = engine.stage(
        dict.fromkeys(("image_id", "file_name", "image"), "VARCHAR"),
        _result_images(request, file, mentions),
    )
    boxes = f"""(SELECT a.*, image FROM {file.boxes} a LEFT JOIN {images} b
        ON a.image_id IS NOT DISTINCT FROM b.image_id AND a.file_name IS NOT DISTINCT FROM b.file_name)"""
    fix = tr(
        "Give each box an image_id from the COCO labels, or a file_name that matches exactly one "
        "image. If two images have the same name, add the folder to the file_name."
    )
    _refuse_unknown_images(request, file, images, fix)
    return boxes


def _refuse_unknown_images(request: BoxRequest, file: CocoFile, rows: Relation, fix: str) -> None:
    found = request.engine.rows(f"SELECT DISTINCT image_id FROM {rows} WHERE image IS NULL")
    unknown = [key for (key,) in found]
    refuse_boxes(request.engine, file, "image_id", unknown, tr("an unknown image"), fix)


def _classes(request: BoxRequest, file: CocoFile) -> Relation:
    """A table of the `class` and the `tie_order` for each `category_id`."""
    used = _used_categories(request, file)
    classes = file.categories if file.is_full else _result_classes(request, file, used)
    categories = listed(f"{key}: {name}" for key, name in classes.items())
    if file.is_full:
        fix = tr(
            "Correct the box's category_id, or add that category to the file. The file lists these "
            "categories: {categories}.",
            categories=categories,
        )
    else:
        fix = tr(
            "Check which id the model gives to each class. Then write those ids in {role}.names, "
            "as in {{1: dent, 2: scratch}}. killgate now knows these ids: {categories}.",
            categories=categories,
            role=request.role,
        )
    unknown = list(used - classes.keys())
    refuse_boxes(request.engine, file, "category_id", unknown, tr("an unknown category"), fix)
    table = request.engine.stage({"category_id": "VARCHAR", "class": "VARCHAR"}, classes.items())
    return f"(SELECT *, coalesce(TRY_CAST(category_id AS DOUBLE), 0) AS tie_order FROM {table})"


def _scales(request: BoxRequest, stated: dict[str, Size]) -> Relation:
    """A table of the factors `across` and `down`, for each `image` that has another size already."""
    earlier = request.sizes.stated
    resized = (image for image, size in stated.items() if earlier.get(image, size) != size)
    return request.engine.stage(
        {"image": "VARCHAR", "across": "DOUBLE", "down": "DOUBLE"},
        ((image, *request.scale(image, stated[image])) for image in resized),
    )


def _used_categories(request: BoxRequest, file: CocoFile) -> set[str]:
    return {key for (key,) in request.engine.rows(f"SELECT DISTINCT category_id FROM {file.boxes}")}


def _labels_file(request: BoxRequest) -> CocoFile | None:
    """The file whose ids a list of results uses. None if there are several, whose ids could clash."""
    files = request.coco_files.get("labels", [])
    return files[0] if len(files) == 1 else None


def _result_images(
    request: BoxRequest, file: CocoFile, mentions: list[Mention]
) -> list[tuple[str | None, ...]]:
    """Each mention, with the image that it stands for or None. A file_name counts before an id."""
    labels, images = _labels_file(request), request.images
    names_in_labels = labels.images if labels else {}

    def by_id(key: str | None) -> str | None:
        return images.only(names_in_labels[key]) if key in names_in_labels else None

    def by_file_name(key: str | None, name: str) -> str | None:
        """Where several images fit the name, the id chooses among them."""
        image = by_id(key)
        return image if image in images.fitting(name) else images.only(name)

    as_ids = {key or "": by_id(key) for key, name in mentions if not name}
    chosen = _choose_meaning_of_ids(request, file, as_ids)
    return [
        (key, name, by_file_name(key, name) if name else chosen[key or ""])
        for key, name in mentions
    ]


def _choose_meaning_of_ids(
    request: BoxRequest, file: CocoFile, by_id: dict[str, str | None]
) -> dict[str, str | None]:
    """COCO's tools write the labels' id as the image_id, and Ultralytics writes the file's stem.

    `by_id` has each image_id's image in the first meaning. Gives the same for the right meaning.
    """
    assert isinstance(request.source, Predictions)
    match_by = request.source.match_by
    means_the_same = all(
        image and without_image_extension(image) == key for key, image in by_id.items()
    )
    if match_by == "id" or (means_the_same and not match_by):
        return by_id
    by_name = {key: request.images.only(key) for key in by_id}
    if match_by == "name":
        return by_name
    if by_id != by_name and all(by_id.values()) and all(by_name.values()):
        examples = [
            tr(
                "image_id {key} is {by_id} by id, and {by_name} by name",
                key=key,
                by_id=by_id[key],
                by_name=by_name[key],
            )
            for key in sorted(by_id)
            if by_id[key] != by_name[key]
        ]
        fix = [
            tr(
                "If the model took its ids from the labels' file, as COCO's tools do, set {role}.match_by to id.",
                role=request.role,
            ),
            tr(
                "If the ids are the images' names, as Ultralytics writes them, set {role}.match_by to name.",
                role=request.role,
            ),
        ]
        raise KillgateError(
            fault(
                tr(
                    "{file}: killgate can't tell whether each image_id is an image's id in the "
                    "labels, or an image's file name. The boxes would be on different images in "
                    "the two cases.",
                    file=file.name,
                ),
                examples,
                fix,
            )
        )
    return min(by_id, by_name, key=lambda images: list(images.values()).count(None))


def _result_classes(request: BoxRequest, file: CocoFile, used: set[str]) -> dict[str, str]:
    """The class for each category id of a list of results.

    If the input has `names`, this gives the key of `names`, which is turned into the class later.
    """
    own, labels, labels_file = (
        renaming(request.source),
        request.config.labels,
        _labels_file(request),
    )
    class_list = own.names if own.closed else {}
    if not own.names and labels.format == "yolo":
        class_list = renaming(labels).names
    if class_list and set(class_list) == set(map(str, range(len(class_list)))):
        first = _first_id(request.role, file, class_list, used)
        return {str(int(key) + first): key if own.names else class_list[key] for key in class_list}
    if labels_file and not own.names:
        _refuse_shifted(request, file, labels_file, used)
    return (labels_file.categories if labels_file else {}) | {key: key for key in own.names}


def _first_id(role: str, file: CocoFile, names: dict[str, str], used: set[str]) -> int:
    """Whether the model counts the classes of a list from 0 or from 1."""
    if "0" in used or not used:
        return 0
    if str(len(names)) in used:
        return 1
    maps = []
    for first in (0, 1):
        pairs = ", ".join(f"{int(key) + first}: {name}" for key, name in names.items())
        maps.append(tr("If they start at {first}: {{{pairs}}}", first=first, pairs=pairs))
    summary = tr(
        "{file}: killgate can't tell whether the category ids start at 0 or at 1. Ultralytics starts them at 1.",
        file=file.name,
    )
    raise KillgateError(
        fault(
            summary,
            maps,
            tr(
                "Choose the line above that is right for the model, and copy its map to {role}.names.",
                role=role,
            ),
        )
    )


def _refuse_shifted(
    request: BoxRequest, file: CocoFile, labels_file: CocoFile, used: set[str]
) -> None:
    """Refuses category ids that seem to be one lower than the labels' ids.

    Roboflow lists an unused parent category first. A model that is trained on the rest counts from 0.
    """
    ids = sorted(filter(str.isdecimal, labels_file.categories), key=int)
    labelled = _used_categories(request, labels_file)
    if ids and ids[0] in used - labelled and ids[-1] in labelled - used:
        lowest, highest = (f"{key} ({labels_file.categories[key]})" for key in (ids[0], ids[-1]))
        summary = tr(
            "{file}: its category ids look shifted by one from the ids in the labels. The "
            "category {lowest} is predicted but never labelled, and {highest} is labelled but "
            "never predicted.",
            file=file.name,
            lowest=lowest,
            highest=highest,
        )
        fix = tr(
            "Set {role}.names to the class of each id that the model writes, as in {{0: scratch, "
            "1: pit}}.",
            role=request.role,
        )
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
                    tr(
                        "{file}, box {position} has no shape that can be read. A bbox must be [x, "
                        "y, width, height]. A segmentation must be a list of polygons, or RLE.",
                        file=file.name,
                        position=position,
                    )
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
