"""The number that stands for a sample's id in `labels_digest`, so that the join needn't keep the id."""

from ..engine import sql
from .codes import is_good

_ANY_ID = sql.text("an id that is long enough to take every step")  # no message


def id_checksum(sample_id: str) -> str:
    """SQL for the checksum of an id. It also reads the column `label`.

    MD5 would add a tenth to the time of a large run, so the good samples, which are most, get a
    quicker sum. A label can't change between good and defective without changing a sum of MD5s.
    """
    quick = _quick_checksum(sample_id)
    return f"CASE WHEN {is_good('label')} THEN {quick} ELSE checksum({sample_id}) END"


def _quick_checksum(text: str) -> str:
    """DuckDB hashes a text in blocks of 8 bytes, and changes near the ends of blocks can cancel out.

    So the text is hashed a second time, 4 bytes further on, where those changes begin their blocks.
    """
    return f"CAST(hash({text}, '....' || {text}) % 2147483647 AS INTEGER)"


def method_mark() -> str:
    """SQL for a number that changes if the engine's hash function does."""
    return _quick_checksum(_ANY_ID)
