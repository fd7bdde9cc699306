"""A run from Python."""

from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING

from ..common.errors import KillgateError
from ..common.names import frame_name
from ..config import ConfigSource, read_document, validate
from ..run import run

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
    evaluation = run(validate(document), frames)
    from .results import Results

    return Results(**vars(evaluation))
