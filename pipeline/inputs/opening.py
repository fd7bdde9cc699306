"""Opens a source with the reader for its format, and gives its cells."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from ..common.errors import KillgateError, fault
from ..common.language import tr
from ..common.names import fold
from ..config import Column
from ..engine import Engine, UnreadableRows
from .backend import Backend, Frames, Listing
from .readers.footer import WrongEnding
from .sources import Source
from .table import ROW_ID, Cells

T = TypeVar("T")


@dataclass(frozen=True)
class Opener:
    """`images` is the list of the images in a run with boxes."""

    engine: Engine
    backend: Backend
    frames: Frames
    images: Cells | None

    def open(self, source: Source) -> Cells:
        try:
            return self.with_cells(source, lambda cells: cells)
        except WrongEnding:
            raise
        except KillgateError as error:
            if not (source.listing and source.listing.format.name in {"csv", "excel"}):
                raise
            from .readers.matrix.reader import advice_if_a_matrix

            raise KillgateError(*advice_if_a_matrix(source.request), *error.problems) from None

    def with_cells(
        self, source: Source, use: Callable[[Cells], T], opened: Cells | None = None
    ) -> T:
        """Calls `use` on the source's cells, which may have been `opened` already.

        If the engine stops on a row, the source is read again by the slower, careful reader.
        """
        try:
            return use(opened or self._read(source))
        except UnreadableRows as error:
            if source.request.careful or source.is_annotation:
                summary = tr("{file} can't be read: {reason}", file=source.name, reason=error)
                fix = tr("The file may be damaged or cut off. Copy or write the file again.")
                raise KillgateError(fault(summary, [], fix)) from None
        return self.with_cells(replace(source, request=replace(source.request, careful=True)), use)

    def open_inspected(self, listing: Listing | None, label_id: Column) -> Cells | None:
        """The list of all the samples, if the run has one."""
        if self.images:
            cells = self.images
        elif listing:
            cells = self.backend.read_inspected(self.engine, listing.files[0])
        else:
            return None
        # A slice or a unit that is cut from the id can be cut from this list too.
        alias = {} if label_id.pattern else {fold(label_id.column): cells.column("id")}
        return replace(cells, columns=cells.columns | alias)

    def _read(self, source: Source) -> Cells:
        if not source.listing:
            frame = self.frames[source.roles[0]]
            cells = self.backend.read_frame(self.engine, frame, source.request)
        else:
            cells = self.backend.read(self.engine, source.listing, source.request)
        if source.ids_optional and not cells.has("id"):
            return self._with_row_ids(cells)
        if source.listing and len(source.roles) > 1:
            # The files are read once for all the roles that share them.
            return replace(cells, sql=f"SELECT * FROM {self.engine.keep(cells.sql)}")
        return cells

    def _with_row_ids(self, cells: Cells) -> Cells:
        """Names each row by its file and its number, as in `run.csv #12` or `run.xlsx [May] #12`."""
        number = f"row_number() OVER (PARTITION BY {cells.origin} ORDER BY position)"
        row_id = f"{cells.origin} || ' #' || CAST({number} AS VARCHAR)"
        table = self.engine.keep(f"SELECT *, {row_id} AS {ROW_ID} FROM ({cells.numbered}) AS a")
        query = f"SELECT * FROM {table}"
        return replace(cells, columns=cells.columns | {"id": ROW_ID}, sql=query, numbered=query)
