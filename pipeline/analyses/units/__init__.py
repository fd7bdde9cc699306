"""A test of units: parts that each have several samples, such as a board with six images."""
