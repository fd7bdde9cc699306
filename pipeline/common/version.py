"""killgate's version, and the `format_version` of results.json."""

VERSION = "0.3.0"
RESULTS_FORMAT = 1
