"""Cuts one mask or heat map into regions, as the input's keys say."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ...common.errors import KillgateError, listed, quoted
from ...common.names import fold
from ...config import Column, Labels, Predictions
from ..local import file_digest
from ..renaming import renaming
from . import sizes
from .annotation import Mark
from .outlines import WHOLE_IMAGE, Bitmap, Shape
from .pixels import BACKGROUND, Array, pixel_key, read_levels, read_values
from .reading import BoxRequest
from .regions import Patch, Regions

MOST_REGIONS = 10_000


@dataclass
class Mask:
    """One file, and what has been found in it. `name` is the class of a region with no other."""

    file: str
    image: str
    name: str
    marks: list[Mark] = field(default_factory=list)
    below_size: int = 0
    enlarged: bool = False
    values: list[str] = field(default_factory=list)
    heat_map: tuple[Path, float] | None = None


def cell(key: str, column: Column, file: str, name: str) -> str:
    """A mask has the columns of a folder of images: its path as id, and its folder as label."""
    cells = {"id": name, "label": Path(file).parent.name}
    if (text := cells.get(fold(column.column))) is None:
        raise KillgateError(
            f"{key}: a mask has only the columns id (its path) and label (its folder)."
        )
    if not (found := re.search(column.pattern or "(.*)", text)) or not found[1]:
        raise KillgateError(
            f"{key}: {file} doesn't match the pattern {quoted(column.pattern or '')}. Correct "
            "the pattern, or move what is no mask out of the folder."
        )
    return found[1]


def _is_background(name: str) -> bool:
    return fold(name).strip("_") in {"background", "bg", "背景"}


def _in_units_of(levels: Array, threshold: float) -> float:
    """The 0.3 of a float32 map is not Python's, but lies on a threshold of 0.3 all the same."""
    with np.errstate(over="ignore"):
        return float(levels.dtype.type(threshold)) if levels.dtype.kind == "f" else threshold


def _as_written(levels: Array, level: float) -> float:
    """The reverse of `_in_units_of`: the shortest decimal that gives this level."""
    return (float(str(levels.dtype.type(level))) if levels.dtype.kind == "f" else level) + 0


