"""One 95% gate, tested once, passes a model over its limit at most 5% of the time."""
