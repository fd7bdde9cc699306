"""Paths that work on every system."""

import os
from pathlib import Path


def relative_path(path: Path, start: Path) -> Path:
    """Gives `path` as seen from the folder `start`.

    On Windows, no relative path leads to another drive. The result is then absolute.
    """
    try:
        return Path(os.path.relpath(path, start))
    except ValueError:
        return path.absolute()
