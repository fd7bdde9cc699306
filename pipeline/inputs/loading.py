"""Reads each input into the engine, in an order in which each can use what the earlier ones hold."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from ..common import steps
from ..common.errors import KillgateError, Problems, counted, quoted
from ..common.language import tr
from ..config import Column, Config, Input, Labels
from ..engine import Engine, Relation, UnreadableRows, sql
from .backend import Frames, Listing, backend
from .column_sources import ColumnSources, find_column_sources
from .copying import Copier
from .counts import no_parts
from .idle_keys import refuse_idle_keys
from .loaded import Loaded, RowChoice
from .needs import Extra, all_needs, shared_extras
from .opening import Opener
from .readers import header
from .sources import Source, find_sources, unused_columns
from .table import Cells, SheetOfFile
from .unlabelled import Unlabelled, unlabelled_of
from .unread_sheets import unread_sheets

if TYPE_CHECKING:
    from .boxes.detections import Detections


@dataclass(frozen=True)
class Inputs:
    """`roles` has the labels and the predictions. It may have the baseline, inspected and attributes.

    `unused_columns` has the headings in each table that no role reads. `read_again` takes a role
    and some of those headings, and gives the input with the columns `unused_0`, `unused_1` and so on.
    """

    roles: dict[str, Loaded]
    extras: list[Extra]
    column_sources: ColumnSources
    unlabelled: Unlabelled
    detections: "Detections | None"
    unused_columns: dict[str, list[str]]
    read_again: Callable[[str, Sequence[str]], Loaded]
    # The sheets that have a role's columns, but that no role reads.
    unread_sheets: dict[str, list[SheetOfFile]]

    @property
    def leading(self) -> Loaded:
        """The input of the config's `leading_role`: the labels, if the run has any."""
        return self.roles.get("labels") or self.roles["predictions"]

    @property
    def declared_classes(self) -> list[str]:
        """The classes that the run's files list, whether or not a row has them."""
        return self.detections.categories if self.detections else []


def load(engine: Engine, config: Config, listings: Mapping[str, Listing], frames: Frames) -> Inputs:
    refuse_idle_keys(config, listings)
    needs, extras = all_needs(config), shared_extras(config)
    _check_patterns(engine, [pair for own in needs.values() for pair in own.columns()], extras)
    images = _list_images(engine, config, listings)
    opener = Opener(engine, backend(config.engine), frames, images.listing if images else None)
    sources = find_sources(needs, extras, listings, frames, config.classes)
    source_of = {role: source for source in sources for role in source.roles}

    # The headers come first, since they settle which input a slice is read from.
    tables, problems = _open_tables(opener, sources)
    with problems.gathering():
        id_column = needs[config.leading_role].ids[0]
        if inspected := opener.open_inspected(listings.get("inspected"), id_column):
            tables["inspected"] = inspected
    column_sources = {} if problems else find_column_sources(config, extras, tables)
    copier = Copier(engine, config, extras, column_sources)

    def copy(role: str, choice: RowChoice) -> Loaded:
        if role == "inspected":
            return copier.copy_inspected(choice, tables[role])
        source = source_of[role]
        _show_progress(source)
        use = partial(copier.copy_table, role, source, choice)
        if choice.detections and source.is_annotation:
            return opener.with_cells(source, use, choice.detections.cells(role))
        return opener.with_cells(source, use, tables[role])

    # After a problem, the tables that did open are still read, so that one run reports more.
    readable = set(tables) if problems else {*tables, *source_of}
    in_order = [sources[0].roles, ["inspected"], *(source.roles for source in sources[1:])]
    groups = [group for group in in_order if group[0] in readable]
    by_slice = {role for role, model in config.models.items() if model.heat_map_slice}
    groups.sort(key=lambda group: group[0] in by_slice)
    unlabelled = unlabelled_of(config)
    named_by_files = [role for role, own in listings.items() if own.format.holds == "classes"]
    copied, boxes, later_problems = _copy_in_order(
        unlabelled, groups, column_sources, copy, images, named_by_files
    )
    roles = {role: copied[role] for group in in_order for role in group if role in copied}
    if problems or later_problems:
        in_rows = (problem for loaded in roles.values() for problem in loaded.row_problems())
        raise KillgateError(*problems, *later_problems, *in_rows)

    def read_again(role: str, headings: Sequence[str]) -> Loaded:
        use = partial(copier.copy_unused_columns, roles[role], headings)
        return opener.with_cells(source_of[role].with_columns(headings), use)

    unused, unread = unused_columns(sources, tables), unread_sheets(sources, tables)
    return Inputs(roles, extras, column_sources, unlabelled, boxes, unused, read_again, unread)


def _list_images(
    engine: Engine, config: Config, listings: Mapping[str, Listing]
) -> "Detections | None":
    if not config.reads_boxes:
        return None
    from .boxes.detections import list_images

    return list_images(engine, config, listings)


