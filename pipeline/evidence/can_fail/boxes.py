"""Predicted boxes or masks that are a copy of the labels."""

from collections.abc import Iterator
from pathlib import Path

from ...common.errors import counted, fault
from ...common.language import tr
from ...inputs.local import file_digest
from ...tally.codes import is_defect
from ...tally.samples import Samples
from .sources import point_at_the_model

# A model may draw one or two small defects exactly as a person did.
_FEWEST_DEFECTIVE = 3


def copies_of_the_labels(samples: Samples) -> Iterator[str]:
    """Only the images with a file on both sides are compared, since a copy may be a part."""
    config, detections = samples.join.config, samples.join.inputs.detections
    if not (detections and "labels" in detections.rows):
        return
    labels = detections.rows["labels"].files
    for role in filter(detections.rows.__contains__, config.models):
        own = detections.rows[role].files
        if not (in_both := sorted(labels.keys() & own)):
            continue
        # One COCO file holds many images.
        pairs = dict.fromkeys((labels[image], own[image]) for image in in_both)
        if any(file_digest(Path(label)) != file_digest(Path(answer)) for label, answer in pairs):
            continue
        if len(defective := _defective(samples).intersection(in_both)) >= _FEWEST_DEFECTIVE:
            summary = tr(
                "{role}: {path} is a copy of the labels. Each file is exactly the same as its "
                "label's file, even for {images} with a defect. No model draws defects "
                "exactly as a person did.",
                role=role,
                path=", ".join(config.inputs[role].path),
                images=counted(len(defective), "image"),
            )
            examples = dict.fromkeys(
                tr("{copy} equals {original}", copy=own[i], original=labels[i])
                for i in sorted(defective)
            )
            yield fault(summary, list(examples), point_at_the_model(role))


def _defective(samples: Samples) -> set[str]:
    rows = samples.join.coded("labels")
    found = samples.engine.rows(f"SELECT DISTINCT id FROM {rows} WHERE {is_defect('code')}")
    return {image for (image,) in found}
