"""Step 4: matrices and figures, as pure functions of the tally's counts."""
