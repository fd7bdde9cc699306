"""The whole job: config, inputs, tally, figures, gates."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from . import background, engine, fingerprint
from .config import Config, ConfigSource, read_document, validate
from .errors import KillgateError, explained_os_errors
from .inputs import Frames, load
from .names import frame_name
from .tally.counting import tally

if TYPE_CHECKING:
    import pandas as pd

    from .results import Results


def evaluate(
    config: ConfigSource,
    *,
    labels: "pd.DataFrame | None" = None,
    predictions: "pd.DataFrame | None" = None,
    baseline: "pd.DataFrame | None" = None,
    overrides: Sequence[str] = (),
) -> "Results":
    """Evaluates a run, and writes nothing until `Results.write`.

    `config` is a path or a dict. A DataFrame takes the place of its input's `path`.
    `overrides` are `KEY=VALUE`, as for `--set`. Bad input raises `KillgateError`.
    """
    given = {"labels": labels, "predictions": predictions, "baseline": baseline}
    frames = {role: frame for role, frame in given.items() if frame is not None}
    document = read_document(config, overrides)
    for role, frame in frames.items():
        if not isinstance(frame, import_module("pandas").DataFrame):
            raise KillgateError(
                f"{role}= takes a pandas DataFrame. Give a file's path in the config."
            )
        keys = document.content.get(role)
        document.content[role] = (keys if isinstance(keys, dict) else {}) | {
            "path": frame_name(role)
        }
    return run(validate(document), frames)


def run(config: Config, frames: Frames) -> "Results":
    with explained_os_errors(), _scratch() as scratch, ThreadPoolExecutor(1) as beside:
        read = fingerprint.sources(config, frames)
        before = fingerprint.stamps(read)
        # The engine frees the interpreter, so hashing and the slow imports overlap with it.
        digests = background.start(lambda: fingerprint.digests(read))
        if any(path.is_dir() for path in read):
            # Two threads that each open many small files only take turns, and slowly.
            background.finish(digests)
        imports = beside.submit(_import_later_steps)
        with engine.start(config) as started:
            inputs = load(started, config, frames)
            counted = tally(started, config, inputs, Path(scratch.name, "mistakes.csv"))
        opened = inputs.detections.images.opened if inputs.detections else []
        made_from = fingerprint.fingerprint(
            config, background.finish(digests) | fingerprint.frame_digests(frames), opened
        )
        fingerprint.refuse_changes(before)
        imports.result()
        from .results import Results

        return Results.of(config, counted, made_from, scratch)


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
