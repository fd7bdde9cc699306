"""Each part counts once."""
