"""All the images of a run with boxes: which one a name stands for, and how large it is."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from ...common.errors import KillgateError, Problems, counted, fault
from ...common.formats import IMAGE_EXTENSIONS
from ...common.names import trimmed
from .outlines import numbers

Size = tuple[float, float]
_ZEROS = re.compile(r"(?<![^/])0+(?=\d+$)")


def as_id(name: str) -> str:
    return (name.strip() if name.isascii() else trimmed(name)).replace("\\", "/")


def stem(name: str) -> str:
    """Only a known extension is taken off, so that part.v2 is not taken for part."""
    start, dot, extension = name.rpartition(".")
    return (start if dot + extension.lower() in IMAGE_EXTENSIONS else name).removeprefix("./")


class Images:
    """`size_decides` says that an image's size bears on a figure that can be gated."""

    def __init__(self, names: Iterable[str], folder: Path | None, *, size_decides: bool) -> None:
        self.ids = dict.fromkeys(map(as_id, names))
        self._folder, self._size_decides = folder, size_decides
        self._opened: set[Path] = set()
        self._stated: dict[str, Sequence[Any]] = {}
        self._measured: dict[str, Size | None] = {}
        self._assumed: dict[str, Size] = {}
        self._files: dict[str, tuple[Path | None, Size | None]] = {}
        self.sized_by_labels: set[str] = set()

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for image in self.ids:
            found[stem(image)].append(image)
        return found

    @cached_property
    def _loosely(self) -> dict[str, list[str]]:
        """Without a number's zeros, and without the folder too."""
        found = defaultdict(list)
        for image in self.ids:
            key = _ZEROS.sub("", stem(image))
            for form in {key, key.rpartition("/")[2]}:
                found[form].append(image)
        return found

    def fitting(self, name: str) -> list[str]:
        """The images that a name may stand for."""
        if name in self.ids or (name := as_id(name)) in self.ids:
            return [name]
        return self.fitting_stem(stem(name))

    def fitting_stem(self, name: str) -> list[str]:
        return self._by_stem.get(name) or self._loosely.get(_ZEROS.sub("", name), [])

    def fitting_file(self, name: str) -> list[str]:
        """For a file's name without its own extension. Its image's may be left, as in a.png.npy."""
        return self.fitting_stem(name) or self.fitting(name)

    def one_each(self, role: str, fits: Mapping[str, list[str]]) -> dict[str, str]:
        """From the images that fit each place in an input, the one that it stands for."""
        found = {place: images[0] for place, images in fits.items() if len(images) == 1}
        last = {image: place for place, image in found.items()}
        if len(last) == len(fits):
            return found
        problems = Problems()
        if unknown := [place for place, images in fits.items() if not images]:
            some = ", ".join(list(self.ids)[:3])
            fix = (
                f"name each by its image's path, without the extension. The images are {some} and "
                "so on: list them all in inspected."
            )
            problems.append(
                fault(f"{role}: {counted(len(unknown), 'unknown image')}.", unknown, fix)
            )
        with problems.gathering():
            self.refuse_unsure(role, fits)
        if twice := [f"{p} and {last[image]}" for p, image in found.items() if last[image] != p]:
            summary = f"{role}: {counted(len(twice), 'pair')} for the same image."
            problems.append(
                fault(summary, twice, "merge the two, or remove the one that is stale.")
            )
        raise KillgateError(*problems)

    def refuse_unsure(self, role: str, fits: Mapping[str, list[str]]) -> None:
        if unsure := [f"{p} fits {' and '.join(i[:3])}" for p, i in fits.items() if i[1:]]:
            summary = f"{role}: {counted(len(unsure), 'name')} that several images fit."
            fix = "give each its image's folder, or rename images that differ only by extension."
            raise KillgateError(fault(summary, unsure, fix))

    def state_size(self, image: str, sides: Sequence[Any], *, by_labels: bool) -> Size:
        """Takes a width and a height as an annotation writes them, and gives its boxes' scale.

        The first size to be usable holds, which is the labels'.
        """
        if not (first := self.stated_size(image)):
            self._stated[image] = sides
            if by_labels and _size(sides):
                self.sized_by_labels.add(image)
        elif own := _size(sides):
            return first[0] / own[0], first[1] / own[1]
        return 1, 1

    def assume_size(self, image: str, size: Size) -> None:
        """Takes a predicted mask's size, which holds if nothing else gives one."""
        self._assumed.setdefault(image, size)

    def stated_size(self, image: str) -> Size | None:
        return _size(self._stated[image]) if image in self._stated else None

    def known_size(self, image: str) -> Size | None:
        """The size that an image's boxes were placed by, if any was."""
        return self.stated_size(image) or self._measured.get(image)

    def size(self, image: str) -> Size | None:
        """From the annotations, else from the image's file."""
        if self._folder and not self.stated_size(image) and image not in self._measured:
            self._measured[image] = self.file_size(image)
        return self.known_size(image) or self._assumed.get(image)

    def file_size(self, image: str, *, decides: bool = True) -> Size | None:
        """From the image's own file. If the size `decides` a result, the file counts as `opened`."""
        if not self._folder:
            return None
        if image not in self._files:
            from .image_files import find_image, image_size

            path = find_image(self._folder, image)
            self._files[image] = path, image_size(path) if path else None
        path, size = self._files[image]
        if decides and path and size:
            self._opened.add(path)
        return size

    def needed_size(self, image: str, purpose: str) -> Size:
        if not (size := self.size(image)):
            raise unknown_size(image, purpose)
        return size

    @property
    def opened(self) -> list[Path]:
        """The files that a verdict rests on, since they gave a size."""
        return sorted(self._opened) if self._size_decides else []

    @property
    def has_sizes(self) -> bool:
        return bool(self._folder or self._stated or self._assumed)


def unknown_size(image: str, purpose: str) -> KillgateError:
    return KillgateError(
        f"The size of {image} is needed {purpose}. No annotation gives it, and the image "
        "can't be opened: set image_folder to its folder."
    )


def _size(sides: Sequence[Any]) -> Size | None:
    """Tools write 0, or nothing, where they don't know the size."""
    try:
        width, height = numbers(sides)
    except ValueError:
        return None
    return (width, height) if min(width, height) > 0 else None
