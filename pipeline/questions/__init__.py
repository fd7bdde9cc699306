"""The questions that lead from a user's files to a config. `api/setup.py` explains their use."""
