"""Holds the metrics against their limits."""
