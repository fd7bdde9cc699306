"""The whole job: tune if asked, read the inputs, count, check the evidence, measure, and judge the gates."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from .analyses.registry import design_of
from .common import background
from .common.errors import KillgateError, explained_os_errors
from .common.scratch import Scratch
from .config import Config
from .config.tuning import naming_the_tuning_data
from .evidence import checks
from .inputs.backend import Frames, RunFiles, find_files, find_tuning_files, start_engine
from .inputs.loading import load
from .release import fingerprint
from .results.analysis import Design, UnevenShares
from .results.evaluation import Evaluation
from .results.run_results import Fingerprint, RunResults
from .results.settings import Settings
from .results.tuning import Tuning
from .tally.counting import tally
from .tally.model import Tally
from .tally.samples import Samples, join_samples
from .tuning.overlap import refuse_shared_samples, share_a_file
from .tuning.refusals import check_tuned_run
from .tuning.step import choose


class _CountedRun(NamedTuple):
    """`config` has the thresholds that `tuning` chose, if the run chose any.

    `uneven` is what the gates must still settle. The images in `opened` were read for their size.
    """

    config: Config
    tally: Tally
    uneven: list[UnevenShares]
    opened: list[Path]
    tuning: Tuning | None


def run(config: Config, frames: Frames) -> Evaluation:
    with explained_os_errors(), _scratch() as scratch:
        design = design_of(config)
        checks.check_config(config, design)
        if config.tune:
            check_tuned_run(config)
        listings, tuning = find_files(config, frames), find_tuning_files(config, frames)
        read = fingerprint.formats_by_file(listings, tuning.listings)
        before = fingerprint.stamps(read, config.artifacts)
        # The engine frees the interpreter, so hashing and the slow imports overlap with it.
        digests = background.start(lambda: fingerprint.digests(read))
        if any(file.is_folder for file in read):
            # Two threads that each open many small files only take turns, and slowly.
            background.finish(digests)
        imports = background.start(_import_later_steps)
        try:
            counted = _read_and_count(
                config, design, RunFiles(listings, frames), tuning, scratch.path
            )
        finally:
            background.finish(imports)
        hashed = background.finish(digests) | fingerprint.frame_digests(frames)
        checks.check_contents(
            counted.config, listings, fingerprint.digests_by_role(config, listings, hashed)
        )
        made_from = fingerprint.fingerprint(config, hashed, counted.opened)
        read = fingerprint.files_to_read(config, frames)
        fingerprint.refuse_changes(before, fingerprint.stamps(read, config.artifacts))
        return _judge(design, counted, made_from, scratch)


def _read_and_count(
    config: Config, design: Design, test: RunFiles, tuning: RunFiles, scratch: Path
) -> _CountedRun:
    everything = {**test.listings, **{f"tune.{k}": own for k, own in tuning.listings.items()}}
    with start_engine(config, everything, test.frames) as engine:
        choice = None
        if config.tune and config.tuning_data:
            with naming_the_tuning_data():
                choice = choose(engine, config.tuning_data, tuning, config.tune)
            config = choice.applied_to(config)
            # A review band has rules of its own, and only now is it known whether there is one.
            checks.check_config(config, design)
        checks.check_sources(config, *test)
        inputs = load(engine, config, *test)
        checks.check_inputs(design, inputs)
        samples = join_samples(engine, config, inputs, keeps_matched=choice is not None)
        if choice:
            refuse_shared_samples(choice.samples, samples, in_one_file=share_a_file(tuning, test))
        counted, uneven = count(design, samples, scratch)
        opened = _opened_images(samples) + (_opened_images(choice.samples) if choice else [])
        return _CountedRun(
            config, counted, uneven, opened, choice.for_the_results() if choice else None
        )


def _opened_images(samples: Samples) -> list[Path]:
    detections = samples.join.inputs.detections
    return detections.images_to_fingerprint if detections else []


def count(design: Design, samples: Samples, scratch: Path) -> tuple[Tally, list[UnevenShares]]:
    """Counts the samples, and refuses a test that could pass by accident."""
    counter = design.kind.counter(samples)
    counted = tally(counter, scratch)
    counted = replace(counted, by_analysis={each: each.count(counter) for each in design.analyses})
    return counted, checks.check_samples(design, counter, counted)


def _judge(
    design: Design, counted: _CountedRun, made_from: Fingerprint, scratch: Scratch
) -> Evaluation:
    from .gates.judge import check_gates, would_still_pass
    from .results.measuring import measure, with_derived

    config, tallied = counted.config, counted.tally
    metrics = measure(design, config, tallied, counted.tuning)
    results = RunResults(
        design,
        metrics,
        [],
        config.title,
        config.metadata,
        tallied.labels_digest,
        made_from,
        Settings.of(config),
    )
    results = replace(results, gates=check_gates(config, results))
    for problem, weighted in counted.uneven:
        if weighted and not would_still_pass(results.gates, with_derived(design, config, weighted)):
            raise KillgateError(problem)
    return Evaluation(config, results, tallied.mistakes, tallied.scores, tallied.scores_by, scratch)


def _import_later_steps() -> None:
    from .metrics import block  # noqa: F401
    from .reports import html, markdown, outputs, terminal  # noqa: F401

    html.warm_up()
    markdown.warm_up()


@contextmanager
def _scratch() -> Iterator[Scratch]:
    """A folder that outlives the block, unless the block fails."""
    folder = Scratch()
    try:
        yield folder
    except BaseException:
        folder.remove()
        raise
