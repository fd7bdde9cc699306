"""Asks what a file or a folder holds, where its extension doesn't tell."""

import re
from collections import Counter
from pathlib import Path, PurePosixPath

from ..common.formats import FORMATS, Format
from ..common.language import tr, tr_later
from ..common.verdict_words import reads_like_good
from ..inputs import files
from ..inputs.boxes.reading import describes_an_image
from .interview import ROLES, Interview, needed, only
from .question import Choice
from .tables import value_choices

_LABELS = {
    "folder": tr_later("Photographs, with the result in the name of each folder or file"),
    "mask": tr_later("Masks or heat maps: images that show where the defects are"),
    "yolo": tr_later("Boxes or outlines in YOLO text files"),
    "yolo_cls": tr_later("The likeliest classes of each image, in YOLO text files"),
    "voc": tr_later("Boxes in Pascal VOC files"),
    "labelme": tr_later("Shapes in LabelMe files"),
}
_EXAMPLES = 3
_MVTEC_MASKS = "ground_truth"
_FOLDER_OF_BOXES = re.compile(r"([^/]+/)*?(labels|Annotations)(/(train|val|test)[^/]*)?(?=/)")


def ask_format(interview: Interview, role: str, path: Path) -> None:
    key = f"{role}.format"
    if interview.has(key):
        return
    if not path.is_dir():
        if path.suffix.lower() == ".manifest":
            interview.put(key, "jsonl")
        elif FORMATS["coco"].function("recogniser")(path):
            interview.put(key, "coco")
        elif path.suffix.lower() in FORMATS["mask"].extensions:
            interview.put(key, "mask")
        return
    members = {kind.name: files.members(path, kind.name) for kind in _folder_formats(role)}
    choices = [
        Choice(name, _label(name), tuple(found[:_EXAMPLES]))
        for name, found in members.items()
        if found
    ]
    if choices:
        text = tr("What does the folder {folder} hold?", folder=path.as_posix())
        default = _obvious_format(interview, path, {c.value: members[c.value] for c in choices})
        needed(interview.fill(key, "one", text, choices, default=default, usual="folder"))


def ask_inner_folder(interview: Interview, role: str, path: Path) -> None:
    """In the top folder of a whole data set or of a run, it finds the folder that has the boxes or masks."""
    kind = interview.get(f"{role}.format")
    if kind == "mask" and role == "labels" and (path / _MVTEC_MASKS).is_dir():
        interview.replace("labels.path", (path / _MVTEC_MASKS).as_posix())
    if kind not in {"yolo", "yolo_cls", "voc"} or not path.is_dir() or interview.has(f"{role}.id"):
        return
    names = [name for name in files.members(path, kind) if "/" in name and describes_an_image(name)]
    folders = Counter(found[0] for name in names if (found := _FOLDER_OF_BOXES.match(name)))
    # A file in any other folder would be lost without notice.
    if not names or folders.total() < len(names) or len(interview.names(f"{role}.path")) > 1:
        return
    answer = interview.ask(
        f"{role}.folder",
        "one",
        tr("Which folder in {folder} belongs to the test?", folder=path.name),
        value_choices(dict(folders)),
        keys=[f"{role}.path"],
        default=only(folders),
        hint=tr("A model must not be judged on the parts that it was trained on."),
        importance="extra" if len(folders) == 1 else "normal",
    )
    interview.replace(f"{role}.path", (path / needed(answer)).as_posix())


def _folder_formats(role: str) -> list[Format]:
    never = {"coco", "matrix", *(["yolo_cls"] if role == "labels" else [])}
    return [kind for kind in FORMATS.values() if kind.name not in never]


def _label(name: str) -> str:
    if name in _LABELS:
        return tr(_LABELS[name])
    return tr("{format} files that together make one table", format=name.upper())


def _obvious_format(interview: Interview, path: Path, members: dict[str, list[str]]) -> str | None:
    """A mask with soft edges looks like a photograph, so other images are seldom obvious."""
    if "mask" in members and (path / _MVTEC_MASKS).is_dir():
        return None
    for kind in (FORMATS[name] for name in members):
        if kind.recogniser and kind.function("recogniser")(path):
            return kind.name
    if "folder" not in members:
        # Their recognisers have said no to the formats of boxes.
        return only(name for name in members if not FORMATS[name].recogniser) or only(members)
    paths = [Path(interview.names(f"{role}.path")[0]) for role in ROLES]
    other_has_images = all(path.is_dir() and files.members(path, "mask") for path in paths)
    folders = {PurePosixPath(name).parent.name for name in members["folder"]}
    good = interview.names("classes.good")
    is_sorted = any(reads_like_good(name, good) for name in folders)
    return "folder" if is_sorted and not other_has_images else None
