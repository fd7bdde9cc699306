"""`killgate plan`: how large a test must be to show that a good model meets its limit."""

from bisect import bisect_left
from typing import NamedTuple

from ..common.errors import KillgateError
from ..common.language import tr
from ..metrics.statistics import samples_to_prove, upper_bound

MOST_MISTAKES = 100_000


class Plan(NamedTuple):
    samples: int
    allowed: int


def smallest_test(limit: float, expected: float, confidence: float, power: float) -> Plan:
    """The fewest samples with which a model at the expected rate passes, with the chance `power`."""
    if expected >= limit:
        raise KillgateError(
            tr(
                "--expect must be below --max. A test can show that a model meets a limit only if "
                "the model's true rate is clearly below the limit."
            )
        )
    allowed = 0
    # Allowing more mistakes takes more samples, which make more mistakes. Both only rise, so the
    # first pair that agrees is the smallest.
    while allowed <= MOST_MISTAKES and (samples := samples_to_prove(limit, allowed, confidence)):
        likely = _most_mistakes(samples, expected, power)
        if likely <= allowed:
            return Plan(samples, allowed)
        allowed = likely
    raise KillgateError(
        tr(
            "This test is too large to plan: it is over the limit of {most:,} mistakes or 10^13 "
            "samples. Lower --expect, or raise --max.",
            most=MOST_MISTAKES,
        )
    )


def _most_mistakes(samples: int, rate: float, power: float) -> int:
    """The least count that a model at this rate stays within, with probability `power`."""
    return bisect_left(range(samples), rate, key=lambda k: upper_bound(k, samples, 1 - power))
