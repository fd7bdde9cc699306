"""Confusion matrices from the tally's cells."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray


def crosstab(cells: Sequence[tuple[Any, ...]], shape: tuple[int, int, int]) -> NDArray[Any]:
    """`cells` are (matrix, row, column, count or weight). Classes with no samples keep their place."""
    matrices, rows, columns = shape
    if not cells:
        return np.zeros(shape, dtype=np.int64)
    matrix, row, column, number = map(np.array, zip(*cells, strict=True))
    table = pd.crosstab(matrix * rows + row, column, values=number, aggfunc="sum")
    counts = np.zeros((matrices * rows, columns), dtype=number.dtype)
    counts[np.ix_(table.index.to_numpy(int), table.columns.to_numpy(int))] = np.nan_to_num(
        table.to_numpy()
    )
    return counts.reshape(shape)
