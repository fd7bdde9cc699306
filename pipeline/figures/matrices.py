"""Confusion matrices from the tally's cells."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from .figure import Ints


def crosstab(cells: Sequence[tuple[Any, ...]], shape: tuple[int, int, int]) -> Ints:
    """`cells` are (matrix, row, column, count). Classes with no samples keep their place."""
    matrices, rows, columns = shape
    counts = np.zeros((matrices * rows, columns), dtype=np.int64)
    if cells:
        matrix, row, column, number = np.array(cells, dtype=np.int64).T
        table = pd.crosstab(matrix * rows + row, column, values=number, aggfunc="sum")
        counts[np.ix_(table.index.to_numpy(int), table.columns.to_numpy(int))] = np.nan_to_num(
            table.to_numpy()
        )
    return counts.reshape(shape)
