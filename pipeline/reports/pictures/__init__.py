"""A mistake's image, with its labelled and predicted defects drawn on it."""
