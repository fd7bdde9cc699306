"""A suspicion is a refusal that an honest test can also meet. The key `assume` lifts it."""

from collections.abc import Sequence

from ..common.errors import fault
from ..common.language import tr
from ..config import UNDECIDED, Config
from ..config.assumptions import Suspicion


def unless_assumed(
    config: Config,
    name: Suspicion,
    summary: str,
    examples: Sequence[str],
    fix: str | Sequence[str],
    perhaps: str,
) -> list[str]:
    """The problem, unless `assume` lists its `name`. The sentence `perhaps` says when that is right.

    The message never gives a reason to paste. The user must write one.
    """
    if name in config.assume:
        return []
    way_through = tr(
        "{perhaps} Only if that is true, add the line below to the config. Replace {mark} with "
        "your reason. The person who signs the report will read it.",
        perhaps=perhaps,
        mark=UNDECIDED,
    )
    line = f"assume: {{{name}: '{UNDECIDED}'}}"
    return [f"{fault(summary, examples, fix)}\n  {way_through}\n    {line}"]
