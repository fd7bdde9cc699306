"""Gives the box formats as tables, ties every input's rows to the run's images, and applies sizes."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...common.errors import KillgateError
from ...common.formats import FORMATS
from ...config import Column, Config, Input, Predictions
from ...engine import DuckDB, Engine, Relation
from .. import table, where
from ..backend import Listing
from ..canonical import CORNERS
from ..readers import folder
from ..table import Cells, Request
from . import coco_file, sizes
from .images import Images
from .reading import BoxRequest, BoxRows, refuse_lacking
from .scale import PixelScale

_CELLS = table.column_names(["image", "class", *CORNERS, "score"])


class Detections:
    """`listing` is the table of the images, and `rows` what each role's reader gave."""

    def __init__(self, engine: Engine, config: Config, listings: Mapping[str, Listing]) -> None:
        assert isinstance(engine, DuckDB), "starting Spark refuses a config with boxes"
        self.engine, self.config = engine, config
        self.rows: dict[str, BoxRows] = {}
        self._paths: dict[str, list[Path]] = {}
        self._left_out: set[str] = set()
        self._of_any_size: dict[str, str] = {}
        self.categories: list[str] = []
        self._below_size = {role: 0 for role, source in config.inputs.items() if source.has_boxes}
        self._coco_labels = []
        for file in listings["labels"].files if config.labels.format == "coco" else []:
            parsed = coco_file.parse(engine, "labels", config.labels.codec, Path(file.name))
            if not parsed.is_full:
                raise KillgateError(
                    f"{file.name} is a list of results; labels need a full COCO file."
                )
            self._coco_labels.append(parsed)
        if config.inspected:
            listed = list(folder.inspected_rows(Path(config.inspected)))
        else:
            listed = [(f.name, 1, name) for f in self._coco_labels for name in f.images.values()]
        self.listing = table.staged(engine, ["id"], ["id"], listed, folder.no_place)
        # The overlap of two YOLO boxes is the same at any scale.
        to_scale = bool(config.coverage) or any(
            source.has_boxes and (source.format != "yolo" or source.min_area or source.min_length)
            for source in config.inputs.values()
        )
        self.images = Images((name for *_, name in listed), config.pictures, size_decides=to_scale)
        self.mm = PixelScale(config.mm_per_pixel, self.images)

    @property
    def audit(self) -> dict[str, Any]:
        """An image with a blank file of labels has no row, but isn't missing."""
        counts: dict[str, Any] = {}
        if "labels" in self.rows:
            counts["missing_labels"] = len(self.without_file("labels"))
        return counts | {"below_size": self._below_size}

    def without_file(self, role: str) -> list[str]:
        """The images that an input of boxes or masks doesn't list."""
        return sorted(self.images.ids.keys() - self.rows[role].files)

    def with_answer(self, role: str) -> set[str]:
        """The images that have a row in an input, however small its box, or a file of their own."""
        found = self.engine.rows(f"SELECT DISTINCT id FROM ({self._of_any_size[role]})")
        has_file_each = (
            role in self.rows and FORMATS[str(self.config.inputs[role].format)].is_folder
        )
        return {image for (image,) in found}.union(self.rows[role].files if has_file_each else ())

    def read(self, request: Request) -> Cells:
        role, source = request.role, self.config.inputs[request.role]
        self._paths[role] = request.files
        rows = self.read_rows(role, {})
        self.categories += rows.named if source.format == "coco" else []
        cells = ", ".join(f"{name} AS {cell}" for name, cell in _CELLS.items())
        query = f"SELECT file, position, {cells}, outline, tie_order FROM ({rows.query})"
        columns = dict(_CELLS)
        if self._lacks_scores(role, source, rows.query):
            del columns["score"]
        places, numeric = table.counted_as(rows.noun), frozenset(_CELLS[c] for c in CORNERS)
        return Cells(["id"], columns, query, query, places, is_clean=True, numeric=numeric)

    def read_rows(self, role: str, members: Mapping[str, str]) -> BoxRows:
        """`members` are for heat maps whose threshold goes by a slice: each image's value."""
        paths, kind = self._paths[role], FORMATS[str(self.config.inputs[role].format)]
        request = BoxRequest(
            self.engine, self.config, role, paths, self.images, self.mm, self._coco_labels, members
        )
        self.rows[role] = kind.function("reader")(request)
        return self.rows[role]

    def _lacks_scores(self, role: str, source: Input, query: str) -> bool:
        if not isinstance(source, Predictions):
            return True
        if source.is_mask:
            return bool(source.min_area or source.min_length or not source.threshold)
        [(boxes, scores)] = self.engine.rows(f"SELECT count(*), count(score) FROM ({query})")
        if boxes and not scores and source.threshold:
            raise KillgateError(
                f"{role}.threshold needs scores, and these boxes have none. Ultralytics writes "
                "them with save_conf=True."
            )
        return bool(boxes and not scores)

    def as_table(self, source: Input, read: Cells) -> Input:
        """The config that a table with these boxes would have."""
        if not source.is_annotation:
            return source
        image, name, *corners, score = (Column(column=column) for column in _CELLS)
        scored = {"score": score} if isinstance(source, Predictions) and read.has("score") else {}
        return source.model_copy(update={"id": [image], "class_": name, "box": corners} | scored)

    def with_image_ids(self, query: str, role: str) -> str:
        """Makes each id its image's, and leaves out the boxes that are too small to count."""
        if role not in self.rows:
            query = self._named_by_image(self.engine.keep(query), role)
        source = self.config.inputs.get(role)
        if source and role == "labels" and source.where and source.missing == "error":
            marked = where.with_kept(query, source, None)
            left_out = f"SELECT id FROM ({marked}) GROUP BY id HAVING NOT bool_or(kept)"
            self._left_out = {image for (image,) in self.engine.rows(left_out)}
        if source and source.is_mask and source.missing == "error":
            self._require_masks(role)
        self._of_any_size[role] = query
        if source and (source.min_area or source.min_length):
            rows = self.rows.get(role)
            query, count = sizes.without_small(
                self.engine,
                self.config,
                role,
                query,
                self.images,
                self.mm,
                rows.named if rows else (),
            )
            self._below_size[role] = count + (rows.below_size if rows else 0)
        return query

    def _require_masks(self, role: str) -> None:
        fix = (
            "write a mask for every image. If the model writes none for an image that it accepts, "
            f"set {role}.missing: pass."
        )
        if role == "predictions":
            fix += " If it was never given these images, set predictions.missing: ignore."
        refuse_lacking(role, [i for i in self.without_file(role) if i not in self._left_out], fix)

    def sizes(self, rows: Relation) -> Relation:
        """The `width` and `height` of each `id` in these rows, where they can be had."""
        ids = self.engine.rows(f"SELECT DISTINCT id FROM {rows}") if self.images.has_sizes else []
        known = ((image, *size) for (image,) in ids if (size := self.images.size(image)))
        return self.engine.stage({"id": "VARCHAR", "width": "DOUBLE", "height": "DOUBLE"}, known)

    def _named_by_image(self, rows: Relation, role: str) -> str:
        """An id that no image fits stays, for the audit to report."""
        listed = f"SELECT {self.listing.column('id')} FROM ({self.listing.sql})"
        others = self.engine.rows(f"SELECT id FROM {rows} EXCEPT {listed}")
        fits = {
            name: images for (name,) in others if name and (images := self.images.fitting(name))
        }
        if role != "attributes":
            self.images.refuse_unsure(role, fits)
        sure = ((name, images[0]) for name, images in fits.items() if not images[1:])
        found = self.engine.stage({"id": "VARCHAR", "image": "VARCHAR"}, sure)
        return f"""SELECT a.* REPLACE (coalesce(b.image, a.id) AS id), CAST(NULL AS VARCHAR) AS outline,
            0 AS tie_order FROM {rows} a LEFT JOIN {found} b ON a.id = b.id"""
