"""Where the threshold came from."""

from collections.abc import Iterator

from ...results.evaluation import Evaluation
from ...results.run_results import RunResults
from ...wording.numbers import exact, short_percent
from ...wording.parts import Fact
from ...wording.words import Said, Words
from .audit import threshold_values

_MOST_NAMED = 5


def origin(say: Words, evaluation: Evaluation) -> Iterator[Fact]:
    """For page one, if the run chose its threshold."""
    run, limits = evaluation.run, evaluation.config.tune
    if not (run.tuning and limits):
        return
    goals = [say("tuning.miss_limit", limit=short_percent(limits.max_miss_kill))]
    if limits.max_overkill is not None:
        goals.append(say("tuning.overkill_limit", limit=short_percent(limits.max_overkill)))
    if limits.confidence:
        goals.append(say("tuning.confidence", level=short_percent(limits.confidence)))
    text = say(
        "tuning.origin",
        noun=say(run.kind.noun),
        samples=run.tuning.samples,
        defective=run.tuning.defective,
        missed=run.tuning.missed,
        overkilled=run.tuning.overkilled,
        goals=say.join(goals),
    )
    yield Fact(say("tuning.label"), text)


def summary(say: Words, run: RunResults) -> Iterator[Said]:
    """For the terminal, if the run chose its threshold."""
    if not run.tuning:
        return
    for key, threshold in zip(("threshold", "review"), run.tuning.thresholds, strict=True):
        if threshold:
            yield say(
                f"tuning.chosen_{key}",
                value=say.some(threshold_values(threshold), _MOST_NAMED),
                samples=run.tuning.samples,
                noun=say(run.kind.noun),
            )


def doubt(say: Words, run: RunResults) -> Iterator[Fact]:
    """A warning, if the config's threshold seems to come from the test's own scores."""
    if scores := run.audit.precise_scores_at_threshold:
        listed = say.some(list(map(exact, scores)), _MOST_NAMED)
        yield Fact(say("tuning.doubt_label"), say("tuning.doubt", scores=listed))
