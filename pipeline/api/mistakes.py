"""`results.mistakes`: the rows of `mistakes.csv`, under the index of the DataFrame they came from."""

import io
import re
from collections.abc import Mapping
from typing import Any

import pandas as pd

from ..common.formulas import FORMULA_GUARD
from ..common.names import fold, trimmed
from ..config import Column, Config
from ..inputs.readers.cell_text import as_text
from ..results.run_results import RunResults


def mistakes_table(content: bytes, run: RunResults) -> pd.DataFrame:
    """`mistakes.csv` as a DataFrame, without the apostrophes that keep formulas from running."""
    cells = pd.read_csv(io.BytesIO(content), header=None, dtype=str, keep_default_na=False)
    cells = cells.replace(FORMULA_GUARD, "", regex=True)
    header, table = list(cells.iloc[0]), cells.iloc[1:].reset_index(drop=True)
    # A slice may be called score too, and stays text.
    if header.count("score") > ("score" in run.slices):
        place = header.index("score")
        table[place] = table[place].replace("", "nan").map(float).astype(float)
    return table.set_axis(header, axis=1)


def with_index(
    table: pd.DataFrame, config: Config, frames: Mapping[str, pd.DataFrame]
) -> pd.DataFrame:
    """The table, indexed as the first frame that has one row for each mistake; else by id."""
    ids = table.iloc[:, 0]
    for role in (role for role in ("labels", "predictions") if role in frames):
        rows = _row_numbers(frames[role], config.inputs[role].id_columns, ids)
        if rows is not None:
            index = frames[role].index.take(rows)
            # pandas raises an error if a name is used that is both an index's and a column's.
            return table.set_axis(index.set_names([None if n in table else n for n in index.names]))
    return table.set_axis(list(ids)) if frames else table


def _row_numbers(
    frame: pd.DataFrame, columns: list[Column], ids: "pd.Series[Any]"
) -> list[int] | None:
    """Where each id is in the frame, or None if one is absent or repeated."""
    whole = frame.reset_index(allow_duplicates=True)
    places = {fold(str(name)): place for place, name in enumerate(whole.columns)}
    if not all(fold(column.column) in places for column in columns):
        # A row with no id is called by its number.
        return [int(name.rpartition("#")[2]) - 1 for name in ids]
    parts = (
        [_id_part(cell, column.pattern) for cell in whole.iloc[:, places[fold(column.column)]]]
        for column in columns
    )
    own = pd.Series(range(len(frame)), list(map("/".join, zip(*parts, strict=True))))
    rows = own[~own.index.duplicated(keep=False)].reindex(ids)
    return None if rows.hasnans else list(rows.astype(int))


def _id_part(cell: object, pattern: str | None) -> str:
    text = trimmed(as_text(cell)).replace("\\", "/")
    found = re.search(pattern, text) if pattern else None
    return found[1] or "" if found else text
