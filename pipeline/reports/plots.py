"""Aggregated data for `dvc plots`, and the template that draws a matrix from counts."""

from collections.abc import Iterable, Iterator, Mapping
from importlib.resources import files
from pathlib import PurePosixPath
from typing import Any

from pydantic_core import to_json

from ..analyses.registry import all_plots
from ..release.storage import Output
from ..results.analysis import Plot
from ..results.evaluation import Evaluation
from ..tally.model import Scores
from .content.classes import kill_rate_of

CONFUSION = Plot("plots/confusion.json", "plots/confusion.vega.json", "prediction", "label")
KILL_RATES = Plot("plots/kill_rates.json", "bar_horizontal", "kill_rate", "class")
TRADEOFF = Plot("plots/tradeoff.json", "scatter", "miss_kill_rate", "overkill_rate")
# The same curve, as `killgate tune` writes it.
TUNING_PATH = "plots/tune.json"
TRADEOFF_MARK = r'"overkill_rate":.*"miss_kill_rate"|^\[\s*\]'
_TEMPLATE_MARK = "killgate"


def _records(records: Iterable[Mapping[str, Any]]) -> Iterator[bytes]:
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


def template(path: str) -> Output:
    """One of killgate's own templates, which the run writes to this path."""
    source = files("killgate.templates") / PurePosixPath(path).name
    return Output(_TEMPLATE_MARK, [source.read_bytes()])


def kill_rates(evaluation: Evaluation) -> Iterator[bytes]:
    """A good class's overkill, and a defect's miss-kill."""
    return _records(
        [
            {
                "kill_rate": own.value(kill_rate_of(own)),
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


def of_analyses(evaluation: Evaluation) -> dict[str, Output]:
    """The plots of the run's own analyses, and their templates, by path."""
    outputs = {}
    for analysis in evaluation.run.design.analyses:
        if plot := analysis.plot:
            outputs[plot.path] = Output(_mark(plot), _records(analysis.plot_points(evaluation)))
            if plot.has_own_template:
                outputs[plot.template] = template(plot.template)
    return outputs


def marks_of_all_analyses() -> dict[str, str]:
    """By path, the mark of each file that `of_analyses` can give."""
    marks = {plot.path: _mark(plot) for plot in all_plots()}
    return marks | {plot.template: _TEMPLATE_MARK for plot in all_plots() if plot.has_own_template}


def _mark(plot: Plot) -> str:
    return rf'^\[\s*(\{{"{plot.x}":|\])'
