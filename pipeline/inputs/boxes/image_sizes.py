"""The width and the height of each image, from the annotations or from the image's own file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from ...common.errors import KillgateError
from ...common.language import tr
from .outlines import numbers

Size = tuple[float, float]


class ImageHeaders:
    """Reads the sizes of the images in a folder. It opens each file once.

    It also lists the files whose size went into a result, for the fingerprint. No answer depends
    on that list.
    """

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self._headers: dict[str, tuple[Path, Size] | None] = {}
        self._used: set[Path] = set()

    def size(self, image: str, *, for_a_result: bool = True) -> Size | None:
        """None if the image has no file that can be read."""
        if not self.folder:
            return None
        if image not in self._headers:
            self._headers[image] = _read_header(self.folder, image)
        if not (header := self._headers[image]):
            return None
        path, size = header
        if for_a_result:
            self._used.add(path)
        return size

    @property
    def used_for_results(self) -> list[Path]:
        return sorted(self._used)


def _read_header(folder: Path, image: str) -> tuple[Path, Size] | None:
    from .image_files import find_image, image_size

    path = find_image(folder, image)
    size = image_size(path) if path else None
    return (path, size) if path and size else None


@dataclass(frozen=True)
class ImageSizes:
    """The sizes that are known once some inputs have been read. The first input to give one wins.

    `stated` are the sizes that annotations or label masks give. `of_labels` are those of them that
    the labels give. `of_masks` are the sizes of predicted masks and of COCO's RLE. A model often
    works on a resized image, so those count only if nothing else gives a size.
    """

    headers: ImageHeaders
    stated: Mapping[str, Size] = field(default_factory=dict)
    of_labels: Mapping[str, Size] = field(default_factory=dict)
    of_masks: Mapping[str, Size] = field(default_factory=dict)

    def with_stated(self, sizes: Mapping[str, Size], role: str) -> Self:
        stated = {**sizes, **self.stated}
        return replace(
            self, stated=stated, of_labels=stated if role == "labels" else self.of_labels
        )

    def with_masks(self, sizes: Mapping[str, Size]) -> Self:
        return replace(self, of_masks={**sizes, **self.of_masks})

    @property
    def has_any(self) -> bool:
        return bool(self.headers.folder or self.stated or self.of_masks)

    def of(self, image: str) -> Size | None:
        """The size that the image's boxes are measured in, for a result."""
        return self.stated.get(image) or self.headers.size(image) or self.of_masks.get(image)

    def required(self, image: str, purpose: str) -> Size:
        if not (size := self.of(image)):
            raise unknown_size(image, purpose)
        return size

    def frame(self, image: str) -> Size | None:
        """Like `of`, but never a predicted mask's size, and the file is not fingerprinted."""
        return self.stated.get(image) or self.headers.size(image, for_a_result=False)


def unknown_size(image: str, purpose: str) -> KillgateError:
    return KillgateError(
        tr(
            "killgate needs the width and height of {image} {purpose}. No annotation gives them, "
            "and the image can't be opened. Set image_folder to the folder of the images.",
            image=image,
            purpose=purpose,
        )
    )


def usable_size(sides: Sequence[Any]) -> Size | None:
    """A width and a height as an annotation writes them. Tools write 0 or nothing for "unknown"."""
    try:
        width, height = numbers(sides)
    except ValueError:
        return None
    return (width, height) if min(width, height) > 0 else None
