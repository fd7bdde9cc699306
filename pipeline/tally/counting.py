"""From the loaded inputs to the tally."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..common import limits, steps
from ..common.errors import KillgateError
from ..common.names import fold
from ..common.verdict_words import is_good_word, letters
from ..config import Config
from ..engine import Engine, Relation
from ..inputs.loading import Inputs
from . import rollup
from .codebook import make_codebook, renamed_to_good
from .codes import BORDERLINE, outcome
from .decision import SliceColumn
from .estimate import with_strata
from .mistakes import BoxPairs, find_mistakes
from .model import Counts, LabelFacts, Scores, Tally
from .ranking import Risks, rank
from .rollup import Grouping
from .samples import Samples, join_samples
from .scores import Scale
from .study import count_trials

_MOST_CURVES = 200


def tally(engine: Engine, config: Config, inputs: Inputs, scratch: Path) -> Tally:
    """The files that list the mistakes are written in `scratch`."""
    samples = join_samples(engine, config, inputs, make_codebook(config, inputs))
    steps.begin("Counting")
    matches = None
    if config.has_boxes:
        from .boxes import match_boxes

        matches = match_boxes(samples)
    counter = _Counter(engine, samples, matches.touched if matches else {})
    units = Grouping(samples.judged, samples.unit_key)
    model, is_estimate = samples.models["predictions"], config.labels.missing == "estimate"
    scale = (
        Scale.of(engine, samples.judged, model.keys)
        if model.is_scored and not is_estimate
        else None
    )

    by = next((given.by for given in model.thresholds.values() if given.by in samples.slices), "")
    if by and len(samples.slices[by].members.names) > _MOST_CURVES:
        by = ""
    slices = {}
    for name, column in samples.slices.items():
        _limit_matrices(name, column, samples)
        slices[name] = counter.count(
            replace(units, within=column), scale=scale if name == by else None
        )
    whole = counter.count(units, scale=scale)

    steps.begin("Listing the mistakes")
    boxes = BoxPairs(matches.pairs, matches.counts.axes) if matches else None
    mistakes = find_mistakes(engine, samples, boxes, scratch / "mistakes.csv")
    if config.reads_boxes:
        from .box_mistakes import with_boxes

        mistakes = with_boxes(samples, matches, mistakes, scratch)
    return Tally(
        whole=whole,
        mistakes=mistakes,
        audit=_audit(samples),
        labels=_label_facts(engine, samples),
        labels_digest=_labels_digest(engine, samples),
        slices=slices,
        per_sample=counter.count(Grouping(samples.judged, samples.key)) if config.unit else None,
        baseline=counter.count(units, "baseline") if config.baseline else None,
        pairs=rollup.pairs(engine, units) if config.baseline else None,
        scores=_scores(scale, whole).get(""),
        scores_by=_scores(scale, slices[by]) if by else {},
        boxes=matches.counts if matches else None,
        study=count_trials(engine, samples, counter.count) if config.study else None,
    )


@dataclass(frozen=True)
class _Counter:
    engine: Engine
    samples: Samples
    touched: dict[str, Relation]

    def count(
        self, grouping: Grouping, role: str = "predictions", scale: Scale | None = None
    ) -> Counts:
        """With a `scale`, the rankings have the levels that its curves need."""
        engine, model = self.engine, self.samples.models[role]
        rolled = rollup.roll_up(engine, grouping, model)
        counts = rollup.count(
            engine, grouping, rolled, model, self.samples.axes[role], self.touched.get(role)
        )
        if self.samples.join.config.labels.missing == "estimate":
            return with_strata(engine, self.samples, counts, grouping)
        if not model.is_scored:
            return counts

        def marks(member: int, defects: Risks) -> Risks:
            return scale.marks(counts.members[member], defects) if scale else defects[:0]

        return replace(
            counts, rankings=rank(engine, rolled, model.risk, list(counts.members), marks)
        )


def _scores(scale: Scale | None, counts: Counts) -> dict[str, Scores]:
    if not (scale and counts.rankings):
        return {}
    return {
        name: scale.scores(name, counts.rankings[place]) for place, name in counts.members.items()
    }


def _limit_matrices(name: str, column: SliceColumn, samples: Samples) -> None:
    values, axes = len(column.members.names), samples.axes["predictions"]
    if values * len(axes.rows) * len(axes.columns) > limits.SLICE_MATRIX_CELLS:
        raise KillgateError(
            f"slices.{name} is over the limit of {limits.SLICE_MATRIX_CELLS:,} matrix cells in a "
            f"slice: it has {values:,} values, with {len(axes.rows):,} classes. Use a coarser column."
        )


def _audit(samples: Samples) -> dict[str, Any]:
    config, inputs, codebook = samples.join.config, samples.join.inputs, samples.join.codebook
    census, read = samples.census, {role: inputs.roles[role] for role in config.tables}
    among = "labels" if config.labels.missing == "ignore" else ""
    audit = {role: loaded.survey.rows for role, loaded in inputs.roles.items()} | {
        "missing_labels": census.unlabelled(),
        **{f"missing_{role}": census.count(among, lacking=role) for role in config.models},
        "borderline": sum(batch.size for batch in census.batches if batch.label == BORDERLINE),
        "at_threshold": sum(batch.on_threshold for batch in census.batches),
        "left_out_by_where": {role: loaded.survey.left_out for role, loaded in read.items()},
        "multiline_records": {
            role: loaded.cells.multiline_records for role, loaded in read.items()
        },
        "slices_from": {
            name: inputs.holders[column.name] for name, column in samples.slices.items()
        },
        "merged_spellings": codebook.merged,
        "renamed_to_good": renamed_to_good(
            read["labels"], codebook.codes["labels"], samples.classes
        ),
        "overrides": config.document.overrides,
        "before_overrides": config.document.before_overrides,
    }
    return audit | (inputs.detections.audit if inputs.detections else {})


def _label_facts(engine: Engine, samples: Samples) -> LabelFacts:
    config, roles = samples.join.config, samples.join.inputs.roles
    labels, codes = roles["labels"], samples.classes.label_codes
    spellings = list(labels.survey.classes)
    if labels.survey.left_out and config.labels.missing == "good":
        query = f"SELECT DISTINCT class FROM {labels.canonical.answers(labels.table)} AS a WHERE class <> ''"
        spellings = [value for (value,) in engine.rows(f"{query} LIMIT {100 * limits.CLASSES}")]
    good = set(filter(None, map(letters, samples.classes.good)))

    def is_good(value: str) -> bool:
        """A row that `where` leaves out may have a word of its own for good."""
        name = labels.renaming.apply(value) or ""
        if (code := codes.get(fold(name))) is not None:
            return outcome(code) == "passed"
        return is_good_word(name) or letters(name) in good

    # A table of boxes always has missing: good, which does nothing if every image has a row.
    is_whole = config.labels.box and not samples.census.unlabelled()
    named = [
        *labels.declared,
        *(name for own in roles.values() for name in own.renaming.names.values()),
    ]
    named += [name for source in config.inputs.values() for name in source.defect_columns]
    named += [name for model in config.models.values() for name in model.probabilities]
    return LabelFacts(
        rows=samples.join.codebook.labels,
        named=named,
        has_good_rows=not is_whole and any(map(is_good, spellings)),
        labelled=samples.census.by_outcome(labelled=True),
        unlabelled=samples.census.by_outcome(labelled=False),
    )


def _labels_digest(engine: Engine, samples: Samples) -> str:
    """Of the ids and labels that are judged, in any order, after a mark of the engine's hash function."""
    pairs = (
        f"SELECT {'DISTINCT id,' if samples.key else ''} label, id_hash FROM {samples.judged} AS a"
    )
    probe = "hash('an id that is long enough to take every step') % 2147483647"
    found = engine.rows(
        f"SELECT label, count(*), sum(id_hash), {probe} FROM ({pairs}) AS b GROUP BY 1"
    )
    names = samples.classes.names
    sums = sorted(
        (fold(names[label]), outcome(label), size, int(total)) for label, size, total, _ in found
    )
    return f"{abs(found[0][-1]):x}:{hashlib.sha256(repr(sums).encode()).hexdigest()}"
