"""The whole job: read the inputs, count, check the evidence, measure, and judge the gates."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from .analyses.registry import design_of
from .common import background
from .common.errors import KillgateError, explained_os_errors
from .config import Config
from .evidence import checks
from .inputs.backend import Frames, Listing, find_files, start_engine
from .inputs.loading import load
from .release import fingerprint
from .results.analysis import Design, UnevenShares
from .results.evaluation import Evaluation
from .results.run_results import Fingerprint, RunResults
from .tally.counting import tally
from .tally.model import Tally
from .tally.samples import Samples, join_samples


def run(config: Config, frames: Frames) -> Evaluation:
    with explained_os_errors(), _scratch() as scratch:
        design = design_of(config)
        checks.check_config(config, design)
        listings = find_files(config, frames)
        read = fingerprint.formats_by_file(listings)
        before = fingerprint.stamps(read, config.artifacts)
        # The engine frees the interpreter, so hashing and the slow imports overlap with it.
        digests = background.start(lambda: fingerprint.digests(read))
        if any(file.is_folder for file in read):
            # Two threads that each open many small files only take turns, and slowly.
            background.finish(digests)
        imports = background.start(_import_later_steps)
        try:
            counted, uneven, opened = _read_and_count(
                config, design, listings, frames, Path(scratch.name)
            )
        finally:
            background.finish(imports)
        hashed = background.finish(digests) | fingerprint.frame_digests(frames)
        checks.check_contents(
            config, listings, fingerprint.digests_by_role(config, listings, hashed)
        )
        made_from = fingerprint.fingerprint(config, hashed, opened)
        read = fingerprint.formats_by_file(find_files(config, frames))
        fingerprint.refuse_changes(before, fingerprint.stamps(read, config.artifacts))
        return judge(config, design, counted, made_from, scratch, uneven)


def _read_and_count(
    config: Config, design: Design, listings: Mapping[str, Listing], frames: Frames, scratch: Path
) -> tuple[Tally, list[UnevenShares], list[Path]]:
    """Gives the tally, what the gates must still settle, and the images that were opened for their size."""
    checks.check_sources(config, listings, frames)
    with start_engine(config, listings, frames) as engine:
        inputs = load(engine, config, listings, frames)
        checks.check_inputs(design, inputs)
        counted, uneven = count(design, join_samples(engine, config, inputs), scratch)
    return counted, uneven, inputs.detections.images_to_fingerprint if inputs.detections else []


def count(design: Design, samples: Samples, scratch: Path) -> tuple[Tally, list[UnevenShares]]:
    """Counts the samples, and refuses a test that could pass by accident."""
    counter = design.kind.counter(samples)
    counted = tally(counter, scratch)
    counted = replace(counted, by_analysis={each: each.count(counter) for each in design.analyses})
    return counted, checks.check_samples(design, counter, counted)


def judge(
    config: Config,
    design: Design,
    counted: Tally,
    made_from: Fingerprint,
    scratch: TemporaryDirectory[str] | None = None,
    uneven: Sequence[UnevenShares] = (),
) -> Evaluation:
    from .gates.judge import check_gates, would_still_pass
    from .results.measuring import measure, with_derived

    metrics = measure(design, config, counted)
    results = RunResults(
        design, metrics, [], config.title, config.metadata, counted.labels_digest, made_from
    )
    results = replace(results, gates=check_gates(config, results))
    for problem, weighted in uneven:
        if weighted and not would_still_pass(results.gates, with_derived(design, config, weighted)):
            raise KillgateError(problem)
    return Evaluation(config, results, counted.mistakes, counted.scores, counted.scores_by, scratch)


def _import_later_steps() -> None:
    from .metrics import block  # noqa: F401
    from .reports import html, markdown, outputs, terminal  # noqa: F401

    html.warm_up()
    markdown.warm_up()


@contextmanager
def _scratch() -> Iterator[TemporaryDirectory[str]]:
    """A folder that outlives the block, unless the block fails."""
    folder = TemporaryDirectory(prefix="killgate-")
    try:
        yield folder
    except BaseException:
        folder.cleanup()
        raise
