"""Asks about boxes and masks: their classes, their threshold, and the images that they belong to."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from ..common.errors import KillgateError
from ..common.language import tr
from ..common.names import fold
from ..config import document
from ..inputs import files
from ..inputs.boxes.reading import describes_an_image
from ..inputs.boxes.recognise import classes_and_scores, sample_of, values_in_masks
from .interview import Interview, needed
from .question import Choice
from .reading import OpenInput
from .tables import value_choices
from .thresholds import ask_threshold

_USUAL_ENDINGS = ("_mask", "_gt", "_label", "_pred")
_ENDING = re.compile(r"[_-][A-Za-z]+$")
_LOSSY = (".jpg", ".jpeg")
_BLACK_AND_WHITE, _INVERTED, _CLASSES, _LEVELS = (
    "white_on_black",
    "black_on_white",
    "classes",
    "levels",
)


def ask_about_annotations(
    interview: Interview, source: OpenInput, labels: OpenInput
) -> dict[str, int]:
    """Asks about one input of boxes or masks, and gives its classes as the files write them."""
    if source.format.holds == "boxes":
        return _ask_about_boxes(interview, source, labels)
    masks = _ask_which_files(interview, source)
    _ask_pixels(interview, source, list(masks.values()))
    if source.role == "predictions":
        _ask_missing_masks(interview)
        return {}
    return {} if interview.has("labels.names") else _ask_class_of_masks(interview, masks)


def _folder_of(interview: Interview, source: OpenInput) -> Path:
    return files.glob_folder(interview.names(f"{source.role}.path")[0]) or source.path


def _files_of(interview: Interview, source: OpenInput) -> dict[str, Path]:
    """Gives each file by its path inside the input's folder, without the extension."""
    kind, folder = source.format.name, _folder_of(interview, source)
    _, paths = files.local_files(source.role, interview.names(f"{source.role}.path"), kind)
    if not source.format.is_folder:
        return {path.name: path for path in paths}
    found: dict[str, Path] = {}
    for path in paths:
        inside = files.members(path, kind) if path.is_dir() else []
        found |= {
            name.rpartition(".")[0]: path / name for name in filter(describes_an_image, inside)
        }
        if not path.is_dir():
            name = (
                path.relative_to(folder)
                if folder != path and path.is_relative_to(folder)
                else Path(path.name)
            )
            found[name.with_suffix("").as_posix()] = path
    return found


def _ask_which_files(interview: Interview, source: OpenInput) -> dict[str, Path]:
    """Asks about an ending such as `_mask`, and gives the masks that have it."""
    role, masks = source.role, _files_of(interview, source)
    endings = Counter(found[0] for name in masks if (found := _ENDING.search(name)))
    if not endings or interview.has(f"{role}.id"):
        return masks
    usual = [ending for ending in endings if ending.lower() in _USUAL_ENDINGS]
    is_obvious = len(usual) == 1 and endings[usual[0]] == len(masks)
    if role == "labels":
        text = tr("Which ending do the true masks have after the name of their image?")
    else:
        text = tr("Which ending do the model's masks have after the name of their image?")
    ending = interview.ask(
        f"{role}.ending",
        "one",
        text,
        value_choices(dict(endings.most_common(20))),
        keys=[f"{role}.id"],
        default=usual[0] if is_obvious else None if usual else "",
        importance="normal" if usual else "extra",
        is_optional=True,
    )
    if not needed(ending):
        return masks
    interview.put(f"{role}.id", {"column": "id", "pattern": f"(.*){ending}"})
    if endings[ending] < len(masks) and source.path.is_dir():
        interview.replace(f"{role}.path", f"{source.path.as_posix()}/**/*{ending}.*")
    return {name: path for name, path in masks.items() if name.endswith(ending)}


def _ask_pixels(interview: Interview, source: OpenInput, masks: list[Path]) -> None:
    role = source.role
    if interview.has(f"{role}.names", f"{role}.threshold") or (
        role == "predictions" and interview.has("tune")
    ):
        return
    is_lossy = any(path.suffix.lower() in _LOSSY for path in masks)
    values = None if is_lossy else values_in_masks(sample_of(masks))
    choices = [Choice(_LEVELS, tr("Brighter means more defective, and a threshold decides."))]
    if values:
        choices.insert(0, Choice(_CLASSES, tr("Each value or colour is a class."), tuple(values)))
    if values and len(values) == 1:
        choices.insert(0, Choice(_INVERTED, tr("Black is a defect, and the rest is good.")))
    if values is not None and len(values) < 2:
        choices.insert(0, Choice(_BLACK_AND_WHITE, tr("Black is good, and the rest is a defect.")))
    meaning = interview.ask(
        f"{role}.pixels",
        "one",
        tr("What do the pixels in {folder} mean?", folder=_folder_of(interview, source).as_posix()),
        choices,
        keys=(f"{role}.names", f"{role}.threshold"),
        default=_LEVELS if values is None else _BLACK_AND_WHITE if len(values) < 2 else None,
    )
    if meaning == _INVERTED and values:
        good = interview.names("classes.good") or ["OK"]
        interview.put(f"{role}.names", {"0": "defect", values[0]: good[0]})
    elif meaning == _CLASSES and values:
        _ask_names(interview, role, values_in_masks(masks) or values)
    elif meaning == _LEVELS and role == "labels":
        text = tr("From which brightness on is a pixel of a true mask a defect?")
        hint = tr("For masks from 0 to 255 with soft edges, 128 is usual.")
        interview.fill("labels.threshold", "number", text, hint=hint)
    elif meaning == _LEVELS:
        ask_threshold(interview, may_review=False)


