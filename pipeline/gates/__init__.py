"""Step 5: holds the figures to their limits, and gives the verdict."""
