"""The same metrics and gates, straight from a matrix of counts."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..analyses.counts.analysis import MATRIX_FROM_PYTHON
from ..common import limits
from ..common.errors import KillgateError, fault, listed
from ..common.footer_words import can_be_no_class
from ..common.language import tr
from ..common.names import fold, frame_name, spelling
from ..common.total_words import is_total
from ..config import Config, read_document, validate
from ..run import run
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
    config = _config(rows, columns, good, gates)
    down, across = np.nonzero(numbers)
    table = pd.DataFrame(
        {
            "label": [rows[index] for index in down],
            "prediction": [columns[index] for index in across],
            "count": numbers[down, across],
        }
    )
    evaluation = run(config, {"labels": table, "predictions": table})
    # The caller gave one matrix, and knows of no DataFrames.
    made_from = evaluation.run.fingerprint
    made_from = replace(
        made_from, files={MATRIX_FROM_PYTHON: made_from.files[frame_name("labels")]}
    )
    return Results(**vars(replace(evaluation, run=replace(evaluation.run, fingerprint=made_from))))


def _config(
    rows: list[str], columns: list[str], good: object, gates: Mapping[str, Any] | None
) -> Config:
    """The config for the matrix as a table of counts. Each row that isn't good is a defect."""
    document = {
        "labels": {"path": MATRIX_FROM_PYTHON, "count": "count"},
        "predictions": {"path": MATRIX_FROM_PYTHON},
        "classes": {"good": good},
        "gates": gates,
    }
    good_names = validate(read_document(document)).classes.good
    known = set(map(fold, [*rows, *columns]))
    if unknown := [name for name in good_names if fold(name) not in known]:
        raise KillgateError(
            tr(
                "The argument good= names {unknown}, but the matrix has no such class. Give the "
                "class of the good parts. The classes are {names}.",
                unknown=listed(unknown),
                names=listed(rows),
            )
        )
    with_a_meaning = set(map(fold, [*rows, *good_names]))
    if unknown := [name for name in columns if fold(name) not in with_a_meaning]:
        raise KillgateError(
            tr(
                "The matrix has a column but no row for {names}. If it is a class with no samples, add a row of zeros.",
                names=listed(unknown),
            )
        )
    defects = [name for name in rows if fold(name) not in map(fold, good_names)]
    return validate(read_document(document | {"classes": {"good": good, "defects": defects}}))


def _checked_matrix(
    counts: Any, classes: Sequence[object] | None
) -> tuple[list[str], list[str], Any]:
    """The names of the rows, those of the columns, and the counts as whole numbers."""
    try:
        numbers = np.asarray(counts, dtype=float)
    except (TypeError, ValueError):
        raise KillgateError(
            tr(
                "The counts must be a table of numbers, such as [[970, 30], [3, 453]]. Every row "
                "must have the same length."
            )
        ) from None
    if (
        numbers.ndim != 2
        or not np.isfinite(numbers).all()
        or (numbers < 0).any()
        or (numbers % 1).any()
    ):
        raise KillgateError(
            tr(
                "The counts must be a table of whole numbers, 0 or more. Shares and percentages can't be used."
            )
        )
    if not 0 < numbers.sum() <= limits.COUNTED_PARTS:
        raise KillgateError(
            tr(
                "The counts add up to {total:,.0f}. They must add up to between 1 and {most:,} "
                "samples. Check that they are numbers of parts.",
                total=numbers.sum(),
                most=limits.COUNTED_PARTS,
            )
        )
    names: list[Any] = [range(len(numbers)) if classes is None else classes] * 2
    if classes is None and isinstance(counts, pd.DataFrame):
        names = [counts.index, counts.columns]
    rows, columns = ([spelling(str(name)) for name in axis] for axis in names)
    distinct = tuple(len(set(map(fold, axis))) for axis in (rows, columns))
    if distinct != numbers.shape or len(rows) != len(numbers):
        height, width = numbers.shape
        summary = tr(
            "The matrix has {height} rows and {width} columns, but its class names don't fit "
            "that. The names are {names}.",
            height=height,
            width=width,
            names=listed(rows),
        )
        fixes = [
            tr("For a square matrix, give classes= one name for each row, and use no name twice."),
            tr(
                "For any other matrix, give a DataFrame whose index and columns are the class "
                "names."
            ),
        ]
        raise KillgateError(fault(summary, [], fixes))
    if is_total(rows[-1]) and (numbers[-1] == numbers[:-1].sum(axis=0)).all():
        raise KillgateError(
            tr(
                "The row {name} holds totals, so its parts would count twice. Remove the row and "
                "the column of totals (the margins) from the matrix.",
                name=rows[-1],
            )
        )
    if totals := [name for name in dict.fromkeys([*rows, *columns]) if can_be_no_class(name)]:
        summary = tr(
            "The matrix has the class {names}, which looks like a total or a signature.",
            names=listed(totals),
        )
        fixes = [
            tr("If it is a total or a signature, give the matrix without that row and column."),
            tr("If it is a real class, give it another name."),
        ]
        raise KillgateError(fault(summary, [], fixes))
    return rows, columns, numbers.astype(np.int64)
