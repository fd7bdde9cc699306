"""The rules of evidence. Each package holds the rules of one principle:

- `can_fail`: a bad model must be able to fail.
- `counted_once`: each part counts once.
- `nothing_left_out`: nothing leaves the count unnoticed.
- `labels_cover`: the labels cover the samples.
- `confidence`: one 95% gate, tested once, passes a model over its limit at most 5% of the time.

A rule is a function that gives its problems. `checks` says when each rule is asked.
"""
