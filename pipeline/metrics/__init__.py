"""The metrics. Each has one record, which the gates, the rules of evidence and the outputs read."""
