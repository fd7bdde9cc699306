"""`repeated: keep` leaves rows out, and one of them may show that a defect got through."""

from collections.abc import Iterator
from dataclasses import replace

from ...common.errors import counted, fault, quoted
from ...common.language import tr, tr_later
from ...engine import Relation
from ...inputs.loaded import Loaded
from ...inputs.order_of_tests import TEST_ORDER
from ...tally.codes import is_defect, is_good, is_missed
from ...tally.coding import CodedInput
from ...tally.retests import verdicts_of_tests
from ...tally.samples import Samples
from ..suspicions import unless_assumed


def retests_ordered_by_their_answer(samples: Samples) -> Iterator[str]:
    """The last test by score would be the one with the highest score, whenever it was made."""
    for role in samples.join.config.inputs:
        needs = samples.join.inputs.roles[role].needs
        if not needs.retests:
            continue
        by = needs.retests.by
        if any(column.identity == by.identity for column in needs.answers):
            yield fault(
                tr(
                    "{role}.repeated.by: The column {column} holds the test's result. The tests "
                    "of a part would be sorted by result and not by time, so killgate could use "
                    "the wrong test.",
                    role=role,
                    column=quoted(by.column),
                ),
                [],
                tr("Set {role}.repeated.by to the column of times or test numbers.", role=role),
            )


def escapes_that_retests_hide(samples: Samples) -> Iterator[str]:
    """The baseline's rows are not checked. A hidden escape there only makes the baseline look better."""
    config = samples.join.config
    if not config.has_retests or "retests_do_not_count" in config.assume:
        return
    labels, model = samples.join.inputs.leading, samples.join.inputs.roles["predictions"]
    if labels.retests_left_out:
        yield from _defects_left_out(samples, labels)
    if model.retests_left_out and model.needs.retests and model.needs.retests.keep == "first":
        yield from _later_accepts(samples, labels, model)


def _defects_left_out(samples: Samples, labels: Loaded) -> list[str]:
    """A defect that the counted label has too is not hidden."""
    tests = _labels_of_tests(samples, labels)
    hidden = f"""SELECT id, {TEST_ORDER} FROM {tests} AS a WHERE {is_defect("code")} AND NOT EXISTS (
        SELECT 1 FROM {tests} AS b WHERE b.id = a.id AND b.code = a.code AND b.is_counted)"""
    assert labels.needs.retests
    if labels.needs.retests.keep == "first":
        summary = tr_later(
            "For {parts}, a later label shows a defect that the first label doesn't show. With "
            "labels.repeated.keep: first, killgate uses only the first label. So a miss of that "
            "defect would be hidden. These rows have the later labels:"
        )
        use_the_other = tr("If the last label is the right one, set labels.repeated.keep to last.")
    else:
        summary = tr_later(
            "For {parts}, an earlier label shows a defect that the last label doesn't show. With "
            "labels.repeated.keep: last, killgate uses only the last label. So a miss of that "
            "defect would be hidden. These rows have the earlier labels:"
        )
        use_the_other = tr(
            "If the first label is the right one, set labels.repeated.keep to first."
        )
    return _suspicion(
        samples,
        labels,
        hidden,
        summary,
        [use_the_other, tr("To count every defect that was found, set labels.repeated: worst.")],
        perhaps=tr(
            "Perhaps those labels were wrong, or the parts didn't have the defect when the model "
            "judged them."
        ),
    )


def _later_accepts(samples: Samples, labels: Loaded, model: Loaded) -> list[str]:
    """A part that the counted test accepted too is a miss already."""
    tests = verdicts_of_tests(samples)
    hidden = f"""SELECT id, {TEST_ORDER} FROM {tests} AS a WHERE {is_missed("prediction")} AND EXISTS (
        SELECT 1 FROM {tests} AS b WHERE b.id = a.id AND b.is_counted AND NOT {is_good("b.prediction")})"""
    if _has_a_label_for_each_test(labels, model):
        # The part was repaired, as the label beside this very test says.
        hidden += f""" AND NOT EXISTS (SELECT 1 FROM {_labels_of_tests(samples, labels)} AS c
            WHERE c.id = a.id AND c.{TEST_ORDER} = a.{TEST_ORDER} AND {is_good("c.code")})"""
    return _suspicion(
        samples,
        model,
        hidden,
        tr_later(
            "The config has predictions.repeated.keep: first, so killgate uses only the first "
            "test of each part. But the model accepted {parts} with a defect in a later test. The "
            "production line would ship such a part, and killgate would not count the miss."
        ),
        tr("To use the final verdict, set keep: last in predictions.repeated."),
        perhaps=tr(
            "Perhaps those parts were repaired before the later test, or the later test is never used to ship a part."
        ),
    )


def _has_a_label_for_each_test(labels: Loaded, model: Loaded) -> bool:
    """Whether both roles read the same rows, and order them by the same column."""
    choices = labels.needs.retests, model.needs.retests
    is_one_table = labels.cells.sql == model.cells.sql
    return is_one_table and len({choice.by if choice else None for choice in choices}) == 1


def _labels_of_tests(samples: Samples, labels: Loaded) -> Relation:
    assert labels.retests
    every_test = replace(labels, table=labels.retests.tests, retests=None)
    return CodedInput(every_test, samples.join.codebook, None, []).rows(["is_counted", TEST_ORDER])


def _suspicion(
    samples: Samples, loaded: Loaded, hidden: str, summary: str, fix: str | list[str], perhaps: str
) -> list[str]:
    """`hidden` is a query for the id and the order of each row that is in doubt."""
    rows = samples.engine.keep(hidden)
    [(parts,)] = samples.engine.rows(f"SELECT count(DISTINCT id) FROM {rows}")
    if not parts:
        return []
    is_hidden = f"""EXISTS (SELECT 1 FROM {rows} AS b
        WHERE b.id = a.id AND b.{TEST_ORDER} = a.{TEST_ORDER})"""
    return unless_assumed(
        samples.join.config,
        "retests_do_not_count",
        tr(summary, parts=counted(parts, "part")),
        loaded.examples("id", is_hidden),
        fix,
        perhaps,
    )
