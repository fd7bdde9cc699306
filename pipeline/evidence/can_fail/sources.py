"""Inputs that could never disagree prove nothing: a model against itself, or against the labels' own column."""

import re
from collections.abc import Iterator, Mapping
from itertools import product
from pathlib import Path

from ...common.errors import fault, quoted
from ...common.language import tr, tr_later
from ...common.names import fold, frame_name
from ...config import Column, Config, Predictions, Reading
from ...inputs import files
from ...inputs.backend import Frames, Listing
from ...inputs.needs import Needs, all_needs
from ...tally.rollup import Grouping
from ...tally.samples import Samples
from ..suspicions import unless_assumed

# For each role, the digests of its files in sorted order. Two copies have the same.
Contents = Mapping[str, list[str]]
# Two models may agree on a few coarse scores, such as 0 and 1, but not on this many.
MANY_SCORES = 12
_POINT_AT_PRODUCTION = tr_later(
    "Set baseline to the answers of the model that is now in production."
)


def point_at_the_model(role: str) -> str:
    return tr("Set {role} to the file or column that has the model's own answers.", role=role)


def origins_of(role: str, listings: Mapping[str, Listing], frames: Frames) -> set[object]:
    """What identifies a role's DataFrame, or each of its files, however the path is written."""
    if role in frames:
        return {id(frames[role])}
    return {file.identity() for file in listings[role].files}


def inputs_that_cannot_disagree(
    config: Config, listings: Mapping[str, Listing], frames: Frames
) -> Iterator[str]:
    """Two roles that read the same answers from the same place."""
    if not config.has_labels:
        return
    needs, truth = all_needs(config), listings.get("labels")
    origins = {role: origins_of(role, listings, frames) for role in config.inputs}
    for role in config.models:
        own = listings.get(role)
        if origins[role] & origins["labels"] and (column := _shared_column(config, role, listings)):
            name = own.files[0].name if own else frame_name(role)
            summary = tr(
                "The inputs labels and {role} both read the column {column} of {file}, so the "
                "model would score 100%.",
                role=role,
                column=quoted(column),
                file=name,
            )
            yield fault(summary, [], point_at_the_model(role))
        elif _folder_gives_both(needs["labels"], truth) and _folder_gives_both(needs[role], own):
            summary = tr(
                "The inputs labels and {role} both take the class from the folder's name. They "
                "are matched by a path that includes this folder. So a matched label and "
                "prediction would always have the same class, and the model would score 100%.",
                role=role,
            )
            fixes = [
                point_at_the_model(role),
                tr("If these files are masks or heat maps, set {role}.format: mask.", role=role),
                tr(
                    "If the model sorted the images into these folders, use only the file's name "
                    "as the id. Set {role}.id to {{column: id, pattern: '([^/]+)$'}}, and do the "
                    "same for the labels.",
                    role=role,
                ),
            ]
            yield fault(summary, [], fixes)
    if origins.get("baseline") == origins["predictions"] and _baseline_reads_alike(
        config, listings
    ):
        summary = tr(
            "The baseline is the same as the new model (predictions). Both have the same source, "
            "columns and thresholds, so the comparison could never show a change."
        )
        yield fault(summary, [], tr(_POINT_AT_PRODUCTION))


def copied_inputs(
    config: Config, listings: Mapping[str, Listing], contents: Contents
) -> Iterator[str]:
    """Two roles that read the same answers from two copies of the same files."""
    if not config.has_labels:
        return
    for role in config.models:
        own = listings.get(role)
        is_table = not own or own.format.holds == "table"
        is_one_file = own is not None and len(own.files) == 1
        if not (is_table and (is_one_file or config.is_gated)):
            continue
        if contents[role] == contents["labels"] and _shared_column(config, role, listings):
            summary = tr(
                "{role}: {path} has exactly the content of the labels, so the model would "
                "score 100%. It looks like a copy of them.",
                role=role,
                path=", ".join(config.inputs[role].path),
            )
            fix = point_at_the_model(role)
            perhaps = tr(
                "Perhaps these really are the model's own answers, and the model made no mistake."
            )
            yield from unless_assumed(config, "model_is_perfect", summary, [], fix, perhaps)
    baseline = config.baseline
    # Two different models can give the same classes, but never the same scores or places.
    if not (
        baseline and _has_a_gate_on_change(config) and (baseline.has_scores or baseline.has_boxes)
    ):
        return
    if contents["baseline"] == contents["predictions"] and _baseline_reads_alike(config, listings):
        summary = tr(
            "baseline: {path} is a copy of the answers of the new model (predictions). Both are "
            "read with the same columns and thresholds. So gates.change would always pass, and "
            "test nothing.",
            path=", ".join(baseline.path),
        )
        yield fault(summary, [], tr(_POINT_AT_PRODUCTION))


def baseline_with_the_same_scores(samples: Samples) -> Iterator[str]:
    """A copy that was sorted or saved again has other bytes, but still the candidate's scores."""
    is_scored = all(model.is_scored for model in samples.models.values())
    if not (is_scored and _has_a_gate_on_change(samples.join.config)):
        return
    differs = "defect_score <> baseline_defect_score OR prediction <> baseline"
    rows = Grouping(samples.judged, samples.key).rolled(
        "defect_score", "baseline_defect_score", "prediction", "baseline"
    )
    if samples.engine.has_rows(f"SELECT 1 FROM {rows} AS b WHERE {differs}"):
        return
    scores = samples.engine.rows(
        f"SELECT DISTINCT defect_score FROM {rows} AS b LIMIT {MANY_SCORES}"
    )
    if len(scores) == MANY_SCORES:
        summary = tr(
            "baseline: Each sample has the same score and the same verdict as in predictions. The "
            "baseline looks like a copy of the new model's answers. So gates.change would always "
            "pass, and test nothing."
        )
        yield fault(summary, [], tr(_POINT_AT_PRODUCTION))


