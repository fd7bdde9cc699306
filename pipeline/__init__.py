"""The release gate for industrial inspection models."""

from importlib import import_module
from typing import TYPE_CHECKING

from .common.errors import KillgateError
from .common.version import VERSION as __version__

if TYPE_CHECKING:
    from .api.counts import from_counts
    from .api.evaluate import evaluate
    from .api.results import Results, StoredResults, load
    from .api.tune import tune

__all__ = [
    "KillgateError",
    "Results",
    "StoredResults",
    "__version__",
    "evaluate",
    "from_counts",
    "load",
    "tune",
]

# Imported on first use, so that `killgate --help` and `killgate gate` don't wait for pandas.
_HOMES = {
    "evaluate": ".api.evaluate",
    "from_counts": ".api.counts",
    "tune": ".api.tune",
    **dict.fromkeys(["Results", "StoredResults", "load"], ".api.results"),
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'killgate' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)
