"""What the files of the recipes share."""

# Whether each sample is defective, and whether the model rejects it.
FOUR = [("a", 0, 0), ("b", 0, 1), ("c", 1, 0), ("d", 1, 1)]
