"""The words that people and programs write beside a sum."""

import re

from .names import spaced_words
from .verdict_words import letters

_WHOLE_NAMES = {"all", "overall", "sum", "ttl", "σ", "全部", "全體", "全体", "計", "计"}
_IN_CHINESE = re.compile("[合總总小共累][計计]|[總总][和數数]|[加匯彙][總]|[加汇]总")
# As in Grand Total, L1 Total and Total (pcs). But total thickness variation is a defect.
_IN_ENGLISH = re.compile(r"(.* )?((sub|grand)?totals?|sum)|(sub ?)?totals?( \w+)?")
_OF_A_PART = re.compile("^sub|小[計计]")


def is_total(name: str) -> bool:
    """Tells whether a row or a column with this name holds sums, as Total and 合計 do."""
    joined, words = letters(name), spaced_words(name)
    return bool(
        joined in _WHOLE_NAMES or _IN_CHINESE.search(joined) or _IN_ENGLISH.fullmatch(words)
    )


def is_subtotal(name: str) -> bool:
    """Tells whether the name of a total says that it sums up only some of the rows or columns."""
    return bool(_OF_A_PART.search(letters(name)))
