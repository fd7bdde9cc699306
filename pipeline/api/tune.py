"""`killgate tune`: the least overkill under a miss-kill limit."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from ..common.errors import KillgateError, choices, explained_os_errors, quoted
from ..common.names import fold
from ..config import (
    UNDECIDED,
    Config,
    ConfigSource,
    Document,
    Predictions,
    Threshold,
    read_document,
    validate,
    values,
)
from ..engine import Engine
from ..evidence.labels import check_labels
from ..evidence.sources import check_sources
from ..figures.block import blocks
from ..inputs.backend import find_files, start_engine
from ..inputs.loading import Inputs, load
from ..release.approval import as_written
from ..tally.codebook import make_codebook
from ..tally.counting import tally
from ..tally.model import CurvePoint, Scores, Tally
from ..tally.ranking import rank
from ..tally.rollup import Grouping, roll_up
from ..tally.samples import join_samples
from .edges import Edges, Limit, NoThreshold
from .evaluate import frames_for
from .plan import parsed

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from .evaluate import Given

_NEEDS_SCORES = "tune needs predictions.score, the column of scores, and a good class."


@dataclass(frozen=True, repr=False)
class Tuned:
    """`config` has the thresholds that were found, and `document` is what `--json` prints."""

    config: Config
    document: dict[str, Any]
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
    unset = _with(given, Threshold.plain(model.sign * math.inf), None)

    with explained_os_errors(), TemporaryDirectory(prefix="killgate-") as scratch:
        listings = find_files(unset, frames)
        check_sources(unset, listings, frames)
        with start_engine(unset, listings, frames) as engine:
            inputs = load(engine, unset, listings, frames)
            edges = _edges(engine, unset, inputs, by)
            tuned = _with(given, *_thresholds(edges, misses, overkills, fixed, model, by or ""))
            if model.is_mask:
                # A heat map's regions depend on its threshold.
                inputs = load(engine, tuned, listings, frames)
            counted = tally(engine, tuned, inputs, Path(scratch))
    check_labels(tuned, counted)
    nearby = [] if by else _nearby(edges[""], misses, model.sign)
    return Tuned(tuned, _document(tuned.predictions, counted, by, fixed), nearby, counted.scores)


def _limit(option: str, rate: str | float, confidence: str | float | None) -> Limit:
    level = None if confidence is None else parsed("--confidence", values.confidence, confidence)
    limit = Limit(parsed(option, values.rate, rate), level)
    if level and not limit.rate:
        raise KillgateError(
            "No number of samples can prove a limit of 0. Allow a little, or leave out --confidence."
        )
    return limit


def _to_tune(document: Document) -> Document:
    """Tuning needs no gates or baseline, and a threshold that is still to be chosen is its job."""
    content = document.content
    for key in ("gates", "baseline"):
        content.pop(key, None)
    model = content.setdefault("predictions", {})
    if isinstance(model, dict) and model.get("threshold") == UNDECIDED:
        model["threshold"] = "0"
    return document


def _refuse_untunable(config: Config, by: str | None) -> None:
    model = config.predictions
    if not model.has_scores or not config.classes.good:
        raise KillgateError(_NEEDS_SCORES)
    if config.labels.missing == "estimate":
        raise KillgateError(
            "tune can't go with labels.missing: estimate, since another threshold would have had "
            "other parts re-inspected. Tune on samples that all have a label."
        )
    if config.study:
        raise KillgateError("tune can't go with a study, whose trials are not independent samples.")
    if model.is_mask and (model.min_area or model.min_length):
        raise KillgateError(
            "tune can't go with min_area or min_length on a heat map, since one score then doesn't "
            "decide an image. Try thresholds with `killgate run --set predictions.threshold=...`."
        )
    if by is not None and by not in config.slices:
        raise KillgateError(
            f"--by: {quoted(by)} is not in the config's slices. {choices(by, config.slices)}"
        )


def _with(config: Config, threshold: Threshold, review: Threshold | None) -> Config:
    keys = {"threshold": threshold, "review_threshold": review}
    return config.model_copy(update={"predictions": config.predictions.model_copy(update=keys)})


def _edges(engine: Engine, config: Config, inputs: Inputs, by: str | None) -> dict[str, Edges]:
    """For each value of the slice, or under "" for the whole run."""
    samples = join_samples(engine, config, inputs, make_codebook(config, inputs))
    model, within = samples.models["predictions"], samples.slices[by] if by else None
    if not model.is_scored:
        raise KillgateError(_NEEDS_SCORES)
    rolled = roll_up(engine, Grouping(samples.judged, samples.unit_key, within), model)
    members = sorted(row[0] for row in engine.rows(f"SELECT DISTINCT member FROM {rolled} AS a"))
    names, strict = within.members.names if within else [""], model.keys.at_threshold == "pass"
    rankings = rank(engine, rolled, model.risk, members)
    return {names[member]: Edges(ranking, strict) for member, ranking in rankings.items()}


def _thresholds(
    edges: dict[str, Edges],
    misses: Limit,
    overkills: Limit | None,
    fixed: Threshold | None,
    model: Predictions,
    by: str,
) -> tuple[Threshold, Threshold | None]:
    """The threshold, and the review threshold if there is a band."""
    stops, rejects, problems = {}, {}, []
    for name, own in edges.items():
        try:
            stops[name] = own.risk(own.for_misses(misses))
            rejects[name] = own.risk(own.for_overkills(overkills)) if overkills else -math.inf
        except NoThreshold as reason:
            problems.append(f"{by} {quoted(name)}: {reason}" if by else str(reason))
    if problems:
        raise NoThreshold(*problems)

    def threshold(risks: dict[str, float]) -> Threshold:
        scores = {name: model.sign * risk + 0 for name, risk in risks.items()}
        return Threshold.model_construct(by=by, values=scores)

    if fixed:
        # All from the reject threshold on is stopped anyway, so the band can at most close.
        tops = {fold(name): model.sign * score for name, score in fixed.values.items()}
        lowest = min(tops.values())
        return fixed, threshold(
            {n: min(risk, tops.get(fold(n), lowest)) for n, risk in stops.items()}
        )
    rejects = {name: max(risk, stops[name]) for name, risk in rejects.items()}
    return threshold(rejects), None if rejects == stops else threshold(stops)


def _nearby(edges: Edges, misses: Limit, sign: int) -> list[CurvePoint]:
    overkilled, missed = edges.ranking.overkilled(), edges.ranking.missed()
    return [
        CurvePoint(sign * edges.risk(edge) + 0, int(overkilled[edge]), int(missed[edge]))
        for edge in edges.near(misses)
    ]


def _document(
    model: Predictions, counted: Tally, by: str | None, fixed: Threshold | None
) -> dict[str, Any]:
    """`threshold` is the answer, and `key` is where in the config it goes."""
    key = "review_threshold" if fixed else "threshold"
    found = {"threshold": getattr(model, key), "review_threshold": model.review_threshold}
    document = {name: edge and (edge.values if by else edge.at("")) for name, edge in found.items()}
    document |= {"key": key, "by": by, **blocks(counted.whole)[""].document()}
    if by:
        members = blocks(counted.slices[by])
        document["slices"] = {by: {name: block.document() for name, block in members.items()}}
    return document
