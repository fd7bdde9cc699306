"""What `killgate tune` prints."""

from collections.abc import Iterator, Mapping

from rich.console import Console
from rich.padding import Padding

from ..api.tune import Tuned
from ..common.language import tr
from ..common.yaml_text import as_yaml
from ..config import Threshold
from ..reports.content.classes import kill_cell
from ..reports.terminal import grid, plain
from ..results.blocks import KILLS, Metrics
from ..wording.numbers import share


def show_tuning(console: Console, tuned: Tuned) -> None:
    model = tuned.config.predictions
    heading = tr("Put this in the config, under predictions:")
    if tuned.is_in_the_config:
        heading = tr("With the config's section tune, `killgate run` chooses this by itself:")
    elif tuned.has_section:
        heading = tr("To use this, put the same limits in the config's section tune:")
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
        [name, *(kill_cell(block, rate).inline() for rate in names)]
        for name, block in (blocks | {tr("All"): tuned.whole}).items()
    ]
    header = ["", tr("Miss-kill"), tr("Overkill"), tr("Review")][: 1 + len(names)]
    console.print(grid(header, rows, right=[1, 2, 3]))
    if tuned.nearby:
        console.print(_nearby(tuned, banded))


def advice(tuned: Tuned) -> Iterator[str]:
    if tuned.config.has_boxes:
        yield tr(
            "The limit is met without lucky catches. A defective image counts as missed unless a "
            "prediction touches one of its defects."
        )
    if tuned.limits.max_overkill is not None and tuned.review_threshold is None:
        yield tr(
            "No review band is needed: one threshold meets both limits. Leave out review_threshold."
        )
    yield tr(
        "This threshold was chosen on these samples, so it looks better here than it is. Test it on other samples."
    )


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
    header = [
        "",
        tr("Nearby"),
        tr("Miss-kill"),
        tr("Good parts not accepted") if banded else tr("Overkill"),
    ]
    return grid(header, rows, right=[2, 3])
