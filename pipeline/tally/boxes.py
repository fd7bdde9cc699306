"""Matches a run's predicted boxes and regions to its labelled defects, and counts them."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..config import Config
from ..engine import Relation
from ..inputs.boxes.detections import Detections
from ..inputs.boxes.image_sizes import Size
from ..inputs.boxes.outlines import Array
from ..inputs.boxes.reading import keeps_outlines
from .box_matching import NO_MATCH, BoxArrays, Matching, all_touches, by_coverage, by_overlap
from .box_model import BoxCounts
from .box_oversized import oversized
from .box_placing import NOMINAL_SIDE, as_arrays, detections_of, naming_crowded_images
from .classes import Axes
from .codes import NO_BOX, REJECT, REVIEW, is_defect, is_good, is_rejected
from .samples import Samples

_DEFAULT_COVERAGE = 0.1


class BoxMatches(NamedTuple):
    """`boxes` has the boxes of each input, as `placed_boxes` gives them.

    `pairs` has a row for each labelled defect and for each false alarm. Its `label` and `prediction`
    are class codes, and NULL where that side has no box. `box` is the number of the labelled
    defect or of the false alarm. `is_touched` says whether any prediction touches the defect.

    `pairs_by_image` has each `id` with each `label` and `prediction` that occur together on it.
    `touched_defects` has, for each model, the `id` and `label` of each defect that it touches.
    """

    counts: BoxCounts
    boxes: dict[str, Relation]
    pairs: Relation
    pairs_by_image: Relation
    touched_defects: dict[str, Relation]


class _Comparison(NamedTuple):
    """The boxes with which one model rejects, and how they meet the labelled defects."""

    predictions: BoxArrays
    matching: Matching


def match_boxes(samples: Samples) -> BoxMatches:
    assert samples.placed
    detections, boxes = detections_of(samples.join), samples.placed.boxes
    engine, matcher = detections.engine, _Matcher(detections, boxes)
    candidate = matcher.compare("predictions")
    predictions, matching = candidate
    # A box on a borderline mark is neither a match nor a false alarm, but it does reject its image.
    is_on_borderline = np.isin(predictions.number, samples.placed.on_borderline)
    is_false_alarm = ~(matching.is_on_defect | is_on_borderline)

    rows = engine.keep_arrays(_pair_columns(matcher.labels, candidate, is_false_alarm))
    codes = f"nullif(label, {NO_BOX}) AS label, nullif(prediction, {NO_BOX}) AS prediction"
    pairs = f"(SELECT image, {codes}, box, is_touched FROM {rows})"

    def by_image(columns: str, source: Relation) -> Relation:
        distinct = f"SELECT DISTINCT image, {columns} FROM {source}"
        return f"(SELECT id, {columns} FROM ({distinct}) JOIN {boxes['images']} USING (image))"

    def touched_defects(matching: Matching) -> Relation:
        labels, chosen = matcher.labels, matching.is_touched
        defects = engine.keep_arrays({"image": labels.image[chosen], "label": labels.code[chosen]})
        return by_image("label", defects)

    touched = {"predictions": touched_defects(matching)}
    if "baseline" in boxes:
        touched["baseline"] = touched_defects(matcher.compare("baseline").matching)
    counts = _counts(samples, matcher, candidate, is_false_alarm, pairs)
    return BoxMatches(counts, boxes, pairs, by_image("label, prediction", pairs), touched)


def touching_predictions(samples: Samples) -> Relation:
    """A row for each of the candidate's boxes and each defect that it touches, whatever its score.

    It has the image's `id`, the defect's `label`, and the box's own `code` and `defect_score`.
    """
    assert samples.placed
    detections, boxes = detections_of(samples.join), samples.placed.boxes
    pairs = detections.engine.keep_arrays(_Matcher(detections, boxes).touches_at_any_score())
    return f"""(
        SELECT id, label, own_code AS code, defect_score
        FROM {pairs} JOIN {boxes["predictions"]} USING (box))"""


def _pair_columns(
    labels: BoxArrays, candidate: _Comparison, is_false_alarm: Array
) -> dict[str, Array]:
    """The rows of the labelled defects come first, and then those of the false alarms."""
    predictions, matching = candidate
    is_matched, false_alarms = matching.match != NO_MATCH, np.count_nonzero(is_false_alarm)
    matched_code = np.full_like(labels.code, NO_BOX)
    matched_code[is_matched] = predictions.code[matching.match[is_matched]]
    columns = {
        "image": (labels.image, predictions.image[is_false_alarm]),
        "label": (labels.code, np.full(false_alarms, NO_BOX, labels.code.dtype)),
        "prediction": (matched_code, predictions.code[is_false_alarm]),
        "box": (labels.number, predictions.number[is_false_alarm]),
        "is_touched": (matching.is_touched, np.zeros(false_alarms, bool)),
    }
    return {name: np.concatenate(parts) for name, parts in columns.items()}


def _counts(
    samples: Samples,
    matcher: "_Matcher",
    candidate: _Comparison,
    is_false_alarm: Array,
    pairs: Relation,
) -> BoxCounts:
    config, labels = samples.join.config, matcher.labels
    predictions, matching = candidate
    is_matched = matching.match != NO_MATCH
    defective = np.unique(labels.image)
    is_rejected_image = np.isin(defective, predictions.image)
    is_lucky = is_rejected_image & ~np.isin(defective, labels.image[is_matched])
    codes, sizes = np.unique(
        predictions.code[matching.is_on_defect | is_false_alarm], return_counts=True
    )
    predicted = Counter(dict(zip(codes.tolist(), sizes.tolist(), strict=True)))
    # A detector's image takes its most severe box, which could hide a box with no type.
    untyped = not samples.axes["predictions"].typed or REJECT in predicted
    has_length, lengths = matcher.lengths()
    return BoxCounts(
        axes=Axes.of(samples.classes, untyped=untyped, has_review=False),
        cells=samples.engine.rows(f"SELECT label, prediction, count(*) FROM {pairs} GROUP BY 1, 2"),
        predicted=predicted,
        lucky_catches=int(is_lucky.sum()),
        defective_images=len(defective),
        lengths=lengths,
        length_unit="mm" if config.mm_per_pixel else "px",
        matched=is_matched[has_length],
        matched_by=_criterion_for_a_match(config),
    )


def _criterion_for_a_match(config: Config) -> dict[str, float]:
    """Either `coverage` or `iou`, with the least value at which a defect is matched."""
    if keeps_outlines(config) and "iou" not in config.model_fields_set:
        return {"coverage": float(config.coverage or _DEFAULT_COVERAGE)}
    return {"iou": config.iou}


@dataclass(frozen=True)
class _Matcher:
    """Compares any model's boxes with the run's labelled defects."""

    detections: Detections
    boxes: dict[str, Relation]

    @cached_property
    def labels(self) -> BoxArrays:
        return self._arrays("labels", is_defect("code"))

    def compare(self, role: str) -> _Comparison:
        """A box in the review band matches nothing, but it touches a defect: a person will look."""
        config, labels = self.detections.config, self.labels
        model = config.models[role]
        if model.is_mask and "coverage" in _criterion_for_a_match(config):
            labels = self._labels_within_their_images()
        predictions, matching = self._match(labels, self._arrays(role, is_rejected("code")), role)
        if config.has_review(model):
            reviewed = self._match(self.labels, self._arrays(role, f"code = {REVIEW}"), role)
            matching = matching._replace(
                is_touched=matching.is_touched | reviewed.matching.is_touched
            )
        return _Comparison(predictions, matching)

    def touches_at_any_score(self) -> dict[str, Array]:
        """For each pair that touches, the defect's class as `label`, and the candidate's `box`."""
        labels, boxes = self.labels, self.boxes
        may_touch = f"NOT {is_good('own_code')} AND image IN (SELECT image FROM {boxes['labels']})"
        predictions = self._arrays("predictions", may_touch)
        with naming_crowded_images(self.detections.engine, boxes["predictions"]):
            too_large = oversized(labels, predictions, self._image_size)
            label, prediction = all_touches(labels, replace(predictions, oversized=too_large))
        return {"label": labels.code[label], "box": predictions.number[prediction]}

    def lengths(self) -> tuple[Array, Array]:
        """Which labelled defects have a length, and those lengths, in mm if the scale is given.

        A point has none. No defect has one if some label is known only as a share of its image.
        """
        labels, scale = self.labels, self.detections.scale
        has_length = np.logical_and(labels.sides.any(axis=0), not self._images_in_shares)
        sides = labels.sides[:, has_length]
        if self.detections.config.mm_per_pixel:
            sides = sides * scale.of_each(self._ids[labels.image[has_length]].tolist()).T
        return has_length, np.hypot(*sides)

    def _arrays(self, role: str, condition: str) -> BoxArrays:
        detections = self.detections
        return as_arrays(detections.engine, detections.config, self.boxes[role], condition)

    def _match(self, labels: BoxArrays, predictions: BoxArrays, role: str) -> _Comparison:
        config = self.detections.config
        with naming_crowded_images(self.detections.engine, self.boxes[role]):
            too_large = oversized(labels, predictions, self._image_size)
            predictions = replace(predictions, oversized=too_large)
            if coverage := _criterion_for_a_match(config).get("coverage"):
                return _Comparison(predictions, by_coverage(labels, predictions, coverage))
            return _Comparison(predictions, by_overlap(labels, predictions, config.iou))

    def _labels_within_their_images(self) -> BoxArrays:
        """No mask can cover the part of a label that hangs over the image's edge."""
        sizes = map(self.detections.sizes.frame, self._ids[self.labels.image])
        frames = {label: size for label, size in enumerate(sizes) if size}
        return replace(self.labels, frames=frames)

    def _image_size(self, image: int) -> Size | None:
        if image in self._images_in_shares:
            return NOMINAL_SIDE, NOMINAL_SIDE
        return self.detections.sizes.of(self._ids[image])

    @cached_property
    def _ids(self) -> Array:
        """The id of each image, at the place of its number."""
        query = f"SELECT id FROM {self.boxes['images']} ORDER BY image"
        return self.detections.engine.arrays(query)["id"]

    @cached_property
    def _images_in_shares(self) -> set[int]:
        """The images with YOLO labels and no known size."""
        query = f"SELECT DISTINCT image FROM {self.boxes['labels']} WHERE is_share"
        return set(self.detections.engine.arrays(query)["image"].tolist())
