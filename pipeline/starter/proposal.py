"""From what the two inputs hold to the keys of a config."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .. import files
from ..config.inputs import BOX_FORMATS
from ..engine import sql
from ..errors import KillgateError, choices, listed
from ..ids import matching_pattern
from ..inputs.cleaning import as_number
from ..names import fold
from . import vocabulary as usual
from .peek import Peek
from .vocabulary import first_of, word

# anomalib's pred_label.
_IS_ANOMALOUS = {
    "0": False,
    "false": False,
    "normal": False,
    "1": True,
    "true": True,
    "anomalous": True,
}


@dataclass
class Proposal:
    """`comments` go beside a key, by its path. `questions` are what the user must still settle."""

    content: dict[str, Any]
    seen: list[str] = field(default_factory=list)
    predicted: list[str] = field(default_factory=list)
    comments: dict[tuple[str, ...], str] = field(default_factory=dict)
    questions: list[str] = field(default_factory=list)

    def ask(self, path: tuple[str, ...], question: str) -> None:
        self.comments[path] = question
        self.questions.append(f"{'.'.join(path)}: {question}")

    @property
    def has_boxes(self) -> bool:
        return any(_has_boxes(self.content[role]) for role in ("labels", "predictions"))


def _has_boxes(keys: dict[str, Any]) -> bool:
    return "box" in keys or keys.get("format") in BOX_FORMATS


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
        column = _class_column(proposal, "labels", labels, usual.TRUTHS + usual.CLASSES, [])
        if not column:
            raise KillgateError(
                f"{labels.keys['path']} has no column of classes: {listed(labels.columns)}."
            )
        proposal.seen = labels.columns[column].values
    if predictions.columns:
        _propose_answers(
            proposal, predictions, [proposal.content["labels"]["class"]] if shared else []
        )
    if proposal.has_boxes:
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


def _class_column(
    proposal: Proposal, role: str, found: Peek, names: list[str], taken: list[str]
) -> str | None:
    keys = proposal.content[role]
    taken = [*taken, keys.get("id"), *keys.get("box", [])]
    candidates = {
        name: profile.distinct
        for name, profile in found.columns.items()
        if name not in taken
        and profile.values
        and not (profile.span and "." in "".join(profile.values))
    }
    column = first_of(names, candidates)
    others = [name for name in candidates if word(name) not in usual.KNOWN]
    scored = role == "predictions" and first_of(usual.DEFECT_SCORES + usual.SCORES, found.columns)
    if not column and others and not scored:
        column = min(others, key=lambda name: (candidates[name] < 2, candidates[name]))
        if len(others) > 1:
            proposal.ask(
                (role, "class"), f"is this the column of classes? There are {listed(others)}."
            )
    if column:
        keys["class"] = column
    return column


def _propose_answers(proposal: Proposal, found: Peek, taken: list[str]) -> None:
    keys = proposal.content["predictions"]
    numeric = [
        name for name, profile in found.columns.items() if profile.span and name not in taken
    ]
    by_class = {c: name for c in proposal.seen for name in numeric if word(name).endswith(word(c))}
    if len(by_class) == len(proposal.seen) > 1 and not first_of(usual.ANSWERS, found.columns):
        keys["probabilities"] = by_class
        return
    column = _class_column(proposal, "predictions", found, usual.ANSWERS + usual.CLASSES, taken)
    proposal.predicted = found.columns[column].values if column else []
    spare = [name for name in numeric if name not in (column, keys.get("id"))]
    if "box" in keys:
        score = first_of(usual.DEFECT_SCORES + usual.SCORES + usual.CONFIDENCES, spare)
    else:
        unknown = [name for name in spare if word(name) not in usual.KNOWN and not column]
        score = first_of(usual.DEFECT_SCORES + usual.SCORES, spare) or next(iter(unknown), None)
        if confidence := first_of(usual.CONFIDENCES, spare):
            proposal.comments["predictions",] = (
                f"{confidence} is the confidence in the predicted class, not a defect score."
            )
    if score:
        keys["score"] = score
    if column:
        return
    if not score:
        raise KillgateError(
            f"{found.keys['path']} has no column of predicted classes or defect scores: {listed(found.columns)}."
        )
    low, high = found.columns[score].span or (0, 1)
    keys["threshold"] = 0.5 if low >= 0 and high <= 1 else float(f"{(low + high) / 2:.4g}")
    proposal.ask(
        ("predictions", "threshold"),
        "a stand-in. Put the model's own here, or find one with `killgate tune`. If a high score "
        "means good, add higher_is: good.",
    )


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
        if role == "predictions" and _has_boxes(keys):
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


def settle_classes(proposal: Proposal, predictions: Peek, good: list[str]) -> None:
    """Once the user has said which classes are good."""
    seen = {fold(name): name for name in proposal.seen}
    for name in good:
        if fold(name) not in seen and not _has_boxes(proposal.content["labels"]):
            raise KillgateError(f"--good: no label is {name}. {choices(name, proposal.seen)}")
    good = [seen.get(fold(name), name) for name in good]
    classes: dict[str, Any] = {"good": good}
    proposal.content["classes"] = classes
    if defects := sorted(name for name in proposal.seen if name not in good):
        classes["defects"] = defects
        proposal.comments["classes", "defects"] = "Put the most severe first."
    _match_words(proposal, [name for name in proposal.predicted if fold(name) not in seen])
    if not proposal.has_boxes:
        _doubt_score(proposal, predictions)


def _match_words(proposal: Proposal, unknown: list[str]) -> None:
    """The model may have other words for its answers than the labels have."""
    keys, classes = proposal.content["predictions"], proposal.content["classes"]
    if not unknown:
        return
    flags = [_IS_ANOMALOUS.get(fold(name)) for name in proposal.predicted]
    if word(keys["class"]) in {"predlabel", "isanomalous"} and None not in flags:
        classes["reject"] = ["reject"]
        keys["names"] = {
            name: "reject" if flag else classes["good"][0]
            for name, flag in zip(proposal.predicted, flags, strict=True)
        }
    elif all(word(name) in usual.REJECTS for name in unknown):
        classes["reject"] = unknown
    elif proposal.seen:
        proposal.ask(
            ("predictions", "class"),
            f"no label is {listed(unknown, 8)}. Map each with names, as in names: {{{unknown[0]}: "
            f"{classes['good'][0]}}}, or add it to classes.defects.",
        )


def _doubt_score(proposal: Proposal, found: Peek) -> None:
    """A column called score is a defect score only if the passes score below the rejects."""
    keys = proposal.content["predictions"]
    if "class" not in keys or word(keys.get("score", "")) not in usual.SCORES:
        return
    score, answer = (found.columns[keys[key]].cell for key in ("score", "class"))
    good = [*proposal.content["classes"]["good"]]
    good += [value for value, name in keys.get("names", {}).items() if name in good]
    passed = f"lower(trim({answer})) IN ({sql.texts(name.lower() for name in good)})"
    [(separates,)] = found.engine.rows(f"""SELECT max({as_number(score)}) FILTER ({passed})
        <= min({as_number(score)}) FILTER (NOT {passed}) FROM {found.table}""")
    if not separates:
        proposal.comments["predictions",] = (
            f"If {keys.pop('score')} rises with the chance of a defect, name it as score."
        )
