"""Mistakes that a gate on one value of a slice would not see."""

from collections.abc import Iterator, Sequence
from typing import Any

from ...common.errors import counted, fault, quoted
from ...common.language import tr
from ...common.names import fold
from ...common.placeholders import stands_for_blank
from ...common.verdict_words import letters
from ...config import Config, Rule
from ...config.values import BadKey
from ...metrics.record import Metric
from ...results.run_results import RunResults
from ...tally.codes import is_defect, is_good
from ...tally.rollup import Grouping
from ...tally.samples import Samples
from ..suspicions import unless_assumed


def sizes_that_the_model_measured(samples: Samples) -> Iterator[str]:
    """A model measures 0 for what it missed, which puts every miss in the lowest bin."""
    config = samples.join.config
    for extra in samples.join.inputs.extras:
        if not extra.is_over_0:
            continue
        defects = f"(SELECT * FROM {samples.judged} AS j WHERE {is_defect('label')})"
        rows = Grouping(defects, samples.key).rolled("prediction", extra.is_over_0)
        found = samples.engine.rows(
            f"SELECT DISTINCT {is_good('prediction')}, {extra.is_over_0} FROM {rows} AS b"
        )
        missed_with_no_size, caught_with_a_size = (True, False), (False, True)
        if set(found) == {missed_with_no_size, caught_with_a_size}:
            summary = tr(
                "{key}: The column {column} is 0 or less for every missed defect, and over 0 for "
                "every caught defect. So these sizes seem to come from the model. A gate on the "
                "larger defects would then never count a miss, even for a bad model.",
                key=extra.key,
                column=quoted(extra.column.column),
            )
            fix = tr("Use the size that a person measured.")
            perhaps = tr("Perhaps these sizes don't come from the model.")
            yield from unless_assumed(config, "sizes_are_measured", summary, [], fix, perhaps)


def refuse_mistakes_under_a_like_value(
    run: RunResults, config: Config, rule: Rule, path: Sequence[str], record: Metric
) -> None:
    """A gate on one value of a slice doesn't see the mistakes in rows where it is blank or misspelt."""
    if not rule.blocking or path[0] != "slices" or record.better == "neither":
        return
    metric = tuple(map(fold, rule.path[3:]))
    gated = {
        fold(own.path[2])
        for own in config.gates
        if own.blocking
        and own.path[:2] == rule.path[:2]
        and tuple(map(fold, own.path[3:])) == metric
    }
    if "*" in gated or config.slices[path[1]].bins:
        return
    for value, block in run.slices[path[1]].items():
        is_alike = stands_for_blank(value) or (
            letters(value) and letters(value) == letters(path[2])
        )
        if not is_alike or fold(value) in gated:
            continue
        counts = [metric] if record.counts_mistakes else [("missed",), ("overkilled",)]
        if mistakes := sum(_total(block.tree, each) for each in counts):
            summary = tr(
                "This gate checks only the rows with the value {gated}. But the rows with the "
                "value {value} have {mistakes}, and some of these rows may really belong to "
                "{gated}.",
                gated=quoted(path[2]),
                mistakes=counted(mistakes, "mistake"),
                value=quoted(value),
            )
            fixes = [
                tr("If those rows belong to {gated}, correct their value.", gated=quoted(path[2])),
                tr(
                    "If their value is right, put the same gate on {value} too.",
                    value=quoted(value),
                ),
            ]
            raise BadKey(fault(summary, [], fixes), *rule.path[:3])


def _total(node: Any, path: Sequence[str]) -> int:
    """The sum of the numerators at a folded path, which may have "*"."""
    if not path:
        return node.k or 0
    return sum(_total(node[key], path[1:]) for key in node if path[0] in {"*", fold(key)})
