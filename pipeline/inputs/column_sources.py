"""Which inputs a slice or a unit is read from."""

from collections.abc import Mapping, Sequence

from ..common.errors import KillgateError, fault, listed, quoted
from ..common.language import tr
from ..common.names import fold
from ..config import FILE_COLUMN, SHEET_COLUMN, Config
from .needs import Extra
from .table import Cells

ColumnSources = dict[str, list[str]]


def find_column_sources(
    config: Config, extras: Sequence[Extra], tables: Mapping[str, Cells]
) -> ColumnSources:
    """Gives the roles to read each extra from. A sample's value is from the first role that has it."""
    # In an estimate and in a study, only the predictions have a row for everything that is counted.
    by_model = config.study or config.labels.missing == "estimate"
    order = ["predictions", "labels"] if by_model else ["labels", "predictions"]
    incomplete = {
        role for role, source in config.inputs.items() if source.missing not in {"error", "ignore"}
    }
    # The attributes may have an id of their own under the same name, such as a lot's.
    ids = {fold(c.column) for own in config.inputs.values() for c in own.id_columns}
    column_sources: ColumnSources = {}
    problems = []
    for extra in extras:
        name = extra.column.column
        is_the_samples = extra.name == "link" or fold(name) in {FILE_COLUMN, SHEET_COLUMN, *ids}
        roles = [*([] if is_the_samples else ["attributes"]), *order, "inspected"]
        if extra.is_measured:
            roles = [role for role in roles if role in {"attributes", "labels"}]
        having = [r for r in roles if r in tables and (name == FILE_COLUMN or tables[r].has(name))]
        if fold(name) == SHEET_COLUMN:
            # An input that is read from one sheet would give every sample the same value.
            several = {role for role, keys in config.tables.items() if keys.has_several_sheets}
            having = [role for role in having if role in several] or having
        first_complete = next(
            (place for place, role in enumerate(having) if role not in incomplete), len(having)
        )
        column_sources[extra.name] = having[: first_complete + 1]
        if not having:
            headers = [
                tr(
                    "The columns of {role} are: {names}.",
                    role=role,
                    names=listed(tables[role].header),
                )
                for role in roles
                if role in tables
            ]
            summary = tr(
                "{key}: Neither the labels nor the predictions have the column {name}.",
                key=extra.key,
                name=quoted(name),
            )
            fix = [
                tr("If the column has another name, set {key} to that name.", key=extra.key),
                tr(
                    "If the column is in a third file, add that file to the config under attributes."
                ),
            ]
            if extra.is_measured:
                summary = tr(
                    "{key}: Neither the labels nor the attributes have the column {name}.",
                    key=extra.key,
                    name=quoted(name),
                )
                fix = [
                    tr(
                        "Name a column that a person measured, in the labels or in attributes. "
                        "You can't use a column of the predictions, since the model has no "
                        "measurement for a defect that it missed."
                    )
                ]
            problems.append(fault(summary, headers, fix))
    if problems:
        raise KillgateError(*problems)
    return column_sources
