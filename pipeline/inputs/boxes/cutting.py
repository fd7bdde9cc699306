"""Cuts one mask or heat map into regions, as the input's keys say."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ...common.errors import KillgateError, fault, quoted
from ...common.language import tr
from ...common.names import BLANK, fold
from ...config import Column, Labels, Predictions
from ..local import file_digest
from .annotation import MarkedShape
from .image_sizes import Size
from .legend import MaskLegend
from .minimum_sizes import minimum_size
from .outlines import NO_PLACE, Bitmap, Shape
from .pixels import (
    BACKGROUND,
    Array,
    MaskPixels,
    PixelValues,
    as_written,
    brightest,
    in_units_of,
    read_mask,
)
from .reading import BoxRequest
from .regions import Patch, Regions
from .scale import PixelScale

MOST_REGIONS = 10_000


@dataclass
class Mask:
    """One file, and what has been found in it. `MaskCutter.cut` fills in the fields after the third.

    `default_class` is the class of a region whose pixel value names none: the mask's folder, or
    "defect". `below_size` counts the regions that are too small to count.
    The mask `is_blank` if it shows nothing: no region of any size, and no score.
    For an input with no `names`, `pixel_values` has the first few values other than 0.
    `heat_map` is the file and the threshold, for the gallery.
    """

    file: str
    image: str
    default_class: str
    size: Size = (0, 0)
    regions: list[MarkedShape] = field(default_factory=list)
    below_size: int = 0
    is_blank: bool = False
    is_mostly_defect: bool = False
    pixel_values: list[str] = field(default_factory=list)
    heat_map: tuple[Path, float] | None = None


def value_in_path(key: str, column: Column, file: str, name: str) -> str:
    """What the config's `key` reads from a mask's path. `name` is that path inside the input's folder.

    A mask has the columns of a folder of images: `id` is its name, and `label` is its folder.
    """
    cells = {"id": name, "label": Path(file).parent.name}
    if (text := cells.get(fold(column.column))) is None:
        raise KillgateError(
            tr(
                "{key}: a mask has only the columns id (its path) and label (its folder). Name one of these two.",
                key=key,
            )
        )
    if not (found := re.search(column.pattern or "(.*)", text)) or not found[1]:
        summary = tr(
            "{key}: {file} doesn't match the pattern {pattern}.",
            key=key,
            file=file,
            pattern=quoted(column.pattern or ""),
        )
        fixes = [
            tr("If the file is a mask, correct the pattern."),
            tr("If the file is not a mask, move it out of the folder."),
        ]
        raise KillgateError(fault(summary, [], fixes))
    return found[1]


class MaskCutter:
    """Cuts an input's masks into regions. Several threads may use it at once."""

    def __init__(self, request: BoxRequest) -> None:
        self._request, self._source = request, request.source
        self._legend = MaskLegend(request.config, request.role)
        self._scale = PixelScale(request.config.mm_per_pixel, request.sizes)
        self._blank_sizes: dict[str, Size] = {}
        self._good = request.config.classes.folded_good
        if self._legend.names and request.source.threshold is not None:
            self._legend.check_colours(self._least_brightness)

    @property
    def _least_brightness(self) -> float:
        """The threshold of masks with soft edges, which is one number for all of them."""
        threshold = self._source.threshold
        assert threshold is not None
        return threshold if isinstance(threshold, float) else threshold.values[""]

    def cut(self, mask: Mask) -> Mask:
        """Reads a mask's file, and gives the mask with its regions."""
        source = self._source
        if source.threshold is None:
            self._cut_by_value(mask)
        elif self._legend.names:
            self._cut_by_nearest_colour(mask)
        elif isinstance(source, Labels):
            self._cut_noisy_label(mask)
        else:
            self._cut_heat_map(mask, source)
        if source.class_:
            self._apply_class_of_folder(mask)
        if not mask.heat_map:
            mask.is_blank = not (mask.regions or mask.below_size)
        return mask

    def _apply_class_of_folder(self, mask: Mask) -> None:
        """A mask in a good folder must be blank. In a defect's folder, even a blank mask is a defect."""
        is_good = fold(mask.default_class) in self._good
        if is_good and mask.regions:
            raise KillgateError(
                tr(
                    "{file} marks a defect, but it is in the folder {name}, which means good. "
                    "Move the image and the mask to the defect's folder. If the image is good, "
                    "clear the mask.",
                    file=mask.file,
                    name=quoted(mask.default_class),
                )
            )
        if not (is_good or mask.regions or mask.below_size):
            mask.regions.append(MarkedShape(mask.default_class, NO_PLACE))

    def _cut_by_value(self, mask: Mask) -> None:
        # Most masks are blank, and a program writes each blank one with the same bytes.
        digest = file_digest(Path(mask.file))
        if digest in self._blank_sizes:
            mask.size = self._blank_sizes[digest]
            return
        pixels = read_mask(Path(mask.file))
        if pixels.is_lossy and isinstance(self._source, Labels):
            raise KillgateError(
                tr(
                    "{file} is saved with lossy compression, such as JPEG, which changes the "
                    "values of its pixels. Set labels.threshold, as in threshold: 128 for white "
                    "on black. Masks of class numbers must be exported again as PNG.",
                    file=mask.file,
                )
            )
        values = self._legend.values(pixels)
        if not (self._legend.zero_is_a_defect or values.array.any()):
            self._blank_sizes[digest] = values.array.shape[1], values.array.shape[0]
        if self._legend.names:
            self._add_named(mask, values)
        else:
            self._add_unnamed(mask, values)

    def _add_unnamed(self, mask: Mask, values: PixelValues) -> None:
        """With no `names`, any value but 0 is a defect. The caller refuses a second such value."""
        array = values.array
        marked = array != 0
        keys = values.keys_of(marked)
        defects = [number for number, value in keys.items() if value != BACKGROUND]
        mask.pixel_values = list(dict.fromkeys(keys[number] for number in defects))[:3]
        if len(defects) < len(keys):
            marked = np.isin(array, defects)
        if len(mask.pixel_values) < 2:
            self._add_marked(mask, marked)

    def _add_marked(self, mask: Mask, marked: Bitmap) -> None:
        mask.is_mostly_defect = bool(2 * np.count_nonzero(marked) > marked.size)
        patch = self._patch(mask, marked, marked)
        regions = self._regions(mask, patch, patch.values, mask.default_class)
        mask.regions += [MarkedShape(mask.default_class, shape) for shape, _ in regions]

    def _add_named(self, mask: Mask, values: PixelValues, scores: Array | None = None) -> None:
        """Adds the regions of each class of `names`. A region's score is the highest of its `scores`."""
        array = values.array
        marked = np.ones(array.shape, bool) if self._legend.zero_is_a_defect else array != 0
        keys = values.keys_of(marked)
        defects = self._legend.defects(mask.file, keys)
        if sum(map(len, defects.values())) < len(keys):
            marked = np.isin(array, [number for own in defects.values() for number in own])
        patch = self._patch(mask, array, marked)
        scored = patch if scores is None else self._patch(mask, scores, marked)
        for key, numbers in defects.items():
            name = self._class_of(mask, key)
            for shape, peak in self._regions(mask, scored, np.isin(patch.values, numbers), name):
                # A black defect must not get a score under the threshold, or it would not count.
                score = (
                    None
                    if scores is None
                    else max(as_written(scores, peak), self._least_brightness)
                )
                mask.regions.append(MarkedShape(name, shape, score))

    def _class_of(self, mask: Mask, key: str) -> str:
        """With `class`, the folder names the defect, and `names` only says which pixels show it."""
        borderline = map(fold, self._request.config.classes.borderline)
        is_borderline = fold(self._legend.names[key]) in borderline
        return mask.default_class if self._source.class_ and not is_borderline else key

    def _cut_by_nearest_colour(self, mask: Mask) -> None:
        pixels, source = read_mask(Path(mask.file)), self._source
        levels = brightest(pixels.colours())
        if isinstance(source, Labels):
            is_bright, scores = self._bright_pixels(pixels, levels), None
        else:
            is_bright, scores = levels >= in_units_of(levels, self._least_brightness), levels
        self._add_named(mask, self._legend.nearest(pixels, is_bright), scores)

    def _cut_noisy_label(self, mask: Mask) -> None:
        pixels = read_mask(Path(mask.file))
        self._add_marked(mask, self._bright_pixels(pixels, pixels.levels(takes_colours=True)))

    def _bright_pixels(self, label: MaskPixels, levels: Array) -> Bitmap:
        """The pixels of a label that reach the threshold."""
        threshold, highest = in_units_of(levels, self._least_brightness), levels.max()
        if 0 < highest < threshold and not self._legend.zero_is_a_defect:
            summary = tr(
                "{file} is not blank, but its highest value, {highest:g}, is under "
                "labels.threshold. So its image would count as good.",
                file=label.file,
                highest=highest,
            )
            fixes = [
                tr(
                    "If the mask shows a defect, lower labels.threshold, or replace it with "
                    "labels.names."
                ),
                tr("If the image is good, clear the mask."),
            ]
            raise KillgateError(fault(summary, [], fixes))
        return levels >= threshold

    def _cut_heat_map(self, mask: Mask, model: Predictions) -> None:
        """A heat map has the regions that reach the threshold, and those in the review band.

        If it has none, its worst pixel takes their place, so that the image still gets a score.
        """
        levels = read_mask(Path(mask.file)).levels(takes_colours=False)
        mask.size = levels.shape[1], levels.shape[0]
        defect_scores = levels if model.sign > 0 else -levels.astype(float)
        reaches = np.greater if model.at_threshold == "pass" else np.greater_equal
        thresholds = self._thresholds(mask.image, model)
        mask.heat_map = Path(mask.file), thresholds[0]
        limits = [model.sign * in_units_of(levels, threshold) for threshold in thresholds]
        peak = float(defect_scores.max())
        mask.is_blank = not (reaches(peak, limits[-1]) or levels.any())
        found: list[tuple[Shape, float]] = []
        last_limit = np.inf
        for limit in limits:
            if reaches(peak, limit):
                patch = self._patch(mask, defect_scores, reaches(defect_scores, limit))
                band = reaches(patch.values, limit) & ~reaches(patch.values, last_limit)
                found += self._regions(mask, patch, band, mask.default_class)
                last_limit = limit
        if model.minimum_sizes:
            mask.regions = [MarkedShape(mask.default_class, shape) for shape, _ in found]
            return
        found.sort(key=lambda region: -region[1])
        if not found:
            found = [(self._worst_pixel(mask, defect_scores), peak)]
        elif self._request.config.classes.borderline:
            # If borderline marks excuse every region, the rest of the map gives the score.
            rest = np.where(reaches(defect_scores, last_limit), -np.inf, defect_scores)
            if (highest := float(rest.max())) > -np.inf:
                found.append((self._worst_pixel(mask, rest), highest))
        mask.regions = [
            MarkedShape(mask.default_class, shape, as_written(levels, model.sign * defect_score))
            for shape, defect_score in found
        ]

    def _thresholds(self, image: str, model: Predictions) -> list[float]:
        """The threshold that rejects, and then the one that sends to review, if there is one.

        If the image's slice has none, no pixel reaches it. The join then reports that image.
        """
        slice_value = self._request.slice_values.get(image, BLANK)
        if model.heat_map_slice and model.minimum_sizes:
            slice_value = self._slice_value_in_path(image, model)
        found = (threshold.at(slice_value) for threshold in model.thresholds.values())
        return [model.sign * np.inf if value is None else value for value in found]

    def _slice_value_in_path(self, image: str, model: Predictions) -> str:
        """With a minimum size the join gets no score, so it can't report a missing threshold."""
        role, name = self._request.role, model.heat_map_slice
        column = self._request.config.slices[name]
        if fold(column.column) != "id":
            summary = tr(
                "{role}.threshold differs by {name}. With heat maps, killgate can read {name} "
                "only from the image's path.",
                role=role,
                name=name,
            )
            fixes = [
                tr(
                    "If the first folder gives it, as in A/001.png, set slices.{name} to "
                    "{{column: id, pattern: '([^/]+)/'}}.",
                    name=name,
                ),
                tr("If the path doesn't give it, use one threshold for all images."),
            ]
            raise KillgateError(fault(summary, [], fixes))
        slice_value = value_in_path(f"slices.{name}", column, image, image)
        if model.threshold and model.threshold.at(slice_value) is None:
            raise KillgateError(
                tr(
                    "{role}.threshold has no value for {name}, as in {image}. Add a threshold for it.",
                    role=role,
                    name=quoted(slice_value),
                    image=image,
                )
            )
        return slice_value

    def _worst_pixel(self, mask: Mask, defect_scores: Array) -> Shape:
        """The place of the highest defect score, in the pixels of the label or the image."""
        height, width = defect_scores.shape
        across, down = self._request.sizes.frame(mask.image) or mask.size
        row, column = divmod(int(defect_scores.argmax()), width)
        x, y = across / width, down / height
        return Shape((column * x, row * y, (column + 1) * x, (row + 1) * y))

    def _pixel_in_mm(self, mask: Mask) -> Size:
        request = self._request
        if not isinstance(self._source, Labels):
            return self._scale.of(mask.image, mask.size)
        sizes = request.sizes.with_stated({mask.image: mask.size}, request.role)
        return PixelScale(request.config.mm_per_pixel, sizes).of(mask.image)

    def _patch(self, mask: Mask, array: Array, marked: Bitmap) -> Patch:
        """A predicted mask is measured in the pixels of its label, else of its image."""
        width, height = mask.size = array.shape[1], array.shape[0]
        if marked.any() and not isinstance(self._source, Labels):
            width, height = self._request.sizes.of(mask.image) or mask.size
        return Patch.of(array, marked, (round(width), round(height)))

    def _regions(
        self, mask: Mask, patch: Patch, chosen: Bitmap, class_key: str
    ) -> list[tuple[Shape, float]]:
        """The regions of the `chosen` pixels, each with its highest value.

        Those under the minimum size are left out now, so that a noisy map doesn't fill the engine.
        """
        if not chosen.any():
            return []
        role, regions = self._request.role, Regions(patch, chosen)
        minimum = minimum_size(
            self._request.config, role, self._legend.names.get(class_key, class_key)
        )
        pixel = self._pixel_in_mm(mask) if minimum.needs_scale else (1, 1)
        small = minimum.excludes(regions.areas, regions.sides, np.array(pixel))
        mask.below_size += int(small.sum())
        if len(mask.regions) + (~small).sum() > MOST_REGIONS:
            raise KillgateError(
                tr(
                    "{file} is over the limit of {most:,} regions in a mask, so it may hold "
                    "noise. Set {role}.threshold or {role}.min_area to the value that the "
                    "production line uses.",
                    file=mask.file,
                    most=MOST_REGIONS,
                    role=role,
                )
            )
        return list(regions.shapes(~small))
