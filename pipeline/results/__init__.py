"""The typed results of a run, which the gates and the reports read."""
