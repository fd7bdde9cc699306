"""An estimate needs all the parts that were made, and a random audit of each verdict."""

from collections.abc import Iterator

from ...common.errors import counted, fault
from ...common.language import tr
from ...tally.samples import Samples
from ..suspicions import unless_assumed


def estimate_with_nothing_to_estimate(samples: Samples) -> Iterator[str]:
    if not samples.census.having(lambda batch: batch.label is None):
        yield fault(
            tr(
                "The config has labels.missing: estimate, but every sample has a label. The "
                "predictions may list only the audited parts, and not every part that was "
                "made. Then the miss-kill rate would come out far too low."
            ),
            [],
            [
                tr(
                    "If more parts were made, give the model's verdict on all the parts, or list "
                    "all the parts in inspected."
                ),
                tr(
                    "Only if people checked every part that was made, remove labels.missing: "
                    "estimate from the config."
                ),
            ],
        )


def log_of_confirmed_rejects(samples: Samples) -> Iterator[str]:
    config, census = samples.join.config, samples.census
    unlabelled = census.having(lambda batch: batch.outcome == "rejected" and batch.label is None)
    defective = census.having(lambda batch: batch.outcome == "rejected" and batch.is_defective)
    good = census.having(lambda batch: batch.outcome == "rejected" and batch.is_good)
    if unlabelled and defective and not good:
        summary = tr(
            "labels: There is no label for {rejects}. All the other rejects are labelled as "
            "defective. So the labels seem to list only the confirmed defects, and to leave out "
            "the good parts that were rejected. The estimate would then show no overkill at all.",
            rejects=counted(unlabelled, "reject"),
        )
        fix = tr("Also label the rejects that were found to be good.")
        perhaps = tr("Perhaps the labelled rejects were chosen at random.")
        yield from unless_assumed(config, "rejects_were_sampled", summary, [], fix, perhaps)
