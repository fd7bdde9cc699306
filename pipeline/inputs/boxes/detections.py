"""The run's images, and the boxes and masks that have been read on them.

`list_images` gives the first `Detections`. Then `with_input` reads one input, and gives the next.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from ...common import steps
from ...common.errors import KillgateError
from ...common.formats import FORMATS
from ...common.language import tr
from ...config import Column, Config, Input, Predictions
from ...config.class_columns import ClassColumn
from ...engine import DuckDB, Engine, Relation, UnreadableRows, sql
from .. import table
from ..backend import Listing
from ..canonical import CORNERS
from ..column_sources import ColumnSources
from ..loaded import Loaded
from ..readers import folder
from ..table import Cells
from . import coco_file
from .coco_file import CocoFile
from .image_sizes import ImageHeaders, ImageSizes
from .images import ImageNames
from .reading import BoxRequest, BoxRows, refuse_images_without_mask
from .scale import PixelScale
from .slice_values import slice_values_for_thresholds

_CELLS = table.column_names(["image", "class", *CORNERS, "score"])


@dataclass(frozen=True)
class Detections:
    """`listing` is the table of the images. `coco_files` has the files of each COCO input.

    `rows` has what the reader gave, for each input in a box or mask format that has been read.
    """

    engine: DuckDB
    config: Config
    listings: Mapping[str, Listing]
    images: ImageNames
    listing: Cells
    coco_files: Mapping[str, Sequence[CocoFile]]
    sizes: ImageSizes
    rows: Mapping[str, BoxRows] = field(default_factory=dict)

    def with_input(
        self,
        role: str,
        earlier: Mapping[str, Loaded],
        column_sources: ColumnSources,
        left_out_ids: Relation | None,
    ) -> Self:
        """Reads an input if it is in a box or mask format. `earlier` are the inputs before it."""
        source = self.config.inputs.get(role)
        if not (source and source.is_annotation):
            return self
        steps.begin(tr("Reading the {role}", role=role))
        request = BoxRequest(
            engine=self.engine,
            config=self.config,
            role=role,
            paths=[Path(file.name) for file in self.listings[role].files],
            images=self.images,
            sizes=self.sizes,
            coco_files=self.coco_files,
            slice_values=slice_values_for_thresholds(self.config, role, earlier, column_sources),
        )
        try:
            rows: BoxRows = FORMATS[str(source.format)].function("reader")(request)
        except UnreadableRows as error:
            raise KillgateError(
                tr("{path} can't be read: {error}", path=", ".join(source.path), error=error)
            ) from None
        read = replace(self, sizes=rows.sizes, rows={**self.rows, role: rows})
        if source.is_mask and source.missing == "error":
            _require_masks(read, role, left_out_ids)
        return read

    def cells(self, role: str) -> Cells:
        """An input's boxes, as the reader of a table would give them."""
        rows = self.rows[role]
        cells = ", ".join(f"{name} AS {cell}" for name, cell in _CELLS.items())
        query = f"SELECT file, position, {cells}, outline, tie_order FROM ({rows.query})"
        columns = dict(_CELLS)
        if not _has_scores(self, role):
            del columns["score"]
        places, numeric = table.counted_as(rows.noun), frozenset(_CELLS[c] for c in CORNERS)
        return Cells(["id"], columns, query, query, places, is_clean=True, numeric=numeric)

    @staticmethod
    def as_table(source: Input, cells: Cells) -> Input:
        """The config that a table with these boxes would have."""
        if not source.is_annotation:
            return source
        image, name, *corners, score = (Column(column=column) for column in _CELLS)
        classes = [ClassColumn(column=name.column)]
        keys: dict[str, object] = {"id": [image], "class_": classes, "box": corners}
        if cells.has("score"):
            keys["score"] = score
        return source.model_copy(update=keys)

    @cached_property
    def scale(self) -> PixelScale:
        return PixelScale(self.config.mm_per_pixel, self.sizes)

    @property
    def categories(self) -> list[str]:
        """The classes that the COCO files list."""
        files = (file for own in self.coco_files.values() for file in own)
        return [name for file in files for name in file.categories.values()]

    def without_file(self, role: str) -> list[str]:
        """The images that an input of boxes or masks doesn't list."""
        return sorted(self.images.ids.keys() - self.rows[role].files)

    def with_answer(self, loaded: Loaded) -> set[str]:
        """The images that have a row in an input, however small its box, or a file of their own."""
        assert loaded.image_rows
        images = set()
        for own in filter(None, [loaded.table, loaded.image_rows.small]):
            images.update(self.engine.arrays(f"SELECT DISTINCT id FROM {own}")["id"].tolist())
        rows = self.rows.get(loaded.role)
        if rows and FORMATS[str(loaded.needs.source.format)].is_folder:
            images.update(rows.files)
        return images

    def audit(self, roles: Mapping[str, Loaded]) -> dict[str, Any]:
        """The counts that a run with boxes adds to the audit, or corrects in it."""
        counts: dict[str, Any] = {}
        if "labels" in self.rows:
            # An image with a blank file of labels has no row, but it isn't missing.
            counts["missing_labels"] = len(self.without_file("labels"))
        counts["below_size"] = {
            role: rows.below_size
            for role, source in self.config.inputs.items()
            if source.has_boxes and (rows := roles[role].image_rows)
        }
        return counts

    @property
    def images_to_fingerprint(self) -> list[Path]:
        """The image files whose size may have changed a metric that can be gated."""
        # The overlap of two YOLO boxes is the same at any size.
        size_matters = self.config.coverage or any(
            source.has_boxes and (source.format != "yolo" or source.minimum_sizes)
            for source in self.config.inputs.values()
        )
        return self.sizes.headers.used_for_results if size_matters else []


