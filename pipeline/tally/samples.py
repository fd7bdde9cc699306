"""Runs the join, audits it, and gives the samples that can be judged."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from ..common import steps
from ..common.errors import KillgateError
from ..common.language import tr, tr_later
from ..common.names import fold
from ..config import Config
from ..engine import Engine, Relation
from ..inputs.loading import Inputs
from ..inputs.needs import slice_column
from . import id_faults
from .box_model import PlacedBoxes
from .census import Census, take_census
from .classes import Axes, Classes
from .codebook import make_codebook
from .codes import BORDERLINE, REJECT
from .decision import Model, SliceColumn
from .join import Join
from .sample_faults import sample_problems
from .units import units_of

_CHANGED = tr_later(
    "An input changed during the run. Wait until the file is complete, and run killgate again."
)


@dataclass(frozen=True)
class Samples:
    """`joined` has every row of the join, and `judged` those with a label that isn't borderline.

    `key` is the column by which a sample's rows are rolled up, or None if each sample has one row.
    `unit_key` is the same for what the metrics count, which is the units if the run has any.
    In a study, `trial_columns` are the columns `appraiser` and `trial`. The boxes are `placed`
    if both the labels and the candidate have them. `matched` has the rows before any threshold.
    """

    join: Join
    matched: Relation
    joined: Relation
    judged: Relation
    key: str | None
    unit_key: str | None
    census: Census
    classes: Classes
    axes: Mapping[str, Axes]
    trial_columns: Mapping[str, SliceColumn]
    placed: PlacedBoxes | None

    @property
    def engine(self) -> Engine:
        return self.join.inputs.leading.engine

    @property
    def models(self) -> Mapping[str, Model]:
        return self.join.models

    @property
    def slices(self) -> Mapping[str, SliceColumn]:
        return self.models["predictions"].slices


def join_samples(
    engine: Engine, config: Config, inputs: Inputs, *, keeps_matched: bool = False
) -> Samples:
    """`keeps_matched` stores the matched rows in the engine, for a caller that reads them again."""
    join = _plan_join(engine, config, inputs)
    steps.begin(tr("Joining by id"))
    return _samples(engine, join, *_checked_join(engine, join, keeps_matched))


def decided_again(samples: Samples, config: Config) -> Samples:
    """The same matched rows, decided at the thresholds of another config."""
    engine, inputs = samples.engine, samples.join.inputs
    if inputs.detections:
        inputs = replace(inputs, detections=replace(inputs.detections, config=config))
    join = _plan_join(engine, config, inputs)
    joined = engine.keep(join.decided(samples.matched))
    return _samples(engine, join, samples.matched, joined, take_census(engine, join, joined))


def _plan_join(engine: Engine, config: Config, inputs: Inputs) -> Join:
    codebook = make_codebook(config, inputs)
    slices = {
        name: SliceColumn(slice_column(n), codebook.slice_values[slice_column(n)], bool(keys.bins))
        for n, (name, keys) in enumerate(config.slices.items())
    }
    models = {
        role: Model(role, keys, own.has("score"), own.has("class"), codebook.classes, slices)
        for role, keys in config.models.items()
        if (own := inputs.roles[role])
    }
    return Join(config, inputs, codebook, models, units_of(engine, inputs))


def _samples(
    engine: Engine, join: Join, matched: Relation, joined: Relation, census: Census
) -> Samples:
    config, inputs = join.config, join.inputs
    placed = None
    if config.has_boxes:
        joined, census, placed = _with_boxes(engine, join, joined, census)
    if config.predictions.missing == "ignore":
        joined = engine.keep(_answered(joined))
    judged = f"SELECT * FROM {joined} WHERE label <> {BORDERLINE}"
    if config.classes.borderline and config.labels.has_repeats:
        judged += (
            f" AND id IN (SELECT id FROM {joined} GROUP BY id HAVING min(label) <> {BORDERLINE})"
        )
    if any(group.faulty for group in census.groups):
        in_the_run = inputs.unlabelled.rows_in_the_run(joined, f"({judged})")
        if problems := list(sample_problems(engine, join, in_the_run)):
            raise KillgateError(*problems)
    if all(g.label in {None, BORDERLINE} or g.prediction is None for g in census.groups):
        raise KillgateError(
            tr(
                "No sample is left to judge. Each sample is borderline, or has no label or no "
                "prediction. Check that the labels and the predictions are for the same samples."
            )
        )
    classes, axes = _axes(engine, join, joined)
    key = "id" if config.has_repeats else None
    return Samples(
        join,
        matched,
        joined,
        f"({judged})",
        key,
        join.units.key or key,
        census,
        classes,
        axes,
        join.trial_columns(joined),
        placed,
    )


def _answered(joined: Relation) -> str:
    return f"SELECT * FROM {joined} WHERE prediction IS NOT NULL"


def _with_boxes(
    engine: Engine, join: Join, joined: Relation, census: Census
) -> tuple[Relation, Census, PlacedBoxes]:
    """Where the boxes lie can change an image's label and verdict, if there are borderline marks."""
    from .box_borderline import excuse_borderline_marks
    from .box_placing import placed_boxes

    boxes = placed_boxes(join, f"({_answered(joined)})")
    if BORDERLINE not in join.codebook.codes["labels"].values():
        return joined, census, PlacedBoxes(boxes)
    joined, placed = excuse_borderline_marks(join, joined, boxes)
    return joined, take_census(engine, join, joined), placed


