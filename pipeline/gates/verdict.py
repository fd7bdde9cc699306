from collections.abc import Iterable
from typing import Literal

Status = Literal["pass", "fail", "inconclusive", "skipped"]
Verdict = Literal["pass", "fail", "inconclusive", "ungated"]


def verdict(blocking: Iterable[Status]) -> Verdict:
    """From the statuses of the blocking gates."""
    statuses = set(blocking)
    if "fail" in statuses:
        return "fail"
    if "inconclusive" in statuses:
        return "inconclusive"
    return "pass" if "pass" in statuses else "ungated"
