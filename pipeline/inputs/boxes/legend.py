"""What each value of a mask stands for, by the input's `names`."""

import numpy as np

from ...common.errors import KillgateError, fault, listed, quoted
from ...common.language import tr
from ...common.names import fold
from ...config import Config
from ..renaming import LABELME_IGNORE, renaming
from .pixels import BACKGROUND, Array, MaskPixels, PixelValues, channels, is_colour, pixel_key

_BACKGROUND_WORDS = {"background", "bg", "背景", "unlabeled", "unlabelled"}


def _is_background(name: str) -> bool:
    return fold(name).strip("_") in _BACKGROUND_WORDS


class MaskLegend:
    """Says which class a pixel value stands for.

    `names` has the class for each key, as the config writes that key. A key can be written in several
    ways, such as 255 and #ffffff. So a `value` here is a key in its one form from `pixel_key`.
    """

    def __init__(self, config: Config, role: str) -> None:
        self._role, classes = role, config.classes
        given = renaming(config.inputs[role])
        self.names, self._keys_by_index = given.names, given.keys_by_index
        self._keys = {pixel_key(key): key for key in self.names}
        self._defects = set(map(fold, classes.defects or []))
        listed_classes = self._defects | set(map(fold, classes.borderline))
        background = {LABELME_IGNORE, *map(fold, given.background)} - listed_classes
        self._good = classes.folded_good | background
        self.zero_is_a_defect = self._is_zero_a_defect()

    def _is_zero_a_defect(self) -> bool:
        """Whether the masks draw a defect with 0. Refuses `names` that leave this unclear.

        A defect that is read as background would vanish. Background that is read as a defect would
        be found by any prediction.
        """
        names = {value: self.names[key] for value, key in self._keys.items()}
        zero = names.pop(BACKGROUND, "")
        others = set(map(fold, names.values())) - {LABELME_IGNORE}
        for name in filter(_is_background, others - self._good - self._defects):
            raise KillgateError(
                tr(
                    "{role}.names: {name} would count as a defect, because its pixels in the "
                    "masks are not 0 or black. If it is not a defect, add it to classes.good.",
                    role=self._role,
                    name=quoted(name),
                )
            )
        has_other_background = bool(others & self._good)
        if fold(zero) in self._defects and not has_other_background:
            summary = tr(
                "{role}.names: 0 is the background of a mask, but it is named as the defect "
                "{name}.",
                role=self._role,
                name=quoted(zero),
            )
            fixes = [
                tr("If {role}.names is a list, put the background's name first.", role=self._role),
                tr(
                    "If the masks really draw their defects with 0, name the background's "
                    "value too, as in {{0: {zero}, 255: OK}}.",
                    zero=zero,
                ),
            ]
            raise KillgateError(fault(summary, [], fixes))
        is_background_name = not zero or fold(zero) in self._good or _is_background(zero)
        return has_other_background and not is_background_name

    def values(self, pixels: MaskPixels) -> PixelValues:
        """A mask's pixels in the form that `names` uses: as numbers or as colours."""
        self._refuse_clear_pixels(pixels)
        values = pixels.values(self.names, zero_is_named=self.zero_is_a_defect)
        if not (self._keys_by_index and pixels.is_grey):
            return values
        # In a mask of one channel, CVAT writes the number of the class's line.
        by_index = {str(n): pixel_key(key) for n, key in enumerate(self._keys_by_index) if n}
        as_key = values.as_key
        return values._replace(as_key=lambda value: by_index.get(as_key(value), as_key(value)))

    def _refuse_clear_pixels(self, pixels: MaskPixels) -> None:
        if self.zero_is_a_defect and pixels.has_clear_pixels:
            raise KillgateError(
                tr(
                    "{file} has transparent pixels. killgate reads them as 0, and {role}.names "
                    "says that 0 is a defect. Save the mask without transparency.",
                    file=pixels.file,
                    role=self._role,
                )
            )

    def defects(self, file: str, keys: dict[float, str]) -> dict[str, list[float]]:
        """Groups the numbers in a file by the defect that they stand for.

        `keys` has the key for each number. In the result, a defect is named by its first key of `names`.
        """
        if not self.zero_is_a_defect:
            keys = {number: value for number, value in keys.items() if value != BACKGROUND}
        if unknown := [value for value in keys.values() if value not in self._keys]:
            role = self._role
            summary = tr(
                "{file} has pixel values that are not in {role}.names: {values}.",
                file=file,
                values=listed(unknown, 8),
                role=role,
            )
            fixes = [
                tr("If these values are classes, add each of them to {role}.names.", role=role),
                tr(
                    "If these pixels are soft edges or JPEG noise, set {role}.threshold "
                    "instead. With a threshold and grey masks, also remove {role}.names.",
                    role=role,
                ),
            ]
            raise KillgateError(fault(summary, [], fixes))
        first_keys: dict[str, str] = {}
        found: dict[str, list[float]] = {}
        for number, value in keys.items():
            key = self._keys[value]
            if (name := fold(self.names[key])) not in self._good:
                found.setdefault(first_keys.setdefault(name, key), []).append(number)
        return found

    def check_colours(self, threshold: float) -> None:
        """Refuses `names` that can't go with a threshold."""
        for value, key in self._keys.items():
            if not (is_colour(key) or key in {"0", "255"}):
                raise KillgateError(
                    tr(
                        "{role}.names: {key} is not a colour. Together with a threshold, this key "
                        "takes only colours, as in {{'#ff0000': pit}}, or black and white, as in "
                        "{{255: pit}}. If the masks hold class numbers, remove {role}.threshold.",
                        role=self._role,
                        key=quoted(key),
                    )
                )
            is_defect = value != BACKGROUND and fold(self.names[key]) not in self._good
            if (is_defect or self.zero_is_a_defect) and 0 < max(channels(value)) < threshold:
                raise KillgateError(
                    tr(
                        "{role}.names: The colour {key} is too dark for {role}.threshold, so no "
                        "pixel of {name} would be seen. Its brightest channel is {level}. Set the "
                        "threshold to a number below {level}.",
                        role=self._role,
                        key=quoted(key),
                        level=max(channels(value)),
                        name=quoted(self.names[key]),
                    )
                )
        if not self._keys.keys() - {BACKGROUND}:
            raise KillgateError(
                tr(
                    "{role}.names lists only black, which is the background. So no pixel could "
                    "count as a defect. Add the colour of each defect to {role}.names.",
                    role=self._role,
                )
            )

    def nearest(self, pixels: MaskPixels, is_bright: Array) -> PixelValues:
        """Each bright pixel takes the nearest colour of `names`. The other pixels are 0."""
        self._refuse_clear_pixels(pixels)
        values = [BACKGROUND, *(value for value in self._keys if value != BACKGROUND)]
        bright = pixels.colours()[is_bright].astype(np.float32)
        best = np.zeros(len(bright), np.uint16)
        least = np.full(len(bright), np.inf, np.float32)
        for number, value in enumerate(values[1:], 1):
            distance = np.square(bright - np.array(channels(value), np.float32)).sum(axis=1)
            best[distance < least] = number
            least = np.minimum(least, distance)
        numbers = np.zeros(is_bright.shape, np.uint16)
        numbers[is_bright] = best
        return PixelValues(numbers, values.__getitem__)
