"""A run from Python."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ..common.errors import KillgateError, fault
from ..common.language import tr
from ..config import ConfigSource, Document, read_document, validate
from ..run import run

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import ArrayLike

    from .results import Results

    Given = pd.DataFrame | ArrayLike | None


def evaluate(
    config: ConfigSource,
    *,
    labels: "Given" = None,
    predictions: "Given" = None,
    scores: "ArrayLike | None" = None,
    baseline: "Given" = None,
    overrides: Sequence[str] = (),
) -> "Results":
    """Evaluates a run, and writes nothing until `Results.write`.

    `config` is a path or a dict. A DataFrame takes the place of its input's `path`. Lists, arrays,
    Series and tensors are paired by position. `scores` may have a probability for each class.
    `overrides` are `KEY=VALUE`, as for `--set`. Bad input raises `KillgateError`.
    """
    document = read_document(config, overrides)
    frames = frames_for(
        document, labels=labels, predictions=predictions, scores=scores, baseline=baseline
    )
    checked = validate(document)
    can_decide = checked.predictions.threshold or checked.predictions.probabilities
    if scores is not None and predictions is None and not can_decide:
        summary = tr("A score alone doesn't say whether the model rejects a part.")
        fixes = [
            tr("If a threshold gives the verdict, set predictions.threshold in the config."),
            tr("If the model also gives a class, give those classes in the argument predictions=."),
        ]
        raise KillgateError(fault(summary, [], fixes))
    evaluation = run(checked, frames)
    from .results import Results

    # Shallow copies, so that sorting a frame afterwards moves no mistake to another row.
    kept = {role: frame.copy(deep=False) for role, frame in frames.items()}
    return Results(**vars(evaluation), frames=kept)


def frames_for(document: Document, **arguments: Any) -> "dict[str, pd.DataFrame]":
    """`as_frames` of the arguments that were given. With none, pandas is not imported."""
    if given := {name: value for name, value in arguments.items() if value is not None}:
        from .given import as_frames

        return as_frames(document, given)
    return {}
