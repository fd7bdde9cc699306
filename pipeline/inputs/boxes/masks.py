"""A folder of masks or heat maps, read as the regions in each."""

import os
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ...common import steps
from ...common.errors import KillgateError, counted, fault, quoted
from ...common.language import tr
from ...common.names import fold
from ...config import Column
from .cutting import Mask, MaskCutter, value_in_path
from .image_sizes import unknown_size
from .images import as_id
from .reading import BoxRequest, BoxRows, refuse_images_without_mask

_DEFECT = "defect"
# This many masks are read at a time, so that memory doesn't grow with their number.
_BATCH = 100


def read(request: BoxRequest) -> BoxRows:
    masks, cutter = _list_masks(request), MaskCutter(request)
    files = {mask.image: mask.file for mask in masks}
    if request.source.class_:
        lacking = sorted(request.images.ids.keys() - files)
        _refuse_unmarked_defects(request, request.source.class_[0], lacking)
    first_file_with: dict[str, str] = {}

    def rows() -> Iterator[tuple[object, ...]]:
        with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
            for done in range(0, len(masks), _BATCH):
                steps.begin(
                    tr(
                        "Reading the {role}: {done:,} of {total:,} masks",
                        role=request.role,
                        done=done,
                        total=len(masks),
                    )
                )
                for mask in pool.map(cutter.cut, masks[done : done + _BATCH]):
                    for value in mask.pixel_values:
                        first_file_with.setdefault(value, mask.file)
                    _refuse_several_values(request.role, first_file_with)
                    yield from _rows_of(mask)
                    mask.regions.clear()

    query = request.stage(rows())
    own_sizes = {mask.image: mask.size for mask in masks}
    if request.role == "labels":
        _refuse_inverted(masks)
        sizes = request.sizes.with_stated(own_sizes, request.role)
    else:
        _require_sizes_of_images(request, masks)
        sizes = request.sizes.with_masks(own_sizes)
    return BoxRows(
        query,
        "region",
        files,
        sizes,
        declared_classes=sorted(
            {
                mask.default_class
                for mask in masks
                if request.source.class_ or not request.source.names
            }
        ),
        below_size=Counter(mask.image for mask in masks for _ in range(mask.below_size)),
        blank=[mask.image for mask in masks if mask.is_blank],
        heat_maps={mask.image: mask.heat_map for mask in masks if mask.heat_map},
    )


def _rows_of(mask: Mask) -> Iterator[tuple[object, ...]]:
    for position, region in enumerate(mask.regions, 1):
        corners, outline = region.shape
        yield mask.file, position, mask.image, region.class_name, *corners, region.score, outline


def _list_masks(request: BoxRequest) -> list[Mask]:
    """Each file of the input with its image. No file is opened yet."""
    source, images, role = request.source, request.images, request.role
    names = {file: as_id(name) for file, name in request.files()}
    [column, *_] = source.id_columns
    fits = {}
    for file, name in names.items():
        key = value_in_path(f"{role}.id", column, file, name)
        fits[file] = images.fitting_file(key.removesuffix(Path(name).suffix))
    return [
        Mask(
            file,
            image,
            value_in_path(f"{role}.class", source.class_[0], file, names[file])
            if source.class_
            else _DEFECT,
        )
        for file, image in request.one_image_each(fits).items()
    ]


def _refuse_unmarked_defects(request: BoxRequest, column: Column, lacking: list[str]) -> None:
    """If folders give the classes, an image in a defect's folder must have a mask."""
    key, folder = f"{request.role}.class", request.config.inspected
    good = request.config.classes.folded_good
    refuse_images_without_mask(
        request.role,
        [i for i in lacking if fold(value_in_path(key, column, f"{folder}/{i}", i)) not in good],
        [
            tr(
                "If the images are defective, add their masks. {key} takes the class from the "
                "image's folder, and these images are in the folder of a defect.",
                key=key,
            ),
            tr("If an image is good, move it to the folder of a good class."),
        ],
    )


def _require_sizes_of_images(request: BoxRequest, masks: list[Mask]) -> None:
    """Refuses to leave out a region as too small if its mask may be smaller than its image.

    In the mask's own pixels, a false alarm on a good image would seem smaller than it is.
    """

    def is_smaller_than_image(mask: Mask) -> bool:
        width, height = request.sizes.frame(mask.image) or mask.size
        return mask.size[0] < width or mask.size[1] < height

    unknown = [m.image for m in masks if m.below_size and not request.sizes.frame(m.image)]
    if unknown and any(map(is_smaller_than_image, masks)):
        raise unknown_size(unknown[0], tr("to measure the defects in {role}", role=request.role))


def _refuse_inverted(masks: list[Mask]) -> None:
    """Refuses masks that seem to be black on white. Any prediction would find so large a defect."""
    filled = [mask for mask in masks if mask.is_mostly_defect]
    if 2 * len(filled) > len(masks):
        [value, *_] = filled[0].pixel_values or ["255"]
        key = value if value.isdecimal() else quoted(value)
        summary = tr(
            "labels: in {count:,} of {masks}, over half of the pixels are a defect. The masks may "
            "draw their defects in black, on a bright background.",
            count=len(filled),
            masks=counted(len(masks), "mask"),
        )
        fix = [
            tr(
                "If the defects are black, set labels.names to {{0: defect, {key}: OK}}, where OK "
                "is one of classes.good.",
                key=key,
            ),
            tr(
                "If the defects really are so large, set labels.names to {{{key}: defect}}.",
                key=key,
            ),
        ]
        raise KillgateError(fault(summary, [mask.file for mask in filled], fix))


def _refuse_several_values(role: str, first_file_with: dict[str, str]) -> None:
    if len(first_file_with) > 1:
        raise KillgateError(
            fault(
                tr(
                    "{role}: the masks use several pixel values besides the background, 0. "
                    "killgate doesn't know what each value means.",
                    role=role,
                ),
                [
                    tr("{file} has the pixel value {value}", file=file, value=value)
                    for value, file in first_file_with.items()
                ],
                [
                    tr(
                        "If each value is a class, set {role}.names, as in {{1: scratch, 2: pit}}.",
                        role=role,
                    ),
                    tr(
                        "If these are heat maps, or masks with soft edges or JPEG noise, set "
                        "{role}.threshold to the lowest value of a defect. All lower values are "
                        "then background.",
                        role=role,
                    ),
                ],
            )
        )
