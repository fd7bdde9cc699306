"""Step 2: from files or DataFrames to one canonical view for each role."""

from .loaded import Loaded
from .loading import Inputs, load
from .sources import Frames

__all__ = ["Frames", "Inputs", "Loaded", "load"]
