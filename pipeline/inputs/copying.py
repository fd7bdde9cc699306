"""Copies one input's clean columns into the engine, and surveys them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..config import Column, Config, Input, Reading
from ..engine import Engine, Relation
from . import where
from .canonical import canonical
from .column_sources import ColumnSources
from .file_ids import with_sample_ids
from .loaded import BOX_COLUMNS, ImageRows, Loaded, RowChoice
from .needs import Extra, Needs, needs_of
from .renaming import Renaming, renaming
from .retests import without_retests
from .sources import Source
from .survey import check_first_rows, survey
from .table import Cells

# A smaller file is read whole as quickly as its first rows are checked, and its copy is small.
_LARGE_BYTES = 2**27
_USUAL_ROW_BYTES = 50


@dataclass(frozen=True)
class Copier:
    """It remembers nothing. What one input needs to know of the others comes as a `RowChoice`."""

    engine: Engine
    config: Config
    extras: Sequence[Extra]
    column_sources: ColumnSources

    def copy_table(self, role: str, source: Source, choice: RowChoice, cells: Cells) -> Loaded:
        keys = self.config.tables[role]
        if choice.detections and isinstance(keys, Input):
            keys = choice.detections.as_table(keys, cells)
        size = source.listing.size if source.listing else 0
        needs = needs_of(self.config, role, keys)
        return self._copy(needs, source.name, choice, cells, size)

    def copy_inspected(self, choice: RowChoice, cells: Cells) -> Loaded:
        path = self.config.inspected or self.config.labels.path[0]
        needs = Needs("inspected", Reading(path=[path]), [Column(column="id")], "/", [])
        needs = replace(needs, timezone=self.config.timezone)
        return self._copy(needs, path, choice, cells, size=0)

    def copy_unused_columns(self, loaded: Loaded, headings: Sequence[str], cells: Cells) -> Loaded:
        """Copies an input again, with just its ids and these columns as plain text."""
        extras = [
            Extra(f"unused_{n}", loaded.role, Column(column=heading))
            for n, heading in enumerate(headings)
        ]
        rows = canonical(self.engine, loaded.needs, cells, extras)
        columns = ", ".join(
            ["id", "kept", *loaded.needs.weight.columns, *(extra.name for extra in extras)]
        )
        on_images = self._image_rows(rows.query, loaded.role, loaded.choice)
        marked = _with_kept(
            on_images.query if on_images else rows.query, loaded.needs, loaded.choice
        )
        table = self.engine.keep(f"SELECT {columns} FROM ({marked}) AS a")
        numbered = _with_kept(rows.numbered, loaded.needs, loaded.choice)
        return replace(
            loaded, cells=cells, canonical=rows, table=table, with_positions=numbered, retests=None
        )

    def _copy(
        self, needs: Needs, name: str, choice: RowChoice, cells: Cells, size: float
    ) -> Loaded:
        """`size` is that of the files, in bytes."""
        engine, role, keys = self.engine, needs.role, needs.source
        shared = [e for e in self.extras if role in self.column_sources.get(e.name, ())]
        rows, extras = canonical(engine, needs, cells, shared), [*shared, *needs.extras]
        if choice.samples:
            rows = with_sample_ids(engine, role, rows, choice.samples)
        keeps_every_row = not (keys.where or needs.retests) and choice == RowChoice()
        is_large_and_whole = size > _LARGE_BYTES and keeps_every_row
        if is_large_and_whole:
            check_first_rows(engine, needs, rows, extras)
        on_images = self._image_rows(rows.numbered, role, choice)
        with_positions = _with_kept(on_images.query if on_images else rows.numbered, needs, choice)
        if needs.needs_row_order:
            table = engine.keep(with_positions)
            with_positions = f"SELECT * FROM {table}"
        elif on_images:
            columns = ", ".join([*rows.columns, *BOX_COLUMNS])
            table = engine.keep(f"SELECT {columns}, kept FROM ({with_positions}) AS a")
        else:
            marked = _with_kept(rows.query, needs, choice)
            query = f"SELECT {', '.join(rows.columns)}, kept FROM ({marked}) AS a"
            stays_in_its_files = is_large_and_whole and cells.is_quick_to_read
            table = _read_each_time(query, size) if stays_in_its_files else engine.keep(query)
        found = survey(engine, needs, rows, table, extras)
        if found.rows or found.left_out:
            where.refuse_unmatched_values(engine, role, keys, rows, table)
        loaded = Loaded(
            engine=engine,
            needs=needs,
            name=name,
            cells=cells,
            canonical=rows,
            choice=choice,
            table=table,
            with_positions=with_positions,
            survey=found,
            renaming=renaming(keys) if isinstance(keys, Input) else Renaming(),
            image_rows=on_images,
        )
        return without_retests(loaded, needs.retests, shared) if needs.retests else loaded

    def _image_rows(self, query: str, role: str, choice: RowChoice) -> ImageRows | None:
        """None in a run without boxes, and for an input whose ids need not be tied to the images."""
        is_found_by_link = role == "attributes" and "link" in self.column_sources
        if not choice.detections or role == "inspected" or is_found_by_link:
            return None
        from .boxes.image_rows import image_rows

        return image_rows(choice.detections, role, query)


def _with_kept(query: str, needs: Needs, choice: RowChoice) -> str:
    """Adds the column `kept`."""
    if choice.wanted_ids:
        wanted = f"SELECT * FROM ({choice.wanted_ids}) AS b"
        query = f"SELECT * FROM ({query}) AS a WHERE id IN ({wanted})"
    return where.with_kept(query, needs.source, choice.left_out_ids)


def _read_each_time(query: str, size: float) -> Relation:
    """The rows of large files, with no copy. A copy would take as much memory as the join does.

    DuckDB guesses that a CSV file has 42 rows, and in a join it holds the side that it thinks is
    smaller. The second query gives no rows. It only makes the guess fit the `size` of the files.
    """
    rows = int(size / _USUAL_ROW_BYTES)
    no_rows = f"SELECT TRUE AS kept FROM range({rows}) WHERE range % 2 = 2"
    return f"({query} UNION ALL BY NAME {no_rows})"
