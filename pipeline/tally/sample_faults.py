"""Faults that show only after the join: a sample with no verdict, no slice or no single unit."""

from collections.abc import Iterator

from ..common.errors import counted, fault, listed
from ..common.language import tr
from ..common.names import BLANK
from ..engine import Engine, Relation, sql
from .codes import BORDERLINE, NO_THRESHOLD, is_defect
from .decision import Model, SliceColumn
from .join import BITS, Join


def faults_of_a_row(join: Join) -> dict[str, str]:
    """By the config's key, SQL that is true of a joined row which lacks its value."""
    faults = {e.key: f"{e.name} IS NULL" for e in join.inputs.extras if e.has_few_values}
    faults |= join.units.row_faults
    for name, column in join.models["predictions"].slices.items():
        if BLANK not in column.slice_values.names:
            continue
        is_blank = f"{column.name} = {column.slice_values.names.index(BLANK)}"
        if column.has_bins:
            faults[f"slices.{name}.bins"] = f"{is_blank} AND {is_defect('label')}"
        faults[f"slices.{name}"] += f" OR {join.inputs.unlabelled.lacks_slice_value(is_blank)}"
    if join.config.attributes and not _has_only_measurements(join, "attributes"):
        faults["attributes"] = f"found < {BITS['attributes']}"
    return faults


def _has_only_measurements(join: Join, role: str) -> bool:
    """A file of the defects' sizes needs no row for a good sample."""
    read = [e for e in join.inputs.extras if role in join.inputs.column_sources[e.name]]
    return bool(read) and all(extra.is_measured for extra in read)


def sample_problems(engine: Engine, join: Join, rows: Relation) -> Iterator[str]:
    """`rows` are the joined rows that count."""
    counts = {
        key: engine.rows(f"SELECT {join.count_of_samples} FROM {rows} AS a WHERE {condition}")[0][0]
        for key, condition in faults_of_a_row(join).items()
    }
    if counts.pop("attributes", 0):
        yield from _without_attributes(join)
        return
    for key, count in counts.items():
        if count:
            yield _without_value(join, key, count)
    for model in join.models.values():
        yield from _without_threshold(engine, join, model, rows)
        yield from _called_borderline(engine, join, model, rows)
    if join.config.has_repeats:
        yield from join.units.problems_of_repeated_ids(rows)


def _without_value(join: Join, key: str, count: int) -> str:
    if key.endswith(".bins") and all(extra.key != key for extra in join.inputs.extras):
        summary = tr(
            "{key}: killgate found {samples} with a blank value. Such a sample is in no bin, so "
            "no gate on a bin would count it.",
            key=key,
            samples=counted(count, "defective sample"),
        )
        return fault(summary, [], tr("Fill in the value for each defective sample."))
    if message := join.inputs.unlabelled.explain_missing_value(key, count):
        return message
    columns = [extra.name for extra in join.inputs.extras if extra.key == key]
    roles = dict.fromkeys(role for name in columns for role in join.inputs.column_sources[name])
    summary = tr(
        "{key}: killgate found {samples} with no value. The column is only in the {roles}, and "
        "these samples have no row there.",
        key=key,
        samples=counted(count, "sample"),
        roles=", ".join(roles),
    )
    return fault(summary, [], _other_sources())


def _other_sources() -> list[str]:
    return [
        tr("If another input lists all the samples, add the column to that input."),
        tr("If a third file has the values, add that file to the config under attributes."),
        tr(
            "If the id contains the value, take it from there with a pattern. For example, "
            "{column: id, pattern: '^([^_]+)'} gives L1 for the id L1_0042."
        ),
    ]


def _without_attributes(join: Join) -> list[str]:
    roles = join.inputs.roles
    column, table = "link" if "link" in join.inputs.column_sources else "id", roles["attributes"]
    absent = f"NOT EXISTS (SELECT 1 FROM {table.rows} AS b WHERE b.id = a.{column})"
    what = tr("a value that has no row in attributes ({file})", file=table.name)
    for role in ("labels", "predictions", "inspected", "baseline"):
        if role in roles and roles[role].has(column):
            fixes = [
                tr("If the rows are missing, add them to {file}.", file=table.name),
                tr("If the rows are there, write the ids in the same way in both files."),
            ]
            found = roles[role].problem(column, what, absent, fixes)
            if found:
                return found
    return [
        fault(
            tr(
                "attributes.by: Some samples have no value in this column, because they are "
                "missing from every input that has the column. So killgate can't look up their "
                "attributes."
            ),
            [],
            _other_sources(),
        )
    ]


def _called_borderline(engine: Engine, join: Join, model: Model, rows: Relation) -> list[str]:
    """A model may call a borderline sample borderline. On any other sample, that is no verdict."""
    role, others = model.role, f"label IS DISTINCT FROM {BORDERLINE}"
    if not engine.rows(
        f"SELECT 1 FROM {rows} AS a WHERE {model.code} = {BORDERLINE} AND {others} LIMIT 1"
    ):
        return []
    values = [value for value, code in join.codebook.codes[role].items() if code == BORDERLINE]
    fix = [
        tr(
            "If the production line rejects or reviews such a part, list the class in "
            "classes.reject or classes.review too."
        ),
        tr(
            "If the production line accepts such a part, map the class to a good class with {role}.names.",
            role=role,
        ),
    ]
    return join.inputs.roles[role].problem(
        "class",
        tr("a borderline class, which doesn't say whether the part is accepted or rejected"),
        f"class IN ({sql.texts(values)})",
        fix,
    )


def _without_threshold(engine: Engine, join: Join, model: Model, rows: Relation) -> Iterator[str]:
    undecided = f"SELECT * FROM {rows} AS a WHERE {model.code} = {NO_THRESHOLD}"
    for key, threshold in model.thresholds.items():
        if not threshold.by or not engine.has_rows(undecided):
            continue
        covered, by = model.covered(threshold), model.slices.get(threshold.by)
        if by:
            source_role, column = join.inputs.column_sources[by.name][0], by.name
            lacking = _values_among(engine, by, undecided, set(covered))
        else:
            source_role, column = model.role, "class"
            lacking = [
                value
                for value, code in join.codebook.codes[source_role].items()
                if code not in covered
            ]
        if lacking:
            what = tr(
                "a value of '{by}' that has no {key} ({values})",
                by=threshold.by,
                key=key,
                values=listed(lacking),
            )
            fix = [tr("Add each of these values to {role}.{key}.values.", role=model.role, key=key)]
            if join.config.tune and model.role == "predictions":
                fix = [
                    tr(
                        "To get a threshold for each value, add defective samples with these "
                        "values of '{by}' to the tuning data.",
                        by=threshold.by,
                    ),
                    tr("To use one threshold for all samples, remove tune.by instead."),
                ]
            found = join.inputs.roles[source_role].problem(
                column, what, f"{column} IN ({sql.texts(lacking)})", fix
            )
            yield from found or [
                fault(
                    tr("{role}: killgate found samples with {what}.", role=model.role, what=what),
                    [],
                    fix,
                )
            ]


def _values_among(engine: Engine, by: SliceColumn, rows: str, covered: set[int]) -> list[str]:
    """The spellings of the slice's values in these rows, except those whose places are `covered`."""
    places = {
        place for (place,) in engine.rows(f"SELECT DISTINCT {by.name} FROM ({rows}) AS b")
    } - covered
    return [value for value, place in by.slice_values.codes.items() if place in places]
