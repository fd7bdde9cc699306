"""Reads a confusion matrix as people lay it out, in a text file or on a sheet."""
