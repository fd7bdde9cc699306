"""Boxes and masks, read as one table of defects with their places."""
