"""A study's metrics. They count parts, since the decisions on one part aren't independent."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...metrics import statistics
from ...metrics.block import blocks, metric_tree
from ...metrics.measurement import ByName, Measurement, Tree
from ...metrics.record import Metric
from ...metrics.records import BLOCK
from ...metrics.series import Plain, without_intervals
from ...tally.codes import OUTCOMES, REJECT
from ...tally.model import Counts
from ...tally.ranking import Ints
from .counting import Trials
from .disagreements import MOST_PARTS_LISTED, disagreements
from .kappas import AnswerCounts, cohen_kappa

_PASSED, _REJECTED = OUTCOMES.index("passed"), OUTCOMES.index("rejected")
# For each part, whether it is defective.
Defective = NDArray[np.bool_]


def decision_blocks(counts: Counts) -> dict[str, Tree]:
    """These count decisions, which aren't independent, so their rates have no intervals."""
    return dict(blocks(counts, _decision_tree(counts)))


def _decision_tree(counts: Counts) -> dict[str, Any]:
    return without_intervals(metric_tree(counts), len(counts.slice_values))


def blocks_without_labels(counts: Counts) -> dict[str, Tree]:
    """Only the metrics that count verdicts are defined. The matrix has no rows."""
    # Those metrics are the same whatever the labels are, so any class will do.
    any_class = next(iter(counts.axes.classes.names))
    cells = [cell._replace(label=any_class) for cell in counts.cells]
    tree = _decision_tree(replace(counts, cells=cells, rankings=None))
    for name, record in BLOCK.items():
        if (
            isinstance(record, Metric)
            and name in tree
            and record.needs_labels
            and name != "reviewed"
        ):
            tree[name] = tree[name].undefined()
    matrices = [{"rows": [], "columns": counts.axes.columns, "counts": []}] * len(
        counts.slice_values
    )
    tree |= {"matrix": Plain(lambda: matrices), "classes": ByName(), "groups": ByName()}
    return dict(blocks(counts, tree))


def study(trials: Trials, own_blocks: dict[str, Tree]) -> dict[str, Any]:
    """`own_blocks` has the block of each appraiser's decisions."""
    defective = None if trials.labels is None else trials.labels < REJECT
    appraisers = {}
    for place, name in enumerate(trials.appraisers):
        own, block = _by_part(trials, [place], defective), own_blocks[name]
        outcomes = trials.outcomes[:, place]
        own["verdict_kappa"] = _verdict_kappa(outcomes, defective)
        times = np.bincount(outcomes.ravel(), minlength=len(OUTCOMES)).tolist()
        own["verdicts"] = dict(zip(OUTCOMES, times, strict=True))
        appraisers[name] = (
            own | dict(block) | {"intervals": own["intervals"] | dict(block["intervals"])}
        )
    return _by_part(trials, list(range(len(appraisers))), defective) | {
        "appraisers": ByName(appraisers),
        **disagreements(trials),
        "grid": _grid(trials, defective),
    }


def _right_outcomes(defective: Defective) -> Ints:
    """A column, with a row for each part."""
    return np.where(defective, _REJECTED, _PASSED)[:, None]


def _verdict_kappa(outcomes: Ints, defective: Defective | None) -> Measurement:
    if defective is None:
        return Measurement("signed", None)
    return cohen_kappa(outcomes.ravel(), _right_outcomes(defective).repeat(outcomes.shape[1]))


def _by_part(trials: Trials, appraisers: list[int], defective: Defective | None) -> dict[str, Any]:
    """The metrics over all the decisions of these appraisers."""
    answers, outcomes = (
        each[:, appraisers].reshape(len(trials.parts), -1)
        for each in (trials.answers, trials.outcomes)
    )
    alike = (outcomes == outcomes[:, :1]).all(axis=1)
    metrics = {
        "parts": Measurement.count(len(outcomes)),
        "defective_parts": Measurement("count", None),
        # A single decision can't disagree with itself, so it shows no agreement.
        "agreement": _share(alike if outcomes.shape[1] > 1 else alike[:0]),
        "effectiveness": Measurement("rate", None),
        "ever_missed_rate": Measurement("rate", None),
        "fleiss_kappa": AnswerCounts.of(answers, len(trials.answer_names)).fleiss_kappa(),
    }
    if defective is not None:
        metrics |= {
            "defective_parts": Measurement.count(int(defective.sum())),
            "effectiveness": _share((outcomes == _right_outcomes(defective)).all(axis=1)),
            "ever_missed_rate": _share((outcomes[defective] == _PASSED).any(axis=1)),
        }
    intervals = {
        key: statistics.intervals(np.array([share.k]), np.array([share.n]))[0].tolist()
        if share.n
        else None
        for key, share in metrics.items()
        if share.kind == "rate"
    }
    return metrics | {"intervals": intervals}


def _share(parts: Any) -> Measurement:
    return Measurement.rate(int(parts.sum()), len(parts))


def _grid(trials: Trials, defective: Defective | None) -> dict[str, Any]:
    """The parts that were misjudged. Defective parts come first, and then those misjudged most often."""
    if defective is None:
        return {"trials": trials.trials, "total": None, "parts": []}
    wrong = (trials.outcomes.reshape(len(defective), -1) != _right_outcomes(defective)).sum(axis=1)
    order = [place for place in np.lexsort((-wrong, ~defective)).tolist() if wrong[place]]
    parts = [
        {
            "id": trials.parts[place],
            "label": trials.label_of(place),
            "defective": bool(defective[place]),
            "verdicts": {
                name: [OUTCOMES[verdict] for verdict in own]
                for name, own in zip(trials.appraisers, trials.outcomes[place], strict=True)
            },
        }
        for place in order[:MOST_PARTS_LISTED]
    ]
    return {"trials": trials.trials, "total": len(order), "parts": parts}
