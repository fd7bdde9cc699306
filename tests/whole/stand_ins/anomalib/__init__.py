"""A stand-in for the parts of anomalib that the tutorial uses."""
