"""The rows of an attribute study: one label for each part, and a decision for each trial."""

from collections.abc import Mapping

from ..config import Study
from ..engine import Relation, sql
from .codebook import SliceValues
from .coding import CodedInput
from .decision import SliceColumn
from .sides import OnceEach, Side, merged_rows, side_of


def study_sides(study: Study, labels: CodedInput, decisions: CodedInput) -> dict[str, Side]:
    """A part's label may be repeated in each of its rows, but it may not differ between them."""
    parts = merged_rows(labels)
    what = "a part whose label or slice differs between its rows"
    return {
        "labels": side_of(labels)._replace(
            rows=parts,
            once_each=OnceEach(parts, what, "give each part one."),
            has_one_row_each=False,
        ),
        "predictions": Side(
            rows=_with_trials(study, decisions),
            once_each=None,
            fix_if_absent="add the rows: every appraiser must judge every part in every trial.",
            columns=("appraiser", "trial"),
        ),
    }


def _with_trials(study: Study, decisions: CodedInput) -> Relation:
    """The decisions, each with the number of its `appraiser` and of its `trial`, from 0."""
    if study.columns:
        trials = len(next(iter(study.columns.values())))
        numbers = f"column_number // {trials} AS appraiser, column_number % {trials} AS trial"
        return f"(SELECT *, {numbers} FROM {decisions.rows(['column_number'])} AS a)"
    added = {}
    if not study.appraiser:
        added["appraiser"] = "0"
    if not study.trial:
        # An appraiser's first row for a part is the first trial.
        same_part = "id, appraiser" if study.appraiser else "id"
        added["trial"] = f"row_number() OVER (PARTITION BY {same_part} ORDER BY file, position) - 1"
    rows = decisions.rows(["file", "position"])
    return f"(SELECT *, {sql.named(added)} FROM {rows} AS a)" if added else rows


def trial_columns(
    study: Study, decisions: CodedInput, joined: Relation
) -> Mapping[str, SliceColumn]:
    """The names in the columns `appraiser` and `trial`. Where the file has none, they are 1, 2, 3."""
    [(last,)] = decisions.loaded.engine.rows(f"SELECT max(trial) FROM {joined}")
    default_names = {
        "appraiser": list(study.columns) or ["1"],
        "trial": [str(number + 1) for number in range(last + 1)],
    }
    in_the_file = decisions.codebook.slice_values
    return {
        column: SliceColumn(column, in_the_file.get(column) or SliceValues(names, {}))
        for column, names in default_names.items()
    }