def _open_tables(opener: Opener, sources: Sequence[Source]) -> tuple[dict[str, Cells], Problems]:
    """The cells of each role that is a table. Files of boxes or masks have no header to look at."""
    tables: dict[str, Cells] = {}
    problems = Problems()
    for source in sources:
        with problems.gathering():
            if not source.is_annotation:
                _show_progress(source)
                tables |= dict.fromkeys(source.roles, opener.open(source))
    return tables, problems


def _show_progress(source: Source) -> None:
    steps.begin(tr("Reading {inputs}", inputs=", ".join(source.roles)))


def _copy_in_order(
    unlabelled: Unlabelled,
    groups: Sequence[Sequence[str]],
    column_sources: ColumnSources,
    copy: Callable[[str, RowChoice], Loaded],
    boxes: "Detections | None",
    named_by_files: Collection[str],
) -> tuple[dict[str, Loaded], "Detections | None", Problems]:
    """The roles of a group share their files, so a problem in one of them ends the group.

    The labels must come first, since their `where` leaves samples out of the other inputs too.
    The attributes come after the other tables, since only the rows that those refer to are read.
    Heat maps whose threshold goes by a slice come last, since any table may have that slice.
    The roles that are `named_by_files` have ids with no extension, and take the samples' ids.
    """
    roles: dict[str, Loaded] = {}
    problems = Problems()
    left_out_ids: Relation | None = None
    for group in groups:
        with problems.gathering():
            for role in group:
                if boxes:
                    boxes = boxes.with_input(role, roles, column_sources, left_out_ids)
                choice = RowChoice(left_out_ids=left_out_ids, detections=boxes)
                if role == "attributes":
                    choice = RowChoice(
                        wanted_ids=_referred_to(roles, column_sources), detections=boxes
                    )
                if role in named_by_files and not boxes and roles:
                    choice = choice._replace(samples=_samples_so_far(roles))
                roles[role] = loaded = copy(role, choice)
                if choice.left_out_ids:
                    unlabelled.check_filter(roles["labels"], loaded)
                if not loaded.survey.rows and not _may_be_empty(loaded):
                    raise _no_rows(loaded)
                if role == "labels":
                    left_out_ids = unlabelled.left_out_ids(loaded)
    return roles, boxes, problems


def _samples_so_far(roles: Mapping[str, Loaded]) -> str:
    return sql.union(f"SELECT id, kept FROM {own.table} AS a" for own in roles.values())


def _referred_to(samples: Mapping[str, Loaded], column_sources: ColumnSources) -> str:
    """A query for the ids by which these inputs look up their attributes."""
    column = "link" if "link" in column_sources else "id"
    having = [loaded for loaded in samples.values() if loaded.has(column)]
    return sql.union(f"SELECT {column} FROM {own.rows} AS a" for own in having) or "SELECT ''"


def _check_patterns(engine: Engine, columns: list[tuple[str, Column]], extras: list[Extra]) -> None:
    """Refuses a pattern that Python accepts, but that the engine can't run."""
    for key, column in [*columns, *((extra.key, extra.column) for extra in extras)]:
        try:
            if column.pattern:
                engine.rows(f"SELECT regexp_extract('', {sql.text(column.pattern)}, 1)")
        except UnreadableRows:
            raise KillgateError(
                tr(
                    "{key}: The pattern {pattern} is not supported. Write it without look-ahead, "
                    "look-behind or back-references.",
                    key=key,
                    pattern=quoted(column.pattern or ""),
                )
            ) from None


def _may_be_empty(loaded: Loaded) -> bool:
    """A clean lot has an empty defect log. A detector may find nothing, unless it is the baseline."""
    keys = loaded.needs.source
    if isinstance(keys, Labels) and keys.missing == "good":
        return True
    if isinstance(keys, Input):
        return keys.has_boxes and loaded.role != "baseline"
    return loaded.role == "attributes"


def _no_rows(loaded: Loaded) -> KillgateError:
    keys = loaded.needs.source
    if loaded.role == "baseline" and isinstance(keys, Input) and keys.has_boxes:
        return KillgateError(
            tr(
                "baseline: The input '{file}' has no box in any image. The model in production "
                "would seem to miss every defect, so even a bad model would look no worse. Check "
                "that the file has the answers of the model in production. Also check that no "
                "size limit removes all its boxes.",
                file=loaded.name,
            )
        )
    if not (left_out := loaded.survey.left_out):
        if loaded.needs.count:
            return no_parts(loaded.name)
        return header.no_rows_below_header(loaded.role, loaded.name, loaded.cells.sheets)
    chooser = loaded.role if keys.where else "labels"
    return KillgateError(
        tr(
            "{role}.where leaves out every row of {file} ({rows}), so there are no rows to test. "
            "Check the values in {role}.where.",
            file=loaded.name,
            role=chooser,
            rows=counted(left_out, "row"),
        )
    )
