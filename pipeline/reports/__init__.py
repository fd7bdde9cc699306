"""Step 6: one module for each way to show the results. None computes a figure."""
