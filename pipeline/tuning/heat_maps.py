"""A heat map has no regions until it has a threshold. So tuning looks at its pixels."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from ..engine import Relation
from ..inputs.boxes import outlines
from ..inputs.boxes.image_sizes import Size
from ..inputs.boxes.outlines import Array
from ..inputs.boxes.pixels import as_written, original_lines, read_mask
from ..tally.box_matching import BoxArrays, cells_along
from ..tally.box_placing import as_arrays, detections_of
from ..tally.codes import BORDERLINE, is_defect
from ..tally.samples import Samples


def peaks(samples: Samples) -> tuple[Relation, Relation]:
    """Gives two tables with `id` and `defect_score`.

    The first has the highest pixel on each defect, with the defect's `label`. The second has the
    highest pixel outside the marks, for each image that has only borderline marks.
    """
    assert samples.placed
    config, detections, boxes = (
        samples.join.config,
        detections_of(samples.join),
        samples.placed.boxes,
    )
    engine, files = detections.engine, detections.rows["predictions"].heat_maps
    labels = as_arrays(
        engine, config, boxes["labels"], f"({is_defect('code')} OR code = {BORDERLINE})"
    )
    on_defects, outside_marks = [], []
    for image, name in engine.rows(f"SELECT DISTINCT image, id FROM {boxes['labels']}"):
        own = range(*labels.image.searchsorted([image, image + 1]))
        if not (own and name in files):
            continue
        heat_map = _TuningMap.read(
            files[name][0], config.predictions.sign, detections.sizes.of(name)
        )
        if defects := [label for label in own if labels.code[label] != BORDERLINE]:
            on_defects += [
                (name, labels.code[label], heat_map.peak(heat_map.under(labels, label)))
                for label in defects
            ]
        else:
            is_outside = np.ones(heat_map.levels.shape, bool)
            for label in own:
                is_outside[heat_map.under(labels, label)] = False
            outside_marks.append((name, heat_map.peak(is_outside)))
    return (
        engine.stage({"id": "VARCHAR", "label": "SMALLINT", "defect_score": "DOUBLE"}, on_defects),
        engine.stage({"id": "VARCHAR", "defect_score": "DOUBLE"}, outside_marks),
    )


@dataclass(frozen=True)
class _TuningMap:
    """`size` is the image's width and height in the labels' pixels. The map's own may differ."""

    levels: Array
    sign: int
    size: Size

    @classmethod
    def read(cls, path: Path, sign: int, size: Size | None) -> Self:
        levels = read_mask(path).levels(takes_colours=False)
        return cls(levels, sign, size or (levels.shape[1], levels.shape[0]))

    def peak(self, pixels: Array | tuple[Array, Array]) -> float:
        """The highest defect score among some pixels."""
        values = self.levels[pixels]
        if not values.size:
            return -np.inf
        worst = float(values.max() if self.sign > 0 else values.min())
        return self.sign * as_written(self.levels, worst) + 0

    def under(self, labels: BoxArrays, label: int) -> tuple[Array, Array]:
        """The row and the column of each pixel that touches a label."""
        corners = labels.corners[:, label].reshape(2, 2)
        if labels.is_whole_image[label]:
            corners = np.array([(0, 0), self.size])
        filled = labels.bitmap(label) if label in labels.outline else None
        lines = []
        for axis in (0, 1):
            side, pixels = round(self.size[1 - axis]), self.levels.shape[axis]
            start, end = corners[:, 1 - axis]
            # As in a run, a smaller map is enlarged to the image's size, and a larger one is kept.
            enlarged = max(side, pixels)
            ends = np.clip([start, end], 0, side)
            middles, _ = cells_along(ends, np.empty(0), enlarged / side)
            line = (middles * enlarged / side).astype(int).clip(0, enlarged - 1)
            lines.append(original_lines(line, pixels, enlarged))
            if filled is not None:
                filled = outlines.cells_at(filled, middles, start, end, axis)
        if filled is None:
            filled = np.ones((len(lines[0]), len(lines[1])), bool)
        down, across = filled.nonzero()
        return lines[0][down], lines[1][across]
