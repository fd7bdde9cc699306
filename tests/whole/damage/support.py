"""What the tests of damage share."""

import killgate

# `killgate gate` lets none of these through.
BLOCKED = {"fail", "inconclusive", "error"}


def outcome(config, **options):
    try:
        return killgate.evaluate(config, **options).verdict
    except killgate.KillgateError:
        return "error"