def _ask_names(interview: Interview, role: str, values: list[str]) -> None:
    """The model's values are taken to mean what the labels' values do."""
    known = interview.get("labels.names")
    known = known if isinstance(known, dict) else {}
    if role == "labels":
        text = tr("What is the name of the true class {value}?")
    else:
        text = tr("What is the name of the model's class {value}?")
    names = {
        value: interview.ask(
            f"{role}.names.{value}",
            "text",
            text.format(value=value),
            keys=[f"{role}.names"],
            default=known.get(value),
        )
        for value in values
    }
    interview.put(f"{role}.names", {value: needed(name) for value, name in names.items()})


def _ask_missing_masks(interview: Interview) -> None:
    interview.fill(
        "predictions.missing",
        "one",
        tr("What does it mean if the model has written no mask for an image?"),
        [
            Choice("error", tr("It is a mistake. Show me those parts.")),
            Choice("pass", tr("They were accepted. Only the rejects were written down.")),
            Choice("ignore", tr("They were never inspected. Leave them out.")),
        ],
        default="error",
        usual="error",
        importance="extra",
    )


def _parent(name: str) -> str:
    return PurePosixPath(name).parent.name


def _ask_class_of_masks(interview: Interview, masks: dict[str, Path]) -> dict[str, int]:
    folders = Counter(map(_parent, masks))
    if "" not in folders and not interview.has("labels.class"):
        good = set(map(fold, interview.names("classes.good") or ["good"]))
        beside = _stems(Path(interview.get("inspected"))) if interview.has("inspected") else ()
        is_obvious = good & set(map(fold, [*folders, *map(_parent, beside)]))
        interview.offer(
            "labels.class",
            "one",
            tr("Where is the type of each true defect?"),
            [Choice("label", tr("It is the name of the mask's folder."), tuple(folders)[:4])],
            default="label" if is_obvious else "",
            importance="normal",
        )
        if interview.has("labels.class"):
            folders.update({name: 0 for name in map(_parent, beside) if fold(name) in good})
    return dict(folders) if interview.has("labels.class") else {"defect": 0}


def _ask_about_boxes(interview: Interview, source: OpenInput, labels: OpenInput) -> dict[str, int]:
    role, kind = source.role, source.format.name
    codec = interview.get(f"{role}.encoding") or "utf-8-sig"
    boxes = [
        box
        for path in _files_of(interview, source).values()
        for box in classes_and_scores(kind, path, codec)
    ]
    counts = dict(Counter(name for name, _ in boxes if name).most_common())
    if kind == "yolo" and not interview.has(f"{role}.names"):
        homes = [_folder_of(interview, each) for each in (labels, source)]
        found = next(_names_files(homes), None)
        path = interview.fill(
            f"{role}.names",
            "path",
            tr("Which file names the classes in {folder}?", folder=homes[1].as_posix()),
            default=found.as_posix() if found else "",
            hint=tr("It is often called data.yaml or classes.txt."),
            is_optional=True,
        )
        if not needed(path) and interview.get("labels.format") != interview.get(
            "predictions.format"
        ):
            _ask_names(interview, role, sorted(counts))
    if role == "predictions" and any(score is not None for _, score in boxes):
        ask_threshold(interview, may_review=False)
    return counts


def _names_files(homes: list[Path]) -> Iterator[Path]:
    """Gives the files of class names, nearest first. Ultralytics' data.yaml may be three folders up."""
    for folder in (place for home in homes for place in [home, *home.parents[:3]]):
        yield from filter(Path.is_file, [folder / "classes.txt", folder / "obj.names"])
        for path in [*folder.glob("data.yaml"), *sorted(folder.glob("*.y*ml"))]:
            with suppress(KillgateError):
                if isinstance(content := document.read(path).content, dict) and "names" in content:
                    yield path


def ask_images(interview: Interview, labels: OpenInput, predictions: OpenInput) -> None:
    """Asks for all the images, since a good one leaves no box. A COCO file lists them itself."""
    if labels.format.name != "coco" or predictions.format.holds == "masks":
        found = _find_images(interview, labels, predictions)
        ask_inspected(interview, found.as_posix() if found else None)


def ask_inspected(interview: Interview, default: str | None = None) -> None:
    interview.fill(
        "inspected",
        "path",
        tr("Which folder has all the images of the test, the good ones too?"),
        default=default,
        hint=tr("You may also give a text file that names one part on each line."),
    )


def _stems(folder: Path) -> set[str]:
    names = files.members(folder, "folder") if folder.is_dir() else []
    return {name.rpartition(".")[0] for name in names}


def _find_images(interview: Interview, labels: OpenInput, predictions: OpenInput) -> Path | None:
    """Looks in the usual places for the folder that has an image for each label file."""
    if labels.table or not labels.format.is_folder:
        return labels.path if labels.format.holds == "images" else None
    path, own = _folder_of(interview, labels), _files_of(interview, labels)
    twins = [
        Path(*path.parts[:n], name, *path.parts[n + 1 :])
        for n in reversed(range(len(path.parts)))
        for name in ("images", "JPEGImages", "test", "test_public")
        if name == "images" or n == len(path.parts) - 1
    ]
    labelled = {PurePosixPath(name).name for name in own}
    beside = [] if labels.format.holds == "masks" else [path]
    for folder in [*beside, *(twin for twin in twins if twin != path)]:
        images = {PurePosixPath(name).name for name in _stems(folder)}
        if images and all(name in images or name.rpartition("_")[0] in images for name in labelled):
            return folder
    is_pair = labels.format.holds == predictions.format.holds == "masks"
    is_mirror = is_pair and own.keys() == _files_of(interview, predictions).keys()
    return path if is_mirror and path != _folder_of(interview, predictions) else None
