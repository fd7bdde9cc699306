"""The rows of an attribute study: one label for each part, and a decision for each trial."""

from collections.abc import Mapping

from ..common.language import tr
from ..config import Study
from ..engine import Relation, sql
from .codebook import SliceValues
from .codes import REJECT
from .coding import CodedInput
from .decision import SliceColumn
from .sides import OnceEach, Side, merged_rows, side_of

# The label of a part in a study with no labels. It is neither good nor a defect, so no decision
# on such a part is a mistake.
_NO_REFERENCE = REJECT


def study_sides(study: Study, labels: CodedInput | None, decisions: CodedInput) -> dict[str, Side]:
    fix_if_absent = tr(
        "Add the missing rows. Every appraiser must judge every part in every trial."
    )
    return {
        "labels": _labelled_parts(labels) if labels else _parts_without_labels(decisions),
        "predictions": Side(
            rows=_with_trials(study, decisions),
            once_each=None,
            fix_if_absent=fix_if_absent,
            columns=("appraiser", "trial"),
        ),
    }


def _labelled_parts(labels: CodedInput) -> Side:
    """A part's label may be repeated in each of its rows, but it may not differ between them."""
    parts = merged_rows(labels)
    what = tr("a part whose label or slice differs between its rows")
    return side_of(labels)._replace(
        rows=parts,
        once_each=OnceEach(
            parts,
            what,
            tr("Give each part the same label and the same slice values in all its rows."),
        ),
        has_one_row_each=False,
    )


def _parts_without_labels(decisions: CodedInput) -> Side:
    code = f"CAST({_NO_REFERENCE} AS SMALLINT) AS code"
    return Side(f"(SELECT DISTINCT id, {code} FROM {decisions.loaded.rows} AS a)", None, "")


def _with_trials(study: Study, decisions: CodedInput) -> Relation:
    """The decisions, each with the number of its `appraiser` and of its `trial`, from 0."""
    added = {}
    if study.columns:
        rows = decisions.rows(["column_number"])
        added["trial"] = f"column_number % {study.trials_in_a_row}"
    else:
        rows = decisions.rows(["file", "position"])
    if not (study.columns or study.trial):
        # An appraiser's first row for a part is the first trial.
        same_part = "id, appraiser" if study.appraiser else "id"
        added["trial"] = f"row_number() OVER (PARTITION BY {same_part} ORDER BY file, position) - 1"
    if not study.appraiser:
        added["appraiser"] = f"column_number // {study.trials_in_a_row}" if study.columns else "0"
    return f"(SELECT *, {sql.named(added)} FROM {rows} AS a)" if added else rows


def trial_columns(
    study: Study, decisions: CodedInput, joined: Relation
) -> Mapping[str, SliceColumn]:
    """The names in the columns `appraiser` and `trial`. Where the file has none, they are 1, 2, 3."""
    [(last,)] = decisions.loaded.engine.rows(f"SELECT max(trial) FROM {joined}")
    default_names = {
        "appraiser": study.named_appraisers or ["1"],
        "trial": study.trial_headings or [str(number + 1) for number in range(last + 1)],
    }
    in_the_file = decisions.codebook.slice_values
    return {
        column: SliceColumn(column, in_the_file.get(column) or SliceValues(names, {}))
        for column, names in default_names.items()
    }
