"""An audit must give a part that was tested again the same chance as any other with its verdict."""

from collections.abc import Iterator, Sequence

from ...common.errors import fault
from ...common.language import tr, tr_later
from ...engine import Engine, Relation
from ...tally.codes import is_good, is_rejected
from ...tally.retests import verdicts_of_tests
from ...tally.rollup import Grouping
from ...tally.samples import Samples
from ..shares import Share, differ_significantly

_VERDICT = f"""CASE WHEN {is_good("prediction")} THEN 'accepted'
    WHEN {is_rejected("prediction")} THEN 'rejected' ELSE 'reviewed' END"""
_PARTS_BY_VERDICT = {
    "accepted": tr_later("the accepted parts"),
    "rejected": tr_later("the rejected parts"),
    "reviewed": tr_later("the reviewed parts"),
}


def retests_audited_unevenly(samples: Samples) -> Iterator[str]:
    """A line often inspects each first reject, also if a retest then accepts it.

    Most of those parts are good. Under `keep: last` they would fill the audit of the accepted parts,
    and the miss-kill rate would come out far too low.
    """
    if not samples.join.inputs.roles["predictions"].retests_left_out:
        return
    strata = [samples.slices[name].name for name in samples.join.config.labels.strata]
    parts = Grouping(samples.joined, samples.key).rolled("label", "prediction", *strata)
    whole = _labelled_shares(samples.engine, parts, strata)
    counted_tests = f"(SELECT * FROM {verdicts_of_tests(samples)} WHERE is_counted)"
    retested = _labelled_shares(samples.engine, counted_tests, strata)
    for group, again in sorted(retested.items()):
        once = Share(whole[group].some - again.some, whole[group].samples - again.samples)
        if differ_significantly(again, once, len(retested)):
            yield fault(
                tr(
                    "labels: The retested parts were audited at another rate than the other "
                    "parts. Of the retested parts, {again} have a label. Of the parts that were "
                    "tested once, {once} have a label. So the audit is not a random sample of "
                    "{parts}, and the estimate would be wrong.",
                    parts=tr(_PARTS_BY_VERDICT[str(group[0])]),
                    again=again,
                    once=once,
                ),
                [],
                [
                    tr(
                        "If the parts were chosen for the audit by their first verdict, set "
                        "predictions.repeated.keep to first."
                    ),
                    tr(
                        "Otherwise, add a slice that separates the retested parts from the others, "
                        "such as the test number. List that slice in labels.strata."
                    ),
                ],
            )
            return


def _labelled_shares(
    engine: Engine, parts: Relation, strata: Sequence[str]
) -> dict[tuple[object, ...], Share]:
    """The share of the parts that has a label, for each verdict and stratum."""
    groups = ", ".join(["verdict", *strata])
    found = engine.rows(f"""
        SELECT {groups}, count(label), count(*)
        FROM (SELECT *, {_VERDICT} AS verdict FROM {parts} AS a) AS b GROUP BY {groups}""")
    return {tuple(group): Share(labelled, size) for *group, labelled, size in found}