def answers_cut_from_the_truth(samples: Samples) -> Iterator[str]:
    """Two patterns may cut the same word from one name. The model then makes no mistake at all."""
    config, roles = samples.join.config, samples.join.inputs.roles
    if not config.has_labels or config.labels.path != config.predictions.path:
        return
    labels, model = roles["labels"], roles["predictions"]
    if labels.survey.classes != model.survey.classes or config.labels.places_that_differ_from(
        config.predictions
    ):
        return
    # In a folder of images, the columns label and prediction are a part of the id.
    is_folder = Path(config.labels.path[0]).is_dir() and config.labels.format in {None, "folder"}
    pairs = [
        (truth, answer)
        for truth, answer in product(labels.needs.class_, model.needs.class_)
        if (truth.pattern or answer.pattern)
        and (is_folder or fold(truth.column) == fold(answer.column))
    ]
    if pairs and not samples.census.having(lambda group: group.label != group.prediction):
        summary = tr(
            "The labels and the predictions both take their class from the same text, such as a "
            "file's path. They agree on every sample, so they may be reading the same word of "
            "that text. The model would then always score 100%."
        )
        perhaps = tr("Perhaps the model wrote this itself, and made no mistake.")
        fix = point_at_the_model("predictions")
        yield from unless_assumed(config, "model_is_perfect", summary, [], fix, perhaps)


def _has_a_gate_on_change(config: Config) -> bool:
    return any(rule.blocking and rule.path[0] == "change" for rule in config.gates)


def _shared_column(config: Config, role: str, listings: Mapping[str, Listing]) -> str | None:
    """The column that the labels and a model would both read, if they read the same files."""
    needs, truth, own = all_needs(config), listings.get("labels"), listings.get(role)
    if own and truth and own.format.is_folder and own.format != truth.format:
        return None
    if _other_rows(config.labels, config.inputs[role], own):
        return None
    # Outside a table, the label and the prediction are one thing under two names.
    is_table = not own or own.format.holds == "table"
    answers = needs[role].answers or ([] if is_table else [Column(column="prediction")])
    for label, answer in product(needs["labels"].answers, answers):
        names = {fold(column.column) for column in (label, answer)}
        same = len(names) == 1 or (not is_table and names == {"label", "prediction"})
        # Two patterns may cut a label and an answer from one name.
        if same and not (answer.pattern and label.pattern and answer.pattern != label.pattern):
            return label.column
    return None


def _baseline_reads_alike(config: Config, listings: Mapping[str, Listing]) -> bool:
    """Whether the baseline and the candidate would give the same verdicts from the same files."""
    assert config.baseline
    needs = all_needs(config)
    candidate, baseline = (_verdicts(needs[role], model) for role, model in config.models.items())
    same_rows = _same_rows(config.predictions, config.baseline, listings.get("baseline"))
    return same_rows and candidate == baseline


def _other_part(first: Reading, second: Reading, listing: Listing | None) -> bool:
    """Whether the two read different lists of one file, or have no sheet in common."""
    if first.records and second.records and first.records != second.records:
        return True
    if not listing or listing.format.name != "excel":
        return False
    from ...inputs.readers.workbook import open_workbook

    books = (open_workbook(Path(file.name)) for file in listing.files)
    return all(
        set(book.chosen_names(first.sheet)).isdisjoint(book.chosen_names(second.sheet))
        for book in books
    )


def _other_rows(labels: Reading, model: Reading, listing: Listing | None) -> bool:
    return _other_part(labels, model, listing) or bool(labels.places_that_differ_from(model))


def _same_rows(first: Reading, second: Reading, listing: Listing | None) -> bool:
    """Whether both read the same rows, or one's `where` only chooses some of the other's rows."""
    fewer, more = sorted(({*map(fold, source.where)} for source in (first, second)), key=len)
    return fewer <= more and not _other_rows(first, second, listing)


def _folder_gives_both(needs: Needs, listing: Listing | None) -> bool:
    """Whether a folder of images takes its classes from subfolders that its ids hold too."""
    if not listing:
        return False
    if listing.format.holds != "images" or all(fold(c.column) == "id" for c in needs.class_):
        return False
    for name in files.members(Path(listing.files[0].name), listing.format.name)[:50]:
        *folders, _ = name.split("/")
        for column in needs.ids:
            found = re.search(
                column.pattern or "(.*)",
                name if fold(column.column) == "id" else "/".join(folders[-1:]) + "/",
            )
            if folders and found and folders[-1] in (found[1] or "").split("/")[:-1]:
                return True
    return False


def _verdicts(needs: Needs, model: Predictions) -> object:
    """The columns, thresholds and sizes that settle which samples a model accepts."""
    beside = [*(needs.class_ if model.threshold else [needs.score]), needs.defect_type]
    deciding = [c for c in needs.answers if all(c is not other for other in beside)]
    columns = {column.identity for column in deciding}
    limits = {c.identity: (c.min, c.max) for c in needs.class_ if c.is_measured}
    thresholds = {
        key: {fold(name_of_value): value for name_of_value, value in given.values.items()}
        for key, given in model.thresholds.items()
    }
    sense = (model.at_threshold, model.higher_is) if thresholds else ()
    return columns, limits, thresholds, sense, model.min_area, model.min_length, model.retests
