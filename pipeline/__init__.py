"""The release gate for industrial inspection models."""

from importlib import import_module
from typing import TYPE_CHECKING

from .common.errors import KillgateError
from .common.version import VERSION as __version__

if TYPE_CHECKING:
    from .api.counts import from_counts
    from .api.evaluate import evaluate
    from .api.results import Results

__all__ = ["KillgateError", "Results", "__version__", "evaluate", "from_counts"]

# Imported on first use, so that `killgate --help` and `killgate gate` don't wait for pandas.
_HOMES = {"evaluate": ".api.evaluate", "from_counts": ".api.counts", "Results": ".api.results"}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'killgate' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)
