"""The whole job: config, inputs, tally, evidence, figures, gates."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from .common import background
from .common.errors import KillgateError, explained_os_errors
from .common.version import RESULTS_FORMAT
from .config import Config
from .evidence import checks
from .evidence.confidence.shares import UnevenShares
from .gates.verdict import verdict
from .inputs.backend import Frames, Listing, find_files, start_engine
from .inputs.loading import load
from .metrics.records import require_records
from .release import fingerprint
from .reports.evaluation import Evaluation
from .tally.counting import tally
from .tally.model import Tally
from .tally.samples import join_samples


def run(config: Config, frames: Frames) -> Evaluation:
    with explained_os_errors(), _scratch() as scratch:
        checks.check_config(config)
        listings = find_files(config, frames)
        read = fingerprint.by_file(listings)
        before = fingerprint.stamps(read, config.artifacts)
        # The engine frees the interpreter, so hashing and the slow imports overlap with it.
        digests = background.start(lambda: fingerprint.digests(read))
        if any(file.is_folder for file in read):
            # Two threads that each open many small files only take turns, and slowly.
            background.finish(digests)
        imports = background.start(_import_later_steps)
        try:
            counted, uneven, opened = count(config, listings, frames, Path(scratch.name))
        finally:
            background.finish(imports)
        hashed = background.finish(digests) | fingerprint.frame_digests(frames)
        checks.check_contents(config, listings, fingerprint.contents(config, listings, hashed))
        made_from = fingerprint.fingerprint(config, hashed, opened)
        read = fingerprint.by_file(find_files(config, frames))
        fingerprint.refuse_changes(before, fingerprint.stamps(read, config.artifacts))
        return judge(config, counted, made_from, scratch, uneven)


def count(
    config: Config, listings: Mapping[str, Listing], frames: Frames, scratch: Path
) -> tuple[Tally, list[UnevenShares], list[Path]]:
    """Gives the tally, what the gates must still settle, and the images that were opened for their size."""
    checks.check_sources(config, listings, frames)
    with start_engine(config, listings, frames) as engine:
        inputs = load(engine, config, listings, frames)
        samples = join_samples(engine, config, inputs)
        counted = tally(engine, samples, scratch)
        uneven = checks.check_samples(samples, counted)
    return counted, uneven, inputs.detections.images.opened if inputs.detections else []


def judge(
    config: Config,
    counted: Tally,
    made_from: dict[str, Any],
    scratch: TemporaryDirectory[str] | None = None,
    uneven: Sequence[UnevenShares] = (),
) -> Evaluation:
    from .gates.judge import check_gates, would_still_pass
    from .metrics.compute import compute
    from .metrics.measurement import as_document, metric_paths

    figures = compute(config, counted)
    require_records(metric_paths(figures))
    gates = check_gates(config, figures)
    for problem, weighted in uneven:
        if weighted and not would_still_pass(gates, compute(config, weighted)):
            raise KillgateError(problem)
    document = {
        "format_version": RESULTS_FORMAT,
        "verdict": verdict(gate.status for gate in gates if gate.rule.blocking),
        "title": config.title,
        "metadata": config.metadata,
        **as_document(figures),
        "gates": [gate.document() for gate in gates],
        "labels_digest": counted.labels_digest,
        "fingerprint": made_from,
    }
    return Evaluation(
        config, document, counted.mistakes, counted.scores, counted.scores_by, scratch
    )


def _import_later_steps() -> None:
    from .metrics import compute  # noqa: F401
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
