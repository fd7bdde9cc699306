"""Figures that may not carry a gate, or a confidence, for the way in which their samples were got."""

from collections.abc import Sequence
from typing import Any

from ..common.errors import counted, quoted
from ..common.names import BLANK, fold
from ..common.verdict_words import letters
from ..config import Config, Rule
from ..config.values import BadKey
from ..figures.figure import Figure, Tree

_BY_PART = {"agreement", "effectiveness", "ever_missed_rate"}
_SIZES = {"samples", "good", "defective"}
_OF_MISTAKES = {
    "missed",
    "miss_kill_rate",
    "overkilled",
    "overkill_rate",
    "reviewed",
    "review_rate",
}
_FREE_OF_LABELS = {"review_rate", "samples", "labelled"}


def is_independent(figures: Tree, path: Sequence[str]) -> bool:
    """Whether the figure counts things that were drawn one by one, as a bound supposes."""
    if "study" in figures:
        return path[0] == "study" and path[-1] in _BY_PART
    return path[0] not in {"per_sample", "boxes"}


def check_figure(figures: Tree, rule: Rule, figure: Figure) -> None:
    path = rule.path
    if rule.confidence and not is_independent(figures, path):
        message = f"{path[0]} counts things that aren't independent, so no bound holds for them."
        if "study" in figures:
            message = (
                "the decisions on one part aren't independent, so this takes no confidence. "
                f"Those that count parts do: {', '.join(sorted(_BY_PART))}."
            )
        raise BadKey(message, *path, "confidence")
    if path[0] == "audit":
        return
    is_pooled = path[0] != "study" and path[-1] not in _SIZES
    if is_pooled and "study" in figures and len(figures["study"]["appraisers"]) > 1:
        own = "<figure>" if path[0] in {"slices", "production"} else ".".join(path)
        message = f'good appraisers would hide a bad one here. Put the gate on study.appraisers."*".{own}.'
        raise BadKey(message, *path)
    rests_on_labels = path[-1] not in _FREE_OF_LABELS or path[-3:-2] in {("classes",), ("groups",)}
    if "estimate" in figures and rests_on_labels and not (rule.confidence and figure.has_bound):
        message = (
            "with missing: estimate, this rests on the few passed parts that were audited, so it needs "
            "confidence, such as 95%. Only miss_kill_rate, overkill_rate and estimate.outgoing_ppm take one."
        )
        raise BadKey(message, *path)


def check_named_value(figures: Tree, config: Config, rule: Rule, path: Sequence[str]) -> None:
    """A gate on one value of a slice doesn't see the mistakes in rows where it is blank or misspelt."""
    if not rule.blocking or path[0] != "slices" or path[-1] in _SIZES:
        return
    figure = tuple(map(fold, rule.path[3:]))
    gated = {
        fold(own.path[2])
        for own in config.gates
        if own.blocking
        and own.path[:2] == rule.path[:2]
        and tuple(map(fold, own.path[3:])) == figure
    }
    if "*" in gated or config.slices[path[1]].bins:
        return
    for value, block in figures["slices"][path[1]].items():
        is_alike = value == BLANK or (letters(value) and letters(value) == letters(path[2]))
        if not is_alike or fold(value) in gated:
            continue
        counts = [figure] if figure[-1] in _OF_MISTAKES else [("missed",), ("overkilled",)]
        if mistakes := sum(_total(block, each) for each in counts):
            message = (
                f"{counted(mistakes, 'mistake')} under the value {quoted(value)} may belong here. "
                f"Correct those rows, or put the same gate on {quoted(value)} too."
            )
            raise BadKey(message, *rule.path[:3])


def _total(node: Any, path: Sequence[str]) -> int:
    """The sum of the numerators at a folded path, which may have "*"."""
    if not path:
        return node.k or 0
    return sum(_total(node[key], path[1:]) for key in node if path[0] in {"*", fold(key)})
