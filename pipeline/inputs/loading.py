"""Reads each source once into the engine, in the canonical columns, and surveys it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from ..common import steps
from ..common.errors import KillgateError, Problems, quoted
from ..common.names import fold
from ..config import Column, Config, Input, Labels, Reading
from ..engine import Engine, Relation, UnreadableRows, sql
from . import where
from .backend import Frames, Listing, backend
from .canonical import canonical
from .column_sources import ColumnSources, find_column_sources
from .idle_keys import refuse_idle_keys
from .loaded import Loaded
from .needs import Extra, Needs, all_needs, needs_of, shared_extras
from .readers import header
from .renaming import Renaming, renaming
from .sources import Source, find_sources, unused_columns
from .survey import check_first_rows, survey
from .table import ROW_ID, Cells

if TYPE_CHECKING:
    from .boxes.detections import Detections

T = TypeVar("T")
# A smaller file is read whole as quickly as its first rows are checked.
_LARGE_BYTES = 2**27


@dataclass(frozen=True)
class Inputs:
    """By role: labels, predictions, and baseline, inspected and attributes where there are.

    `unused_columns` has the headings in each table that no role reads. `read_again` takes a role
    and some of those headings, and gives the input with the columns `unused_0`, `unused_1` and so on.
    """

    roles: dict[str, Loaded]
    extras: list[Extra]
    column_sources: ColumnSources
    detections: "Detections | None"
    unused_columns: dict[str, list[str]]
    read_again: Callable[[str, Sequence[str]], Loaded]


def load(engine: Engine, config: Config, listings: Mapping[str, Listing], frames: Frames) -> Inputs:
    refuse_idle_keys(config, listings)
    needs, extras = all_needs(config), shared_extras(config)
    _check_patterns(engine, [pair for own in needs.values() for pair in own.columns()], extras)
    reader = _Reader(engine, config, listings, frames)
    sources = find_sources(needs, extras, listings, frames)
    problems = Problems()

    # The headers come first, since they settle which input a slice is read from.
    tables: dict[str, Cells] = {}
    for source in sources:
        with problems.gathering():
            if not (source.listing and source.listing.format.is_annotation):
                steps.begin(f"Reading the {' and the '.join(source.roles)}")
                tables |= dict.fromkeys(source.roles, reader.retrying(source, lambda cells: cells))
    with problems.gathering():
        if inspected := reader.inspected(needs["labels"].ids[0]):
            tables["inspected"] = inspected
    column_sources = {} if problems else find_column_sources(config, extras, tables)

    keeper = _Keeper(reader, extras, column_sources)
    unread = bool(problems)
    for source in sources:
        role = source.roles[0]
        with problems.gathering():
            if role in tables or not unread:
                steps.begin(f"Reading the {' and the '.join(source.roles)}")
                reader.retrying(source, partial(keeper.keep_source, source), tables.get(role))
        with problems.gathering():
            if role == "labels" and "inspected" in tables:
                keeper.keep_inspected(tables["inspected"])
    if problems:
        rows = (problem for loaded in keeper.roles.values() for problem in loaded.row_problems())
        raise KillgateError(*problems, *rows)

    def read_again(role: str, headings: Sequence[str]) -> Loaded:
        source = next(source for source in sources if role in source.roles)
        use = partial(keeper.with_columns, role, headings)
        return reader.retrying(source.with_columns(headings), use)

    unused = unused_columns(sources, tables)
    return Inputs(keeper.roles, extras, column_sources, reader.boxes, unused, read_again)


class _Reader:
    """Gives a source's cells, by the run's backend."""

    def __init__(
        self, engine: Engine, config: Config, listings: Mapping[str, Listing], frames: Frames
    ) -> None:
        self.engine, self.config = engine, config
        self._listings, self._frames, self._backend = listings, frames, backend(config.engine)
        self.boxes: Detections | None = None
        if config.reads_boxes:
            from .boxes import detections

            self.boxes = detections.Detections(engine, config, listings)

    def retrying(self, source: Source, use: Callable[[Cells], T], cells: Cells | None = None) -> T:
        """If the engine stops on a row, the source is read again, with care."""
        try:
            return use(cells or self._cells(source))
        except UnreadableRows as error:
            if source.request.careful:
                raise KillgateError(f"{source.name} can't be read: {error}") from None
        return self.retrying(replace(source, request=replace(source.request, careful=True)), use)

    def _cells(self, source: Source) -> Cells:
        if not source.listing:
            cells = self._backend.read_frame(
                self.engine, self._frames[source.roles[0]], source.request
            )
        elif self.boxes and source.listing.format.is_annotation:
            cells = self.boxes.read(source.request)
        else:
            cells = self._backend.read(self.engine, source.listing, source.request)
        if source.ids_optional and not cells.has("id"):
            row_id = "file || ' #' || CAST(row_number() OVER (PARTITION BY file ORDER BY position) AS VARCHAR)"
            kept = self.engine.keep(f"SELECT *, {row_id} AS {ROW_ID} FROM ({cells.numbered}) AS a")
            query = f"SELECT * FROM {kept}"
            return replace(cells, columns=cells.columns | {"id": ROW_ID}, sql=query, numbered=query)
        if source.listing and source.roles[1:]:
            return replace(cells, sql=f"SELECT * FROM {self.engine.keep(cells.sql)}")
        return cells

    def inspected(self, label_id: Column) -> Cells | None:
        if self.boxes:
            cells = self.boxes.listing
        elif listing := self._listings.get("inspected"):
            cells = self._backend.read_inspected(self.engine, listing.files[0])
        else:
            return None
        # A slice or a unit that is cut from the id can be cut from this list too.
        alias = {} if label_id.pattern else {fold(label_id.column): cells.column("id")}
        return replace(cells, columns=cells.columns | alias)


class _Keeper:
    """Copies each role's rows into the engine. The labels come first, and the attributes last."""

    def __init__(self, reader: _Reader, extras: list[Extra], column_sources: ColumnSources) -> None:
        self.engine, self.config, self.boxes = reader.engine, reader.config, reader.boxes
        self.roles: dict[str, Loaded] = {}
        self._extras, self._column_sources = extras, column_sources
        self._left_out_ids: Relation | None = None

    def keep_source(self, source: Source, cells: Cells) -> None:
        is_large = source.listing is not None and source.listing.size > _LARGE_BYTES
        for role in source.roles:
            keys = self.config.tables[role]
            as_table = (
                self.boxes.as_table(keys, cells) if self.boxes and isinstance(keys, Input) else keys
            )
            needs = needs_of(self.config, role, as_table)
            loaded = self._keep(needs, source.name, cells, is_large=is_large)
            if not loaded.survey.rows and not _may_be_empty(loaded, keys):
                raise _no_rows(loaded, keys)
            if role == "labels":
                self._left_out_ids = where.ids_left_out_by(self.engine, loaded, self.config.labels)

    def keep_inspected(self, cells: Cells) -> None:
        keys = Reading(path=[self.config.inspected or self.config.labels.path[0]])
        needs = Needs("inspected", keys, [Column(column="id")], "/", [])
        if not (loaded := self._keep(needs, keys.path[0], cells, is_large=False)).survey.rows:
            raise _no_rows(loaded, keys)

    def with_columns(self, role: str, headings: Sequence[str], cells: Cells) -> Loaded:
        """A role's table that was kept before, with more of its columns as plain text."""
        keys = self.config.tables[role]
        extras = [
            Extra(f"unused_{n}", role, Column(column=name)) for n, name in enumerate(headings)
        ]
        rows = canonical(self.engine, needs_of(self.config, role, keys), cells, extras)
        columns = ", ".join(["id", "kept", *(extra.name for extra in extras)])
        marked = self._marked(rows.query, role, keys)
        table = self.engine.keep(f"SELECT {columns} FROM ({marked}) AS a")
        return replace(self.roles[role], cells=cells, canonical=rows, table=table)

    def _keep(self, needs: Needs, name: str, cells: Cells, *, is_large: bool) -> Loaded:
        engine, role, keys = self.engine, needs.role, needs.source
        extras = [
            extra for extra in self._extras if role in self._column_sources.get(extra.name, ())
        ]
        rows = canonical(engine, needs, cells, extras)
        extras += needs.extras
        if is_large and not (
            keys.where or self._left_out_ids or self.boxes or role == "attributes"
        ):
            check_first_rows(engine, role, rows, extras)
        reread = self._marked(rows.numbered, role, keys)
        # Boxes break ties by their order in the file, and a study may count its trials by it.
        if self.boxes or self.config.study:
            table = engine.keep(reread)
            reread = f"SELECT * FROM {table}"
        else:
            marked = self._marked(rows.query, role, keys)
            table = engine.keep(f"SELECT {', '.join(rows.columns)}, kept FROM ({marked}) AS a")
        found = survey(engine, role, rows, table, extras)
        if found.rows or found.left_out:
            where.refuse_unmatched_values(engine, role, keys, table)
        names = renaming(keys) if isinstance(keys, Input) else Renaming()
        declared = self.boxes.categories if self.boxes else []
        self.roles[role] = Loaded(
            engine, role, name, cells, rows, table, reread, found, names, declared
        )
        if self._left_out_ids and self.config.labels.missing == "estimate" and role != "attributes":
            where.require_same_filter(engine, self.roles["labels"], self.roles[role], keys)
        return self.roles[role]

    def _marked(self, query: str, role: str, keys: Reading) -> str:
        """With each id as its image's, and the column `kept`."""
        by_link = role == "attributes" and "link" in self._column_sources
        if self.boxes and role != "inspected" and not by_link:
            query = self.boxes.with_image_ids(query, role)
        if role != "attributes":
            return where.with_kept(query, keys, None if role == "labels" else self._left_out_ids)
        column = "link" if by_link else "id"
        column_sources = [own for r, own in self.roles.items() if r != role and own.has(column)]
        used = (
            sql.union(f"SELECT {column} FROM {own.rows} AS a" for own in column_sources)
            or "SELECT ''"
        )
        return where.with_kept(
            f"SELECT * FROM ({query}) AS a WHERE id IN (SELECT * FROM ({used}) AS b)", keys, None
        )


