"""Each defect's size, and whether the model found it."""

from typing import NamedTuple

import numpy as np

from ...common.errors import KillgateError
from ...common.language import tr
from ...engine import Relation, sql
from ...inputs.cleaning import THOUSANDS, as_number, not_a_number, tidy
from ...inputs.needs import DEFECT_SIZE
from ...inputs.selection import fixes_for_a_doubtful_comma
from ...metrics.size_bins import FoundBySize
from ...tally.codes import is_defect, is_good
from ...tally.counter import SampleCounter
from ...tally.samples import Samples

_TEXT = tidy(DEFECT_SIZE)
_NUMBER = as_number(_TEXT)
_IS_NO_SIZE = f"({not_a_number(f'({_NUMBER})', DEFECT_SIZE)} OR {_NUMBER} <= 0)"
_MAY_BE_THOUSANDS = f"regexp_matches({DEFECT_SIZE}, {THOUSANDS})"


class SizedDefects(NamedTuple):
    """The sizes come from a `column`, or they are the lengths of boxes in a `unit`, mm or px."""

    counts: FoundBySize
    column: str | None = None
    unit: str | None = None


def sized_defects(counter: SampleCounter) -> SizedDefects:
    if matches := counter.box_matches:
        boxes = matches.counts
        return SizedDefects(FoundBySize.of(boxes.lengths, boxes.matched), unit=boxes.length_unit)
    samples, weight = counter.samples, counter.samples.join.weight
    assert samples.join.config.detection
    defects = samples.engine.keep(f"SELECT * FROM {samples.judged} AS a WHERE {is_defect('label')}")
    _check_sizes(samples, defects)
    rows = samples.engine.rows(f"""
        SELECT measured, {weight.total(f"NOT {is_good('prediction')}")}, {weight.total()}
        FROM {_each_defect_once(samples, defects)} AS d GROUP BY 1 HAVING {weight.total()} > 0""")
    counts = FoundBySize.of(*np.reshape(np.array(rows, float), (-1, 3)).T)
    return SizedDefects(counts, column=samples.join.config.detection.size.column)


def _each_defect_once(samples: Samples, defects: Relation) -> Relation:
    """Has the size as `measured`, and the `prediction`."""
    rows, unit = f"(SELECT *, {_NUMBER} AS measured FROM {defects} AS a)", samples.join.units.key
    if samples.key:
        # One verdict covers all of a sample's defects. A small one beside a large one would seem found.
        kept = ["label", "prediction", *samples.join.weight.columns, *filter(None, [unit])]
        columns = {name: f"min({name})" for name in kept} | {"measured": "max(measured)"}
        rows = f"(SELECT {sql.named(columns)} FROM {rows} AS b GROUP BY {samples.key})"
    if unit:
        # The views of a unit that show the same class in the same size show one defect.
        rows = f"""(SELECT measured, min(prediction) AS prediction FROM {rows} AS c
            GROUP BY {unit}, label, measured)"""
    return rows


def _check_sizes(samples: Samples, defects: Relation) -> None:
    """Leaving out the defects with no size would flatter a model, if nobody measured its misses."""
    has_decimal_comma = f"contains({DEFECT_SIZE}, ',') AND NOT {_MAY_BE_THOUSANDS}"
    weight = samples.join.weight
    flags = {"unsized": _IS_NO_SIZE, "doubtful": _MAY_BE_THOUSANDS, "commas": has_decimal_comma}
    flagged = f"SELECT {', '.join([sql.named(flags), *weight.columns])} FROM {defects}"
    [(unsized, doubtful, commas)] = samples.engine.rows(
        f"SELECT {', '.join(map(weight.total, flags))} FROM ({flagged}) AS a"
    )
    if unsized:
        fix = tr(
            "Give each defect its measured size, as a plain number over 0. Include the defects "
            "that the model missed, or the model will look better than it is. Some defects can't "
            "have a size, such as a missing component. For those, make the curve in a separate "
            "run, and leave them out with labels.where."
        )
        raise _error(
            samples,
            _IS_NO_SIZE,
            tr("a defect size that is missing, or is not a number over 0"),
            fix,
        )
    if doubtful and not commas:
        fixes = fixes_for_a_doubtful_comma()
        raise _error(samples, _MAY_BE_THOUSANDS, tr("a comma that may mark thousands"), fixes)


def _error(samples: Samples, condition: str, what: str, fix: str | list[str]) -> KillgateError:
    """Shows the rows of the defects whose size meets the condition."""
    join, inputs = samples.join, samples.join.inputs
    [role] = inputs.column_sources[DEFECT_SIZE]
    row_id = "link" if role == "attributes" and "link" in inputs.column_sources else "any_id"
    wrong = samples.engine.keep(f"""
        SELECT any_id AS sample_id, {row_id} AS row_id, {DEFECT_SIZE} IS NULL AS has_no_row
        FROM {join.matched()} AS a WHERE {is_defect("label")} AND {condition}""")
    is_wrong = f"{condition} AND id IN (SELECT row_id FROM {wrong})"
    has_no_row = f"id IN (SELECT sample_id FROM {wrong} WHERE has_no_row)"
    return KillgateError(
        *inputs.roles[role].problem(DEFECT_SIZE, what, is_wrong, fix),
        *inputs.leading.problem(
            "id",
            tr(
                "a defect that has no row in the file of sizes. That file is named in "
                "attributes.path"
            ),
            has_no_row,
            fix,
        ),
    )
