"""What `killgate tune` prints."""

from collections.abc import Iterator, Mapping

from rich.console import Console
from rich.padding import Padding

from ..api.tune import Tuned
from ..common.yaml_text import as_yaml
from ..config import Threshold
from ..reports.terminal import grid, plain
from ..results.blocks import KILLS, Metrics
from ..wording.numbers import share
from ..wording.parts import rate_cell


def show_tuning(console: Console, tuned: Tuned) -> None:
    model = tuned.config.predictions
    heading = "Put this in the config, under predictions:"
    if tuned.is_in_the_config:
        heading = "With the config's section tune, `killgate run` chooses this by itself:"
    elif tuned.has_section:
        heading = "To use this, put the same limits in the config's section tune:"
    console.print(plain(f"{heading}\n"))
    for key in dict.fromkeys([tuned.key, "review_threshold"]):
        for line in _as_yaml(key, getattr(model, key)):
            # Not through the console, which would wrap a line or change its characters.
            print(f"  {line}", file=console.file)
    console.print()

    banded = model.review_threshold is not None
    names = [*KILLS, "review_rate"] if banded else list(KILLS)
    by = tuned.limits.by
    parts: Mapping[str, Metrics] = tuned.by_value
    if by and not parts:
        parts = {name: own for name, own in tuned.whole.classes.items() if "missed" in own}
    blocks = {f"{by} {name}": block for name, block in parts.items()}
    rows = [
        [name, *(rate_cell(block[rate]).inline() if rate in block else "" for rate in names)]
        for name, block in (blocks | {"All": tuned.whole}).items()
    ]
    header = ["", "Miss-kill", "Overkill", "Review"][: 1 + len(names)]
    console.print(grid(header, rows, right=[1, 2, 3]))
    if tuned.nearby:
        console.print(_nearby(tuned, banded))


def advice(tuned: Tuned) -> Iterator[str]:
    if tuned.config.has_boxes:
        yield (
            "The limit is met without lucky catches: an image counted as missed unless a "
            "prediction touches one of its defects."
        )
    if tuned.limits.max_overkill is not None and tuned.review_threshold is None:
        yield "No review band is needed: one threshold meets both limits. Leave out review_threshold."
    yield "This threshold was chosen on these samples, so they flatter it. Prove it on other samples."


def _as_yaml(key: str, threshold: Threshold | None) -> Iterator[str]:
    if threshold and threshold.by:
        yield from (f"{key}:", f"  by: {as_yaml(threshold.by)}", "  values:")
        yield from (f"    {as_yaml(name)}: {score!r}" for name, score in threshold.values.items())
    elif threshold:
        yield f"{key}: {threshold.at('')!r}"


def _nearby(tuned: Tuned, banded: bool) -> Padding:
    chosen = tuned.review_threshold if banded else tuned.threshold
    rows = [
        [
            ">" if point.threshold == chosen else "",
            repr(point.threshold),
            share(point.missed, tuned.whole.defective),
            share(point.overkilled, tuned.whole.good),
        ]
        for point in tuned.nearby
    ]
    header = ["", "Nearby", "Miss-kill", "Good parts not passed" if banded else "Overkill"]
    return grid(header, rows, right=[2, 3])
