"""The key `blank: good`, for a table in which only the defects are written."""

from collections.abc import Sequence

from ..common.errors import quoted
from ..common.language import tr
from ..config import Column
from .needs import Needs
from .selection import Selection


def refuse_blanks_beside_good(
    select: Selection, needs: Needs, column: Column, is_empty: str, good_words: Sequence[str]
) -> None:
    """If people do write a word for good, a blank may be a part that nobody looked at."""
    if not good_words:
        return
    what = tr(
        "a blank cell, although other rows say {word} for a good part", word=quoted(min(good_words))
    )
    fixes = [
        tr("If these parts were inspected, fill in their results."),
        tr(
            "If they were not inspected, remove {role}.blank. Counting them as good would hide mistakes.",
            role=needs.role,
        ),
    ]
    select.check(what, column, is_empty, fixes)