def _checked_join(
    engine: Engine, join: Join, keeps_matched: bool
) -> tuple[Relation, Relation, Census]:
    """Gives the matched rows, the decided rows and their census.

    It refuses faulty rows, and ids that are repeated or have no match.
    """
    roles, checked_by_size = join.inputs.roles, _checked_by_size(engine, join)
    problems = [problem for loaded in roles.values() for problem in loaded.row_problems()]
    problems += join.codebook.problems
    others = [side for role, side in join.sides.items() if role not in checked_by_size]
    if problems or id_faults.has_repeated_ids(engine, others):
        raise KillgateError(*problems, *id_faults.id_problems(engine, join))

    # The limit keeps one id that is repeated a million times from filling the disk.
    limit = f" LIMIT {roles['labels'].row_count + 1}" if checked_by_size else ""
    matched = join.matched()
    if keeps_matched:
        matched = engine.keep(f"SELECT * FROM {matched} AS a{limit}")
    joined = engine.keep(join.decided(matched) + limit)
    census = take_census(engine, join, joined)
    sizes_differ = any(roles[role].row_count != census.count() for role in checked_by_size)
    if sizes_differ or any(census.count(*pair) for pair in id_faults.required_pairs(join)):
        # A large file is read again for the join, and by then it may have other rows.
        raise KillgateError(*list(id_faults.id_problems(engine, join)) or [tr(_CHANGED)])
    must_overlap = "inspected" not in roles and join.inputs.leading.survey.rows
    for role in join.models:
        if must_overlap and census.count(role) == census.count(role, lacking="labels"):
            raise id_faults.no_overlap(engine, roles[role], roles["labels"])
    return matched, joined, census


def _checked_by_size(engine: Engine, join: Join) -> list[str]:
    """The roles that need no search for repeated ids.

    If all the inputs must have the same ids, each once, then a repeat makes the join too large.
    """
    have_same_ids = all(source.missing == "error" for source in join.config.inputs.values())
    if not (engine.limits_cheaply and join.has_one_row_each and have_same_ids):
        return []
    return [role for role in join.sides if role != "attributes"]


def _axes(engine: Engine, join: Join, joined: Relation) -> tuple[Classes, dict[str, Axes]]:
    """The run's classes, and the rows and columns of each model's matrix.

    A class that no label has, and that stays below the threshold, is no defect of this run.
    """
    config, classes, models = join.config, join.codebook.classes, join.models
    codes = ", ".join(model.code for model in models.values())
    given = engine.rows(f"SELECT DISTINCT label <> {BORDERLINE}, {codes} FROM {joined}")
    if classes.lists.defects is None:
        labelled = {classes.label_codes.get(fold(name)) for name in join.codebook.labels}
        used = labelled.union(*classes.groups.values(), *(row[1:] for row in given))
        classes = replace(
            classes, defects={c: name for c, name in classes.defects.items() if c in used}
        )
    axes = {}
    for place, (role, model) in enumerate(models.items(), 1):
        answers = {row[place] for row in given if row[0]}
        typed = any(answer < REJECT for answer in answers)
        untyped = not model.names_classes or not model.keys.names_defects or REJECT in answers
        untyped = untyped or bool(classes.lists.reject and not typed)
        has_review, names_some = config.has_review(model.keys), typed and model.keys.names_defects
        axes[role] = Axes.of(classes, untyped=untyped, has_review=has_review, names_some=names_some)
    return classes, axes
