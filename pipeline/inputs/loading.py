"""Reads each source, gives it the canonical shape and surveys it."""

from dataclasses import dataclass, field, replace

from ..common import steps
from ..common.errors import KillgateError, Problems, fault, listed, quoted
from ..common.names import fold, frame_name
from ..config import Config
from ..engine import Engine, UnreadableRows, sql
from .backend import Frames, Listing, backend
from .boxes import Detections
from .canonical import (
    Shape,
    add_attribute,
    attributes,
    columns_by_key,
    id_columns,
    input_shape,
    listing_shape,
)
from .loaded import Loaded
from .readers import header
from .renaming import renaming
from .sources import Source, find_sources
from .survey import survey
from .table import Cells


@dataclass
class Inputs:
    """By role: labels, predictions, and baseline and inspected where there are."""

    roles: dict[str, Loaded] = field(default_factory=dict)
    detections: Detections | None = None


def load(engine: Engine, config: Config, listings: dict[str, Listing], frames: Frames) -> Inputs:
    _check_patterns(engine, config)
    inputs = Inputs(detections=Detections(engine, config) if config.reads_boxes else None)
    problems = Problems()
    for source in find_sources(config, listings, frames):
        steps.begin(f"Reading the {' and the '.join(source.roles)}")
        with problems.gathering():
            inputs.roles |= _load_source(engine, config, source, frames, inputs)
    with problems.gathering():
        if inputs.detections:
            inputs.roles["inspected"] = _load_listing(
                engine, config, inputs.detections.images.table, inputs
            )
        elif config.inspected:
            listing = backend(config.engine).read_inspected(engine, listings["inspected"].files[0])
            inputs.roles["inspected"] = _load_listing(engine, config, listing, inputs)
    if problems:
        problems += [
            problem for loaded in inputs.roles.values() for problem in loaded.row_problems()
        ]
    problems.stop_if_any()
    _check_attributes_were_found(config, inputs)
    if inputs.detections:
        inputs.detections.find_sizes()
    return inputs


def _load_source(
    engine: Engine, config: Config, source: Source, frames: Frames, inputs: Inputs
) -> dict[str, Loaded]:
    try:
        return _load_roles(engine, config, source, frames, inputs)
    except UnreadableRows as error:
        if source.request.careful:
            raise KillgateError(f"{_name(source)} can't be read: {error}") from None
    careful = replace(source, request=replace(source.request, careful=True))
    return _load_source(engine, config, careful, frames, inputs)


def _load_roles(
    engine: Engine, config: Config, source: Source, frames: Frames, inputs: Inputs
) -> dict[str, Loaded]:
    boxes = inputs.detections
    annotations = boxes if config.inputs[source.roles[0]].is_annotation else None
    table = (
        annotations.read(source.request)
        if annotations
        else backend(config.engine).read(engine, source.listing, source.request)
        if source.listing
        else backend(config.engine).read_frame(engine, frames[source.roles[0]], source.request)
    )
    if source.ids_optional and not table.has("id"):
        table = _with_row_numbers(engine, table)
    loaded: dict[str, Loaded] = {}
    for role in source.roles:
        spec = config.inputs[role]
        shape = input_shape(config, role, boxes.as_table(spec, table) if boxes else spec, table)
        if role != "baseline" and not annotations:
            _add_attributes(config, shape, inputs.roles | loaded)
        if boxes:
            boxes.match_images(shape)
        named = boxes.categories if boxes else []
        loaded[role] = Loaded(
            engine, _name(source), shape, survey(engine, config, shape), renaming(spec), named
        )
        # A detector may find nothing, but a `where` that keeps nothing is a slip.
        if not loaded[role].survey.rows and (loaded[role].survey.left_out or not spec.has_boxes):
            raise _no_rows(loaded[role])
    return loaded


def _load_listing(engine: Engine, config: Config, table: Cells, inputs: Inputs) -> Loaded:
    # A slice or a unit that is cut from the id can be cut from this list too.
    plain_ids = [c.column for c in id_columns(config.labels)[:1] if not c.pattern]
    aliases = dict.fromkeys(map(fold, plain_ids), table.column("id"))
    shape = listing_shape(replace(table, columns=table.columns | aliases))
    _add_attributes(config, shape, inputs.roles)
    loaded = Loaded(
        engine, config.inspected or config.labels.path[0], shape, survey(engine, config, shape)
    )
    if not loaded.survey.rows:
        raise _no_rows(loaded)
    return loaded


def _add_attributes(config: Config, shape: Shape, earlier: dict[str, Loaded]) -> None:
    """From the labels, else the predictions. Where those can lack a sample, from the next too."""
    complete = [
        earlier[role].shape
        for role, source in config.inputs.items()
        if role in earlier and source.missing in {"error", "ignore"}
    ]
    for name, (_, column) in attributes(config).items():
        if shape.offers(column) and not any(other.has(name) for other in complete):
            add_attribute(shape, name, column)


def _check_attributes_were_found(config: Config, inputs: Inputs) -> None:
    problems = Problems()
    for name, (key, column) in attributes(config).items():
        if not any(loaded.shape.has(name) for loaded in inputs.roles.values()):
            headers = [
                f"{role} has: {listed(loaded.shape.table.header)}"
                for role, loaded in inputs.roles.items()
                if role != "baseline"
            ]
            summary = f"{key}: neither the labels nor the predictions have the column {quoted(column.column)}."
            problems.append(fault(summary, headers, f"set {key} to a column that is there."))
    problems.stop_if_any()


def _with_row_numbers(engine: Engine, table: Cells) -> Cells:
    number = "row_number() OVER (PARTITION BY file ORDER BY position)"
    engine.table(
        "rows_as_samples",
        f"SELECT *, file || ' #' || CAST({number} AS VARCHAR) AS row_id FROM ({table.numbered}) AS a",
    )
    query = "SELECT * FROM rows_as_samples"
    return replace(table, columns=table.columns | {"id": "row_id"}, sql=query, numbered=query)


def _check_patterns(engine: Engine, config: Config) -> None:
    """The engine's regular expressions are plainer than Python's."""
    keyed = [
        pair for role, source in config.inputs.items() for pair in columns_by_key(role, source)
    ]
    for key, column in [*keyed, *attributes(config).values()]:
        try:
            if column.pattern:
                engine.rows(f"SELECT regexp_extract('', {sql.text(column.pattern)}, 1)")
        except UnreadableRows:
            raise KillgateError(
                f"{key}: the pattern {quoted(column.pattern or '')} is not supported. Write it "
                "without look-ahead, look-behind or back-references."
            ) from None


def _name(source: Source) -> str:
    request = source.request
    return ", ".join(request.source.path) if source.format != "frame" else frame_name(request.role)


def _no_rows(loaded: Loaded) -> KillgateError:
    if left_out := loaded.survey.left_out:
        return KillgateError(
            f"{loaded.name} has no rows that {loaded.role}.where keeps, of {left_out:,}. Check its values."
        )
    return header.no_rows(loaded.name)
