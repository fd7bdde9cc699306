"""The kinds of test and the optional analyses. Each is one package, and is named in `registry.py`."""

# The config imports each analysis's section, and those sections import the config's value types.
# Starting from the config makes that work whichever module is imported first.
from .. import config  # noqa: F401
