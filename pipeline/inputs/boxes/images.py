"""The images of a run with boxes, and which image a name in an input stands for."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property

from ...common.errors import KillgateError, Problems, counted, fault, joined_with_and
from ...common.formats import without_image_extension
from ...common.language import tr, tr_count
from ...common.names import trimmed

_LEADING_ZEROS = re.compile(r"(?<![^/])0+(?=\d+$)")


def as_id(name: str) -> str:
    """A name as the engine spells an id: trimmed, and with / for a backslash."""
    return (name.strip() if name.isascii() else trimmed(name)).replace("\\", "/")


class ImageNames:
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
    def _by_short_name(self) -> dict[str, list[str]]:
        """The images by their stem without a number's leading zeros, with and without the folder."""
        found = defaultdict(list)
        for image in self.ids:
            key = _LEADING_ZEROS.sub("", without_image_extension(image))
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
        return self._by_stem.get(name) or self._by_short_name.get(_LEADING_ZEROS.sub("", name), [])

    def fitting_file(self, name: str) -> list[str]:
        """The images that a file may belong to. `name` is a for a.npy, and a.png for a.png.npy."""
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
        found = {entry: images[0] for entry, images in fits.items() if len(images) == 1}
        last = {image: entry for entry, image in found.items()}
        problems = Problems()
        if unknown := [entry for entry, images in fits.items() if not images]:
            some = ", ".join(list(self.ids)[:3])
            fix = [
                tr(
                    "If a name is wrong, correct it. For the image a/b.jpg, the name must be a/b, "
                    "with any extension. Some images of this test are: {some}.",
                    some=some,
                ),
                tr("If the image belongs to the test, list it in inspected."),
            ]
            problems.append(
                fault(
                    tr_count(
                        "{role}: {count:,} name matches no image of this test.",
                        "{role}: {count:,} names match no image of this test.",
                        len(unknown),
                        role=role,
                    ),
                    unknown,
                    fix,
                )
            )
        with problems.gathering():
            self.refuse_ambiguous(role, fits)
        if twice := [
            joined_with_and([one, last[image]])
            for one, image in found.items()
            if last[image] != one
        ]:
            summary = tr(
                "{role}: killgate found {pairs} of files or entries. In each pair, both are for the same image.",
                role=role,
                pairs=counted(len(twice), "pair"),
            )
            problems.append(
                fault(summary, twice, tr("Merge the two, or remove the one that is out of date."))
            )
        return KillgateError(*problems)

    def refuse_ambiguous(self, role: str, fits: Mapping[str, list[str]]) -> None:
        ambiguous = [
            tr(
                "{name} matches {first} and {others}",
                name=name,
                first=images[0],
                others=", ".join(images[1:3]),
            )
            for name, images in fits.items()
            if len(images) > 1
        ]
        if ambiguous:
            summary = tr(
                "{role}: killgate can't tell which image is meant by {names}. Each name below matches several images.",
                role=role,
                names=counted(len(ambiguous), "name"),
            )
            fixes = [
                tr(
                    "If the images are in different folders, give the annotation files the "
                    "same folders. For example, x/a.txt belongs to x/a.jpg. In a table, write "
                    "the folder in the id."
                ),
                tr("If the images differ only by their extension, rename one of them."),
            ]
            raise KillgateError(fault(summary, ambiguous, fixes))
