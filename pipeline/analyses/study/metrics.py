"""A study's metrics. They count parts, since the decisions on one part aren't independent."""

from fractions import Fraction
from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...metrics import statistics
from ...metrics.block import blocks, metric_tree
from ...metrics.measurement import ByName, Measurement, Tree
from ...metrics.series import without_intervals
from ...tally.codes import OUTCOMES, REJECT
from ...tally.model import Counts
from ...tally.ranking import Ints
from .counting import Trials

_PASSED, _REJECTED = OUTCOMES.index("passed"), OUTCOMES.index("rejected")
_MOST_PARTS_SHOWN = 200


def decision_blocks(counts: Counts) -> dict[str, Tree]:
    """These count decisions, which aren't independent, so their rates have no intervals."""
    return dict(blocks(counts, without_intervals(metric_tree(counts), len(counts.slice_values))))


def study(trials: Trials) -> dict[str, Any]:
    outcomes, defective = trials.outcomes, trials.labels < REJECT
    appraisers = {}
    for place, (name, block) in enumerate(decision_blocks(trials.by_appraiser).items()):
        own = _by_part(outcomes[:, place], defective)
        truth = np.where(defective, _REJECTED, _PASSED).repeat(outcomes.shape[2])
        own["verdict_kappa"] = _kappa(outcomes[:, place].ravel(), truth)
        appraisers[name] = (
            own | dict(block) | {"intervals": own["intervals"] | dict(block["intervals"])}
        )
    kappa = ByName({name: ByName() for name in appraisers})
    for (one, first), (other, second) in permutations(enumerate(appraisers), 2):
        kappa[first][second] = _kappa(outcomes[:, one].ravel(), outcomes[:, other].ravel())
    return _by_part(outcomes.reshape(len(outcomes), -1), defective) | {
        "appraisers": ByName(appraisers),
        "kappa": kappa,
        "grid": _grid(trials, list(appraisers), defective),
    }


def _is_wrong(decisions: Ints, defective: NDArray[np.bool_]) -> NDArray[np.bool_]:
    wrong: NDArray[np.bool_] = decisions != np.where(defective, _REJECTED, _PASSED)[:, None]
    return wrong


def _by_part(decisions: Ints, defective: NDArray[np.bool_]) -> dict[str, Any]:
    """`decisions` has a row for each part."""
    alike = (decisions == decisions[:, :1]).all(axis=1)
    rates = {
        # A single decision can't disagree with itself, so it shows no agreement.
        "agreement": _share(alike if decisions.shape[1] > 1 else alike[:0]),
        "effectiveness": _share(~_is_wrong(decisions, defective).any(axis=1)),
        "ever_missed_rate": _share((decisions[defective] == _PASSED).any(axis=1)),
    }
    intervals = {
        key: statistics.intervals(np.array([share.k]), np.array([share.n]))[0].tolist()
        if share.n
        else None
        for key, share in rates.items()
    }
    sizes = {
        "parts": Measurement.count(len(decisions)),
        "defective_parts": Measurement.count(int(defective.sum())),
    }
    return sizes | rates | {"intervals": intervals}


def _share(parts: Any) -> Measurement:
    return Measurement.rate(int(parts.sum()), len(parts))


def _kappa(first: Ints, second: Ints) -> Measurement:
    size, same = len(first), int((first == second).sum())
    chance = int(
        np.bincount(first, minlength=len(OUTCOMES)) @ np.bincount(second, minlength=len(OUTCOMES))
    )
    return Measurement(
        "signed",
        Fraction(size * same - chance, size**2 - chance) if size**2 > chance else None,
        n=size,
    )


def _grid(trials: Trials, appraisers: list[str], defective: NDArray[np.bool_]) -> dict[str, Any]:
    """The parts that were misjudged. Defective parts come first, and then those misjudged most often."""
    wrong = _is_wrong(trials.outcomes.reshape(len(defective), -1), defective).sum(axis=1)
    order = [place for place in np.lexsort((-wrong, ~defective)).tolist() if wrong[place]]
    names = trials.by_appraiser.axes.classes.names
    parts = [
        {
            "id": trials.parts[place],
            "label": names[int(trials.labels[place])],
            "defective": bool(defective[place]),
            "verdicts": {
                name: [OUTCOMES[verdict] for verdict in own]
                for name, own in zip(appraisers, trials.outcomes[place], strict=True)
            },
        }
        for place in order[:_MOST_PARTS_SHOWN]
    ]
    return {"trials": trials.trials, "total": len(order), "parts": parts}
