"""Chooses a threshold on tuning data. `killgate run` and `killgate tune` both use `step.py`."""
