"""Reads the box formats as tables, and ties every input's rows to the run's images."""

from collections.abc import Iterator
from pathlib import Path

from ...common.errors import EXAMPLES, KillgateError, Problems
from ...config import Column, Config, Input, Predictions
from ...engine import DuckDB, Engine, sql
from .. import files, table
from ..canonical import CORNERS
from ..readers import folder
from ..readers.text import open_text
from ..table import Cells, Request
from . import coco
from .annotation import PARSERS, POSITION_NOUNS
from .images import Images, stem

BOX_COLUMNS = ["image", "class", *CORNERS, "score"]
_CELLS = table.column_names(BOX_COLUMNS)
_CORNERS = frozenset(_CELLS[corner] for corner in CORNERS)
_TYPES = {"file": "VARCHAR", "position": "BIGINT"} | {
    cell: "DOUBLE" if cell in _CORNERS else "VARCHAR" for cell in _CELLS.values()
}


class Detections:
    """`audit` adds to the run's. `relative` are the roles in YOLO's units."""

    def __init__(self, engine: Engine, config: Config) -> None:
        assert isinstance(engine, DuckDB), "starting Spark refuses a config with boxes"
        self.engine, self.config = engine, config
        self.audit: dict[str, int] = {}
        self.relative = {role for role, spec in config.inputs.items() if spec.format == "yolo"}
        self._coco = {
            role: [
                coco.parse(engine, role, spec, path)
                for path in files.local_files(role, spec.path, spec.format)[1]
            ]
            for role, spec in config.inputs.items()
            if spec.format == "coco"
        }
        parsed = [file for found in self._coco.values() for file in found]
        self.categories = [name for file in parsed for name in file.categories.values()]
        self.images = self._find_images()
        for file in reversed(parsed if self.relative else []):
            self.images.sizes |= {
                self.images.key(name): size for name, size in file.sizes().items()
            }

    def _find_images(self) -> Images:
        config, labels = self.config, self._coco.get("labels", [])
        for file in labels:
            if not file.is_full:
                raise KillgateError(
                    f"{file.name} is a list of results; labels need a full COCO file."
                )
        if config.inspected:
            rows = list(folder.inspected_rows(Path(config.inspected)))
        else:
            rows = [(f.name, 1, name) for f in labels for name in f.images.values()]
        by_id = not config.inspected and all(
            role in self._coco and not any(file.is_full for file in self._coco[role])
            for role in config.models
        )
        listing = table.staged(self.engine, ["id"], ["id"], rows, folder.no_place)
        names = [name for *_, name in rows]
        # Results may name an image by its stem, which works unless two images share one.
        by_stem = not by_id or len(set(map(stem, names))) == len(names)
        return Images(self.engine, listing, names, by_stem)

    def read(self, request: Request) -> Cells:
        mentions: dict[str, str] = {}
        if request.source.format == "coco":
            query = self._coco_query(request, mentions)
        else:
            staged = self.engine.stage(_TYPES, self._annotation_rows(request, mentions))
            query = f"SELECT *, 0 AS tie_order FROM {staged}"
        self.images.refuse_unknown(request.role, mentions)
        if request.role == "labels":
            self.audit["missing_labels"] = len(self.images.ids) - len(
                set(map(self.images.key, mentions.values()))
            )
        [(boxes, scores)] = self.engine.rows(f"SELECT count(*), count(c6) FROM ({query})")
        if (
            isinstance(request.source, Predictions)
            and request.source.threshold
            and boxes > 0 == scores
        ):
            raise KillgateError(
                f"{request.role}.threshold needs scores, and these boxes have none. Ultralytics "
                "writes them with save_conf=True."
            )
        names = BOX_COLUMNS if scores or not boxes else BOX_COLUMNS[:-1]
        places = table.counted_as(POSITION_NOUNS[str(request.source.format)])
        return Cells(["id"], table.column_names(names), query, query, places, numeric=_CORNERS)

    def _coco_query(self, request: Request, mentions: dict[str, str]) -> str:
        own, labels = self._coco[request.role], self._coco.get("labels", [])
        mentions |= {f"{f.name}: {name}": name for f in own for name in f.images.values()}
        # The ids of several label files could clash, so results can refer to one only.
        index = labels[0] if len(labels) == 1 else None
        return sql.union(
            coco.box_query(self.engine, request.role, self.config.inputs[request.role], f, index)
            for f in own
        )

    def _annotation_rows(
        self, request: Request, mentions: dict[str, str]
    ) -> Iterator[tuple[object, ...]]:
        parse, problems = PARSERS[str(request.source.format)], Problems()
        seen: dict[str, str] = {}
        for path, image in _annotation_files(request):
            file = path.as_posix()
            mentions[file] = image
            if seen.setdefault(image, file) != file:
                problems.append(f"{seen[image]} and {file} are for the same image. Remove one.")
            try:
                with open_text(path, request.source.codec, request.role) as text:
                    boxes, size = parse(text.read(), path, request.role != "labels")
            except KillgateError as error:
                problems += error.problems
                continue
            if size:
                self.images.sizes.setdefault(self.images.key(image), size)
            yield from (
                (file, box.position, image, box.name, *box.corners, box.score) for box in boxes
            )
        if more := len(problems[EXAMPLES:]):
            problems[EXAMPLES:] = [f"{request.role}: {more:,} more files have faults."]
        problems.stop_if_any()

    def as_table(self, source: Input, read: Cells) -> Input:
        """The config that a table with these boxes would have."""
        if not source.is_annotation:
            return source
        image, name, *corners, score = (Column(column=column) for column in BOX_COLUMNS)
        scored = {"score": score} if isinstance(source, Predictions) and read.has("score") else {}
        return source.model_copy(update={"id": [image], "class_": name, "box": corners} | scored)

    def with_image_ids(self, query: str, role: str) -> str:
        """Makes each id its image's. An unknown one stays, for the audit to report."""
        source = self.config.inputs.get(role)
        order = "" if source and source.is_annotation else ", 0 AS tie_order"
        columns = f"* EXCLUDE (image) REPLACE (coalesce(image, id) AS id){order}"
        return f"SELECT {columns} FROM ({self.images.with_image(query)})"

    def find_sizes(self, labels: str, predictions: str) -> str:
        """Overlap doesn't change with scale, so sizes matter only where YOLO meets pixels."""
        pair = {"labels", "predictions"}
        factors = []
        if self.config.has_boxes and len(self.relative & pair) == 1:
            both = self.engine.rows(
                f"SELECT id FROM {labels} INTERSECT SELECT id FROM {predictions} ORDER BY 1"
            )
            known = [image for (image,) in both if self.images.key(image or "") in self.images.ids]
            factors = [(image, *self.images.size(image, self.config.pictures)) for image in known]
        return self.engine.stage({"id": "VARCHAR", "width": "DOUBLE", "height": "DOUBLE"}, factors)


def _annotation_files(request: Request) -> Iterator[tuple[Path, str]]:
    """Each file, with the path inside its folder less the extension."""
    kind = request.source.format
    assert kind
    for root in request.files:
        if not root.is_dir():
            raise KillgateError(
                f"{request.role}.path: {kind} takes a folder, and {root.as_posix()} is a file."
            )
        names = [
            n for n in files.members(root, kind) if n.rpartition("/")[2].lower() != "classes.txt"
        ]
        if not names and any(not name.lower().endswith("classes.txt") for name in files.walk(root)):
            raise KillgateError(f"{request.role}.path: {root.as_posix()} holds no {kind} file.")
        # With an image's extension, so that matching takes off this one and no other.
        yield from ((root / name, f"{name.rpartition('.')[0]}.png") for name in names)
