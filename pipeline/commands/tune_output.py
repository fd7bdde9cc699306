"""What `killgate tune` prints."""

from collections.abc import Iterator

from rich.console import Console
from rich.padding import Padding

from ..api.tune import Tuned
from ..common.yaml_text import as_yaml
from ..config import Threshold
from ..reports.terminal import grid, plain
from ..results.blocks import KILLS
from ..wording.numbers import share
from ..wording.parts import rate_cell


def show_tuning(console: Console, tuned: Tuned) -> None:
    model = tuned.config.predictions
    console.print(plain("Put this in the config, under predictions:\n"))
    for key in dict.fromkeys([tuned.key, "review_threshold"]):
        for line in _as_yaml(key, getattr(model, key)):
            # Not through the console, which would wrap a line or change its characters.
            print(f"  {line}", file=console.file)
    console.print()

    banded = model.review_threshold is not None
    names = [*KILLS, "review_rate"] if banded else list(KILLS)
    blocks = {f"{tuned.by} {name}": block for name, block in tuned.by_value.items()}
    rows = [
        [name, *(rate_cell(block[rate]).inline() for rate in names)]
        for name, block in (blocks | {"All": tuned.whole}).items()
    ]
    header = ["", "Miss-kill", "Overkill", "Review"][: 1 + len(names)]
    console.print(grid(header, rows, right=[1, 2, 3]))
    if tuned.nearby:
        console.print(_nearby(tuned, banded))


def advice(tuned: Tuned, *, wants_band: bool) -> Iterator[str]:
    if wants_band and tuned.review_threshold is None:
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
