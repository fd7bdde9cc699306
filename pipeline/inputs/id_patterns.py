"""Finds a pattern with which two inputs' ids match, when they differ by folder or extension."""

import re
from collections.abc import Sequence

STEM = r"([^/]+?)(?:\.\w+)?$"
# From the fewest parts of the path to the most; each with its extension, then without.
_PATTERNS = [
    pattern
    for folders in ("", "[^/]+/", "[^/]+/[^/]+/", "[^/]+/[^/]+/[^/]+/", "(?:[^/]+/){4}")
    for pattern in (f"({folders}[^/]+)$", rf"({folders}[^/]+?)(?:\.\w+)?$")
]


def matching_pattern(ours: Sequence[str], theirs: Sequence[str]) -> str | None:
    """The pattern that matches the most ids while keeping each side's ids apart."""
    best, most = None, len(set(ours) & set(theirs))
    for pattern in _PATTERNS:
        first, second = (_keys(pattern, ids) for ids in (ours, theirs))
        if len(first) == len(ours) and len(second) == len(theirs) and len(first & second) > most:
            best, most = pattern, len(first & second)
    return best


def pattern_for_known_ids(ours: Sequence[str], known: Sequence[str]) -> str | None:
    """The pattern with which the most of our ids are among the `known` ones, which take no pattern."""
    best, most = None, len(set(ours) & set(known))
    for pattern in _PATTERNS:
        keys = _keys(pattern, ours)
        if len(keys) == len(ours) and (matched := len(keys.intersection(known))) > most:
            best, most = pattern, matched
    return best


def _keys(pattern: str, ids: Sequence[str]) -> set[str]:
    search = re.compile(pattern).search
    return {found[1] for name in ids if (found := search(name))}