def list_images(engine: Engine, config: Config, listings: Mapping[str, Listing]) -> Detections:
    """The images are those of `inspected`, or else those that the COCO labels list."""
    assert isinstance(engine, DuckDB), "starting Spark refuses a config with boxes"
    # All are parsed now, since the engine then works while Python is still importing pandas.
    coco_files = {
        role: [_parse_coco(engine, config, role, Path(file.name)) for file in listings[role].files]
        for role, source in config.inputs.items()
        if source.format == "coco"
    }
    if config.inspected:
        listed = list(folder.inspected_rows(Path(config.inspected)))
        names = [name for _, _, name in listed]
        listing = table.staged(engine, ["id"], ["id"], listed, folder.no_place)
    else:
        names = [name for file in coco_files["labels"] for name in file.images.values()]
        listing = _coco_listing(coco_files["labels"])
    return Detections(
        engine=engine,
        config=config,
        listings=listings,
        images=ImageNames(names),
        listing=listing,
        coco_files=coco_files,
        sizes=ImageSizes(ImageHeaders(config.pictures)),
    )


def _coco_listing(files: Sequence[CocoFile]) -> Cells:
    columns = table.column_names(["id"])
    query = sql.union(
        f"""SELECT {sql.text(file.name)} AS file, 1 AS position, file_name AS {columns["id"]}
        FROM {file.image_table}"""
        for file in files
    )
    return Cells(["id"], columns, query, query, folder.no_place)


def _parse_coco(engine: DuckDB, config: Config, role: str, path: Path) -> CocoFile:
    file = coco_file.parse(engine, role, config.inputs[role].codec, path)
    if role == "labels" and not file.is_full:
        raise KillgateError(
            tr(
                "{file} is a list of results, but labels need a full COCO file, with images, "
                "categories and annotations.",
                file=file.name,
            )
        )
    return file


def _has_scores(detections: Detections, role: str) -> bool:
    source = detections.config.inputs[role]
    if not isinstance(source, Predictions):
        return False
    if source.is_mask:
        return bool(source.threshold and not source.minimum_sizes)
    query = detections.rows[role].query
    if detections.engine.has_rows(f"SELECT 1 FROM ({query}) WHERE score IS NOT NULL"):
        return True
    has_boxes = detections.engine.has_rows(f"SELECT 1 FROM ({query})")
    if has_boxes and source.threshold:
        raise KillgateError(
            tr(
                "{role}.threshold needs scores, and these boxes have none. Ultralytics writes the "
                "scores with save_conf=True.",
                role=role,
            )
        )
    return not has_boxes


def _require_masks(detections: Detections, role: str, left_out_ids: Relation | None) -> None:
    """An image that the labels' `where` leaves out needs no mask."""
    left_out = set()
    if left_out_ids and detections.config.labels.missing == "error":
        left_out = {image for (image,) in detections.engine.rows(f"SELECT id FROM {left_out_ids}")}
    fix = [
        tr("If the masks are lost, write a mask for every image."),
        tr(
            "If the model writes no mask for an image that it accepts, set {role}.missing: pass.",
            role=role,
        ),
    ]
    if role == "predictions":
        fix += [tr("If the model was never given these images, set predictions.missing: ignore.")]
    lacking = [image for image in detections.without_file(role) if image not in left_out]
    refuse_images_without_mask(role, lacking, fix)
