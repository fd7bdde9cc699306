"""A detector's metrics, box by box."""

from typing import Any

import numpy as np

from ..config import Config
from ..config.sizes import PixelSize
from ..tally.box_model import BoxCounts
from .matrices import crosstab
from .measurement import ByName, Measurement
from .size_bins import FoundBySize, size_bins


def boxes(counts: BoxCounts, images: int) -> dict[str, Any]:
    axes = counts.axes
    defects, good = list(axes.classes.defects.values()), len(axes.classes.good)
    background = "(background)" if "background" in defects else "background"
    rows, columns = [*defects, background], [*axes.columns[good:], background]
    cells = [
        (
            0,
            len(defects) if label is None else axes.classes.place[label],
            len(columns) - 1 if found is None else axes.column_of[found] - good,
            number,
        )
        for label, found, number in counts.cells
    ]
    matrix = crosstab(cells, (1, len(rows), len(columns)))[0]
    predicted = np.zeros(len(columns), int)
    for code, number in counts.predicted.items():
        predicted[axes.column_of[code] - good] += number

    def metrics(part: slice, *, typed: bool = True) -> dict[str, Measurement]:
        labelled, missed = int(matrix[part].sum()), int(matrix[part, -1].sum())
        false_alarms, undefined = int(matrix[-1, part].sum()), Measurement("count", None)
        return {
            "labelled": Measurement.count(labelled),
            "predicted": Measurement.count(int(predicted[part].sum())) if typed else undefined,
            "matched": Measurement.count(labelled - missed, labelled),
            "missed": Measurement.count(missed, labelled),
            "false_alarms": Measurement.count(false_alarms, images) if typed else undefined,
            "miss_kill_rate": Measurement.rate(missed, labelled),
        }

    return {
        **metrics(slice(-1)),
        "lucky_catches": Measurement.count(counts.lucky_catches, counts.defective_images),
        "matrix": {"rows": rows, "columns": columns, "counts": matrix.tolist()},
        "classes": ByName(
            {name: metrics(slice(i, i + 1), typed=axes.typed) for i, name in enumerate(defects)}
        ),
        "by_length": _by_length(counts) if len(counts.lengths) else None,
        "matched_by": counts.matched_by,
    }


def _by_length(counts: BoxCounts) -> dict[str, Any]:
    """The bins of the detection curve, under the names that boxes have."""
    names = {"defects": "labelled", "found": "matched"}
    bins = [
        {names.get(key, key): value for key, value in each.items() if key != "size"}
        for each in size_bins(FoundBySize.of(counts.lengths, counts.matched))
    ]
    return {"unit": counts.length_unit, "bins": bins}


def specification(config: Config) -> dict[str, Any]:
    """`sizes`, as the config writes them, if it sets any."""
    found: dict[str, Any] = {}
    for role, source in config.inputs.items():
        for key, sizes in source.minimum_sizes.items():
            texts = {name: size.text for name, size in sizes.items()}
            found.setdefault(role, {})[key] = texts.get("", texts)
    return {"sizes": {"mm_per_pixel": _scale(config.mm_per_pixel), **found}} if found else {}


def _scale(pixel: PixelSize | None) -> float | dict[str, float] | None:
    if not pixel:
        return None
    return {pixel.of: float(pixel.mm)} if pixel.of else float(pixel.mm)
