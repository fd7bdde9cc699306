"""The verdict that follows from the statuses of the gates."""

from collections.abc import Iterable
from typing import Literal

Status = Literal["pass", "fail", "inconclusive", "waived", "skipped"]
Verdict = Literal["pass", "fail", "inconclusive", "waived", "ungated"]
STATUSES: tuple[Status, ...] = ("fail", "inconclusive", "waived", "skipped", "pass")
UNMET = {"fail", "inconclusive"}


def verdict(blocking: Iterable[Status]) -> Verdict:
    """From the statuses of the blocking gates."""
    statuses = set(blocking)
    if "fail" in statuses:
        return "fail"
    if "inconclusive" in statuses:
        return "inconclusive"
    if "waived" in statuses:
        return "waived"
    return "pass" if "pass" in statuses else "ungated"
