"""Which hazards a text holds, on Spark. As on DuckDB, a search costs less than needless cleaning."""

from collections.abc import Sequence

from ..inputs.cleaning import ANY_HAZARD, NOT_ASCII, Hazards
from .dialect import text

_HAZARDS = sorted(ANY_HAZARD)


def hazard_counts(column: str) -> list[str]:
    """Aggregates in Spark's SQL, whose results `hazards_found` reads."""
    tests = {hazard: f"contains({column}, {text(hazard)})" for hazard in _HAZARDS}
    tests[NOT_ASCII] = f"octet_length({column}) > length({column})"
    tests["\n"] += f" OR contains({column}, chr(13))"
    return [f"count_if({test})" for test in tests.values()]


def hazards_found(counts: Sequence[int]) -> Hazards:
    return frozenset(hazard for hazard, count in zip(_HAZARDS, counts, strict=True) if count)
