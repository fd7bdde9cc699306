"""What counts as evidence: the rules that ask whether the test could have failed.

`guards` reads the config, `sources` the list of files, `labels` the tally, and `contrast` the figures.
"""
