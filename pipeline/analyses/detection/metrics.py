"""The key `detection` of the results."""

from typing import Any

import numpy as np

from ...metrics.measurement import Measurement
from ...metrics.size_bins import FoundBySize, size_bins
from .counting import SizedDefects
from .fit import Fit
from .results import FEWEST_DEFECTS, NoCurve


def detection(sized: SizedDefects) -> dict[str, Any]:
    counts, no_curve = sized.counts, _why_no_curve(sized.counts)
    a50 = a90 = a90_95 = curve = None
    if not no_curve:
        fit = Fit.of(counts)
        a50, a90, a90_95 = fit.size_found(0.5), fit.size_found(0.9), fit.upper_bound(0.9)
        curve = {"intercept": float(fit.intercept), "slope": float(fit.slope)}
    over = {"over_a90_95": counts.defects, "missed_over_a90_95": counts.missed}
    return {
        "column": sized.column,
        "unit": sized.unit,
        "defects": Measurement.count(int(counts.defects.sum())),
        "a50": Measurement.amount(a50),
        "a90": Measurement.amount(a90),
        "a90_95": Measurement.amount(a90_95),
        "largest_missed": Measurement.amount(counts.largest_missed),
        "smallest_found": Measurement.amount(counts.smallest_found),
        **{
            key: Measurement.count(int(each[counts.sizes > a90_95].sum()))
            if a90_95
            else Measurement("count", None)
            for key, each in over.items()
        },
        "size_range": counts.sizes[[0, -1]].tolist() if len(counts.sizes) else None,
        "curve": curve,
        "no_curve": no_curve,
        "bins": size_bins(counts),
    }


def _why_no_curve(counts: FoundBySize) -> NoCurve | None:
    missed, found = counts.largest_missed, counts.smallest_found
    if missed is None:
        return "no_sizes" if found is None else "all_found"
    if found is None:
        return "all_missed"
    if len(counts.sizes) == 1:
        return "one_size"
    if missed <= found:
        return "separated"
    if counts.defects.sum() < FEWEST_DEFECTS:
        return "too_few"
    # The best curve rises exactly if the finds are larger than the misses, on average.
    logs = np.log(counts.sizes)
    gain = np.average(logs, weights=counts.found) - np.average(logs, weights=counts.missed)
    return None if gain > 1e-9 * logs.std() else "not_rising"
