"""Whether two sets of samples differ in a share, such as the share that has a label."""

from typing import NamedTuple

import numpy as np

from ..common.language import tr

_ERROR = 0.001


class Share(NamedTuple):
    some: int
    samples: int

    def __str__(self) -> str:
        return tr("{some:,} of {samples:,}", some=self.some, samples=self.samples)

    def is_over(self, other: "Share", times: int = 1) -> bool:
        return self.some * other.samples > times * other.some * self.samples


def differ_significantly(first: Share, second: Share, comparisons: int = 1) -> bool:
    """By Fisher's exact test at p < 0.001, allowing for the number of comparisons."""
    if not (first.is_over(second) or second.is_over(first)):
        return False
    # Imported here, since it takes half a second.
    from scipy.stats import fisher_exact

    table = [[share.some, share.samples - share.some] for share in (first, second)]
    return bool(fisher_exact(np.array(table)).pvalue < _ERROR / comparisons)


def differ_over_twofold(first: Share, second: Share) -> bool:
    return first.is_over(second, times=2) or second.is_over(first, times=2)
