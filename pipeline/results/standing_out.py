"""The values of a slice whose kill rates are clearly worse than usual."""

from collections.abc import Mapping

from .blocks import KILLS, Block, Metrics
from .run_results import RunResults

# A value is far worse if even the low end of its interval is this many times the usual rate.
_FAR_WORSE = 1.5


def usual_rates(run: RunResults, slice_name: str) -> dict[str, float | None]:
    """What the values of a slice are compared with, for each kill rate."""
    blocks = run.slices[slice_name].values()
    return {rate: run.kind.usual_rate(run, blocks, rate) for rate in KILLS}


def stands_out(block: Block, rate: str, usual: float | None) -> bool:
    """Whether the whole interval of a rate lies above the usual rate."""
    ends = block.interval(rate)
    return ends is not None and usual is not None and ends[0] > usual


def far_worse(blocks: Mapping[str, Block], rate: str, usual: float | None) -> list[str]:
    """The values that are far worse than usual. The one that is most surely so comes first."""
    if not usual:
        return []
    lows = {value: ends[0] for value, block in blocks.items() if (ends := block.interval(rate))}
    worse = [value for value, low in lows.items() if low > _FAR_WORSE * usual]
    return sorted(worse, key=lambda value: -lows[value])


def worst_first(metrics: Metrics) -> list[float]:
    """A key to sort by. Misses weigh more than overkills."""
    return [-(metrics.value(rate) or 0) for rate in KILLS]
