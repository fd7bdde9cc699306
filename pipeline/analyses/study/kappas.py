"""Cohen's kappa and Fleiss' kappa, exactly. An answer is a number from 0."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ...metrics.measurement import Measurement
from ...tally.ranking import Ints


def cohen_kappa(first: Ints, second: Ints) -> Measurement:
    """Between two lists of answers that are paired by their place."""
    size, same = len(first), int((first == second).sum())
    width = int(max(first.max(), second.max())) + 1
    chance = int(np.bincount(first, minlength=width) @ np.bincount(second, minlength=width))
    exact = Fraction(size * same - chance, size**2 - chance) if size**2 > chance else None
    return Measurement("signed", exact, n=size)


class AnswerCounts(NamedTuple):
    """Each list has a number for each answer.

    `given` counts the decisions with that answer, and `parts` the parts that got it at least once.
    `unanimous` counts the parts that got no other answer. `split_pairs` counts the pairs of
    decisions on one part in which just one decision has that answer.
    """

    decisions_on_a_part: int
    given: list[int]
    parts: list[int]
    unanimous: list[int]
    split_pairs: list[int]

    @classmethod
    def of(cls, decisions: Ints, answers: int) -> "AnswerCounts":
        """`decisions` has a row for each part. There are so many possible `answers`."""
        parts, each = decisions.shape
        cells, times = np.unique(
            np.arange(parts)[:, None] * answers + decisions, return_counts=True
        )
        sums = (
            np.bincount(cells % answers, weights, answers).astype(np.int64).tolist()
            for weights in (times, times > 0, times == each, times * (each - times))
        )
        return cls(each, *sums)

    def fleiss_kappa(self, answer: int | None = None) -> Measurement:
        """Over all the answers, or for one answer against all the others.

        It is not defined with one decision on each part, or if all the decisions are the same.
        """
        if self.decisions_on_a_part == 1:
            return Measurement("signed", None)
        chosen, total = range(len(self.given)) if answer is None else [answer], sum(self.given)
        observed = total * sum(self.split_pairs[each] for each in chosen)
        by_chance = (self.decisions_on_a_part - 1) * sum(
            self.given[each] * (total - self.given[each]) for each in chosen
        )
        parts = total // self.decisions_on_a_part if answer is None else self.parts[answer]
        return Measurement(
            "signed", 1 - Fraction(observed, by_chance) if by_chance else None, n=parts
        )
