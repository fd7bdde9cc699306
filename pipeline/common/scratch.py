"""A temporary folder that lasts as long as the results that need it."""

import shutil
import tempfile
import weakref
from pathlib import Path


class Scratch:
    """The folder is removed when nothing refers to this object any more, or by `remove`.

    A `TemporaryDirectory` does that too, but it gives a `ResourceWarning` each time.
    """

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="killgate-"))
        self.remove = weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)
