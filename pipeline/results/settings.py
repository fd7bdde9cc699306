"""The keys of the config that `compare` must know: those that say what is counted, and the thresholds."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Self

from ..config import Column, Config
from ..config.sizes import DefectSize, PixelSize
from ..config.values import ConfigSection

# The keys that change the rates of the same predictions on the same labels.
_OF_THE_RUN = ("unit", "study", "iou", "coverage", "mm_per_pixel", "production", "timezone")
_OF_THE_CLASSES = ("good", "borderline", "review")
_OF_THE_LABELS = ("missing", "repeated", "strata", "min_area", "min_length", "threshold")
_OF_THE_MODEL = ("missing", "repeated")
# A run that adds or removes one of these changes no other count.
_SEPARATE = ("slices.", "classes.groups.")


@dataclass(frozen=True)
class Settings:
    """`counting` has the text of each such key that is set. `thresholds` has their lowest and highest values."""

    counting: Mapping[str, str]
    thresholds: Mapping[str, list[float]]

    @classmethod
    def of(cls, config: Config) -> Self:
        values = {
            **_set_keys(config, _OF_THE_RUN),
            **_set_keys(config.classes, _OF_THE_CLASSES, "classes."),
            **_set_keys(config.labels, _OF_THE_LABELS, "labels."),
            **_set_keys(config.predictions, _OF_THE_MODEL, "predictions."),
            **{
                f"classes.groups.{name}": sorted(own) for name, own in config.classes.groups.items()
            },
            **{f"slices.{name}": column for name, column in config.slices.items()},
        }
        if config.labels.is_mask or config.predictions.is_mask:
            values["format"] = "mask"
        thresholds = {
            key: sorted({min(given.values.values()), max(given.values.values())})
            for key, given in config.predictions.thresholds.items()
        }
        return cls({key: _as_text(value) for key, value in values.items()}, thresholds)

    @property
    def has_masks(self) -> bool:
        return self.counting.get("format") == "mask"

    def is_named_after_its_period(self, slice_name: str) -> bool:
        """Whether the slice is like `day: {every: day}`. The set-up page names a slice of time so."""
        return f"every: {slice_name}" in self.counting.get(f"slices.{slice_name}", "").split(", ")

    def changes_from(self, before: "Settings") -> dict[str, tuple[str | None, str | None]]:
        """The old and the new text of each key that changes what is counted."""
        pairs = {
            key: (before.counting.get(key), self.counting.get(key))
            for key in {**before.counting, **self.counting}
        }
        return {
            key: (old, new)
            for key, (old, new) in pairs.items()
            if old != new and not (key.startswith(_SEPARATE) and None in (old, new))
        }


def _set_keys(section: ConfigSection, keys: tuple[str, ...], prefix: str = "") -> dict[str, Any]:
    changed = section.changed_keys()
    return {prefix + key: changed[key] for key in keys if key in changed}


def _as_text(value: Any) -> str:
    """One text for each value, however the config wrote it."""
    if isinstance(value, ConfigSection):
        given = value.changed_keys()
        return value.column if isinstance(value, Column) and len(given) == 1 else _as_text(given)
    if isinstance(value, DefectSize):
        return f"{float(value.value):g}{value.unit}"
    if isinstance(value, PixelSize):
        return _as_text({value.of: value.mm})
    if isinstance(value, dict):
        return ", ".join(
            f"{key}: {_as_text(own)}" if key else _as_text(own) for key, own in value.items()
        )
    if isinstance(value, list):
        return ", ".join(map(_as_text, value))
    return str(float(value)) if isinstance(value, Fraction) else str(value)
