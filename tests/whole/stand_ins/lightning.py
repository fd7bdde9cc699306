def seed_everything(seed):
    """The stand-in for anomalib uses no random numbers."""
