"""What `killgate tune` prints."""

from collections.abc import Iterator

from rich.console import Console
from rich.padding import Padding

from ..api.tune import Tuned
from ..common.yaml_text import as_yaml
from ..config import Threshold
from ..release.stored import Document
from ..reports.content.parts import KILLS, kill_cell
from ..reports.numbers import share
from ..reports.terminal import grid, plain


def show_tuning(console: Console, tuned: Tuned) -> None:
    found, model = tuned.document, tuned.config.predictions
    console.print(plain("Put this in the config, under predictions:\n"))
    for key in dict.fromkeys([found["key"], "review_threshold"]):
        for line in _as_yaml(key, getattr(model, key)):
            # Not through the console, which would wrap a line or change its characters.
            print(f"  {line}", file=console.file)
    console.print()

    banded, by = model.review_threshold is not None, found["by"]
    members = {f"{by} {name}": block for name, block in found["slices"][by].items()} if by else {}
    rows = [[name, *_figures(block, banded)] for name, block in (members | {"All": found}).items()]
    console.print(grid(["", "Miss-kill", "Overkill", *["Review"] * banded], rows, right=[1, 2, 3]))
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


def _figures(block: Document, banded: bool) -> list[str]:
    review = [share(block["reviewed"], block["samples"])] * banded
    return [*(kill_cell(block, rate).inline() for rate in KILLS), *review]


def _nearby(tuned: Tuned, banded: bool) -> Padding:
    found = tuned.document
    chosen = found["review_threshold" if banded else "threshold"]
    rows = [
        [
            ">" * (point.threshold == chosen),
            repr(point.threshold),
            share(point.missed, found["defective"]),
            share(point.overkilled, found["good"]),
        ]
        for point in tuned.nearby
    ]
    header = ["", "Nearby", "Miss-kill", "Good parts not passed" if banded else "Overkill"]
    return grid(header, rows, right=[2, 3])
