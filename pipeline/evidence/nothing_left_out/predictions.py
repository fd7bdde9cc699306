"""Samples that have no prediction."""

from collections.abc import Iterator

from ...common.errors import counted, fault
from ...common.language import tr
from ...config import Predictions
from ...tally.codes import outcome
from ...tally.model import Tally
from ...tally.samples import Samples
from ..shares import Share, differ_significantly
from ..suspicions import unless_assumed


def logs_that_may_be_cut_short(samples: Samples, tally: Tally) -> Iterator[str]:
    """`missing: pass` says that an input lists only rejects. So it should have no accepted sample."""
    config = samples.join.config
    for role, model in config.models.items():
        absent = tally.audit[f"missing_{role}"]
        if model.missing != "pass" or not absent:
            continue
        if accepted := _accepted_samples_listed(samples, role, model):
            summary = tr(
                "The config has {role}.missing: pass, which is for an input that lists only "
                "rejects. But this input also lists accepted samples ({accepted}). So it should "
                "list every sample, but it lacks {samples}. The absent samples would count as "
                "accepted, though the model may never have seen them.",
                role=role,
                accepted=accepted,
                samples=counted(absent, "sample"),
            )
            fix = [tr("Give the model's answer for every sample.")]
            if role == "predictions" and (model.is_mask or not model.has_boxes):
                fix.append(
                    tr(
                        "To judge only the samples that have an answer, set predictions.missing: "
                        "ignore."
                    )
                )
            perhaps = tr("Perhaps the model accepted every sample that is absent.")
            yield from unless_assumed(config, "absent_means_accepted", summary, [], fix, perhaps)


def _accepted_samples_listed(samples: Samples, role: str, model: Predictions) -> str | None:
    """In words, how many rows or masks of the input say that a sample was accepted."""
    detections = samples.join.inputs.detections
    if detections and model.is_annotation:
        blank = detections.rows[role].blank
        return counted(len(blank), "blank mask") if blank else None
    codes, rows = samples.join.codebook.codes[role], samples.join.inputs.roles[role].survey.classes
    good = sum(rows[value] for value, code in codes.items() if outcome(code) == "passed")
    return tr("{rows} of a good class", rows=counted(good, "row")) if good else None


def defects_ignored_more_often(samples: Samples) -> Iterator[str]:
    census = samples.census
    defective = Share(
        census.having(lambda batch: batch.is_defective and batch.prediction is None),
        census.having(lambda batch: batch.is_defective),
    )
    good = Share(
        census.having(lambda batch: batch.is_good and batch.prediction is None),
        census.having(lambda batch: batch.is_good),
    )
    if defective.is_over(good) and differ_significantly(defective, good):
        summary = tr(
            "The config has predictions.missing: ignore, which leaves out the samples with no "
            "prediction. It leaves out {defective} defective samples, but only {good} good ones. "
            "These may be the hardest samples for the model, so misses may be hidden.",
            defective=defective,
            good=good,
        )
        fix = [
            tr("Give the model's answer for every sample."),
            tr(
                "If the model gave no answer, set predictions.missing to pass or reject. Choose "
                "what the production line does with a part that gets no answer."
            ),
            tr(
                "If the model was tested on only some of the labelled samples, choose those "
                "samples with labels.where."
            ),
        ]
        yield fault(summary, [], fix)
