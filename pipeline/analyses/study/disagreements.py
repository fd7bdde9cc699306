"""Who disagrees with whom: on which classes, and on which parts."""

import csv
from itertools import combinations, permutations, product
from pathlib import Path
from typing import Any

import numpy as np

from ...common.formulas import guarded
from ...metrics.measurement import ByName, Measurement
from ...tally.model import Mistakes
from ...tally.ranking import Ints
from .counting import Trials
from .kappas import AnswerCounts, cohen_kappa

MOST_PARTS_LISTED = 200
_MOST_MIX_UPS = 5


def disagreements(trials: Trials) -> dict[str, Any]:
    """The keys that this adds to `study` in the results."""
    counts = AnswerCounts.of(
        trials.answers.reshape(len(trials.parts), -1), len(trials.answer_names)
    )
    classes = {
        name: {
            "decisions": Measurement.count(counts.given[answer]),
            "parts": Measurement.count(counts.parts[answer]),
            "disputed_parts": Measurement.count(
                counts.parts[answer] - counts.unanimous[answer], counts.parts[answer]
            ),
            "fleiss_kappa": counts.fleiss_kappa(answer),
        }
        for answer, name in enumerate(trials.answer_names)
    }
    return {
        "kappa": _kappas(trials.appraisers, trials.outcomes),
        "class_kappa": _kappas(trials.appraisers, trials.answers),
        "classes": ByName(classes),
        "pairs": [_pair(trials, *pair) for pair in combinations(range(len(trials.appraisers)), 2)],
        "disputed": _disputed(trials),
    }


def _kappas(appraisers: list[str], decisions: Ints) -> ByName:
    """A pair's kappa is under both its names, so that a gate can name them in either order."""
    kappas = ByName({name: ByName() for name in appraisers})
    for (one, first), (other, second) in permutations(enumerate(appraisers), 2):
        kappas[first][second] = kappas[second].get(first) or cohen_kappa(
            decisions[:, one].ravel(), decisions[:, other].ravel()
        )
    return kappas


def _pair(trials: Trials, one: int, other: int) -> dict[str, Any]:
    names = trials.answer_names
    first, second = trials.answers[:, one], trials.answers[:, other]
    cells, times = np.unique((first * len(names) + second)[first != second], return_counts=True)
    mix_ups = [
        {
            "classes": [names[k] for k in divmod(cells[place], len(names))],
            "count": int(times[place]),
        }
        for place in np.argsort(-times, kind="stable")[:_MOST_MIX_UPS]
    ]
    return {
        "appraisers": [trials.appraisers[one], trials.appraisers[other]],
        "decisions": first.size,
        "other_verdict": int((trials.outcomes[:, one] != trials.outcomes[:, other]).sum()),
        "other_class": int(times.sum()),
        "mix_ups": mix_ups,
    }


def _disputed_parts(trials: Trials) -> list[int]:
    """The parts with several answers. Those with several verdicts come first, the most even split on top."""
    answers, outcomes = (
        each.reshape(len(trials.parts), -1) for each in (trials.answers, trials.outcomes)
    )
    disputed = np.flatnonzero((answers != answers[:, :1]).any(axis=1))
    order = np.lexsort((_agreeing_pairs(answers[disputed]), _agreeing_pairs(outcomes[disputed])))
    return list(disputed[order].tolist())


def _agreeing_pairs(decisions: Ints) -> Ints:
    """For each row, the number of ordered pairs of its decisions that are the same."""
    width, rows = int(decisions.max(initial=0)) + 1, np.arange(len(decisions))
    cells, times = np.unique(rows[:, None] * width + decisions, return_counts=True)
    return np.bincount(cells // width, times**2, len(decisions)).astype(np.int64)


def _disputed(trials: Trials) -> dict[str, Any]:
    places = _disputed_parts(trials)
    parts = [
        {
            "id": trials.parts[place],
            "label": trials.label_of(place),
            "classes": {
                name: [trials.answer_names[answer] for answer in own]
                for name, own in zip(trials.appraisers, trials.answers[place], strict=True)
            },
        }
        for place in places[:MOST_PARTS_LISTED]
    ]
    return {"total": len(places), "parts": parts}


def write_disputed(trials: Trials, file: Path) -> Mistakes:
    """With no labels, nobody is known to be wrong. So the file has every decision on a disputed part."""
    names = list(map(guarded, trials.answer_names))
    whose = list(product(map(guarded, trials.appraisers), map(guarded, trials.trials)))
    with file.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream, lineterminator="\n")
        for place in _disputed_parts(trials):
            part = guarded(trials.parts[place])
            writer.writerows(
                (part, "disputed", "", names[answer], *each)
                for answer, each in zip(trials.answers[place].ravel().tolist(), whose, strict=True)
            )
    return Mistakes(["id", "kind", "label", "prediction", "appraiser", "trial"], file)