class Cutter:
    """Cuts an input's masks into regions. Several threads may use it at once."""

    def __init__(self, request: BoxRequest) -> None:
        self._request, self._source = request, request.source
        self._names = renaming(request.source).names
        self._keys = {pixel_key(key): key for key in self._names}
        self._blank_sizes: dict[str, tuple[int, int]] = {}
        self._good = set(map(fold, request.config.classes.good))
        self._check_background()

    def _check_background(self) -> None:
        """A defect taken for it would vanish; taken for a defect, it would cover every other."""
        role, classes = self._request.role, self._request.config.classes
        names = {value: self._names[key] for value, key in self._keys.items()}
        zero, defects = names.pop(BACKGROUND, ""), set(map(fold, classes.defects or []))
        others = set(map(fold, names.values()))
        is_inverted = others and others <= self._good and fold(zero) not in self._good
        if fold(zero) in defects or (zero and is_inverted and not _is_background(zero)):
            raise KillgateError(
                f"{role}.names: 0 is the background of a mask, so it can't be the defect "
                f"{quoted(zero)}. Start a list with the background's name; invert masks that "
                "draw their defects in black."
            )
        for name in filter(_is_background, others - self._good - defects):
            raise KillgateError(
                f"{role}.names: only 0 and black are background by themselves, so {quoted(name)} "
                "would be a defect. If it is none, add it to classes.good."
            )

    def cut(self, mask: Mask) -> Mask:
        source = self._source
        if source.threshold is None:
            self._by_value(mask)
        elif isinstance(source, Labels):
            self._noisy_label(mask, source.threshold)
        else:
            self._heat_map(mask, source)
        if source.class_:
            self._agree_with_folder(mask)
        return mask

    def _agree_with_folder(self, mask: Mask) -> None:
        is_good = fold(mask.name) in self._good
        if is_good and mask.marks:
            raise KillgateError(
                f"{mask.file} marks a defect, but its folder says {quoted(mask.name)}. Move the "
                "image and the mask to the defect's folder, or clear the mask."
            )
        if not (is_good or mask.marks or mask.below_size):
            mask.marks.append(Mark(mask.name, Shape((0, 0, 0, 0), WHOLE_IMAGE)))

    def _by_value(self, mask: Mask) -> None:
        # Most masks are blank, and a program writes each blank one with the same bytes.
        digest = file_digest(Path(mask.file))
        if digest in self._blank_sizes:
            self._note_size(mask, self._blank_sizes[digest])
            return
        array, spell = read_values(Path(mask.file), self._names)
        if not array.any():
            self._blank_sizes[digest] = array.shape[1], array.shape[0]
        patch = self._patch(mask, array, array != 0)
        spelt = {value: spell(value) for value in np.unique(patch.values).tolist() if value}
        spelt = {value: key for value, key in spelt.items() if key != BACKGROUND}
        if not self._names:
            mask.values = list(dict.fromkeys(spelt.values()))[:3]
            if len(mask.values) == 1:
                self._add(mask, patch, np.isin(patch.values, list(spelt)), mask.name)
            return
        if unknown := [key for key in spelt.values() if key not in self._keys]:
            role = self._request.role
            raise KillgateError(
                f"{mask.file} has pixels of {listed(unknown, 8)}, which {role}.names lacks. Name "
                f"each. If they are soft edges or JPEG noise, set {role}.threshold in its place."
            )
        by_class = defaultdict(list)
        for value, key in spelt.items():
            by_class[fold(self._names[self._keys[key]])].append(value)
        for name, values in by_class.items():
            if name not in self._good:
                self._add(mask, patch, np.isin(patch.values, values), self._keys[spelt[values[0]]])

    def _noisy_label(self, mask: Mask, threshold: float) -> None:
        levels = read_levels(Path(mask.file), takes_colours=True)
        threshold = _in_units_of(levels, threshold)
        if 0 < (highest := levels.max()) < threshold:
            raise KillgateError(
                f"{mask.file} marks something, but its highest value, {highest:g}, is under "
                "labels.threshold, so its image would be good. Lower the threshold, or set "
                "labels.names in its place. If the image is good, clear the mask."
            )
        patch = self._patch(mask, levels, levels >= threshold)
        self._add(mask, patch, patch.values >= threshold, mask.name)

    def _heat_map(self, mask: Mask, model: Predictions) -> None:
        """Its regions; then those of the pixels in the review band; else its worst pixel."""
        levels = read_levels(Path(mask.file), takes_colours=False)
        risks = levels if model.sign > 0 else -levels.astype(float)
        reaches = np.greater if model.at_threshold == "pass" else np.greater_equal
        thresholds = self._thresholds(mask.image, model)
        mask.heat_map = Path(mask.file), thresholds[0]
        limits = [model.sign * _in_units_of(levels, threshold) for threshold in thresholds]
        peak, found = float(risks.max()), []
        above = np.inf
        for limit in (limit for limit in limits if reaches(peak, limit)):
            patch = self._patch(mask, risks, reaches(risks, limit))
            band = reaches(patch.values, limit) & ~reaches(patch.values, above)
            found += self._regions(mask, patch, band, mask.name)
            above = limit
        if model.min_area or model.min_length:
            mask.marks = [Mark(mask.name, shape) for shape, _ in found]
            return
        # Scaling may have lost the worst pixel, which is the image's score all the same.
        found.sort(key=lambda region: -region[1])
        found[:1] = [(found[0][0] if found else self._worst_pixel(mask, risks), peak)]
        mask.marks = [
            Mark(mask.name, shape, _as_written(levels, model.sign * risk)) for shape, risk in found
        ]

    def _thresholds(self, image: str, model: Predictions) -> list[float]:
        """The one that rejects, and then the one that sends to review.

        Where the image's slice isn't known yet, they are out of reach, which leaves only its score.
        """
        config, role, member = (
            self._request.config,
            self._request.role,
            self._request.members.get(image, ""),
        )
        given = list(model.thresholds.values())
        if (by := given[0].by) and (model.min_area or model.min_length):
            if fold(config.slices[by].column) != "id":
                raise KillgateError(
                    f"{role}.threshold: with a size, a heat map is judged before any table is joined, so "
                    f"slices.{by} must come from the image's path, as in {{column: id, pattern: '([^/]+)/'}}."
                )
            member = cell(f"slices.{by}", config.slices[by], image, image)
            if given[0].at(member) is None:
                raise KillgateError(
                    f"{role}.threshold has no value for {quoted(member)}, as in {image}."
                )
        found = (threshold.at(member) for threshold in given)
        return [model.sign * np.inf if value is None else value for value in found]

    def _worst_pixel(self, mask: Mask, risks: Array) -> Shape:
        height, width = risks.shape
        self._note_size(mask, (width, height))
        across, down = self._request.images.known_size(mask.image) or (width, height)
        row, column = divmod(int(risks.argmax()), width)
        x, y = across / width, down / height
        return Shape((column * x, row * y, (column + 1) * x, (row + 1) * y))

    def _note_size(self, mask: Mask, size: tuple[int, int]) -> None:
        images = self._request.images
        note = images.state_size if isinstance(self._source, Labels) else images.assume_size
        note(mask.image, size)
        width, height = images.known_size(mask.image) or size
        mask.enlarged = width > size[0] or height > size[1]

    def _patch(self, mask: Mask, array: Array, marked: Bitmap) -> Patch:
        """At the size of the label, else of the image."""
        self._note_size(mask, size := (array.shape[1], array.shape[0]))
        width, height = (marked.any() and self._request.images.size(mask.image)) or size
        return Patch.of(array, marked, (round(width), round(height)))

    def _add(self, mask: Mask, patch: Patch, chosen: Bitmap, value: str) -> None:
        mask.marks += [Mark(value, shape) for shape, _ in self._regions(mask, patch, chosen, value)]

    def _regions(
        self, mask: Mask, patch: Patch, chosen: Bitmap, value: str
    ) -> list[tuple[Shape, float]]:
        """Specks go here already, so that a noisy map doesn't fill the engine with them."""
        if not chosen.any():
            return []
        role, regions = self._request.role, Regions(patch, chosen)
        least = sizes.least(self._request.config, role, self._names.get(value, value))
        small = least.excludes(regions.areas, regions.lengths)
        mask.below_size += int(small.sum())
        if len(mask.marks) + (~small).sum() > MOST_REGIONS:
            raise KillgateError(
                f"{mask.file} is over the limit of {MOST_REGIONS:,} regions in a mask. Is it "
                f"noise? Set {role}.threshold, or {role}.min_area, to what the line uses."
            )
        return list(regions.shapes(~small))
