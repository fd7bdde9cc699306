"""The images of a run with boxes, and which image a name in an input stands for."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property

from ...common.errors import KillgateError, Problems, counted, fault
from ...common.formats import without_image_extension
from ...common.names import trimmed

_ZEROS = re.compile(r"(?<![^/])0+(?=\d+$)")


def as_id(name: str) -> str:
    return (name.strip() if name.isascii() else trimmed(name)).replace("\\", "/")


class Images:
    """`ids` are the names of all the images, in the order in which they were listed."""

    def __init__(self, names: Iterable[str]) -> None:
        self.ids = dict.fromkeys(map(as_id, names))

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for image in self.ids:
            found[without_image_extension(image)].append(image)
        return found

    @cached_property
    def _loosely(self) -> dict[str, list[str]]:
        """Without a number's zeros, and without the folder too."""
        found = defaultdict(list)
        for image in self.ids:
            key = _ZEROS.sub("", without_image_extension(image))
            for form in {key, key.rpartition("/")[2]}:
                found[form].append(image)
        return found

    def fitting(self, name: str) -> list[str]:
        """The images that a name may stand for."""
        if name in self.ids or (name := as_id(name)) in self.ids:
            return [name]
        return self.fitting_stem(without_image_extension(name))

    def only(self, name: str) -> str | None:
        """The image that a name stands for, if exactly one fits."""
        if name in self.ids:
            return name
        images = self.fitting(name)
        return images[0] if len(images) == 1 else None

    def fitting_stem(self, name: str) -> list[str]:
        return self._by_stem.get(name) or self._loosely.get(_ZEROS.sub("", name), [])

    def fitting_file(self, name: str) -> list[str]:
        """For a file's name without its own extension. Its image's may be left, as in a.png.npy."""
        return self.fitting_stem(name) or self.fitting(name)

    def one_each(self, role: str, fits: Mapping[str, list[str]]) -> dict[str, str]:
        """The image of each file of an input. `fits` has the images that fit each file.

        Each file must fit exactly one image, which no other file fits.
        """
        found = {file: images[0] for file, images in fits.items() if len(images) == 1}
        if len(set(found.values())) < len(fits):
            raise self.mismatch(role, fits)
        return found

    def mismatch(self, role: str, fits: Mapping[str, list[str]]) -> KillgateError:
        """The error for the entries of an input that fit no image, several, or another entry's."""
        found = {place: images[0] for place, images in fits.items() if len(images) == 1}
        last = {image: place for place, image in found.items()}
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
            self.refuse_ambiguous(role, fits)
        if twice := [f"{p} and {last[image]}" for p, image in found.items() if last[image] != p]:
            summary = f"{role}: {counted(len(twice), 'pair')} for the same image."
            problems.append(
                fault(summary, twice, "merge the two, or remove the one that is stale.")
            )
        return KillgateError(*problems)

    def refuse_ambiguous(self, role: str, fits: Mapping[str, list[str]]) -> None:
        if unsure := [f"{p} fits {' and '.join(i[:3])}" for p, i in fits.items() if i[1:]]:
            summary = f"{role}: {counted(len(unsure), 'name')} that several images fit."
            fix = "give each its image's folder, or rename images that differ only by extension."
            raise KillgateError(fault(summary, unsure, fix))
