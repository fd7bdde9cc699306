"""The metrics: the record of each, and how it is computed from the tally."""
