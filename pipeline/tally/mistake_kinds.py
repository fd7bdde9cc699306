"""SQL that tells the kinds of a mistake. A row holds its kinds as one number, with a bit for each."""

from collections.abc import Mapping

from .classes import Axes
from .codes import is_defect, is_missed
from .model import KINDS


def bit_of(kind: str) -> int:
    """The gravest kind has the lowest bit."""
    return 1 << KINDS.index(kind)


def as_bits(conditions: Mapping[str, str]) -> str:
    """From the condition for each kind, the sum of the bits of those that hold."""
    return " + ".join(
        f"CASE WHEN {condition} THEN {bit_of(kind)} ELSE 0 END"
        for kind, condition in conditions.items()
    )


def gravest(kinds: str) -> str:
    """The lowest bit that is set."""
    return f"({kinds}) & -({kinds})"


def is_newly_missed(*, has_baseline: bool) -> str:
    return f"{is_missed('prediction')} AND NOT {is_missed('baseline')}" if has_baseline else "FALSE"


def is_mistyped(axes: Axes) -> str:
    differ = f"{is_defect('label')} AND {is_defect('prediction')} AND label <> prediction"
    return differ if axes.typed else "FALSE"
