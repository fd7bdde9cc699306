"""Aggregated data for `dvc plots`, and the template that draws a matrix from counts."""

from collections.abc import Iterator
from importlib.resources import files
from typing import Any

from pydantic_core import to_json

from ..results.evaluation import Evaluation
from ..tally.model import Scores

TRADEOFF_MARK = r'"overkill_rate":.*"miss_kill_rate"|^\[\s*\]'


def _records(records: list[dict[str, Any]]) -> Iterator[bytes]:
    yield b"[\n" + b",\n".join(map(to_json, records)) + b"\n]\n"


def confusion(evaluation: Evaluation) -> Iterator[bytes]:
    """Past 30 classes, the empty cells are left out."""
    matrix = evaluation.run.whole.matrix
    small = len(matrix.rows) <= 30
    return _records(
        [
            {"row": row, "column": column, "label": label, "prediction": prediction, "count": count}
            for row, (label, counts) in enumerate(zip(matrix.rows, matrix.counts, strict=True))
            for column, (prediction, count) in enumerate(zip(matrix.columns, counts, strict=True))
            if count or small
        ]
    )


def confusion_template(_: Evaluation) -> Iterator[bytes]:
    yield (files("killgate.templates") / "confusion.vega.json").read_bytes()


def kill_rates(evaluation: Evaluation) -> Iterator[bytes]:
    """A good class's overkill, and a defect's miss-kill."""
    return _records(
        [
            {
                "kill_rate": own.value(
                    "overkill_rate" if "overkill_rate" in own else "miss_kill_rate"
                ),
                "class": name,
            }
            for name, own in evaluation.run.whole.classes.items()
        ]
    )


def tradeoff(scores: Scores | None) -> Iterator[bytes]:
    if not scores:
        return _records([])
    return _records(
        [
            {
                "threshold": point.threshold,
                "overkill_rate": point.overkilled / scores.good if scores.good else None,
                "miss_kill_rate": point.missed / scores.defective if scores.defective else None,
            }
            for point in scores.curve
        ]
    )
