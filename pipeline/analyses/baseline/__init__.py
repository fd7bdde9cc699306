"""The candidate against the model in production, on the same samples."""
