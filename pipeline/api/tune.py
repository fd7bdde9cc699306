"""`killgate tune`: the least overkill under a miss-kill limit."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from ..analyses.registry import design_of
from ..common.errors import KillgateError, choices, explained_os_errors, quoted
from ..config import (
    UNDECIDED,
    Config,
    ConfigSource,
    Document,
    Threshold,
    read_document,
    validate,
    values,
)
from ..engine import Engine
from ..evidence.checks import check_sources
from ..inputs.backend import find_files, start_engine
from ..inputs.loading import Inputs, load
from ..metrics.block import blocks
from ..metrics.series import as_document
from ..release.approval import as_written
from ..results.blocks import Block
from ..run import count
from ..tally.model import CurvePoint, Scores
from ..tally.ranking import rank
from ..tally.rollup import Grouping, roll_up
from ..tally.samples import join_samples
from .evaluate import frames_for
from .options import parse_option
from .thresholds import Edges, Limit, choose_thresholds

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from .evaluate import Given

_NEEDS_SCORES = "tune needs predictions.score, the column of scores, and a good class."


@dataclass(frozen=True, repr=False)
class Tuned:
    """`config` has the thresholds that were found. `key` is the one that meets the miss-kill limit.

    `whole` has the metrics at those thresholds, and `by_value` those of each value of the slice `by`.
    """

    config: Config
    key: str
    by: str | None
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
        model, by = self.config.predictions, self.by
        found = {"threshold": getattr(model, self.key), "review_threshold": model.review_threshold}
        document = {
            name: edge and (edge.values if by else edge.at("")) for name, edge in found.items()
        }
        document |= {"key": self.key, "by": by, **as_document(self.whole.tree)}
        if by:
            document["slices"] = {
                by: {name: as_document(b.tree) for name, b in self.by_value.items()}
            }
        return document

    def __repr__(self) -> str:
        return f"Tuned(threshold={self.threshold}, review_threshold={self.review_threshold})"


def tune(
    config: ConfigSource,
    *,
    max_miss_kill: str | float,
    max_overkill: str | float | None = None,
    confidence: str | float | None = None,
    by: str | None = None,
    labels: "Given" = None,
    predictions: "Given" = None,
    scores: "ArrayLike | None" = None,
    overrides: Sequence[str] = (),
) -> Tuned:
    """Finds the threshold with the least overkill under a miss-kill limit, and writes nothing.

    With `by`, a slice, there is one for each of its values. With `max_overkill`, it finds both
    edges of a review band. The other arguments are as for `evaluate`.
    """
    misses = _limit("--max-miss-kill", max_miss_kill, confidence)
    overkills = None if max_overkill is None else _limit("--max-overkill", max_overkill, confidence)
    document = _to_tune(read_document(config, overrides))
    frames = frames_for(document, labels=labels, predictions=predictions, scores=scores)
    given = validate(document)
    _refuse_untunable(given, by)
    model = given.predictions
    # A band in the config keeps its upper edge, unless that is to be found too.
    fixed = model.threshold if model.review_threshold and not overkills else None
    if by and fixed and fixed.by not in {"", by}:
        raise KillgateError(
            f"--by {by}: the band's threshold is by {fixed.by}. Add --max-overkill."
        )
    # Out of every score's reach: loading needs a threshold, though the ranking doesn't use it.
    unset = _with_thresholds(given, Threshold.plain(model.sign * math.inf), None)

    with explained_os_errors(), TemporaryDirectory(prefix="killgate-") as scratch:
        listings = find_files(unset, frames)
        check_sources(unset, listings, frames)
        with start_engine(unset, listings, frames) as engine:
            inputs = load(engine, unset, listings, frames)
            edges = _edges(engine, unset, inputs, by)
            chosen = choose_thresholds(edges, misses, overkills, fixed, model, by or "")
            tuned = _with_thresholds(given, *chosen)
            if model.is_mask:
                # A heat map's regions depend on its threshold.
                inputs = load(engine, tuned, listings, frames)
            tallied, _ = count(design_of(tuned), join_samples(engine, tuned, inputs), Path(scratch))
    nearby = [] if by else edges[""].nearby(misses, model.sign)
    whole = Block(blocks(tallied.whole)[""])
    by_value = (
        {name: Block(tree) for name, tree in blocks(tallied.slices[by]).items()} if by else {}
    )
    key = "review_threshold" if fixed else "threshold"
    return Tuned(tuned, key, by, whole, by_value, nearby, tallied.scores)


def _limit(option: str, rate: str | float, confidence: str | float | None) -> Limit:
    level = (
        None if confidence is None else parse_option("--confidence", values.confidence, confidence)
    )
    limit = Limit(parse_option(option, values.rate, rate), level)
    if level and not limit.rate:
        raise KillgateError(
            "No number of samples can prove a limit of 0. Allow a little, or leave out --confidence."
        )
    return limit


def _to_tune(document: Document) -> Document:
    """The config without gates or a baseline, and with a stand-in for a threshold of `???`."""
    content = document.content
    for key in ("gates", "baseline"):
        content.pop(key, None)
    model = content.setdefault("predictions", {})
    if not isinstance(model, dict):
        return document
    if model.get("threshold") == UNDECIDED:
        model["threshold"] = "0"
        model.pop("review_threshold", None)
    elif model.get("review_threshold") == UNDECIDED:
        model["review_threshold"] = "1e99" if model.get("higher_is") == "good" else "-1e99"
    return document


def _refuse_untunable(config: Config, by: str | None) -> None:
    model = config.predictions
    if not model.has_scores or not config.classes.good:
        raise KillgateError(_NEEDS_SCORES)
    if reason := design_of(config).kind.why_not_tunable():
        raise KillgateError(reason)
    if model.is_mask and (model.min_area or model.min_length):
        raise KillgateError(
            "tune can't go with min_area or min_length on a heat map, since one score then doesn't "
            "decide an image. Try thresholds with `killgate run --set predictions.threshold=...`."
        )
    if by is not None and by not in config.slices:
        raise KillgateError(
            f"--by: {quoted(by)} is not in the config's slices. {choices(by, config.slices)}"
        )


def _with_thresholds(config: Config, threshold: Threshold, review: Threshold | None) -> Config:
    keys = {"threshold": threshold, "review_threshold": review}
    return config.model_copy(update={"predictions": config.predictions.model_copy(update=keys)})


def _edges(engine: Engine, config: Config, inputs: Inputs, by: str | None) -> dict[str, Edges]:
    """The edges of each value of the slice `by`, or those of the whole run under ''."""
    samples = join_samples(engine, config, inputs)
    model, within = samples.models["predictions"], samples.slices[by] if by else None
    if not model.is_scored:
        raise KillgateError(_NEEDS_SCORES)
    rolled = roll_up(engine, Grouping(samples.judged, samples.unit_key, within), model)
    slice_values = sorted(
        row[0] for row in engine.rows(f"SELECT DISTINCT slice_value FROM {rolled} AS a")
    )
    names, strict = within.slice_values.names if within else [""], model.keys.at_threshold == "pass"
    rankings = rank(engine, rolled, model.defect_score, slice_values)
    return {names[slice_value]: Edges(ranking, strict) for slice_value, ranking in rankings.items()}
