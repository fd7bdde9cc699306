"""Runs the join, audits it, and gives the samples that can be judged."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..common import steps
from ..common.errors import KillgateError
from ..common.names import fold
from ..config import Config
from ..engine import Engine, Relation, sql
from ..inputs.loading import Inputs
from ..inputs.needs import slice_column
from . import id_faults
from .box_model import PlacedBoxes
from .classes import Axes, Classes
from .codebook import SliceValues, make_codebook
from .codes import BORDERLINE, NO_THRESHOLD, REJECT, Outcome, outcome
from .decision import Model, SliceColumn
from .join import BITS, Join
from .sample_faults import faults_of_a_row, sample_problems

_CHANGED = "An input changed during the run. Run again when it is complete."


class Batch(NamedTuple):
    """Samples that are alike in the roles that have them, their label and the model's decision."""

    found: int
    label: int | None
    prediction: int | None
    size: int
    on_threshold: int
    faulty: int

    @property
    def is_defective(self) -> bool:
        return self.label is not None and self.label < REJECT

    @property
    def is_good(self) -> bool:
        return self.label is not None and self.label > BORDERLINE

    @property
    def outcome(self) -> Outcome | None:
        """None for a sample that has no prediction, and is ignored."""
        return None if self.prediction is None else outcome(self.prediction)


@dataclass(frozen=True)
class Census:
    batches: list[Batch]

    def count(self, role: str = "", lacking: str = "") -> int:
        """The samples that have a row in `role`, and none in `lacking`."""
        have, lack = BITS.get(role, 0), BITS.get(lacking, 0)
        return sum(b.size for b in self.batches if b.found & have == have and not b.found & lack)

    def having(self, condition: Callable[[Batch], bool]) -> int:
        """The samples that meet a condition."""
        return sum(batch.size for batch in self.batches if condition(batch))

    def unlabelled(self) -> int:
        return sum(b.size for b in self.batches if b.label is None or not b.found & BITS["labels"])

    def by_outcome(self, *, labelled: bool) -> Counter[Outcome]:
        sizes: Counter[Outcome] = Counter()
        for batch in self.batches:
            if batch.prediction is not None and (batch.label is not None) == labelled:
                sizes[outcome(batch.prediction)] += batch.size
        return sizes


@dataclass(frozen=True)
class Samples:
    """`joined` has every row of the join, and `judged` those with a label that isn't borderline.

    A sample's rows are rolled up by `key`, and a unit's by `unit_key`, where they need it.
    In a study, `trial_columns` are the columns `appraiser` and `trial`. The boxes are `placed`
    if both the labels and the candidate have them.
    """

    join: Join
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
        return self.join.inputs.roles["labels"].engine

    @property
    def models(self) -> Mapping[str, Model]:
        return self.join.models

    @property
    def slices(self) -> Mapping[str, SliceColumn]:
        return self.models["predictions"].slices


def join_samples(engine: Engine, config: Config, inputs: Inputs) -> Samples:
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
    join = Join(config, inputs, codebook, models)
    steps.begin("Joining by id")
    joined, census = _checked_join(engine, join)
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
    if any(batch.faulty for batch in census.batches):
        in_the_run = joined if config.labels.missing == "estimate" else f"({judged})"
        if problems := list(sample_problems(engine, join, in_the_run)):
            raise KillgateError(*problems)
    if all(b.label in {None, BORDERLINE} or b.prediction is None for b in census.batches):
        raise KillgateError(
            "No sample is left to judge. Each one is borderline, or has no label or no prediction."
        )
    classes, axes = _axes(engine, join, joined)
    key = "id" if config.has_repeats else None
    return Samples(
        join,
        joined,
        f"({judged})",
        key,
        "unit" if config.unit else key,
        census,
        classes,
        axes,
        _trial_columns(engine, join, joined),
        placed,
    )


def _answered(joined: Relation) -> str:
    return f"SELECT * FROM {joined} WHERE prediction IS NOT NULL"


