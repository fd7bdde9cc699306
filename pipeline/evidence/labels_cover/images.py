"""An image with no label is good. So each image in `inspected` must really have been tested."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from pathlib import Path

from ...common.errors import counted, fault
from ...common.language import tr, tr_count
from ...common.names import fold
from ...common.verdict_words import reads_like_good
from ...config import Config
from ...inputs import files
from ...inputs.backend import Listing
from ...inputs.readers.folder import inspected_rows
from ...tally.samples import Samples
from ..suspicions import unless_assumed

_TRAINING = re.compile(r"train(ing)?[ _-]?(\d*|set|data|images)|(訓練|训练)集?")


def masks_among_the_images(config: Config, listings: Mapping[str, Listing]) -> Iterator[str]:
    """A folder of masks alone may stand for the images, since each of its files is then one part."""
    roles = [role for role, source in config.inputs.items() if source.is_mask]
    # Spark refuses masks when it starts.
    if not (roles and config.inspected and config.engine == "duckdb"):
        return
    inspected = Path(config.inspected)
    root = inspected if inspected.is_dir() else config.pictures or Path()
    real_folder: Callable[[Path], Path] = cache(Path.resolve)

    def place(path: Path) -> Path:
        """A link to a file is not followed, since DVC links all equal files to one."""
        return real_folder(path.parent) / path.name

    paths = (files.inside(root, name) for *_, name in inspected_rows(inspected))
    listed = {place(path): path.as_posix() for path in paths if path}
    for role in roles:
        masks = listed.keys() & map(place, _masks(listings[role]))
        if masks and len(masks) < len(listed):
            summary = tr(
                "inspected: In '{path}', killgate found {masks} of the {role}, and {images}. Each "
                "mask would count as one more part.",
                path=config.inspected,
                masks=counted(len(masks), "mask"),
                role=role,
                images=tr_count(
                    "{count:,} other image", "{count:,} other images", len(listed) - len(masks)
                ),
            )
            fix = tr(
                "Set inspected to a folder or a text file that has only the images, and none of "
                "the masks."
            )
            yield fault(summary, sorted(listed[mask] for mask in masks), fix)


def _masks(listing: Listing) -> Iterator[Path]:
    for file in listing.files:
        names = files.members(Path(file.name), "mask") if file.is_folder else [""]
        yield from (Path(file.name, name) for name in names)


def images_that_may_not_be_good(samples: Samples) -> Iterator[str]:
    config = samples.join.config
    lists_images = config.reads_boxes or (config.inspected and Path(config.inspected).is_dir())
    if not (lists_images and config.labels.missing == "good"):
        return
    images, labelled = _listed(samples, "inspected"), _listed(samples, "labels")
    if images <= labelled:
        return
    predicted = _listed(samples, "predictions")
    judged = images & predicted if config.predictions.missing == "ignore" else images
    unlabelled = sorted(judged - labelled)
    # The other two messages would give the wrong fix for a training image.
    if training := _in_training_folders(config, unlabelled, labelled | predicted):
        yield from training
        return
    yield from _beside_good_folders(config, unlabelled, images)
    if unlabelled:
        yield from _blank_masks(samples, judged, len(unlabelled))


def _listed(samples: Samples, role: str) -> set[str]:
    """The images that a role says anything about, even if `where` or a size leaves that out."""
    inputs = samples.join.inputs
    if inputs.detections and role != "inspected":
        return inputs.detections.with_answer(inputs.roles[role])
    found = samples.engine.rows(f"SELECT DISTINCT id FROM {inputs.roles[role].table}")
    return {image for (image,) in found}


def _in_training_folders(config: Config, unlabelled: list[str], answered: set[str]) -> list[str]:
    tested = _all_folders(answered)
    is_training = cache(lambda folder: _TRAINING.fullmatch(fold(_name(folder))))
    found = [i for i in unlabelled if any(f not in tested and is_training(f) for f in _folders(i))]
    summary = tr(
        "inspected: A training folder holds {images}, and no image there has a label "
        "or a prediction. They would count as good parts, which lowers the overkill "
        "rate.",
        images=counted(len(found), "image"),
    )
    fix = tr("Set inspected to the folder of the test images, or to a text file that lists them.")
    perhaps = tr("Perhaps the model was tested on these images, and they are all good.")
    return _suspect(config, summary, found, fix, perhaps)


def _beside_good_folders(config: Config, unlabelled: list[str], images: set[str]) -> list[str]:
    is_good = _names_a_good_class(config)
    sorted_by_class = {_parent(f) for f in _all_folders(images) if is_good(f)}
    found = [
        image
        for image in unlabelled
        if not any(map(is_good, _folders(image)))
        and sorted_by_class.intersection(map(_parent, _folders(image)))
    ]
    summary = tr(
        "labels: There is no label for {images} outside the folder of the good images. The other "
        "folders next to that folder seem to hold images with defects. An image with no label "
        "counts as good, so a miss on that image would be hidden.",
        images=counted(len(found), "image"),
    )
    fix = [
        tr("If an image has a defect, add its label."),
        tr("If an image is good, move it to the folder of the good images."),
    ]
    return _suspect(
        config, summary, found, fix, tr("Perhaps these images were inspected, and are good.")
    )


def _blank_masks(samples: Samples, judged: set[str], without_mask: int) -> list[str]:
    config, detections = samples.join.config, samples.join.inputs.detections
    if not (detections and config.labels.is_mask):
        return []
    labels, is_good = detections.rows["labels"], _names_a_good_class(config)
    found = [
        labels.files[image]
        for image in labels.blank
        if image in judged and not any(map(is_good, _folders(image)))
    ]
    summary = tr(
        "labels: The test has {masks}, and {images} with no mask. All these images count as good. "
        "But an export usually writes a blank mask either for every good image, or for none. So "
        "a blank mask may have lost its defect, or some masks may be lost. A miss on such an "
        "image would be hidden.",
        masks=counted(len(found), "blank mask"),
        images=counted(without_mask, "image"),
    )
    fix = tr(
        "Check these images, and export their masks again. Then give every good image a blank "
        "mask, or delete all the blank masks."
    )
    perhaps = tr("Perhaps the images with a blank mask and those with no mask are all good.")
    return _suspect(config, summary, found, fix, perhaps)


def _suspect(
    config: Config, summary: str, found: list[str], fix: str | list[str], perhaps: str
) -> list[str]:
    if not found:
        return []
    return unless_assumed(config, "unlabelled_images_are_good", summary, found, fix, perhaps)


def _names_a_good_class(config: Config) -> Callable[[str], bool]:
    """Gives the test for a folder. MVTec's `good` counts even if the config calls the class OK."""
    good = config.classes.folded_good
    return cache(lambda folder: fold(_name(folder)) in good or reads_like_good(_name(folder)))


def _all_folders(images: set[str]) -> set[str]:
    nearest = set(filter(None, map(_parent, images)))
    return nearest.union(*map(_folders, nearest))


def _folders(image: str) -> Iterator[str]:
    """For a/b/c.png, these are a/b and a."""
    while image := _parent(image):
        yield image


def _parent(path: str) -> str:
    return path.rpartition("/")[0]


def _name(path: str) -> str:
    return path.rpartition("/")[2]
