"""Sentences in each language, numbers for people, and the pieces that a report is made of."""
