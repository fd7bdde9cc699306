"""The whole job: config, inputs, tally, figures, gates."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from .common import background
from .common.errors import explained_os_errors
from .config import Config
from .evidence.guards import check_guards
from .inputs.backend import Frames, backend, find_files
from .inputs.loading import load
from .release import fingerprint
from .tally.counting import tally

if TYPE_CHECKING:
    from .reports.evaluation import Evaluation


def run(config: Config, frames: Frames) -> "Evaluation":
    with explained_os_errors(), _scratch() as scratch, ThreadPoolExecutor(1) as beside:
        check_guards(config)
        listings = find_files(config, frames)
        read = fingerprint.by_file(listings)
        before = fingerprint.stamps(read, config.artifacts)
        # The engine frees the interpreter, so hashing and the slow imports overlap with it.
        digests = background.start(lambda: fingerprint.digests(read))
        if any(file.is_folder for file in read):
            # Two threads that each open many small files only take turns, and slowly.
            background.finish(digests)
        imports = beside.submit(_import_later_steps)
        with backend(config.engine).start(config) as started:
            inputs = load(started, config, listings, frames)
            counted = tally(started, config, inputs, Path(scratch.name, "mistakes.csv"))
        opened = inputs.detections.images.opened if inputs.detections else []
        made_from = fingerprint.fingerprint(
            config, background.finish(digests) | fingerprint.frame_digests(frames), opened
        )
        fingerprint.refuse_changes(
            before,
            fingerprint.stamps(fingerprint.by_file(find_files(config, frames)), config.artifacts),
        )
        imports.result()
        from .reports.evaluation import Evaluation

        return Evaluation.of(config, counted, made_from, scratch)


def _import_later_steps() -> None:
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