def _check_patterns(engine: Engine, columns: list[tuple[str, Column]], extras: list[Extra]) -> None:
    """The engine's regular expressions are plainer than Python's."""
    for key, column in [*columns, *((extra.key, extra.column) for extra in extras)]:
        try:
            if column.pattern:
                engine.rows(f"SELECT regexp_extract('', {sql.text(column.pattern)}, 1)")
        except UnreadableRows:
            raise KillgateError(
                f"{key}: the pattern {quoted(column.pattern or '')} is not supported. Write it "
                "without look-ahead, look-behind or back-references."
            ) from None


def _may_be_empty(loaded: Loaded, keys: Reading) -> bool:
    """A clean lot has an empty defect log. A detector may find nothing, unless it is the baseline."""
    if isinstance(keys, Labels) and keys.missing == "good":
        return True
    if isinstance(keys, Input):
        return keys.has_boxes and loaded.role != "baseline"
    return True


def _no_rows(loaded: Loaded, keys: Reading) -> KillgateError:
    if loaded.role == "baseline" and isinstance(keys, Input) and keys.has_boxes:
        return KillgateError(
            f"baseline: {loaded.name} finds nothing in any image, so no miss could be a new one. "
            "Check that it has the answers of the model in production, and check its sizes."
        )
    if not (left_out := loaded.survey.left_out):
        return header.no_rows(loaded.name)
    chooser = loaded.role if keys.where else "labels"
    return KillgateError(
        f"{loaded.name} has no rows that {chooser}.where keeps, of {left_out:,}. Check its values."
    )
