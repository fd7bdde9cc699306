"""Step 2: from files or DataFrames to one checked table for each role."""
