"""When each rule of evidence is applied.

An analysis applies the rules that are only about it. The rules about one gate are applied as that
gate is judged.
"""

from collections.abc import Iterable, Iterator, Mapping

from ..common.errors import KillgateError
from ..config import Config
from ..inputs.backend import Frames, Listing
from ..inputs.loading import Inputs
from ..results.analysis import Design, UnevenShares
from ..tally.counter import SampleCounter
from ..tally.model import Tally
from ..tally.samples import Samples
from .can_fail import artifacts, boxes, limits, sources
from .counted_once import columns, files, keys
from .labels_cover import classes, images, reviews
from .nothing_left_out import caps, predictions, retests, sheets, slices, views


def check_config(config: Config, design: Design) -> None:
    """Before anything is read."""
    problems = list(caps.caps_that_the_keys_need(config, design))
    for analysis in design.analyses:
        problems += analysis.check_config(config, design)
    if config.is_gated:
        problems += limits.limits_on_the_wrong_side(config, design.records)
        problems += artifacts.hollow_artifacts(config)
    _refuse(problems)


def check_sources(config: Config, listings: Mapping[str, Listing], frames: Frames) -> None:
    """Once the files are found."""
    _refuse(sources.inputs_that_cannot_disagree(config, listings, frames))
    if config.is_gated:
        _refuse(images.masks_among_the_images(config, listings))


def check_inputs(design: Design, inputs: Inputs) -> None:
    """Once the inputs are read."""
    _refuse(problem for analysis in design.analyses for problem in analysis.check_inputs(inputs))


def check_contents(
    config: Config, listings: Mapping[str, Listing], contents: sources.Contents
) -> None:
    """Once the files are hashed."""
    _refuse(sources.copied_inputs(config, listings, contents))


def check_labels(samples: Samples) -> None:
    """For tuning data, which is not counted. `check_samples` applies these rules too."""
    _refuse(_problems_of_the_labels(samples))


def check_samples(design: Design, counter: SampleCounter, tally: Tally) -> list[UnevenShares]:
    """Once the samples are counted. Gives the uneven shares that only the gates' results can settle."""
    samples = counter.samples
    uneven = [
        each for analysis in design.analyses for each in analysis.uneven_shares(counter, tally)
    ]
    problems = [
        *_problems_of_the_labels(samples),
        *(each.problem for each in uneven if not each.weighted),
    ]
    if samples.join.config.is_gated:
        problems += _problems_of_a_gated_run(design, samples, tally)
    _refuse(problems)
    return uneven


def _problems_of_the_labels(samples: Samples) -> Iterator[str]:
    yield from classes.labels_that_may_be_no_defect(samples)
    yield from reviews.defect_log_with_good_rows(samples)


def _problems_of_a_gated_run(design: Design, samples: Samples, tally: Tally) -> Iterator[str]:
    yield from boxes.copies_of_the_labels(samples)
    yield from sources.answers_cut_from_the_truth(samples)
    yield from columns.columns_that_seem_needed(samples, design.kind)
    yield from files.files_read_twice(samples)
    yield from keys.shared_ids_that_name_no_part(samples)
    yield from keys.repeated_ids_in_several_lots(samples)
    yield from sheets.sheets_left_out_by_default(samples)
    yield from predictions.logs_that_may_be_cut_short(samples, tally)
    yield from predictions.defects_ignored_more_often(samples)
    yield from retests.retests_ordered_by_their_answer(samples)
    yield from views.views_taken_for_retests(samples)
    yield from retests.escapes_that_retests_hide(samples)
    yield from slices.sizes_that_the_model_measured(samples)
    yield from caps.caps_that_the_data_needs(design, samples, tally)
    yield from images.images_that_may_not_be_good(samples)
    for analysis in design.analyses:
        yield from analysis.check_samples(samples)


def _refuse(problems: Iterable[str]) -> None:
    if found := list(problems):
        raise KillgateError(*found)
