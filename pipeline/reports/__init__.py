"""One module for each way to show the results. No module here computes a metric."""
