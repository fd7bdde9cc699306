"""A column that no role reads may show that a row is not one part."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ...common import column_names
from ...common.column_names import is_named_like
from ...common.errors import EXAMPLES, KillgateError, counted, quoted
from ...common.language import tr
from ...common.names import fold, trimmed
from ...common.placeholders import is_placeholder
from ...config import Config, Input
from ...engine import Relation
from ...inputs.counts import parse_count
from ...inputs.loading import Inputs
from ...results.kind import TestKind
from ...tally.codes import is_good
from ...tally.samples import Samples
from ..suspicions import unless_assumed

# Enough of the commonest values to find some that are neither blank nor placeholders.
_COMMONEST = 100


class _Finding(NamedTuple):
    """Why a column seems to be needed, and the key that would read it."""

    why: str
    examples: list[str]
    fix: str | list[str]


def columns_that_seem_needed(samples: Samples, kind: TestKind[Any]) -> Iterator[str]:
    config, inputs = samples.join.config, samples.join.inputs
    if "columns_are_not_needed" in config.assume:
        return
    seen = set()
    for role, headings in inputs.unused_columns.items():
        for heading in headings:
            place = inputs.roles[role].name, heading
            if place not in seen and (found := _finding(samples, role, heading, kind)):
                seen.add(place)
                yield from _problem(config, *place, found)


def unused_column_of_appraisers(samples: Samples) -> Iterator[str]:
    """For a study that has one appraiser, as far as its config says."""
    config, inputs = samples.join.config, samples.join.inputs
    assert config.study
    if config.study.appraiser or len(config.study.named_appraisers) > 1:
        return
    for heading in inputs.unused_columns.get("predictions", []):
        if is_named_like(heading, column_names.APPRAISER_NAMES):
            names = list(_samples_by_value(inputs, "predictions", heading))
            if len(set(map(fold, names))) > 1:
                why = tr(
                    "Several appraisers would be counted as one, and a good appraiser would hide "
                    "a bad one."
                )
                found = _Finding(
                    why,
                    list(map(quoted, names[:EXAMPLES])),
                    tr("Set study.appraiser: {heading}.", heading=heading),
                )
                yield from _problem(config, inputs.roles["predictions"].name, heading, found)


def _problem(config: Config, file: str, heading: str, found: _Finding) -> list[str]:
    summary = tr(
        "{file} has the column {column}, which is not used. {why}",
        file=file,
        column=quoted(heading),
        why=found.why,
    )
    perhaps = tr("Perhaps the column means something else.")
    return unless_assumed(
        config, "columns_are_not_needed", summary, found.examples, found.fix, perhaps
    )


def _finding(samples: Samples, role: str, heading: str, kind: TestKind[Any]) -> _Finding | None:
    config, inputs = samples.join.config, samples.join.inputs
    source, has_ids = config.tables[role], inputs.roles[role].cells.has_own_ids
    if not has_ids and (found := _beside_counts(config, heading)):
        return found
    if not has_ids and is_named_like(heading, column_names.ID_NAMES):
        why = tr(
            "The table has no id, so a part that is listed several times would count each time."
        )
        return _Finding(
            why, [], tr("Set labels.id and predictions.id to {heading}.", heading=heading)
        )
    if not has_ids and _seems_to_count_parts(samples, role, heading):
        why = tr(
            "The column seems to give the number of parts in each row. Without it, each row would count as one part."
        )
        return _Finding(why, [], tr("Set labels.count: {heading}.", heading=heading))
    is_a_defect = fold(heading) in map(fold, config.classes.defects or [])
    if is_a_defect and isinstance(source, Input) and source.defect_columns:
        why = tr(
            "The column has the name of a defect. A part with only this defect would count as good."
        )
        return _Finding(
            why, [], tr("Add {heading} to {role}.defect_columns.", heading=heading, role=role)
        )
    has_confidence = any(rule.blocking and rule.confidence for rule in config.gates)
    is_a_part = is_named_like(heading, column_names.PART_NAMES)
    if has_confidence and is_a_part and (fix := kind.how_to_count_parts(heading)):
        return _views_of_one_part(inputs, role, heading, fix)
    return None


def _seems_to_count_parts(samples: Samples, role: str, heading: str) -> bool:
    if is_named_like(heading, column_names.COUNT_NAMES):
        return True
    join = samples.join
    lacks_a_count = join.config.has_labels and not join.config.labels.count
    if not (lacks_a_count and column_names.may_name_a_count(heading)):
        return False
    cells = join.inputs.read_again(role, [heading]).rows
    counts = _commonest_counts(samples, cells)
    if 2 * counts.count(None) >= len(counts) or set(counts) <= {1, None}:
        return False
    # A column such as num_defects describes one part, and is 0 where nobody found a defect.
    mistakes = f"SELECT id FROM ({join.decided(join.matched())}) AS d WHERE label <> prediction"
    clean = f"""SELECT id FROM {join.coded("labels")} AS e
        WHERE {is_good("code")} AND id NOT IN ({mistakes})"""
    clean_cells = f"(SELECT * FROM {cells} AS c WHERE id IN ({clean}))"
    has_clean_rows = samples.engine.has_rows(clean)
    return any(_commonest_counts(samples, clean_cells) if has_clean_rows else counts)


def _commonest_counts(samples: Samples, cells: Relation) -> list[int | None]:
    """The commonest real values of an unused column, with None for each that is no whole number."""
    found = samples.engine.rows(f"""SELECT unused_0, count(*) AS n FROM {cells} AS a
        GROUP BY 1 ORDER BY n DESC, unused_0 LIMIT {_COMMONEST}""")
    return [parse_count(cell) for cell, _ in found if trimmed(cell) and not is_placeholder(cell)]


def _beside_counts(config: Config, heading: str) -> _Finding | None:
    """In a table of counts, the column that was chosen as the count may be the wrong one."""
    if not (count := config.labels.count):
        return None
    if is_named_like(heading, column_names.ID_NAMES):
        why = tr(
            "If each row is one part, then {column} is not a number of parts.",
            column=quoted(count.column),
        )
        fix = tr(
            "Remove labels.count, and set labels.id and predictions.id to {heading}.",
            heading=heading,
        )
        return _Finding(why, [], fix)
    if is_named_like(heading, column_names.COUNT_NAMES):
        why = tr(
            "This column may be the number of parts. But labels.count now takes that number from the column {column}.",
            column=quoted(count.column),
        )
        return _Finding(why, [], tr("Set labels.count: {heading}.", heading=heading))
    return None


def _views_of_one_part(
    inputs: Inputs, role: str, heading: str, fix: str | list[str]
) -> _Finding | None:
    why = tr(
        "This column seems to name the parts, and some parts have several samples. A gate with "
        "confidence counts each sample as a different part, so the test would look larger than it "
        "is."
    )
    try:
        sizes = _samples_by_value(inputs, role, heading)
    except KillgateError as error:
        return _Finding(
            why,
            [tr("The column could not be checked: {reason}", reason=str(error).splitlines()[0])],
            fix,
        )
    shared = [
        tr("{value} has {samples}", value=quoted(value), samples=counted(n, "sample"))
        for value, n in sizes.items()
        if n > 1
    ]
    return _Finding(why, shared, fix) if shared else None


def _samples_by_value(inputs: Inputs, role: str, heading: str) -> dict[str, int]:
    """The commonest real values of an unused column, each with the number of samples that have it."""
    loaded = inputs.read_again(role, [heading])
    weight = loaded.needs.weight
    samples = (
        f"SELECT DISTINCT {', '.join(['id', 'unused_0', *weight.columns])} FROM {loaded.rows} AS a"
    )
    found = loaded.engine.rows(f"""
        SELECT unused_0, {weight.total()} AS n FROM ({samples}) AS b
        GROUP BY 1 ORDER BY n DESC, unused_0 LIMIT {_COMMONEST}""")
    return {value: size for value, size in found if trimmed(value) and not is_placeholder(value)}
