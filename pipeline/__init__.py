"""The release gate for industrial inspection models."""

from importlib import import_module
from typing import TYPE_CHECKING

from .errors import KillgateError
from .version import VERSION as __version__

if TYPE_CHECKING:
    from .counts import from_counts
    from .results import Results
    from .run import evaluate

__all__ = ["KillgateError", "Results", "__version__", "evaluate", "from_counts"]

# Imported on first use, so that `killgate --help` and `killgate gate` don't wait for pandas.
_HOMES = {"evaluate": ".run", "from_counts": ".counts", "Results": ".results"}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'killgate' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)
