"""What a reader of boxes or masks is asked for, and the one form that each gives back."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from io import FileIO
from pathlib import Path

from ...common.errors import KillgateError, counted, fault
from ...common.formats import FORMATS
from ...common.language import tr, tr_later
from ...config import Config, Labels, Predictions
from ...engine import DuckDB
from .. import files
from ..canonical import CORNERS
from ..readers.text import not_text
from .coco_file import CocoFile
from .image_sizes import ImageSizes, Size
from .images import ImageNames, as_id
from .signatures import SIGNATURES, is_annotation

COLUMNS = {
    "file": "VARCHAR",
    "position": "BIGINT",
    "image": "VARCHAR",
    "class": "VARCHAR",
    **dict.fromkeys(CORNERS, "DOUBLE"),
    "score": "VARCHAR",
    "outline": "VARCHAR",
}


@dataclass(frozen=True)
class BoxRequest:
    """`sizes` are the images' sizes that the earlier inputs gave.

    `coco_files` has the files of each COCO input. `slice_values` has each image's value
    of the slice that a heat map's threshold goes by.
    """

    engine: DuckDB
    config: Config
    role: str
    paths: list[Path]
    images: ImageNames
    sizes: ImageSizes
    coco_files: Mapping[str, Sequence[CocoFile]]
    slice_values: Mapping[str, str]

    @cached_property
    def source(self) -> Labels | Predictions:
        return self.config.inputs[self.role]

    @property
    def needs_outlines(self) -> bool:
        return keeps_outlines(self.config) or bool(self.source.min_area)

    def scale(self, image: str, own: Size | None) -> Size:
        """The factors that bring boxes from this input's `own` size of an image to the labels'."""
        source, earlier = self.source, self.sizes.stated.get(image)
        scale = (earlier[0] / own[0], earlier[1] / own[1]) if earlier and own else (1, 1)
        if scale != (1, 1) and source.minimum_sizes:
            raise KillgateError(
                tr(
                    "{image} has one size in {role}, and another size in the labels. So killgate "
                    "can't tell which size min_area or min_length refers to. Save the boxes at "
                    "the image size that the labels use.",
                    role=self.role,
                    image=image,
                )
            )
        return scale

    def stage(self, rows: Iterable[Sequence[object]]) -> str:
        """A query for rows that have the `COLUMNS`."""
        return f"SELECT *, 0 AS tie_order FROM {self.engine.stage(COLUMNS, rows)}"

    def text(self, file: str) -> str:
        try:
            # Without a Path or a buffer, a small file takes a quarter of the time.
            with FileIO(file) as opened:
                return opened.readall().decode(self.source.codec)
        except UnicodeError:
            raise not_text(Path(file), self.source.codec, self.role) from None

    @cached_property
    def _folders(self) -> dict[Path, list[str] | None]:
        """Each folder of the input. If a glob chose some of its files, their paths inside it."""
        found: dict[Path, list[str] | None] = {}
        chosen = defaultdict(list)
        above_globs = list(filter(None, map(files.glob_folder, self.source.path)))
        for path in self.paths:
            if path.is_dir():
                found[path] = None
            elif folder := next(filter(path.is_relative_to, above_globs), None):
                chosen[folder].append(path.relative_to(folder).as_posix())
            else:
                raise KillgateError(
                    tr(
                        "{role}.path: {format} takes a folder or a glob, and {path} is a file. Name its folder.",
                        role=self.role,
                        format=self.source.format,
                        path=path.as_posix(),
                    )
                )
        return {**chosen, **found}

    def files(self) -> Iterator[tuple[str, str]]:
        """Each file of the input, with its path inside its folder."""
        kind = FORMATS[str(self.source.format)]
        for root, chosen in self._folders.items():
            folder = root.as_posix()
            if chosen is None:
                names = files.members(root, kind.name)
            else:
                names = [name for name in chosen if name.lower().endswith(kind.extensions)]
            names = list(filter(describes_an_image, names))
            if not names and any(map(describes_an_image, chosen or files.walk(root))):
                message = (
                    tr_later(
                        "{role}.path matches files in the folder '{folder}', but none of them is a "
                        "{format} file. Check the path and the format."
                    )
                    if chosen
                    else tr_later(
                        "{role}.path: The folder '{folder}' holds no {format} file. Check the "
                        "path and the format."
                    )
                )
                raise KillgateError(tr(message, role=self.role, folder=folder, format=kind.name))
            yield from ((f"{folder}/{name}", name) for name in names)

    def images_by_file(self) -> dict[str, str]:
        """The image of each file. It is the image with the same path, whatever the file says inside."""
        fitting = self.images.fitting_file
        fits = {file: fitting(as_id(name.rpartition(".")[0])) for file, name in self.files()}
        return self.one_image_each(fits)

    def one_image_each(self, fits: dict[str, list[str]]) -> dict[str, str]:
        """The image of each file. `fits` has the images that fit each file."""
        found = self.images.one_each(self.role, fits)
        if self.role == "labels" and (unlabelled := self.images.ids.keys() - found.values()):
            self._refuse_unread_labels(unlabelled)
        return found

    def _refuse_unread_labels(self, unlabelled: set[str]) -> None:
        """Refuses labels in another format, or not yet pulled by DVC. Their images would count as good."""
        kind, inputs = FORMATS[str(self.source.format)], self.config.inputs.values()
        read_here = {
            source.format for source in inputs if _folders_of(source) == _folders_of(self.source)
        }
        placeholders = (".npz", *(f"{extension}.dvc" for extension in kind.extensions))
        unread = []
        others = [e for name in SIGNATURES.keys() - read_here for e in FORMATS[name].extensions]
        for root in self._folders:
            for name in files.walk(root, [*others, *placeholders]):
                own = self.images.fitting_file(as_id(name.removesuffix(".dvc").rpartition(".")[0]))
                if unlabelled.intersection(own) and (
                    name.endswith(placeholders) or is_annotation(root / name)
                ):
                    unread.append((root / name).as_posix())
        if unread:
            summary = tr(
                "labels: killgate found {files} that would be ignored, because the format is not "
                "the same as the other labels have. Each seems to be the label of an image. "
                "Without its label, that image would count as good.",
                files=counted(len(unread), "file"),
            )
            raise KillgateError(
                fault(
                    summary,
                    unread,
                    tr(
                        "Convert each file to the format {format}. If a name ends in .dvc, run "
                        "dvc pull to get the real file.",
                        format=kind.name,
                    ),
                )
            )


@dataclass(frozen=True)
class BoxRows:
    """`query` selects the `COLUMNS` and `tie_order`. `noun` is what `position` counts, as in "line".

    `files` has each image that the input lists, with or without a box, and the file that lists it.
    `sizes` are the request's sizes, with those that this input adds.
    `below_size` counts, for each image, the regions that the reader left out as too small.
    `blank` are the images whose mask shows nothing. `heat_maps` has each image's file and threshold.
    """

    query: str
    noun: str
    files: Mapping[str, str]
    sizes: ImageSizes
    declared_classes: Sequence[str] = ()
    below_size: Mapping[str, int] = field(default_factory=dict)
    blank: Sequence[str] = ()
    heat_maps: dict[str, tuple[Path, float]] = field(default_factory=dict)


def _folders_of(source: Labels | Predictions) -> list[Path]:
    """Each path of an input, up to its first wildcard."""
    return [files.glob_folder(pattern) or Path(pattern) for pattern in source.path]


def refuse_images_without_mask(role: str, images: list[str], fix: list[str]) -> None:
    if images:
        raise KillgateError(
            fault(
                tr(
                    "{role}: killgate found {images} with no mask.",
                    role=role,
                    images=counted(len(images), "image"),
                ),
                images,
                fix,
            )
        )


def keeps_outlines(config: Config) -> bool:
    """Whether shapes are compared as they are, rather than by the boxes around them."""
    return bool(config.coverage) or config.labels.is_mask or config.predictions.is_mask


def describes_an_image(name: str) -> bool:
    """False for classes.txt, which labelling tools save among the YOLO files."""
    return not f"/{name.lower()}".endswith("/classes.txt")
