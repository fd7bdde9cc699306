"""The test set's rates, projected to a line that has far fewer defects."""
