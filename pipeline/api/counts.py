"""The same metrics and gates, straight from a matrix of counts."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..analyses.registry import design_of
from ..common.errors import KillgateError, listed
from ..common.names import fold, spelling
from ..config import read_document, validate
from ..release.fingerprint import fingerprint
from ..run import judge
from ..tally.classes import Axes, find_classes
from ..tally.model import Counts, MatrixCell, Mistakes, Tally, empty_audit
from .results import Results


def from_counts(
    counts: ArrayLike | pd.DataFrame,
    *,
    good: object,
    classes: Sequence[object] | None = None,
    gates: Mapping[str, Any] | None = None,
) -> Results:
    """Evaluates a confusion matrix that has the true classes as rows.

    `good` is a class or a list of them. `classes` names the rows and the columns; by default a
    DataFrame's own names, else 0, 1, 2 and so on. `gates` is as in the config.
    """
    rows, columns, numbers = _checked_matrix(counts, classes)
    source = {"path": "a matrix of counts"}
    document = {"labels": source, "predictions": source, "classes": {"good": good}, "gates": gates}
    config = validate(read_document(document))
    known = set(map(fold, [*rows, *columns]))
    if unknown := [name for name in config.classes.good if fold(name) not in known]:
        raise KillgateError(
            f"good: the matrix has no class {listed(unknown)}. It has {listed(rows)}."
        )
    good_names = set(map(fold, config.classes.good))
    defects = [name for name in rows if fold(name) not in good_names]
    found = find_classes(config.classes.model_copy(update={"defects": defects}), {}, [])
    codes = found.label_codes
    if unknown := [name for name in columns if fold(name) not in codes]:
        raise KillgateError(
            f"The matrix has a column but no row for {listed(unknown)}. If it is a class with no "
            "samples, add a row of zeros."
        )
    cells = [
        MatrixCell(
            0, codes[fold(rows[row])], codes[fold(columns[column])], int(numbers[row, column])
        )
        for row, column in np.argwhere(numbers).tolist()
    ]
    whole = Counts(Axes(found, typed=True, has_review=False), {0: ""}, cells)
    tally = Tally(
        whole, Mistakes(["id", "kind", "label", "prediction"]), empty_audit(int(numbers.sum()))
    )
    digest = hashlib.sha256(repr((rows, columns, numbers.tolist())).encode()).hexdigest()
    return Results(
        **vars(
            judge(config, design_of(config), tally, fingerprint(config, {source["path"]: digest}))
        )
    )


def _checked_matrix(
    counts: Any, classes: Sequence[object] | None
) -> tuple[list[str], list[str], Any]:
    """The names of the rows, those of the columns, and the counts as whole numbers."""
    try:
        numbers = np.asarray(counts, dtype=float)
    except (TypeError, ValueError):
        raise KillgateError(
            "The counts must be a table of numbers, with rows of one length."
        ) from None
    if (
        numbers.ndim != 2
        or not np.isfinite(numbers).all()
        or (numbers < 0).any()
        or (numbers % 1).any()
    ):
        raise KillgateError("The counts must be a table of whole numbers, 0 or more; not shares.")
    if not 0 < numbers.sum() <= 2e9:
        raise KillgateError("The counts must add up to between 1 and 2,000,000,000 samples.")
    names: list[Any] = [range(len(numbers)) if classes is None else classes] * 2
    if classes is None and isinstance(counts, pd.DataFrame):
        names = [counts.index, counts.columns]
    rows, columns = ([spelling(str(name)) for name in axis] for axis in names)
    distinct = tuple(len(set(map(fold, axis))) for axis in (rows, columns))
    if distinct != numbers.shape or len(rows) != len(numbers):
        height, width = numbers.shape
        raise KillgateError(
            f"The matrix is {height} by {width}: it needs a different class name for each row "
            f"and each column, and has {listed(rows)}."
        )
    if (
        fold(rows[-1]) in {"all", "total", "sum"}
        and (numbers[-1] == numbers[:-1].sum(axis=0)).all()
    ):
        raise KillgateError(f"The row {rows[-1]} holds totals. Give the matrix without margins.")
    return rows, columns, numbers.astype(np.int64)
