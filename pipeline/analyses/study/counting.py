"""Every appraiser's decision in every trial of every part."""

from dataclasses import dataclass

import numpy as np

from ...common import limits
from ...common.errors import EXAMPLES, KillgateError, counted, fault
from ...common.language import tr, tr_later
from ...engine import DuckDB
from ...inputs.needs import shown_id
from ...tally.classes import Axes
from ...tally.codes import OUTCOMES, REJECT, REVIEW, outcome
from ...tally.counter import SampleCounter
from ...tally.model import Counts
from ...tally.ranking import Ints
from ...tally.rollup import Grouping


@dataclass(frozen=True)
class Trials:
    """A study. `answers` and `outcomes` are by part, appraiser and trial.

    An answer is a place in `answer_names`, and an outcome is a place in `OUTCOMES`.
    `labels` has the code of each part's label, or is None in a study with no labels.
    """

    parts: list[str]
    labels: Ints | None
    appraisers: list[str]
    trials: list[str]
    answer_names: list[str]
    answers: Ints
    outcomes: Ints
    by_appraiser: Counts

    def label_of(self, part: int) -> str | None:
        names = self.by_appraiser.axes.classes.names
        return None if self.labels is None else names[int(self.labels[part])]


def count_trials(counter: SampleCounter) -> Trials:
    samples, engine = counter.samples, counter.samples.engine
    assert isinstance(engine, DuckDB), "starting Spark refuses a study"
    if samples.census.count() > limits.DECISIONS:
        raise KillgateError(
            tr(
                "study: The study is over the limit of {most:,} decisions. Split it into smaller studies.",
                most=limits.DECISIONS,
            )
        )
    appraisers, trials = (
        samples.trial_columns[name].slice_values.names for name in ("appraiser", "trial")
    )
    if len(appraisers) > limits.APPRAISERS:
        raise KillgateError(
            tr(
                "study: The study is over the limit of {most} appraisers. Check the column in study.appraiser.",
                most=limits.APPRAISERS,
            )
        )
    found = engine.arrays(f"""
        SELECT id, label, prediction, dense_rank() OVER (ORDER BY id) - 1 AS part, appraiser, trial
        FROM {samples.judged}""")
    first = np.unique(found["part"], return_index=True)[1]
    parts = [shown_id(name) for name in found["id"][first]]
    shape = (len(parts), len(appraisers), len(trials))
    places = np.ravel_multi_index((found["part"], found["appraiser"], found["trial"]), shape)
    _refuse_gaps(places, parts, appraisers, trials)
    codes = np.empty(shape, dtype=np.int64)
    codes.flat[places] = found["prediction"]

    order = list(range(len(trials)))
    if (study := samples.join.config.study) and study.trial:
        order.sort(key=lambda place: (len(trials[place]), trials[place]))
    given, inverse = np.unique(codes[:, :, order], return_inverse=True)
    name_of = _answer_names(samples.axes["predictions"])
    names = list(dict.fromkeys(name_of.values()))
    return Trials(
        parts,
        found["label"][first].astype(np.int64) if samples.join.config.has_labels else None,
        appraisers,
        [trials[place] for place in order],
        names,
        np.array([names.index(name_of[code]) for code in given])[inverse].reshape(shape),
        np.array([OUTCOMES.index(outcome(code)) for code in given])[inverse].reshape(shape),
        counter.count(Grouping(samples.judged, None, samples.trial_columns["appraiser"])),
    )


def _answer_names(axes: Axes) -> dict[int, str]:
    """By code, the name of each answer that an appraiser can give.

    The matrix has one column for all the rejects if some have no type. Here each defect stays an
    answer of its own, or one appraiser who names no types would hide the others' disagreements.
    """
    names = dict(axes.classes.names)
    if not axes.typed or len(axes.classes.defects) == 1:
        names[REJECT] = axes.columns[axes.column_of[REJECT]]
    return names | ({REVIEW: axes.columns[-1]} if axes.has_review else {})


def _refuse_gaps(places: Ints, parts: list[str], appraisers: list[str], trials: list[str]) -> None:
    """Leaving out the trials that went wrong would flatter an appraiser."""
    shape = (len(parts), len(appraisers), len(trials))
    filled, times = np.unique(places, return_counts=True)
    size = shape[0] * shape[1] * shape[2]
    gaps = np.setdiff1d(np.arange(min(size, len(filled) + EXAMPLES)), filled)
    problems = []
    for wrong, count, summary, fix in (
        (
            gaps,
            size - len(filled),
            tr_later("study: The study has gaps, with {decisions} missing."),
            [
                tr(
                    "Add the missing decisions, because every appraiser must judge every part in every trial."
                )
            ],
        ),
        (
            filled[times > 1],
            int((times > 1).sum()),
            tr_later("study: The study has copies, with {decisions} given twice."),
            [
                tr("If they are copies, remove the copies."),
                tr(
                    "If the decisions come from different appraisers or trials, set "
                    "study.appraiser and study.trial to the columns that show this."
                ),
            ],
        ),
    ):
        examples = [
            tr(
                "part {part}, appraiser {appraiser}, trial {trial}",
                part=parts[part],
                appraiser=appraisers[who],
                trial=trials[trial],
            )
            for part, who, trial in zip(*np.unravel_index(wrong[:EXAMPLES], shape), strict=True)
        ]
        if count:
            problems.append(fault(tr(summary, decisions=counted(count, "decision")), examples, fix))
    if problems:
        raise KillgateError(*problems)
