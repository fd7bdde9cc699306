"""Sets the keys for boxes and masks: their classes, their names file and their images."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from ...common.errors import KillgateError, listed
from ...common.names import fold
from ...config import document
from ...inputs import files
from ...inputs.boxes.reading import describes_an_image
from ...inputs.boxes.recognise import classes_and_scores, mask_values
from . import scores
from .draft import Draft
from .reading import OpenedInput, stems

_MASK_SUFFIXES = ("_mask", "_gt", "_GT", "_label", "_pred")


def propose(
    draft: Draft, role: str, opened: OpenedInput, labels: Path, images: Path | None
) -> dict[str, int]:
    """Sets the keys of one input, and gives its classes as the files write them."""
    if opened.format.holds == "boxes":
        return _propose_boxes(draft, role, opened, labels)
    names = sorted(stems(opened.path, "mask"))
    for suffix in _MASK_SUFFIXES:
        if all(name.endswith(suffix) for name in names):
            draft.put(f"{role}.id", {"column": "id", "pattern": f"(.*){suffix}"})
    _ask_pixel_values(draft, role, mask_values(opened.path))
    if role == "predictions" or draft.has("labels.names"):
        return {}
    folders = Counter(map(_parent, names))
    good = set(map(fold, draft.names("classes.good") or ["good"]))
    beside = map(_parent, stems(images, "folder")) if images else ()
    if "" not in folders and good & set(map(fold, [*folders, *beside])):
        draft.put("labels.class", "label", "A mask's folder is its class.")
    return dict(folders) if draft.has("labels.class") else {"defect": 0}


def _parent(name: str) -> str:
    return PurePosixPath(name).parent.name


def _ask_pixel_values(draft: Draft, role: str, values: list[str] | None) -> None:
    """Asks what the masks' `values` other than 0 mean, if there are several. None means very many."""
    is_binary = values is not None and len(values) < 2
    if is_binary or draft.has(f"{role}.names") or draft.has(f"{role}.threshold"):
        return
    if values and (role == "labels" or draft.has("labels.names") or values[0].startswith("#")):
        question = f"Which class is each of {listed(values)}? Write {{'{values[0]}': NAME, ...}}."
        draft.ask(f"{role}.names", question)
    elif role == "labels":
        draft.ask("labels.threshold", "From which value on is a mask's pixel a defect?")
    else:
        hint = "It is in the maps' own units. For anomalib's, add at_threshold: pass."
        scores.ask_threshold(draft, f"{hint} Masks of classes take names instead.")


def _propose_boxes(draft: Draft, role: str, opened: OpenedInput, labels: Path) -> dict[str, int]:
    codec = draft.get(f"{role}.encoding") or "utf-8-sig"
    kind, paths = opened.format, [opened.path]
    if kind.is_folder:
        names = files.members(opened.path, kind.name)
        paths = [opened.path / name for name in filter(describes_an_image, names)]
    boxes = [mark for path in paths for mark in classes_and_scores(kind.name, path, codec)]
    if kind.name == "yolo":
        if path := next(_names_files([labels, opened.path]), None):
            draft.put(f"{role}.names", path.as_posix())
        elif draft.get("labels.format") != draft.get("predictions.format"):
            draft.ask(f"{role}.names", "Name its data.yaml or classes.txt, or list the classes.")
    if role == "predictions" and any(score is not None for _, score in boxes):
        scores.ask_threshold(draft, scores.FOR_BOXES)
    return dict(Counter(name for name, _ in boxes if name).most_common())


def _names_files(homes: list[Path]) -> Iterator[Path]:
    """Gives the files of class names, nearest first. Ultralytics' data.yaml may be three folders up."""
    for folder in (place for home in homes for place in [home, *home.parents[:3]]):
        yield from filter(Path.is_file, [folder / "classes.txt", folder / "obj.names"])
        for path in [*folder.glob("data.yaml"), *sorted(folder.glob("*.y*ml"))]:
            with suppress(KillgateError):
                if isinstance(content := document.read(path).content, dict) and "names" in content:
                    yield path


def find_images(labels: OpenedInput, predictions: OpenedInput) -> Path | None:
    """Looks in the usual places for the folder that has an image for each label file."""
    path = labels.path
    if not labels.format.is_folder or labels.table:
        return path if labels.format.holds == "images" else None
    twins = [
        Path(*path.parts[:n], name, *path.parts[n + 1 :])
        for n in reversed(range(len(path.parts)))
        for name in ("images", "JPEGImages", "test", "test_public")
        if name == "images" or n == len(path.parts) - 1
    ]
    labelled = {PurePosixPath(name).name for name in stems(path, labels.format.name)} - {"classes"}
    beside = [] if labels.format.holds == "masks" else [path]
    for folder in filter(Path.is_dir, [*beside, *(twin for twin in twins if twin != path)]):
        images = {PurePosixPath(name).name for name in stems(folder, "folder")}
        if images and all(name in images or name.rpartition("_")[0] in images for name in labelled):
            return folder
    is_pair = labels.format.holds == predictions.format.holds == "masks"
    return path if is_pair and stems(path, "mask") == stems(predictions.path, "mask") else None
