"""Step 3: joins, audits, rolls up and counts the rows, on the engine."""
