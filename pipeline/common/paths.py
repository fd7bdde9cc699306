"""Paths that work on every system."""

import os
from pathlib import Path


def relative_path(path: Path, start: Path) -> Path:
    """The way from `start` to `path`. On Windows none leads to another drive, so it is absolute."""
    try:
        return Path(os.path.relpath(path, start))
    except ValueError:
        return path.absolute()
