"""Gives 16-bit floats the digits that people see. The engine would turn 0.1 into 0.099975586."""

from functools import cache
from typing import TYPE_CHECKING, Any

from ...engine import DuckDB, Relation

if TYPE_CHECKING:
    from numpy.typing import NDArray


def as_doubles(halves: "NDArray[Any]") -> "NDArray[Any]":
    """Gives for each 16-bit float the double with the same shortest digits. A whole number stays exact."""
    return _all_doubles().take(halves.view("uint16"))


def table_of_fractions(engine: DuckDB) -> Relation:
    """Makes a table of each 16-bit float that isn't whole: its `exact` value, and how it is `shown`."""
    exact, shown = _all_halves().astype("float32"), _all_doubles()
    is_fraction = _is_fraction(_all_halves())
    return engine.keep_arrays({"exact": exact[is_fraction], "shown": shown[is_fraction]})


@cache
def _all_doubles() -> "NDArray[Any]":
    import numpy as np

    halves = _all_halves()
    shortest = halves.astype(str).astype("float64")
    return np.where(_is_fraction(halves), shortest, halves)


def _all_halves() -> "NDArray[Any]":
    """Gives every 16-bit float, in the order of its bits. Each kind of NaN becomes the usual NaN."""
    import numpy as np

    halves = np.arange(2**16, dtype="uint16").view("float16")
    return np.where(np.isnan(halves), np.float16("nan"), halves)


def _is_fraction(halves: "NDArray[Any]") -> "NDArray[Any]":
    import numpy as np

    is_fraction: NDArray[Any] = np.floor(halves) < halves
    return is_fraction
