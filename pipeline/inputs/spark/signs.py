"""Which signs a text holds, on Spark. As on DuckDB, a search costs less than needless cleaning."""

from collections.abc import Sequence

from ...engine.spark_dialect import text
from ..cleaning import ANY_SIGNS, NOT_ASCII, Signs

_SIGNS = sorted(ANY_SIGNS)


def sign_counts(column: str) -> list[str]:
    """Aggregates in Spark's SQL, whose results `signs_found` reads."""
    tests = {sign: f"contains({column}, {text(sign)})" for sign in _SIGNS}
    tests[NOT_ASCII] = f"octet_length({column}) > length({column})"
    tests["\n"] += f" OR contains({column}, chr(13))"
    return [f"count_if({test})" for test in tests.values()]


def signs_found(counts: Sequence[int]) -> Signs:
    return frozenset(sign for sign, count in zip(_SIGNS, counts, strict=True) if count)
