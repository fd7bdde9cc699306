"""Inputs that could never disagree prove nothing: a model against itself, or against the labels' own column."""

import filecmp
import re
from collections.abc import Mapping
from itertools import product
from pathlib import Path

from ..common.errors import KillgateError, fault, quoted
from ..common.names import fold, frame_name
from ..config import Column, Config, Predictions, Reading
from ..inputs import files
from ..inputs.backend import Frames, Listing
from ..inputs.needs import Needs, all_needs


def check_sources(config: Config, listings: Mapping[str, Listing], frames: Frames) -> None:
    needs = all_needs(config)
    origins = {
        role: {id(frames[role])}
        if role in frames
        else {file.identity() for file in listings[role].files}
        for role in config.inputs
    }
    truth = listings.get("labels")
    for role, model in config.models.items():
        own = listings.get(role)
        is_other_reading = own and truth and own.format.is_folder and own.format != truth.format
        shared = (
            origins[role] & origins["labels"] or _are_copies(truth, own)
        ) and not is_other_reading
        if shared and not _other_rows(config.labels, model, own):
            _refuse_own_answers(needs["labels"], needs[role], own)
        if (
            own
            and truth
            and _folder_gives_both(needs["labels"], truth)
            and _folder_gives_both(needs[role], own)
        ):
            summary = (
                f"labels and {role} both take the class from a folder that is part of the id, so "
                "they could never disagree."
            )
            fix = (
                f"point {role} at what the model answered. If these are masks or heat maps, set format: "
                "mask. If the model sorted the images, take the file's name as the id, with a pattern."
            )
            raise KillgateError(fault(summary, [], fix))
    if config.baseline and origins["baseline"] == origins["predictions"]:
        same_rows = _same_rows(config.predictions, config.baseline, listings.get("baseline"))
        if same_rows and _verdicts(needs["baseline"], config.baseline) == _verdicts(
            needs["predictions"], config.predictions
        ):
            summary = "baseline is the candidate again: the same source, columns and thresholds. No change could show."
            raise KillgateError(
                fault(summary, [], "point baseline at the answers of the model in production.")
            )


def _are_copies(first: Listing | None, second: Listing | None) -> bool:
    paths = [Path(file.name) for listing in (first, second) if listing for file in listing.files]
    are_two_files = first and second and len(paths) == 2 and all(map(Path.is_file, paths))
    return bool(are_two_files) and filecmp.cmp(paths[0], paths[1], shallow=False)


def _refuse_own_answers(labels: Needs, model: Needs, listing: Listing | None) -> None:
    # Outside a table, the label and the prediction are one thing under two names.
    is_table = not listing or listing.format.holds == "table"
    for truth, answer in product(
        labels.answers, model.answers or [Column(column="prediction")] * (not is_table)
    ):
        names = {fold(column.column) for column in (truth, answer)}
        same = len(names) == 1 or (not is_table and names == {"label", "prediction"})
        # Two patterns may cut a label and an answer from one name.
        if same and not (answer.pattern and truth.pattern and answer.pattern != truth.pattern):
            name = listing.files[0].name if listing else frame_name(model.role)
            summary = (
                f"labels and {model.role} both read the column {quoted(truth.column)} of {name}, so "
                "the model would score 100%."
            )
            raise KillgateError(
                fault(summary, [], f"point {model.role} at what the model answered.")
            )


def _other_part(first: Reading, second: Reading, listing: Listing | None) -> bool:
    """Whether the two read different sheets, or lists, of one file."""
    if first.records and second.records and first.records != second.records:
        return True
    if not listing or listing.format.name != "excel":
        return False
    from ..inputs.readers.workbook import sheet_names

    default = sheet_names(Path(listing.files[0].name))[0]
    return fold(first.sheet or default) != fold(second.sheet or default)


def _other_rows(labels: Reading, model: Reading, listing: Listing | None) -> bool:
    return _other_part(labels, model, listing) or any(
        fold(first) == fold(second)
        and "*" not in ours + theirs
        and not set(map(fold, ours)) & set(map(fold, theirs))
        for (first, ours), (second, theirs) in product(labels.where.items(), model.where.items())
    )


def _same_rows(first: Reading, second: Reading, listing: Listing | None) -> bool:
    """Whether one's `where` at most narrows the other's."""
    fewer, more = sorted(({*map(fold, source.where)} for source in (first, second)), key=len)
    return fewer <= more and not _other_rows(first, second, listing)


def _folder_gives_both(needs: Needs, listing: Listing) -> bool:
    """Whether a folder of images takes its classes from subfolders that its ids hold too."""
    if listing.format.holds != "images" or not needs.class_ or fold(needs.class_.column) == "id":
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
    """The columns, thresholds and sizes that settle which samples a model passes."""
    deciding = [
        c for c in needs.answers if c is not (needs.class_ if model.threshold else needs.score)
    ]
    columns = {(fold(column.column), column.pattern) for column in deciding}
    thresholds = {
        key: {fold(member): value for member, value in given.values.items()}
        for key, given in model.thresholds.items()
    }
    sense = (model.at_threshold, model.higher_is) if thresholds else ()
    return columns, thresholds, sense, model.min_area, model.min_length
