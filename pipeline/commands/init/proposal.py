"""From what the two inputs hold to the keys of a config."""

from pathlib import Path

from ...common.errors import KillgateError, listed
from ...inputs import files
from ...inputs.id_patterns import matching_pattern
from . import vocabulary as usual
from .answers import class_column, copies_of_the_truth, propose_answers
from .draft import Proposal
from .peek import Peek
from .vocabulary import first_of, word


def propose(labels: Peek, predictions: Peek) -> Proposal:
    both = {"labels": labels, "predictions": predictions}
    proposal = Proposal({role: dict(found.keys) for role, found in both.items()})
    shared = labels.path.resolve() == predictions.path.resolve()
    for role, found in both.items():
        if found.columns:
            _propose_id(proposal, role, found, optional=shared)
        corners = [first_of(names, found.columns) for names in usual.CORNERS]
        if all(corners):
            proposal.content[role]["box"] = corners
    if labels.columns:
        column = class_column(proposal, "labels", labels, usual.TRUTHS + usual.CLASSES, [])
        if not column:
            raise KillgateError(
                f"{labels.keys['path']} has no column of classes: {listed(labels.columns)}."
            )
        proposal.seen = labels.columns[column].values
    if predictions.columns:
        truth = (
            [proposal.content["labels"]["class"]]
            if shared
            else copies_of_the_truth(proposal, labels, predictions)
        )
        propose_answers(proposal, predictions, truth)
        if truth and not shared:
            proposal.ask(
                ("predictions",),
                f"{listed(truth)} equals the labels, so it is not taken for the answer.",
            )
    if proposal.has_boxes():
        _propose_for_boxes(proposal, labels, predictions)
    elif not shared:
        _propose_pattern(proposal, both)
    return proposal


def _propose_id(proposal: Proposal, role: str, found: Peek, *, optional: bool) -> None:
    unique = [name for name, profile in found.columns.items() if profile.distinct == found.rows]
    unnamed = [
        name for name in unique if word(name) not in usual.KNOWN and not found.columns[name].span
    ]
    column = (
        first_of(usual.IDS, unique)
        or first_of(usual.IDS, found.columns)
        or next(iter(unnamed), None)
    )
    if column or not optional:
        proposal.content[role]["id"] = column or next(iter(unique or found.columns))


def _propose_pattern(proposal: Proposal, both: dict[str, Peek]) -> None:
    ours, theirs = (found.ids(proposal.content[role]["id"]) for role, found in both.items())
    if pattern := matching_pattern(ours, theirs):
        for role in both:
            proposal.content[role]["id"] = {
                "column": proposal.content[role]["id"],
                "pattern": pattern,
            }
            proposal.comments[role, "id"] = "The two inputs' ids differ by folder or extension."
    elif not set(ours) & set(theirs):
        proposal.ask(
            ("predictions", "id"), f"no id is in both inputs: {listed(ours[:1] + theirs[:1])}."
        )


def _propose_for_boxes(proposal: Proposal, labels: Peek, predictions: Peek) -> None:
    homes = [
        found.path.parents[up]
        for up in range(3)
        for found in (labels, predictions)
        if found.path.parents[up:]
    ]
    names = [
        labels.path / "classes.txt",
        *(home / n for home in homes for n in ("data.yaml", "dataset.yaml", "classes.txt")),
    ]
    for role, found in {"labels": labels, "predictions": predictions}.items():
        keys = proposal.content[role]
        if found.format == "yolo" and (path := next(filter(Path.is_file, names), None)):
            keys["names"] = path.as_posix()
        if role == "predictions" and proposal.has_boxes(role):
            proposal.comments[role,] = (
                "Add the model's threshold: without one, every box is a reject."
            )
    if labels.format == "coco":
        return
    # Ultralytics keeps images/ beside labels/, VOC has JPEGImages/, and LabelMe saves beside the image.
    twin = Path(*("images" if part == "labels" else part for part in labels.path.parts))
    places = [twin, labels.path.parent / "images", labels.path.parent / "JPEGImages"]
    folder = next((p for p in places if p.is_dir() and files.members(p, "folder")), None)
    proposal.content["inspected"] = folder.as_posix() if folder else "images"
    if not folder:
        proposal.ask(
            ("inspected",), "give the folder of all the images, good ones too, or a list of them."
        )