def _with_boxes(
    engine: Engine, join: Join, joined: Relation, census: Census
) -> tuple[Relation, Census, PlacedBoxes]:
    """Where the boxes lie can change an image's label and verdict, if there are borderline marks."""
    from .box_borderline import excuse
    from .box_placing import placed_boxes

    boxes = placed_boxes(join, f"({_answered(joined)})")
    if BORDERLINE not in join.codebook.codes["labels"].values():
        return joined, census, PlacedBoxes(boxes)
    joined, placed = excuse(join, joined, boxes)
    return joined, _census(engine, join, joined), placed


def _checked_join(engine: Engine, join: Join) -> tuple[Relation, Census]:
    config, roles = join.config, join.inputs.roles
    problems = [problem for loaded in roles.values() for problem in loaded.row_problems()]
    problems += join.codebook.problems
    # Where all inputs must hold the same ids, the join's size shows any repeat for free.
    by_size = engine.limits_cheaply and not (config.has_repeats or config.study)
    by_size = by_size and all(source.missing == "error" for source in config.inputs.values())
    sized = [role for role in roles if by_size and role != "attributes"]
    if problems or id_faults.has_repeats(engine, join, sized):
        raise KillgateError(*problems, *id_faults.id_problems(engine, join))

    # The limit keeps one id that is repeated a million times from filling the disk.
    joined = engine.keep(join.query() + f" LIMIT {roles['labels'].survey.rows + 1}" * by_size)
    census = _census(engine, join, joined)
    sizes_differ = any(roles[role].survey.rows != census.count() for role in sized)
    if sizes_differ or any(census.count(*pair) for pair in id_faults.required_pairs(join)):
        # A large file is read again for the join, and by then it may have other rows.
        raise KillgateError(*list(id_faults.id_problems(engine, join)) or [_CHANGED])
    must_overlap = "inspected" not in roles and roles["labels"].survey.rows
    for role in config.models:
        if must_overlap and census.count(role) == census.count(role, lacking="labels"):
            raise id_faults.no_overlap(engine, roles[role], roles["labels"])
    return joined, census


def _census(engine: Engine, join: Join, joined: Relation) -> Census:
    doubts = [f"{model.code} IN ({NO_THRESHOLD}, {BORDERLINE})" for model in join.models.values()]
    faulty = sql.any_of([*doubts, *faults_of_a_row(join).values()])
    samples = f"SELECT found, label, prediction, on_threshold, {faulty} AS faulty FROM {joined}"
    if join.config.has_repeats:
        split = " OR min(unit) <> max(unit)" if join.config.unit else ""
        samples = f"""SELECT min(found) AS found, min(label) AS label, min(prediction) AS prediction,
            bool_or(on_threshold) AS on_threshold, bool_or({faulty}){split} AS faulty FROM {joined} GROUP BY id"""
    batches = engine.rows(f"""
        SELECT found, label, prediction, count(*), count(CASE WHEN on_threshold THEN 1 END),
            count(CASE WHEN faulty THEN 1 END) FROM ({samples}) AS a GROUP BY 1, 2, 3""")
    return Census([Batch(*batch) for batch in batches])


def _axes(engine: Engine, join: Join, joined: Relation) -> tuple[Classes, dict[str, Axes]]:
    """A class that no label has, and that stays below the threshold, is no defect of this run."""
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


def _trial_columns(engine: Engine, join: Join, joined: Relation) -> dict[str, SliceColumn]:
    """An appraiser or a trial that has no name has a number."""
    if not (study := join.config.study):
        return {}
    [(last,)] = engine.rows(f"SELECT max(trial) FROM {joined}")
    numbered = {
        "appraiser": list(study.columns) or ["1"],
        "trial": [str(n + 1) for n in range(last + 1)],
    }
    return {
        name: SliceColumn(name, join.codebook.slice_values.get(name) or SliceValues(names, {}))
        for name, names in numbered.items()
    }
