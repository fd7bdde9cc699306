"""`mm_per_pixel`, for each image. An image's boxes are in the pixels of its label, if it has one."""

from collections.abc import Collection
from functools import cached_property

import numpy as np

from ...common.errors import KillgateError, fault
from ...common.language import tr
from ...config.sizes import PixelSize
from .image_sizes import ImageSizes, Size
from .outlines import Array

# Resizing rounds each side to whole pixels, so equal ratios can differ by this share.
_ROUNDING = 0.01


class PixelScale:
    def __init__(self, given: PixelSize | None, sizes: ImageSizes) -> None:
        self._given, self._sizes = given, sizes

    def of_each(self, images: Collection[str]) -> Array:
        """A row for each image, as `of` gives it."""
        if not self._given:
            return np.ones((len(images), 2))
        return np.reshape([self.of(image) for image in images], (-1, 2))

    def of(self, image: str, mask_size: Size | None = None) -> Size:
        """The width and the height in mm of one pixel of an image's boxes; 1 with no `mm_per_pixel`.

        `mask_size` is the size of a predicted mask that is still being read.
        """
        if not self._given:
            return 1, 1
        mm = float(self._given.mm)
        if not self._given.of:
            self._require_one_size(image, self._given.text)
            return mm, mm
        if self._given.of == "images":
            across, down = self._image_pixels_in_one(image, mask_size)
        else:
            across, down = self._label_pixels_in_one(image)
        return mm * across, mm * down

    def _require_one_size(self, image: str, given: str) -> None:
        stated = self._sizes.stated.get(image)
        if (
            stated
            and (own := self._sizes.headers.size(image, for_a_result=False))
            and own != stated
        ):
            summary = tr(
                "The labels were drawn at another size than the images have. killgate can't tell "
                "whether mm_per_pixel is for a pixel of the labels or for a pixel of the images."
            )
            example = tr(
                "{image} has {own} pixels, but its annotation has {stated}",
                image=image,
                own=_text(own),
                stated=_text(stated),
            )
            fix = [
                tr(
                    "If it is the size of a pixel of the images, write mm_per_pixel: {{images: {given}}}.",
                    given=given,
                ),
                tr(
                    "If it is the size of a pixel of the labels, write mm_per_pixel: {{labels: {given}}}.",
                    given=given,
                ),
            ]
            raise KillgateError(fault(summary, [example], fix))

    def _image_pixels_in_one(self, image: str, mask_size: Size | None = None) -> Size:
        """How many pixels of the image's file make one pixel of its boxes, across and down."""
        if not (used := self._sizes.of(image) or mask_size):
            return 1, 1
        if not (own := self._sizes.headers.size(image)):
            summary = tr(
                "killgate can't open the image {image}. To use mm_per_pixel, it must check "
                "that the labels were drawn at the image's own width and height.",
                image=image,
            )
            fixes = [
                tr("If you have the images, set image_folder to their folder."),
                tr(
                    "If you don't have the images, give the mm for one pixel of the labels, "
                    "as in mm_per_pixel: {labels: 0.4}."
                ),
            ]
            raise KillgateError(fault(summary, [], fixes))
        return own[0] / used[0], own[1] / used[1]

    def _label_pixels_in_one(self, image: str) -> Size:
        """An image with no label is measured as if it had a label like the others."""
        if image in self._sizes.of_labels or not self._sizes.headers.size(image):
            return 1, 1
        across, down = self._image_pixels_in_one(image) / self._usual_ratio
        return across, down

    @cached_property
    def _usual_ratio(self) -> Array:
        """How many pixels of an image make one pixel of its label, across and down."""
        labelled = sorted(filter(self._sizes.headers.size, self._sizes.of_labels))
        ratios = np.array([self._image_pixels_in_one(image) for image in labelled] or [(1, 1)])
        is_other = ~np.isclose(ratios, ratios[0], rtol=_ROUNDING).all(axis=1)
        if is_other.any():
            raise KillgateError(
                tr(
                    "mm_per_pixel gives the size of a pixel of the labels, but {first} and "
                    "{other} were resized by different factors for their labels. So an image with "
                    "no label has no known scale. Give the size of a pixel of the images, as in "
                    "mm_per_pixel: {{images: 0.05}}.",
                    first=labelled[0],
                    other=labelled[is_other.argmax()],
                )
            )
        return np.asarray(np.median(ratios, axis=0))


def _text(size: Size) -> str:
    return f"{size[0]:g} x {size[1]:g}"
