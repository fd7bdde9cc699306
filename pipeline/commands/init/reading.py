"""Opens the two inputs, and sets the keys that say how to read them, such as `format` and `sheet`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ...common.errors import KillgateError
from ...common.formats import FORMATS, READING_KEYS, Format
from ...config import Reading
from ...config.values import describe_error
from ...engine import Engine
from ...inputs import files
from ...inputs.preview import TablePreview, preview_table
from ...inputs.readers.text import open_text
from . import headers
from . import vocabulary as usual
from .draft import ROLES, Draft
from .tables import SampledTable

_READING_KEYS = ("path", "format", *READING_KEYS)


@dataclass(frozen=True)
class OpenedInput:
    """One input. Two roles that read the same rows have equal `identity`. Boxes and masks have no `table`."""

    format: Format
    path: Path
    identity: object = None
    table: SampledTable | None = None


def open_inputs(
    engine: Engine, draft: Draft, encoding: str | None
) -> tuple[OpenedInput, OpenedInput]:
    """Opens the labels and the predictions. If they are the same rows, it gives one object twice."""
    _recognise_heat_maps(draft, *(_recognise(draft, role) for role in ROLES))
    labels = _open(engine, draft, "labels", encoding, None)
    return labels, _open(engine, draft, "predictions", encoding, labels)


def _recognise(draft: Draft, role: str) -> Path:
    """Sets `format` if the extension doesn't tell it. Gives the input's first path."""
    key, path = f"{role}.format", files.matches(role, _source(draft, role).path)[0]
    if path.suffix.lower() == ".manifest":
        draft.put(key, "jsonl")
    for kind in FORMATS.values():
        if not draft.has(key) and kind.recogniser and kind.function("recogniser")(path):
            draft.put(key, kind.name)
    if path.is_dir() and not files.members(path, "folder"):
        for kind in FORMATS.values():
            if kind.holds == "table" and files.members(path, kind.name):
                draft.put(key, kind.name)
    return path


def _recognise_heat_maps(draft: Draft, labels: Path, predictions: Path) -> None:
    """Sets `format: mask` for a model's folder of images, unless the model has sorted them by class."""
    if predictions.is_dir() and (found := stems(predictions, "folder")):
        is_flat = not any("/" in name for name in found)
        is_mirror = labels.is_dir() and found == stems(labels, "folder")
        kind = FORMATS.get(draft.get("labels.format"))
        if is_flat or is_mirror or (kind and kind.is_annotation):
            draft.put("predictions.format", "mask")


def stems(folder: Path, format_name: str) -> set[str]:
    """Gives the paths of the files inside a folder, without their extensions."""
    return {name.rpartition(".")[0] for name in files.members(folder, format_name)}


def _open(
    engine: Engine, draft: Draft, role: str, encoding: str | None, other: OpenedInput | None
) -> OpenedInput:
    """Reads one input. If the `other` input has the same rows, it gives that one."""
    source = _source(draft, role)
    kind, paths = files.local_files(role, source.path, source.format)
    # Only for the input that needs it: the model's own file is seldom in GBK.
    if encoding and kind.name in {"csv", "json", "jsonl"} and not _is_utf8(paths[0]):
        draft.put(f"{role}.encoding", encoding)
    if kind.is_annotation:
        return OpenedInput(kind, paths[0])
    chosen = headers.choose_sheet_or_list(draft, role, _source(draft, role), kind.name, paths[0])
    numbered = headers.put_header_keys(draft, role, _source(draft, role, **chosen))
    source = _source(draft, role, **chosen)
    identity = ([path.resolve() for path in paths], source.model_dump(exclude={"path", "format"}))
    if other and other.identity == identity:
        return other
    table = _sampled_table(preview_table(engine, role, source, headers.is_usual_heading), numbered)
    if kind.holds == "images":
        # The folder's name is there twice, once under each role's name for it.
        own = ("id", role.removesuffix("s"))
        table = table.with_columns(c for c in table.columns if c.key in own)
    corners = [
        [c.key for c in table.columns if c.number_range and test(c.name)] for test in usual.CORNERS
    ]
    if all(len(found) == 1 for found in corners):
        draft.put(f"{role}.box", [key for (key,) in corners])
    return OpenedInput(kind, paths[0], identity, table)


def _source(draft: Draft, role: str, **more: Any) -> Reading:
    """Gives the keys that the draft has so far for reading an input, with `more` added."""
    keys = {key: draft.get(f"{role}.{key}") for key in _READING_KEYS}
    try:
        return Reading.model_validate(keys | more)
    except ValidationError as error:
        path, message = describe_error(error.errors()[0])
        raise KillgateError(f"{'.'.join([role, *path])}: {message}") from None


def _is_utf8(path: Path) -> bool:
    try:
        with open_text(path) as file:
            return all("\0" not in line for line in file)
    except KillgateError:
        return False


def _sampled_table(preview: TablePreview, numbered: dict[str, str] | None) -> SampledTable:
    """Gives the table with its cells cleaned and counted. `numbered` is from `put_header_keys`."""
    # This is plainer than a run's cleaning, which takes gigabytes to plan for a thousand columns.
    clean = "nullif(replace(trim(COLUMNS(*)), chr(92), '/'), '')"
    relation = preview.engine.keep(f"SELECT {clean} FROM {preview.relation}")
    return SampledTable(preview.engine, relation, relation).with_counted_columns(
        (key if numbered is None else numbered.get(key, ""), key, cell)
        for key, cell in preview.columns.items()
    )
