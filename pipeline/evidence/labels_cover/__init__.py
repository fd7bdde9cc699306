"""The labels cover the samples."""
