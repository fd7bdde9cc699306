"""The config's section `tune`, and the config of the tuning data that follows from it."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from pydantic import Field, model_validator

from ..common.errors import KillgateError, fault
from ..common.language import tr
from .document import Document
from .inputs import Threshold
from .values import NULLS, BadKey, Confidence, ConfigSection, Name, Rate, portable_path

THRESHOLD_KEYS = ("threshold", "review_threshold")
# A threshold means the same on both sets only if these keys do.
_SAME_IN_BOTH_SETS = (*THRESHOLD_KEYS, "higher_is", "at_threshold")
_ONLY_ABOUT_THE_TEST = ("tune", "gates", "baseline")


class TuningLimits(ConfigSection):
    """What a threshold must achieve on the tuning data."""

    max_miss_kill: Rate = Field(description="The highest miss-kill rate on the tuning data.")
    max_overkill: Rate | None = Field(
        default=None, description="Meet this limit too, with a review band if need be."
    )
    confidence: Confidence | None = Field(
        default=None, description="The exact upper bound at this confidence must meet each limit."
    )
    by: Name | None = Field(
        default=None, description="A slice's name, or class. Each value gets its own threshold."
    )


class TuningData(ConfigSection):
    labels: dict[str, Any] = Field(default={}, description="The keys of labels that differ.")
    predictions: dict[str, Any] = Field(
        default={}, description="The keys of predictions that differ."
    )
    inspected: str | None = Field(default=None, description="All the tuning samples.")
    attributes: dict[str, Any] | str = Field(
        default={}, description="The keys of attributes that differ."
    )

    @model_validator(mode="after")
    def _same_meaning_of_scores(self) -> Self:
        for key in _SAME_IN_BOTH_SETS:
            if key in self.predictions:
                message = tr(
                    "This key must be the same for the tuning data and the test data, because "
                    "both use the same threshold. Remove it from tune.data."
                )
                raise BadKey(message, "predictions", key)
        return self


class Tune(TuningLimits):
    data: TuningData = Field(
        description="How the tuning data differs from the test data. ~ removes a key."
    )

    @model_validator(mode="after")
    def _limits_can_be_shown(self) -> Self:
        if self.confidence and 0 in (self.max_miss_kill, self.max_overkill):
            message = tr(
                "A limit of 0 can never be met with confidence, even with very many samples. Set "
                "a limit a little over 0, or remove confidence."
            )
            raise BadKey(message, "confidence")
        return self


def refuse_threshold_beside_tune(document: Document) -> None:
    model = document.content.get("predictions")
    for key in THRESHOLD_KEYS:
        if isinstance(model, dict) and model.get(key) is not None:
            summary = tr(
                "The section tune chooses the threshold, so this {key} would not be used.", key=key
            )
            fixes = [
                tr("To use the tuned threshold, remove {key}.", key=key),
                tr("To judge at a threshold of your own, remove tune, or add --set tune=null."),
            ]
            raise KillgateError(document.problem(("predictions", key), fault(summary, [], fixes)))


def with_open_threshold(content: dict[str, Any], by: object) -> dict[str, Any]:
    """Gives the model a threshold that no score reaches, until the real one is chosen.

    The inputs are then read as they will be with the real threshold. For example, `defect_columns`
    hold scores, and a mask is a heat map.
    """
    model = content.get("predictions")
    if not isinstance(model, dict) or model.get("threshold") is not None:
        return content
    out_of_reach = -math.inf if model.get("higher_is") == "good" else math.inf
    model = model | {"threshold": Threshold.plain(out_of_reach)}
    if by == "class" and model.get("box"):
        model = {"class": "prediction"} | model
    return content | {"predictions": model}


def tuning_document(document: Document) -> Document:
    """Gives the config of the tuning data. It has `tune.data` merged over the inputs, and no gates.

    Without a section `tune`, the config's own inputs are the tuning data.
    """
    section = document.content.get("tune")
    data = section.get("data") if isinstance(section, dict) else None
    data = data if isinstance(data, dict) else {}
    content = {k: v for k, v in document.content.items() if k not in _ONLY_ABOUT_THE_TEST}
    for role, keys in document.before_frames.items():
        if isinstance(data.get(role), dict) and "path" in data[role]:
            content[role] = keys
    inspected = data.get("inspected")
    if isinstance(inspected, str) and inspected.strip() and Path(portable_path(inspected)).is_dir():
        # The tuning images are in that folder, and not beside the test's images.
        content.pop("image_folder", None)
    own_lines = {
        path[2:]: line for path, line in document.lines.items() if path[:2] == ("tune", "data")
    }
    own_lines.pop((), None)
    return replace(document, content=merged(content, data), lines=document.lines | own_lines)


@contextmanager
def naming_the_tuning_data() -> Iterator[None]:
    """A message about `labels` or `predictions` would otherwise seem to be about the test data."""
    try:
        yield
    except KillgateError as error:
        raise KillgateError(
            *(tr("In the tuning data: {problem}", problem=each) for each in error.problems)
        ) from None


def merged(base: Any, changes: Any) -> Any:
    """Merges two maps key by key, at every depth. Any other value takes the place of the old one."""
    if not isinstance(changes, dict):
        return changes
    result = dict(base) if isinstance(base, dict) else {}
    for key, value in changes.items():
        if value in NULLS:
            result.pop(key, None)
        else:
            result[key] = merged(result.get(key), value)
    return result
