"""What `killgate tune` prints."""

from rich.console import Console

from ..api.tune import Tuned
from ..reports.numbers import share
from ..reports.terminal import grid, kill_rate, plain

CAUTION = (
    "This threshold was chosen on these samples, so they flatter it. Prove it on other samples."
)


def show_tuning(console: Console, tuned: Tuned) -> None:
    block = tuned.block.document()
    console.print(plain("Put this in the config, under predictions:\n"))
    console.print(plain(f"  {tuned.key}: {tuned.threshold!r}\n", "bold"))
    figures = [[kill, kill_rate(block, kill)] for kill in ("Miss-kill", "Overkill")]
    banded = tuned.key == "review_threshold"
    if banded:
        figures.append(["Review", share(block["reviewed"], block["samples"])])
    console.print(grid(["", ""], figures))

    rows = [
        [
            ">" * (p.threshold == tuned.threshold),
            repr(p.threshold),
            share(p.missed, block["defective"]),
            share(p.overkilled, block["good"]),
        ]
        for p in tuned.nearby
    ]
    header = ["", "Nearby", "Miss-kill", "Good parts not passed" if banded else "Overkill"]
    console.print(grid(header, rows, right=[2, 3]))
    console.print(plain(CAUTION))
