"""When each rule of evidence is asked. The rules about one gate are asked as that gate is judged."""

from collections.abc import Iterable, Iterator, Mapping

from ..common.errors import KillgateError
from ..config import Config
from ..inputs.backend import Frames, Listing
from ..tally.model import Tally
from ..tally.samples import Samples
from .can_fail import artifacts, boxes, limits, sources
from .confidence import audit, shares
from .counted_once import columns, files, keys
from .labels_cover import classes, images, reviews
from .nothing_left_out import caps, predictions, slices


def check_config(config: Config) -> None:
    """Before anything is read."""
    problems = list(caps.caps_that_the_keys_need(config))
    if config.is_gated:
        problems += limits.limits_on_the_wrong_side(config)
        problems += artifacts.hollow_artifacts(config)
    _refuse(problems)


def check_sources(config: Config, listings: Mapping[str, Listing], frames: Frames) -> None:
    """Once the files are found."""
    _refuse(sources.inputs_that_cannot_disagree(config, listings, frames))
    if config.is_gated:
        _refuse(images.masks_among_the_images(config, listings))


def check_contents(
    config: Config, listings: Mapping[str, Listing], contents: sources.Contents
) -> None:
    """Once the files are hashed."""
    _refuse(sources.copied_inputs(config, listings, contents))


def check_samples(samples: Samples, tally: Tally) -> list[shares.UnevenShares]:
    """Once the samples are counted. Gives the uneven shares that only the gates' results can settle."""
    uneven = list(shares.uneven_shares(samples, tally))
    _refuse(
        [
            *classes.labels_that_may_be_no_defect(samples),
            *reviews.defect_log_with_good_rows(samples),
            *(each.problem for each in uneven if not each.weighted),
            *(_problems_of_a_gated_run(samples, tally) if samples.join.config.is_gated else []),
        ]
    )
    return uneven


def _problems_of_a_gated_run(samples: Samples, tally: Tally) -> Iterator[str]:
    yield from sources.baseline_with_the_same_scores(samples)
    yield from boxes.copies_of_the_labels(samples)
    yield from columns.columns_that_seem_needed(samples)
    yield from files.files_read_twice(samples)
    yield from keys.shared_ids_that_name_no_part(samples)
    yield from keys.rounded_units(samples)
    yield from keys.units_in_several_lots(samples)
    yield from predictions.logs_that_may_be_cut_short(samples, tally)
    yield from predictions.defects_ignored_more_often(samples)
    yield from slices.sizes_that_the_model_measured(samples)
    yield from caps.caps_that_the_data_needs(samples, tally)
    yield from images.images_that_may_not_be_good(samples)
    yield from audit.estimate_with_nothing_to_estimate(samples)
    yield from audit.log_of_confirmed_rejects(samples)


def _refuse(problems: Iterable[str]) -> None:
    if found := list(problems):
        raise KillgateError(*found)
