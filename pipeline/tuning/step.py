"""Reads the tuning data, and chooses the thresholds on it."""

from dataclasses import dataclass

from ..analyses.registry import design_of
from ..common import steps
from ..common.errors import KillgateError
from ..common.language import tr
from ..config import Config, Threshold, TuningLimits
from ..engine import Engine
from ..evidence import checks
from ..inputs.backend import RunFiles
from ..inputs.loading import load
from ..results.tuning import Tuning, as_stored
from ..tally.samples import Samples, join_samples
from .refusals import NEEDS_SCORES
from .scores import TuningScores, tuning_scores
from .thresholds import Candidates, choose_thresholds


@dataclass(frozen=True)
class ChosenThresholds:
    """The chosen thresholds. `candidates` has those that were tried, for each value of `by`."""

    threshold: Threshold
    review_threshold: Threshold | None
    candidates: dict[str, Candidates]
    scores: TuningScores

    @property
    def samples(self) -> Samples:
        """The tuning samples, before any threshold."""
        return self.scores.samples

    def applied_to(self, config: Config) -> Config:
        return config.with_thresholds(self.threshold, self.review_threshold)

    def for_the_results(self) -> Tuning:
        review = self.review_threshold
        outcomes = self.scores.outcomes(self.threshold, review)
        return Tuning(
            as_stored(self.threshold),
            as_stored(review) if review else None,
            self.threshold.by or None,
            *outcomes,
        )


def choose(
    engine: Engine,
    config: Config,
    files: RunFiles,
    limits: TuningLimits,
    fixed: Threshold | None = None,
) -> ChosenThresholds:
    """`config` is that of the tuning data, with an open threshold.

    With a `fixed` threshold, only the review threshold is chosen.
    """
    model = config.predictions
    # The tuning data need not have the columns of the other slices.
    needed = {limits.by, fixed.by if fixed else None}
    slices = {name: keys for name, keys in config.slices.items() if name in needed}
    config = config.model_copy(update={"slices": slices})
    checks.check_sources(config, *files)
    inputs = load(engine, config, *files)
    checks.check_inputs(design_of(config), inputs)
    samples = join_samples(engine, config, inputs, keeps_matched=True)
    if not samples.models["predictions"].is_scored:
        raise KillgateError(tr(NEEDS_SCORES))
    checks.check_labels(samples)

    steps.begin(tr("Choosing the threshold"))
    scores, strict = tuning_scores(samples, limits.by), model.at_threshold == "pass"
    candidates = {name: Candidates(ranking, strict) for name, ranking in scores.rankings().items()}
    return ChosenThresholds(
        *choose_thresholds(candidates, limits, model.sign, fixed), candidates, scores
    )
