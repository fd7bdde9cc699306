"""Stores a run's outputs, and approves them only while they describe the files."""
