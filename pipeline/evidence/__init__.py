"""What counts as evidence: the rules that ask whether the test could have failed.

`guards` reads the config, `sources` the list of files, `labels` and `shares` the tally, and
`contrast` and `figures` each gate.
"""
