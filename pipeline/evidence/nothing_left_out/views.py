"""`repeated: keep` counts one row of a part. That is wrong if the rows are images of one test."""

from collections.abc import Iterator

from ...common.column_names import may_name_a_view, may_name_an_image
from ...common.errors import counted, quoted
from ...common.language import tr
from ...engine import Relation
from ...inputs.loaded import Loaded
from ...inputs.order_of_tests import TEST_ORDER
from ...tally.codes import is_good
from ...tally.retests import verdicts_of_tests
from ...tally.samples import Samples
from ..suspicions import unless_assumed

# The share of the parts in which a column must differ. A retest often has its own image file, but
# it seldom has another view.
_SHARE_WITH_IMAGES, _SHARE_WITH_VIEWS = 0.8, 0.2
# A smaller share of the parts says too little about the whole file.
_TELLING_SHARE = 0.05


def views_taken_for_retests(samples: Samples) -> Iterator[str]:
    """The labels need no such check, since a defect in a label that is left out is refused."""
    for role in samples.join.config.models:
        model = samples.join.inputs.roles[role]
        if not model.retests_left_out:
            continue
        for heading, share in _telling_columns(samples, model).items():
            if problems := _differing(samples, model, heading, share):
                yield from problems
                break


def _telling_columns(samples: Samples, model: Loaded) -> dict[str, float]:
    """The headings that may name a view or an image, each with the share that raises a doubt."""
    inputs = samples.join.inputs
    assert model.needs.retests
    shared = [e.column for e in inputs.extras if model.role in inputs.column_sources[e.name]]
    headings = [
        *inputs.unused_columns.get(model.role, []),
        *(column.column for column in [*shared, model.needs.retests.by] if not column.pattern),
    ]
    return {
        heading: _SHARE_WITH_VIEWS if may_name_a_view(heading) else _SHARE_WITH_IMAGES
        for heading in headings
        if may_name_a_view(heading) or may_name_an_image(heading)
    }


def _differing(samples: Samples, model: Loaded, heading: str, share: float) -> list[str]:
    engine, role = samples.engine, model.role
    cells = samples.join.inputs.read_again(role, [heading]).rows
    differing = engine.keep(f"""SELECT id FROM {cells} AS a WHERE unused_0 <> ''
        GROUP BY id HAVING min(unused_0) <> max(unused_0)""")
    [(parts, doubted)] = engine.rows(f"""
        SELECT count(*), count(b.id) FROM {_parts_that_need_no_retest(samples, model)} AS a
        LEFT JOIN {differing} AS b ON a.id = b.id""")
    if not doubted or doubted < share * parts:
        return []
    summary = tr(
        "The rows of {parts} have different values in the column {column}. So these rows seem to "
        "be several images of one part, and not retests. But {role}.repeated counts only one row "
        "of each part, and leaves out {rows}. A reject in one of those rows would be lost.",
        role=role,
        rows=counted(model.retests_left_out, "row"),
        column=quoted(heading),
        parts=counted(engine.rows(f"SELECT count(*) FROM {differing}")[0][0], "part"),
    )
    fixes = [
        tr("If the rows are several images of one part, set {role}.repeated: worst.", role=role),
        tr(
            "If each test has one row for each camera view, add the column that names the view to {role}.id.",
            role=role,
        ),
    ]
    perhaps = tr("Perhaps each row is a new test of the whole part.")
    examples = model.examples("id", f"id IN (SELECT id FROM {differing})")
    config = samples.join.config
    return unless_assumed(config, "columns_are_not_needed", summary, examples, fixes, perhaps)


def _parts_that_need_no_retest(samples: Samples, model: Loaded) -> Relation:
    """A line tests its rejects again, so only the other parts show what the rows are.

    If hardly any others are left, as when one camera rejects every part, all the parts are given.
    """
    every_part = f"(SELECT id FROM {model.rows} AS a)"
    lists_only_rejects = samples.join.config.models[model.role].missing == "pass"
    no_part = f"(SELECT id FROM {model.rows} AS a WHERE FALSE)"
    if model.role != "predictions":
        return no_part if lists_only_rejects else every_part
    tests = verdicts_of_tests(samples)
    rejected_first = f"""SELECT id FROM {tests} AS t GROUP BY id
        HAVING min({TEST_ORDER}) = min(CASE WHEN NOT {is_good("prediction")} THEN {TEST_ORDER} END)"""
    others = f"(SELECT id FROM {every_part} AS p WHERE id NOT IN ({rejected_first}))"
    [(size,)] = samples.engine.rows(f"SELECT count(*) FROM {others} AS a")
    return others if lists_only_rejects or size >= _TELLING_SHARE * model.row_count else every_part
