"""A bad model must be able to fail."""
