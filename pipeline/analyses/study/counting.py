"""Every appraiser's decision in every trial of every part."""

from dataclasses import dataclass

import numpy as np

from ...common import limits
from ...common.errors import KillgateError, counted, fault
from ...engine import DuckDB
from ...inputs.needs import ID_JOINT
from ...tally.codes import is_good, is_rejected
from ...tally.counter import SampleCounter
from ...tally.model import Counts
from ...tally.ranking import Ints
from ...tally.rollup import Grouping


@dataclass(frozen=True)
class Trials:
    """A study. `outcomes` are places in `OUTCOMES`, by part, appraiser and trial."""

    parts: list[str]
    labels: Ints
    trials: list[str]
    outcomes: Ints
    by_appraiser: Counts


def count_trials(counter: SampleCounter) -> Trials:
    samples, engine = counter.samples, counter.samples.engine
    assert isinstance(engine, DuckDB), "starting Spark refuses a study"
    if samples.census.count() > limits.DECISIONS:
        raise KillgateError(f"study: this is over the limit of {limits.DECISIONS:,} decisions.")
    appraisers, trials = (
        samples.trial_columns[name].slice_values.names for name in ("appraiser", "trial")
    )
    if len(appraisers) > limits.APPRAISERS:
        raise KillgateError(f"study: this is over the limit of {limits.APPRAISERS} appraisers.")
    found = engine.arrays(f"""
        SELECT id, label, dense_rank() OVER (ORDER BY id) - 1 AS part, appraiser, trial,
            CASE WHEN {is_good("prediction")} THEN 0 WHEN {is_rejected("prediction")} THEN 2 ELSE 1 END AS outcome
        FROM {samples.judged}""")
    first = np.unique(found["part"], return_index=True)[1]
    parts = [name.replace(ID_JOINT, "/") for name in found["id"][first]]
    shape = (len(parts), len(appraisers), len(trials))
    places = np.ravel_multi_index((found["part"], found["appraiser"], found["trial"]), shape)
    _refuse_gaps(places, parts, appraisers, trials)
    outcomes = np.empty(shape, dtype=np.int64)
    outcomes.flat[places] = found["outcome"]

    order = sorted(range(len(trials)), key=lambda place: (len(trials[place]), trials[place]))
    by_appraiser = counter.count(Grouping(samples.judged, None, samples.trial_columns["appraiser"]))
    labels = found["label"][first].astype(np.int64)
    return Trials(
        parts, labels, [trials[place] for place in order], outcomes[:, :, order], by_appraiser
    )


def _refuse_gaps(places: Ints, parts: list[str], appraisers: list[str], trials: list[str]) -> None:
    """Leaving out the trials that went wrong would flatter an appraiser."""
    shape = (len(parts), len(appraisers), len(trials))
    filled, times = np.unique(places, return_counts=True)
    size = shape[0] * shape[1] * shape[2]
    gaps = np.setdiff1d(np.arange(min(size, len(filled) + 5)), filled)
    problems = []
    for wrong, count, what, fix in (
        (
            gaps,
            size - len(filled),
            "missing",
            "every appraiser must judge every part in every trial.",
        ),
        (
            filled[times > 1],
            int((times > 1).sum()),
            "given twice",
            "name the columns in study.appraiser and study.trial.",
        ),
    ):
        examples = [
            f"part {parts[part]}, appraiser {appraisers[who]}, trial {trials[trial]}"
            for part, who, trial in zip(*np.unravel_index(wrong[:5], shape), strict=True)
        ]
        if count:
            problems.append(fault(f"study: {counted(count, 'decision')} {what}.", examples, fix))
    if problems:
        raise KillgateError(*problems)
