"""Finds the column of verdicts, for a user whose `class` is the column that names the defect."""

from ..common.errors import KillgateError
from ..common.language import tr
from ..common.yaml_text import as_yaml
from .cleaning import is_blank
from .loaded import Loaded
from .loading import Inputs

_MOST_COLUMNS = 40
# A column of verdicts has few values. A column of ids has more, and none of them is common.
_COMMONEST = 20


def fix_for_blank_good_parts(inputs: Inputs, role: str, otherwise: list[str]) -> list[str]:
    """The fixes for an input whose classes are all blanks or defects. `otherwise` are the usual ones."""
    loaded = inputs.roles[role]
    if len(loaded.needs.class_) != 1 or loaded.needs.defect_type:
        return otherwise
    if (types := loaded.needs.class_[0]).is_measured:
        return otherwise
    second = f"{role}.defect_type: {as_yaml(types.column)}"
    if verdicts := _column_of_verdicts(inputs, loaded):
        return [
            tr(
                "The column {types} seems to name the defect, and to be blank on good parts. The "
                "column {verdicts} seems to have the verdict. To read both, set {first} and {second}.",
                types=types.column,
                verdicts=verdicts,
                first=f"{role}.class: {as_yaml(verdicts)}",
                second=second,
            )
        ]
    return [
        tr(
            "If a blank means a good part, and another column says OK or NG, set {role}.class to "
            "that other column. Then set {second}.",
            role=role,
            second=second,
        ),
        *otherwise,
    ]


def _column_of_verdicts(inputs: Inputs, loaded: Loaded) -> str | None:
    """The unused column that best tells the rows with a blank class from the others, by a good word."""
    if not (headings := inputs.unused_columns.get(loaded.role, [])[:_MOST_COLUMNS]):
        return None
    try:
        unused = inputs.read_again(loaded.role, headings)
    except KillgateError:
        return None
    fits = {heading: _fit(loaded, unused, f"unused_{n}") for n, heading in enumerate(headings)}
    best = max(fits, key=fits.__getitem__)
    return best if fits[best] > 0.5 else None


def _fit(loaded: Loaded, unused: Loaded, column: str) -> float:
    """The share of the blank rows that this column calls good, less that share of the other rows."""
    found = loaded.engine.rows(f"""
        SELECT is_blank, {column}, count(*) * 1e0 / sum(count(*)) OVER (PARTITION BY is_blank) AS share
        FROM (SELECT id, {is_blank("class")} AS is_blank FROM {loaded.rows} AS a) AS b
        JOIN (SELECT id, min({column}) AS {column} FROM {unused.rows} AS c GROUP BY id) AS d ON b.id = d.id
        GROUP BY is_blank, {column} ORDER BY share DESC LIMIT {_COMMONEST}""")
    return sum(
        float(share if is_blank_row else -share)
        for is_blank_row, value, share in found
        if loaded.renaming.may_mean_good(value, loaded.needs.good)
    )
