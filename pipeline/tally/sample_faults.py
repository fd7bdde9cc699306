"""Faults that show only after the join: a sample with no verdict, no slice or no single unit."""

from collections.abc import Iterator

from ..common.errors import counted, fault, listed
from ..common.names import BLANK
from ..engine import Engine, Relation, sql
from .codes import BORDERLINE, NO_THRESHOLD, is_defect
from .decision import Model, SliceColumn
from .join import BITS, Join

_ELSEWHERE = (
    "put the column in an input that lists all samples, take it from a third file with attributes, "
    "or cut it from the id with a pattern."
)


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
        summary = (
            f"{key}: {counted(count, 'defective sample')} with a blank value, and so in no bin."
        )
        return fault(summary, [], "fill it in: no gate on a bin would see these defects.")
    if message := join.inputs.unlabelled.explain_missing_value(key, count):
        return message
    columns = [extra.name for extra in join.inputs.extras if extra.key == key]
    roles = dict.fromkeys(role for name in columns for role in join.inputs.column_sources[name])
    summary = (
        f"{key}: {counted(count, 'sample')} with no value. They have no row in the "
        f"{' or the '.join(roles)}, and no other input has this column."
    )
    return fault(summary, [], _ELSEWHERE)


def _without_attributes(join: Join) -> list[str]:
    roles = join.inputs.roles
    column, table = "link" if "link" in join.inputs.column_sources else "id", roles["attributes"]
    absent = f"NOT EXISTS (SELECT 1 FROM {table.rows} AS b WHERE b.id = a.{column})"
    what = f"a value that attributes ({table.name}) has no row for"
    for role in ("labels", "predictions", "inspected", "baseline"):
        if role in roles and roles[role].has(column):
            found = roles[role].problem(
                column, what, absent, "add the rows, with ids written alike."
            )
            if found:
                return found
    return [
        fault("attributes.by: some samples are in no input that has this column.", [], _ELSEWHERE)
    ]


def _called_borderline(engine: Engine, join: Join, model: Model, rows: Relation) -> list[str]:
    """A model may call a borderline sample borderline. On any other sample, that is no verdict."""
    role, others = model.role, f"label IS DISTINCT FROM {BORDERLINE}"
    if not engine.rows(
        f"SELECT 1 FROM {rows} AS a WHERE {model.code} = {BORDERLINE} AND {others} LIMIT 1"
    ):
        return []
    values = [value for value, code in join.codebook.codes[role].items() if code == BORDERLINE]
    fix = (
        "some of these samples aren't borderline, so say what the line does with them: list it in "
        f"classes.reject or classes.review too, or map it to a good class with {role}.names."
    )
    return join.inputs.roles[role].problem(
        "class", "a borderline class", f"class IN ({sql.texts(values)})", fix
    )


def _without_threshold(engine: Engine, join: Join, model: Model, rows: Relation) -> Iterator[str]:
    undecided = f"SELECT * FROM {rows} AS a WHERE {model.code} = {NO_THRESHOLD}"
    for key, threshold in model.thresholds.items():
        if not threshold.by or not engine.rows(f"{undecided} LIMIT 1"):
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
            what = f"a {threshold.by} that has no {key} ({listed(lacking)})"
            fix = f"add it to {model.role}.{key}.values."
            if join.config.tune and model.role == "predictions":
                fix = f"add defective samples of this {threshold.by} to the tuning data, or remove tune.by."
            found = join.inputs.roles[source_role].problem(
                column, what, f"{column} IN ({sql.texts(lacking)})", fix
            )
            yield from found or [fault(f"{model.role}: samples with {what}.", [], fix)]


def _values_among(engine: Engine, by: SliceColumn, rows: str, but: set[int]) -> list[str]:
    """The spellings of the slice's values in these rows, except the values at the places `but`."""
    places = {
        place for (place,) in engine.rows(f"SELECT DISTINCT {by.name} FROM ({rows}) AS b")
    } - but
    return [value for value, place in by.slice_values.codes.items() if place in places]
