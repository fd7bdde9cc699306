"""Which inputs are read from the same place, and what each reading must find."""

from dataclasses import dataclass
from itertools import product
from pathlib import Path

from ..common.errors import KillgateError, fault, quoted
from ..common.formats import FORMATS
from ..common.names import fold, frame_name
from ..config import FILE_COLUMN, Config, Input, Predictions
from .backend import Frames, Listing
from .canonical import attributes, class_column, columns_by_key
from .readers import excel
from .table import Request


@dataclass(frozen=True)
class Source:
    """Roles that share a source share one reading of it, so their rows line up.

    Files at URIs are in `remote`, and not in the request.
    """

    roles: list[str]
    format: str
    request: Request
    listing: Listing | None
    ids_optional: bool


def find_sources(config: Config, found: dict[str, Listing], frames: Frames) -> list[Source]:
    folders = [name for name, kind in FORMATS.items() if kind.is_folder]
    formats = {
        role: found[role].format.name if role in found else "frame" for role in config.inputs
    }
    paths = {
        role: [Path(f.name) for f in found[role].files] if role in found else []
        for role in config.inputs
    }
    origins = {
        role: frozenset[object](
            [id(frames[role])]
            if role in frames
            else [file.identity() for file in found[role].files]
        )
        for role in config.inputs
    }
    sharing: dict[object, list[str]] = {}
    for role, source in config.inputs.items():
        same_kind = formats[role] == formats["labels"] or formats[role] not in folders
        if role != "labels" and same_kind and origins[role] & origins["labels"]:
            name = found[role].files[0].name if role in found else frame_name(role)
            workbooks = paths[role] if formats[role] == "excel" else []
            if not workbooks or _same_sheet(config, role, workbooks[0]):
                _refuse_own_answers(config, role, name, formats[role])
        reading = (source.encoding, source.separator, source.header, source.skip, source.sheet)
        alone = role if source.has_boxes else None
        sharing.setdefault((origins[role], formats[role], reading, alone), []).append(role)
    return [
        Source(
            roles,
            formats[roles[0]],
            _request(config, roles, paths[roles[0]]),
            found.get(roles[0]),
            _ids_optional(config, roles),
        )
        for roles in sharing.values()
    ]


def _ids_optional(config: Config, roles: list[str]) -> bool:
    """With every role in one table, a row needs no id, unless the config speaks of one."""
    alone = len(roles) == len(config.inputs) and not config.inspected
    named = any(source.id for source in config.inputs.values())
    used = any(fold(column.column) == "id" for _, column in attributes(config).values())
    return alone and not named and not used


def _request(config: Config, roles: list[str], paths: list[Path]) -> Request:
    wanted = [pair for role in roles for pair in columns_by_key(role, config.inputs[role])]
    optional = list(attributes(config).values()) if roles != ["baseline"] else []
    if _ids_optional(config, roles):
        optional += [pair for pair in wanted if pair[0].endswith(".id")]
        wanted = [pair for pair in wanted if not pair[0].endswith(".id")]
    seen = {FILE_COLUMN}
    needed: dict[str, str] = {}
    extra: dict[str, str] = {}
    for into, pairs in ((needed, wanted), (extra, optional)):
        for key, column in pairs:
            if fold(column.column) not in seen:
                seen.add(fold(column.column))
                into[column.column] = key
    return Request(roles[0], config.inputs[roles[0]], paths, needed, extra)


def _same_sheet(config: Config, role: str, path: Path) -> bool:
    first = excel.sheet_names(path)[0]
    return fold(config.labels.sheet or first) == fold(config.inputs[role].sheet or first)


def _refuse_own_answers(config: Config, role: str, name: str, format_name: str) -> None:
    labels, model = config.labels, config.models[role]
    if _other_rows(labels, model):
        return
    truth = class_column(labels)
    assert truth
    answers = [class_column(model), model.score, *model.probabilities.values()]
    # In these formats, the label and the prediction are one thing under two names.
    same = (
        {"prediction": "label"}
        if format_name in FORMATS and FORMATS[format_name].holds != "table"
        else {}
    )
    for answer in filter(None, answers):
        columns = {same.get(fold(c.column), fold(c.column)) for c in (answer, truth)}
        # Two patterns may cut a label and an answer from one name.
        apart = answer.pattern and truth.pattern and answer.pattern != truth.pattern
        if len(columns) == 1 and not apart:
            summary = (
                f"labels and {role} both read the column {quoted(truth.column)} of {name}, so the "
                "model would score 100%."
            )
            raise KillgateError(fault(summary, [], f"point {role} at what the model answered."))


def _other_rows(labels: Input, model: Predictions) -> bool:
    """Whether `where` keeps the two roles apart."""
    return any(
        fold(first) == fold(second) and not set(map(fold, ours)) & set(map(fold, theirs))
        for (first, ours), (second, theirs) in product(labels.where.items(), model.where.items())
    )
