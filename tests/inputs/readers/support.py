"""What the tests of the readers share."""


def misses_by(results, name):
    return {value: block["missed"] for value, block in results["slices"][name].items()}
