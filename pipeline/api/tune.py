"""`killgate tune`: the least overkill under a miss-kill limit."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from ..analyses.registry import design_of
from ..common.errors import KillgateError, explained_os_errors
from ..common.language import tr
from ..config import (
    UNDECIDED,
    Config,
    ConfigSource,
    Document,
    Threshold,
    TuningLimits,
    read_document,
    validate_for_tuning,
    validate_tune_section,
    values,
)
from ..config.tuning import tuning_document
from ..inputs.backend import RunFiles, find_files, start_engine
from ..inputs.loading import load
from ..metrics.block import blocks
from ..metrics.series import as_document
from ..release.approval import as_written
from ..results.blocks import Block
from ..results.tuning import as_stored
from ..run import count
from ..tally.model import CurvePoint, Scores
from ..tally.samples import Samples, decided_again, join_samples
from ..tuning.refusals import refuse_labels_of_the_test, refuse_untunable
from ..tuning.step import ChosenThresholds, choose
from ..tuning.thresholds import RateLimit
from .evaluate import frames_for
from .options import parse_option

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from .evaluate import Given


@dataclass(frozen=True, repr=False)
class Tuned:
    """`config` has the thresholds that were found. `key` is the one that meets the miss-kill limit.

    `whole` has the metrics at those thresholds. If they go by a slice, `by_value` has the metrics
    of each of its values. `has_section` says that the config has a section `tune`, and
    `is_in_the_config` that its limits are the same, so a run makes this choice by itself.
    """

    config: Config
    key: str
    limits: TuningLimits
    has_section: bool
    is_in_the_config: bool
    whole: Block
    by_value: dict[str, Block]
    nearby: list[CurvePoint]
    scores: Scores | None

    @property
    def threshold(self) -> float | dict[str, Any] | None:
        """As the config takes it."""
        return as_written(self.config.predictions.threshold)

    @property
    def review_threshold(self) -> float | dict[str, Any] | None:
        """As the config takes it, or None where there is no band."""
        return as_written(self.config.predictions.review_threshold)

    @property
    def document(self) -> dict[str, Any]:
        """What `--json` prints. `threshold` is the answer, and `key` is where in the config it goes."""
        model, by = self.config.predictions, self.limits.by
        found = {"threshold": getattr(model, self.key), "review_threshold": model.review_threshold}
        document = {name: each and as_stored(each) for name, each in found.items()}
        document |= {"key": self.key, "by": by, **as_document(self.whole.tree)}
        if self.by_value:
            document["slices"] = {
                by: {name: as_document(b.tree) for name, b in self.by_value.items()}
            }
        return document

    def __repr__(self) -> str:
        return f"Tuned(threshold={self.threshold}, review_threshold={self.review_threshold})"


def tune(
    config: ConfigSource,
    *,
    max_miss_kill: str | float | None = None,
    max_overkill: str | float | None = None,
    confidence: str | float | None = None,
    by: str | None = None,
    labels: "Given" = None,
    predictions: "Given" = None,
    scores: "ArrayLike | None" = None,
    overrides: Sequence[str] = (),
) -> Tuned:
    """Finds the threshold with the least overkill under a miss-kill limit, and writes nothing.

    With `by`, a slice or `class`, there is one for each of its values. With `max_overkill`, it finds
    both edges of a review band. If the config has a section `tune`, that gives the data, and each
    limit that is not given here. The other arguments are as for `evaluate`.
    """
    whole_config = read_document(config, overrides)
    section = validate_tune_section(whole_config)
    limits = _limits(section, max_miss_kill, max_overkill, confidence, by)
    document = tuning_document(whole_config)
    frames = frames_for(document, labels=labels, predictions=predictions, scores=scores)
    data, fixed = _open_config(document, limits)
    refuse_untunable(data, limits.by, "--by" if by else "tune.by")
    if not frames:
        refuse_labels_of_the_test(whole_config)

    with explained_os_errors(), TemporaryDirectory(prefix="killgate-") as scratch:
        files = RunFiles(find_files(data, frames), frames)
        with start_engine(data, *files) as engine:
            choice = choose(engine, data, files, limits, fixed)
            tuned = choice.applied_to(choice.samples.join.config)
            tally, _ = count(design_of(tuned), _decided(choice, tuned, files), Path(scratch))
    misses, by_slice = RateLimit(limits.max_miss_kill, limits.confidence), limits.by or ""
    by_value = blocks(tally.slices[by_slice]) if by_slice in tally.slices else {}
    return Tuned(
        config=tuned,
        key="review_threshold" if fixed else "threshold",
        limits=limits,
        has_section=section is not None,
        is_in_the_config=section is not None and limits == _limits(section),
        whole=Block(blocks(tally.whole)[""]),
        by_value={name: Block(tree) for name, tree in by_value.items()},
        nearby=[] if limits.by else choice.candidates[""].nearby(misses, data.predictions.sign),
        scores=tally.scores,
    )


def _limits(
    section: TuningLimits | None,
    max_miss_kill: str | float | None = None,
    max_overkill: str | float | None = None,
    confidence: str | float | None = None,
    by: str | None = None,
) -> TuningLimits:
    """Each option that is given takes the place of its key in the section `tune`."""
    found = {key: getattr(section, key, None) for key in TuningLimits.model_fields}
    for key, parse, given in [
        ("max_miss_kill", values.rate, max_miss_kill),
        ("max_overkill", values.rate, max_overkill),
        ("confidence", values.confidence, confidence),
    ]:
        if given is not None:
            found[key] = parse_option(f"--{key.replace('_', '-')}", parse, given)
    if found["max_miss_kill"] is None:
        raise KillgateError(
            tr(
                "tune needs a limit on the miss-kill rate. Give one, as in --max-miss-kill 1%, or "
                "add a section tune to the config."
            )
        )
    if found["confidence"] and 0 in (found["max_miss_kill"], found["max_overkill"]):
        raise KillgateError(
            tr(
                "A limit of 0 can never be met with --confidence, even with very many samples. "
                "Set a limit above 0, or leave out --confidence."
            )
        )
    found["by"] = by or found["by"]
    return TuningLimits.model_construct(None, **found)


def _open_config(document: Document, limits: TuningLimits) -> tuple[Config, Threshold | None]:
    """Gives the config with an open threshold, and the threshold that must stay as it is.

    That is the upper edge of the config's review band, unless both edges are to be found.
    """
    model = document.content.get("predictions")
    model = document.content["predictions"] = dict(model) if isinstance(model, dict) else {}
    has_band = model.pop("review_threshold", None) is not None
    fixed = None
    if has_band and limits.max_overkill is None and model.get("threshold") not in (None, UNDECIDED):
        fixed = validate_for_tuning(document, limits.by).predictions.threshold
    if limits.by and fixed and fixed.by not in {"", limits.by}:
        raise KillgateError(
            tr(
                "--by {by}: The config has a threshold for each {other}, not for each {by}. So "
                "tune can't keep that threshold and choose only review_threshold. Add "
                "--max-overkill, so that tune chooses both thresholds.",
                by=limits.by,
                other=fixed.by,
            )
        )
    model.pop("threshold", None)
    return validate_for_tuning(document, limits.by), fixed


def _decided(choice: ChosenThresholds, tuned: Config, files: RunFiles) -> Samples:
    """The tuning samples at the chosen thresholds."""
    if not tuned.predictions.is_mask:
        return decided_again(choice.samples, tuned)
    # A heat map's regions depend on its threshold, so the maps are read again.
    engine = choice.samples.engine
    return join_samples(engine, tuned, load(engine, tuned, *files))
