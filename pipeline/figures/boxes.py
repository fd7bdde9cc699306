"""A detector's figures, box by box."""

from fractions import Fraction
from typing import Any

from ..tally.model import BoxCounts
from .figure import Figure, Members
from .matrices import crosstab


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

    def figures(part: slice, *, typed: bool = True) -> dict[str, Figure]:
        labelled, missed = int(matrix[part].sum()), int(matrix[part, -1].sum())
        predicted, false_alarms = int(matrix[:, part].sum()), int(matrix[-1, part].sum())
        undefined = Figure("count", None)
        return {
            "labelled": Figure.count(labelled),
            "predicted": Figure.count(predicted) if typed else undefined,
            "matched": Figure.count(labelled - missed, labelled),
            "missed": Figure.count(missed, labelled),
            "false_alarms": Figure.count(false_alarms, images) if typed else undefined,
            "miss_kill_rate": Figure(
                "rate", Fraction(missed, labelled) if labelled else None, missed, labelled
            ),
        }

    return {
        **figures(slice(-1)),
        "lucky_catches": Figure.count(counts.lucky_catches, counts.defective_images),
        "matrix": {"rows": rows, "columns": columns, "counts": matrix.tolist()},
        "classes": Members(
            {name: figures(slice(i, i + 1), typed=axes.typed) for i, name in enumerate(defects)}
        ),
    }
